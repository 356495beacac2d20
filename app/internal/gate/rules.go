package gate

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/policy"
)

// An Operator is what whoever runs the server has set for all its repositories. Each part is optional.
type Operator struct {
	Defaults *policy.Defaults
	Floor    *policy.Floor
	// PagesURL is where people reach the server, if its pages are switched on.
	PagesURL string
}

// Rules are the policies in force in a repository.
type Rules struct {
	// Policy is the repository's, with the floor's branches and CI settings joined to it.
	Policy *policy.Policy
	// Own is the repository's over the operator's defaults, without the floor.
	Own *policy.Policy
	// Floor is the operator's policy for this repository, or nil. It must release what it holds, as Policy must.
	Floor *policy.Policy
	// Commit is where the policy was looked for.
	Commit string
	// Broken is why the file there is no policy, if it is not. The last valid one then stands in.
	Broken error
}

// ForAuthors returns the rules as they apply to the joint work of some people: strict if they are so for any of them.
func (r Rules) ForAuthors(authors []Person) Rules {
	for _, author := range authors {
		if r.Policy = r.Policy.ForAuthor(author.Login, !author.Human); r.Floor != nil {
			r.Floor = r.Floor.ForAuthor(author.Login, !author.Human)
		}
	}
	return r
}

// Undiscussed returns the rules as they apply where nobody can review or comment.
func (r Rules) Undiscussed() Rules {
	if r.Policy = undiscussed(r.Policy); r.Floor != nil {
		r.Floor = undiscussed(r.Floor)
	}
	return r
}

// Observes reports whether neither the policy nor the floor is enforced.
func (r Rules) Observes() bool { return Observes(r.Policy, r.Floor) }

// DependOnAuthors reports whether it matters who wrote what.
func (r Rules) DependOnAuthors() bool {
	return slices.ContainsFunc(Sides(r.Policy, r.Floor), func(s Side) bool { return len(s.StrictFor) > 0 })
}
