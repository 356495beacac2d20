package detectors

import (
	"context"
	"time"
)

// Releases tells of the versions of actions, and of hook repositories on github.com. One that asks another
// server should also have the method IsOwnServer() bool, and return true; it is then not asked of hooks.
type Releases interface {
	// Lookup describes the ref to of an action, as a step from the ref from. An action that cannot be
	// seen has StandingUnknown. An error means that asking again may give an answer.
	Lookup(ctx context.Context, action, from, to string) (Version, error)
}

// A Bump is a change of the ref of an action, a reusable workflow or a hook repository, and of nothing else.
type Bump struct {
	// Action is "owner/name", with any path below that.
	Action string `json:"action"`
	// From and To are the refs, as written after the "@".
	From string `json:"from"`
	To   string `json:"to"`
	// Version describes To. It is zero if nothing was looked up.
	Version
	// RoutineAt is when the policy makes the bump a notice. It is zero if waiting will not do that.
	RoutineAt time.Time `json:"routine_at,omitzero"`
}

// A Version is what an action's own repository says of a ref.
type Version struct {
	Standing Standing `json:"standing,omitempty"`
	// Tag is the release's tag or, without a release, some tag at the same commit.
	Tag string `json:"tag,omitempty"`
	// Released is when the release was published.
	Released time.Time `json:"released,omitzero"`
	Origin   Origin    `json:"origin,omitempty"`
	// CompareURL is the web page that shows what the bump changes in the action.
	CompareURL string `json:"compare_url,omitempty"`
}

// Standing says what kind of version a bump leads to.
type Standing string

// The standings. Only StandingRelease can be routine.
const (
	StandingRelease    Standing = "release"    // a published release, no earlier than the old ref
	StandingDowngrade  Standing = "downgrade"  // a release earlier than the old ref
	StandingUnordered  Standing = "unordered"  // a release that is not known to follow the old ref
	StandingMoved      Standing = "moved"      // a release whose tag is on a commit newer than itself
	StandingOwn        Standing = "own"        // a release of the very repository, whose writers can move its tag
	StandingUnreleased Standing = "unreleased" // a tag or commit with at most a draft or a pre-release
	StandingBranch     Standing = "branch"     // a ref that can change at any time
	StandingUnknown    Standing = "unknown"    // an action or a ref that could not be seen
)

// Origin says whether a commit is the repository's own. GitHub serves a fork's commits under the parent's name too.
type Origin string

// The origins.
const (
	OriginRepository  Origin = "repository"  // at a tag or on a branch
	OriginOutside     Origin = "outside"     // at no tag and on no branch
	OriginUnconfirmed Origin = "unconfirmed" // not found among as many tags and branches as were searched
)
