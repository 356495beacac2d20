package effects

import (
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A Clearance is the one effect that lets anything through.
type Clearance struct {
	Passage Passage
	On      Grounds
}

// Grounds are why something may go through.
type Grounds string

// The grounds.
const (
	NothingHeld Grounds = "nothing held"
	// Approved is for valid approvals of all that holds, given here or in the pull requests that it came by.
	Approved Grounds = "approved"
	// ObserveMode is for a policy that only reports. Nobody has looked.
	ObserveMode Grounds = "observe mode"
	// FirstSight is for what a branch had before holdgate guarded it.
	FirstSight Grounds = "first sight"
)

// GroundsOf returns those that a verdict gives, which are none unless it clears.
func GroundsOf(state gate.State) Grounds {
	return map[gate.State]Grounds{gate.Passed: NothingHeld, gate.Released: Approved, gate.Observed: ObserveMode}[state]
}

// A Passage is a way in which content gets through.
type Passage interface{ admits(Grounds) bool }

// The passages.
type (
	// SuccessfulCheck publishes a check run that succeeds.
	SuccessfulCheck Check
	// ApproveDeploy lets a waiting job go on.
	ApproveDeploy Message
	// Rerun starts again a workflow run that was cancelled.
	Rerun store.Cancellation
	// StartRun starts a fork's run that waits for a maintainer.
	StartRun struct{ Run int64 }
	// MoveTip moves a cleared tip.
	MoveTip store.Advance
	// SaveRelease keeps what stands approved at a commit, for the merges and deploys that come later.
	SaveRelease store.Release
)

// IsJustified reports whether the grounds suffice for the passage.
func (c Clearance) IsJustified() bool { return c.Passage.admits(c.On) }

func (g Grounds) clear() bool { return g == NothingHeld || g == Approved || g == ObserveMode }

func (c SuccessfulCheck) admits(g Grounds) bool { return g.clear() && g == GroundsOf(c.Run.State) }
func (ApproveDeploy) admits(g Grounds) bool     { return g.clear() }
func (Rerun) admits(g Grounds) bool             { return g.clear() }
func (StartRun) admits(g Grounds) bool          { return g == NothingHeld || g == Approved }
func (m MoveTip) admits(g Grounds) bool         { return g.clear() || g == FirstSight && m.From == "" }
func (SaveRelease) admits(g Grounds) bool       { return g == Approved }
