package detectors

import (
	"context"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A scan is what the judges share, whichever base they compare with.
type scan struct {
	policy *policy.Policy
	cache  *reach.Cache
	// session keeps the first failed read, so no judge checks for one.
	session      *files.Session
	head, target *files.Tree
	// documents has the parsed files that surfaces have asked for, by rule.
	documents map[string][]*surface.Item
	// signals is set within raiseSeverities.
	signals  chan<- heldChange
	findings []Finding
}

func newScan(ctx context.Context, change Change) *scan {
	target := change.Target
	if target == nil {
		target = change.Bases[0]
	}
	session := files.NewSession(ctx)
	return &scan{
		policy: change.Policy, cache: &change.Cache.derived, session: session,
		head: open(ctx, session, change.Head), target: open(ctx, session, target),
		documents: map[string][]*surface.Item{},
	}
}

// add records a finding as the policy has it. After a failed read or at a limit nothing is known, so nothing is added.
func (s *scan) add(f Finding) {
	if !s.session.Allows(limit.Findings, len(s.findings)+1) || !s.session.Spend(limit.FindingText, len(f.Summary)+len(f.Evidence)) {
		return
	}
	// As a part of its file, it would keep the whole file in memory.
	f.Evidence = strings.Clone(f.Evidence)
	if line, allowed := s.policy.Allows(f.Path, f.Rule); allowed && f.Hold {
		f.Hold, f.AllowedBy = false, line
	}
	s.findings = append(s.findings, f)
}

// addOnce is for a finding that each of a file's surfaces would repeat.
func (s *scan) addOnce(f Finding) {
	for _, known := range slices.Backward(s.findings) {
		if known.Path != f.Path {
			break
		}
		if known.ID == f.ID {
			return
		}
	}
	s.add(f)
}

// A comparison is a scan of the head against one base.
type comparison struct {
	*scan
	base   *files.Tree
	deltas []files.Delta
	// hunk returns a file's changed lines, if they are known without reading it.
	hunk func(files.Delta) (Hunk, bool)
	// graphs and origins are built on first use.
	graphs  []*reach.Graph
	origins *originSearch
}

// compare lists what the head changes in a base. hunks may be nil.
func (s *scan) compare(ctx context.Context, base *files.Tree, hunks Hunks) *comparison {
	hunk := func(delta files.Delta) (Hunk, bool) {
		if hunks == nil {
			return Hunk{}, false
		}
		hunk, ok, err := hunks.Hunk(ctx, delta.Path, delta.New.ID)
		s.session.Fail(err)
		return hunk, ok && err == nil
	}
	return &comparison{scan: s, base: base, deltas: files.Diff(base, s.head), hunk: hunk}
}
