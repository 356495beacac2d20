package detectors

import (
	"cmp"
	"context"
	"errors"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Change is what Scan judges.
type Change struct {
	// Bases are the versions to compare with: one for each merge base, and one at least.
	Bases []Snapshot
	// Head is the version after the change.
	Head Snapshot
	// Target is the tip of the branch that the change is to enter. A file counts as reached if
	// Target or Head reaches it. Nil means the first base.
	Target Snapshot
	// Hunks is optional, and describes the change from the first base.
	Hunks Hunks
	// Policy supplies the profile and the hold and allow lists. Its mode is left to the caller.
	// Nil means the default policy.
	Policy *policy.Policy
	// Floor is an operator's policy, and is optional. What either policy holds is held, and
	// Finding.HeldBy says by which. If just one is in observe mode, what it alone holds is a notice.
	Floor *policy.Policy
	// Releases is optional. It tells of the versions that actions are bumped to.
	Releases Releases
	// PolicyError is why the policy file in force could not be parsed, if it could not. It holds the change.
	PolicyError error
	// Cache is optional, and may be shared by scans of any repositories.
	Cache *Cache
	// Store is optional, and is for the scans of this repository alone.
	Store Store
}

// A Cache keeps what Scan derives from blobs and trees, by id, so that later scans read less.
// It changes no finding, but a scan that reads less may stay within a limit that another meets.
// It is bounded and safe for concurrent use. So is the memory of the scans that share it: large ones take turns.
type Cache struct {
	derived reach.Cache
	room    limit.Room
}

// NewCache returns an empty Cache.
func NewCache() *Cache { return &Cache{} }

// Scan judges a change. It calls the change's Snapshots, Hunks, Releases and Store from the caller's goroutine alone.
//
// A file that cannot be parsed, and a change past a limit, give a report that holds. An error
// means that nothing is known, as when a read fails or ctx ends: it is never a pass.
func Scan(ctx context.Context, change Change) (*Report, error) {
	if len(change.Bases) == 0 || change.Head == nil {
		return nil, errors.New("a change needs a base and a head")
	}
	change.Policy = cmp.Or(change.Policy, policy.Default())
	change.Cache = cmp.Or(change.Cache, NewCache())

	findings, err := find(ctx, change)
	if err != nil {
		return nil, err
	}
	if change.Floor != nil {
		underFloor, err := findUnderFloor(ctx, change, findings)
		if err != nil {
			return nil, err
		}
		findings = joinFloor(change, findings, underFloor)
	}
	return newReport(findings), nil
}

// find judges a change under its Policy alone.
func find(ctx context.Context, change Change) ([]Finding, error) {
	s := newScan(ctx, change)
	s.session.Stay = change.Cache.room.Enter()
	defer s.session.Stay.Leave()
	s.withSignals(func() {
		hunks := change.Hunks
		for _, base := range change.Bases {
			s.compare(ctx, open(ctx, s.session, base), hunks).judge()
			hunks = nil // They describe the first base alone.
		}
	})
	s.describeBumps(ctx, change.Releases)
	s.holdBrokenPolicy(change.PolicyError)

	// A limit that came first would hide the end of ctx.
	if err := cmp.Or(ctx.Err(), s.session.Err()); errors.Is(err, ErrLimit) {
		s.holdAtLimit(err)
	} else if err != nil {
		return nil, err
	}
	return s.finish(), nil
}

func (s *scan) finish() []Finding {
	s.rankAll()
	findings := make([]Finding, len(s.findings))
	for i, d := range s.findings {
		findings[i] = d.Finding
	}
	return findings
}

// judge puts every changed file before each judge. Those that need no blob come first, and
// surfaces next, so that a scan which meets a limit has shown the most it could.
func (c *comparison) judge() {
	defer c.assessWorkflows(len(c.findings))
	for _, judge := range []func(){
		c.judgeNames, c.judgeSubmodules, c.judgeByPolicy, c.judgeSurfaces, c.judgeEmbeddedRepositories,
		c.judgeSymlinks, c.judgeReached, c.judgeUnknownTools, c.judgeContent,
	} {
		if c.session.Err() == nil {
			judge()
		}
	}
}
