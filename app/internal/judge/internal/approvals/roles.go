// Package approvals finds what package gate needs to know of the people and acts of a case, and what stands approved
// at a commit. It does no I/O.
package approvals

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/detectors/policy"
)

// People are those who have had a hand in a crossing, and so are limited in how they may approve it.
type People struct {
	// Authors also decide whether the profile is strict.
	Authors, Pushers []gate.Person
	// Log has more pushers. It is read only to weigh an approval or a rejection.
	Log facts.PushLog
}

func (p People) all(k *facts.Known) []gate.Person {
	return slices.Concat(p.Authors, p.Pushers, k.LoggedPushers(p.Log))
}

// AuthorLogin returns that of a pull request's author, or else of the first who is known to have had a hand in the crossing, or "".
func (p People) AuthorLogin(c gate.Crossing) string {
	return cmp.Or(slices.Concat([]gate.Person{c.Author}, p.Authors, p.Pushers)...).Login
}

// AuthorsOf returns who has had a hand in a pull request or a branch: whoever opened it or pushed to it.
// Where that decides what holds, it asks the activity log too, or the change would pass until a push's event arrived.
func AuthorsOf(k *facts.Known, c gate.Crossing) []gate.Person {
	authors := k.Pushers(c.Source, gate.Source(c.Subject))
	if c.Author != (gate.Person{}) {
		authors = slices.Insert(authors, 0, c.Author)
	}
	if branch, own := c.OwnBranch(); own && k.Rules().DependOnAuthors() {
		authors = append(authors, k.LoggedPushers(facts.PushLog{Branch: branch})...)
	}
	return authors
}

// Roles looks again at those whose approvals may count: one may since have turned out to be a pusher. They are by person id.
func Roles(k *facts.Known, c gate.Case, people People) map[int64]gate.Role {
	roles := map[int64]gate.Role{}
	for _, approval := range c.Candidates() {
		role := roleOf(k, c, people, approval)
		role.Pushed = role.Pushed || roles[approval.Actor.ID].Pushed
		roles[approval.Actor.ID] = role
	}
	return roles
}

func roleOf(k *facts.Known, c gate.Case, people People, act gate.Act) gate.Role {
	role := gate.Role{Listed: lists(k, c.Policy, act.Actor), ListedByFloor: c.Floor != nil && lists(k, c.Floor, act.Actor)}
	role.StandsIn = (!role.Listed || c.Needed() > 1) && standsIn(k, c, act.Actor)
	role.Pushed = slices.ContainsFunc(slices.Concat(people.Authors, people.Pushers), act.Actor.Is) || act.Verb != gate.Revoke && slices.ContainsFunc(people.all(k), act.Actor.Is)
	return role
}

func lists(k *facts.Known, in *policy.Policy, person gate.Person) bool {
	by := in.Approval.By
	isNamed := func(a policy.Approver) bool { return a.Team == "" && strings.EqualFold(a.Account, person.Login) }
	isMember := func(a policy.Approver) bool { return a.Team != "" && k.InTeam(a.Account, a.Team, person.Login) }
	return len(by) == 0 || slices.ContainsFunc(by, isNamed) || slices.ContainsFunc(by, isMember)
}

// standsIn reports whether a person may release the case in place of approvers who do not exist.
func standsIn(k *facts.Known, c gate.Case, person gate.Person) bool {
	if !c.Open || !c.PolicyOnly() || k.Access(person) != github.Admin {
		return false
	}
	candidates, known := writers(k, c.Policy)
	missing := c.Needed()
	for _, writer := range candidates {
		if missing > 0 && writer.Human && !c.ShutsOut(writer) && lists(k, c.Policy, writer) {
			missing--
		}
	}
	return known && missing > 0 // a list that is withheld is not an empty one
}

// writers returns people with write access, once each, among whom are all that the policy lists.
func writers(k *facts.Known, p *policy.Policy) (found []gate.Person, known bool) {
	if by := p.Approval.By; len(by) == 0 || slices.ContainsFunc(by, func(a policy.Approver) bool { return a.Team != "" }) {
		return k.Writers()
	}
	for _, approver := range p.Approval.By {
		if person := (gate.Person{Login: approver.Account, Human: true}); k.Access(person) >= github.Write && !slices.ContainsFunc(found, person.Is) {
			found = append(found, person)
		}
	}
	return found, true
}
