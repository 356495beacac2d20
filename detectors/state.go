package detectors

import (
	"context"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/actions"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/gain"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A scan is what the judges share, whichever base they compare with.
type scan struct {
	policy *policy.Policy
	cache  *reach.Cache
	shelf  shelf
	// outlines is by the id of a tree, and has nil for one that the shelf lacks.
	outlines map[string]*reach.Outline
	// session keeps the first failed read, so no judge checks for one.
	session      *files.Session
	head, target *files.Tree
	// readsAhead is set if the head is an Expecter.
	readsAhead bool
	// documents has the parsed files that surfaces have asked for, by rule.
	documents map[string][]*surface.Item
	// models is by the id of a tree.
	models map[string]*actions.Model
	// diffed counts the bytes that were read for diffs.
	diffed int
	// signals is set within withSignals.
	signals  *signalSearch
	findings []draft
}

func newScan(ctx context.Context, change Change) *scan {
	target := change.Target
	if target == nil {
		target = change.Bases[0]
	}
	session := files.NewSession(ctx)
	_, readsAhead := change.Head.(Expecter)
	return &scan{
		policy: change.Policy, cache: &change.Cache.derived, session: session,
		shelf: shelf{ctx, change.Store}, outlines: map[string]*reach.Outline{},
		head: open(ctx, session, change.Head), target: open(ctx, session, target), readsAhead: readsAhead,
		documents: map[string][]*surface.Item{}, models: map[string]*actions.Model{},
	}
}

// add records a finding, as a notice if the policy allows it at any severity. After a failed read or at a limit nothing is known, so nothing is added.
func (s *scan) add(f draft) {
	if !s.session.Allows(limit.Findings, len(s.findings)+1) || !s.session.Spend(limit.FindingText, len(f.Summary)+len(f.Evidence)) {
		return
	}
	// As a part of its file, it would keep the whole file in memory.
	f.Evidence = strings.Clone(f.Evidence)
	if entry, allowed := s.policy.Allowance(f.Path, f.Rule, ""); allowed && f.Hold {
		f.allow(entry)
	}
	s.findings = append(s.findings, f)
}

// addOnce is for a finding that each of a file's surfaces would repeat.
func (s *scan) addOnce(f draft) {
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
	// These are filled in on first use.
	graphs   []*reach.Graph
	outlined *outlined
	ranking  reach.Ranking
	origins  *originSearch
	inUse    gain.InUse
	renames  map[string]files.Delta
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
	c := &comparison{scan: s, base: base, deltas: files.Diff(base, s.head), hunk: hunk}
	c.ranking.Rank, c.inUse.Documents = c.rank, c.baseDocuments
	return c
}
