package guard

import (
	"slices"
	"time"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/state"
)

// An agent that cannot ask is refused, and the person answers with `holdgate accept`.

// A Refusal is a proposal that waits for that, or has had it.
type Refusal struct {
	Proposal
	At         time.Time `json:"at"`
	IsAccepted bool      `json:"is_accepted"`
}

const (
	refusals     state.Kind[[]Refusal] = "refusals"
	refusalLasts                       = time.Hour
)

func recentRefusals() ([]Refusal, error) {
	all, err := refusals.Load("")
	return slices.DeleteFunc(all, func(r Refusal) bool { return time.Since(r.At) > refusalLasts }), err
}

// refuseUnlessAccepted reports whether a person has accepted a proposal, and otherwise keeps it for them to see.
func refuseUnlessAccepted(p Proposal) (isAccepted bool, _ error) {
	all, err := recentRefusals()
	if i := slices.IndexFunc(all, func(r Refusal) bool { return r.ID == p.ID }); err != nil || i >= 0 {
		return err == nil && all[i].IsAccepted, err
	}
	return false, refusals.Save("", append(all, Refusal{Proposal: p, At: time.Now()}))
}

// Refused returns the recent proposals that wait for a person, but for those that write only in other checkouts than the one with some top folder.
func Refused(top string) ([]Refusal, error) {
	all, err := recentRefusals()
	return slices.DeleteFunc(all, func(r Refusal) bool {
		return r.IsAccepted || len(r.Checkouts) > 0 && !slices.Contains(r.Checkouts, realPath(top))
	}), err
}

// Accept lets a proposal through for a while.
func Accept(id string) error {
	all, err := recentRefusals()
	if i := slices.IndexFunc(all, func(r Refusal) bool { return r.ID == id }); i >= 0 {
		all[i].IsAccepted, all[i].At = true, time.Now()
		return refusals.Save("", all)
	}
	return err
}
