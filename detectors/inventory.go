package detectors

import (
	"context"
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/policy"
)

// IsSurface reports whether a tool acts on a file because of its path, or looks inside a folder there.
// The path is from the top of the repository, with forward slashes. Letter case is ignored.
func IsSurface(path string) bool { return len(catalog.Match(path)) > 0 || catalog.IsToolFolder(path) }

// Inventory lists what known tools run, load or allow in a snapshot, and the files that this reaches:
// the holds of adding it all, without those for a file's content or a policy. They are sorted as
// in a Report. A snapshot past a limit gives an error that wraps ErrLimit.
func Inventory(ctx context.Context, snapshot Snapshot) ([]Finding, error) {
	return takeInventory(ctx, snapshot).inventory()
}

func takeInventory(ctx context.Context, snapshot Snapshot) *comparison {
	s := newScan(ctx, Change{Head: snapshot, Target: snapshot, Policy: policy.Default(), Cache: NewCache()})
	c := s.compare(ctx, s.session.Open(nil, ""), nil)
	// Nothing has changed, so there are no diffs to show.
	c.graphs, c.diffed = []*reach.Graph{s.graphOf(s.head)}, limit.DiffText.Max+1
	c.judgeSurfaces()
	c.judgeReached()
	c.assessWorkflows(0)
	return c
}

func (c *comparison) inventory() ([]Finding, error) {
	if err := c.session.Err(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(newReport(c.finish()).Findings, func(f Finding) bool { return !f.Hold }), nil
}
