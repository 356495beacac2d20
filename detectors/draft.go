package detectors

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/actions"
	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/gain"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/reach"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// draftChanges returns a finding for each difference that a use bears on. old has the path and the entry of before.
func (c *comparison) draftChanges(delta, old files.Delta, uses []reach.Use, before, after *surface.Item) (drafts []draft) {
	sf := uses[0].Surface
	file := gain.File{Surface: sf, Path: delta.Path, Before: before, After: after, Base: &c.inUse}
	source := sync.OnceValues(func() (before, after []string) {
		if sf.Limit != 0 {
			return nil, nil
		}
		return c.sourceLines(c.base, old.Path, old.Old), c.sourceLines(c.head, delta.Path, delta.New)
	})
	for _, change := range sf.Compare(before, after, repository{c}) {
		own := originsOf(sf.Rule, old.Path, delta.Path, change)
		keys := change.Item().Keys()
		by, ok := c.strongestRoute(delta.Path, uses, func(use reach.Use) (reach.Routes, bool) { return use.Covering(keys) }, own...)
		if !ok {
			continue
		}
		if !c.session.Allows(limit.Findings, len(drafts)) {
			return nil
		}
		d := c.draftChange(delta, sf, by, change)
		oldLines, newLines := source()
		var line int
		if d.Diff, line = c.diffOf(change, oldLines, newLines); line > 0 && (change.Item().Node.Kind == tree.Code && d.Line <= 1 || change.Item().Node.Kind == tree.String && change.Old != nil) {
			d.Line = line
		}
		if d.Evidence == "" {
			d.Evidence = strings.Join(slices.DeleteFunc(slices.Clone(d.Diff), func(line string) bool { return line[0] != '+' && line[0] != '-' }), " ⏎ ")
		}
		if drafts = append(drafts, d); change.Hold {
			file.Changes = append(file.Changes, change)
		}
	}
	file.IsReached = len(file.Changes) > 0 && !c.isOwn(uses[0].SeenAs, sf)
	gain.Assess(file)
	return drafts
}

// originsOf returns what a held change is part of, in the new version and in the old.
func originsOf(rule surface.Rule, oldPath, newPath string, change *surface.Change) (origins []reach.Origin) {
	rule.When = change.When
	for _, version := range []struct {
		path          string
		value, parent *surface.Item
	}{{newPath, change.New, change.NewParent}, {oldPath, change.Old, change.OldParent}} {
		if job := actions.JobOf(cmp.Or(version.value, version.parent)); change.Hold && (version.value != nil || job != "") {
			origins = append(origins, reach.Origin{Rule: rule, Path: version.path, Job: job})
		}
	}
	return origins
}

// draftChange describes one difference in what a surface runs, loads or allows.
func (c *comparison) draftChange(delta files.Delta, sf *surface.Surface, by route, change *surface.Change) draft {
	if change.When == sf.When {
		change.When = by.When
	}
	if sf == catalog.Policy {
		change.Notes = append(change.Notes, c.policyFaults(delta)...)
	}
	if !delta.New.Exists() {
		change.Notes = append(change.Notes, "the whole file is removed")
	}
	old, current := change.Values()
	d := newFinding(by.Rule, delta.Path, change.Summary(), modes(delta), change.Address, old, current)
	if change.Item().Node.Kind == tree.Code {
		d = fileFinding(by.Rule, delta, change.Summary())
	}
	d.take(by)
	d.When, d.Line, d.Evidence, d.Group = string(change.When), change.Line, change.Evidence, groupOf(delta, sf, change)
	if sort, repository, from, to, ok := gain.Bump(delta.Path, sf.ID, change); ok {
		d.Bump, d.isHook = &Bump{Action: repository, From: from, To: to}, sort == surface.HookRepository
	}
	if !change.Hold {
		d.Power, d.PowerFrom = "", nil
		return d.asNotice()
	}
	d.changes = []*surface.Change{change}
	return d
}

// groupOf returns what a change has in common with those that are read together with it.
func groupOf(delta files.Delta, sf *surface.Surface, change *surface.Change) string {
	old, current := change.Values()
	isNewWorkflow := change.OldParent == nil && !delta.Old.Exists() && (sf == catalog.Workflow || sf == catalog.LocalAction)
	switch item := change.Item(); {
	case !delta.New.Exists():
		return fingerprint([]string{"removed", delta.Path})
	case change.Relocation == surface.Moved:
		return fingerprint([]string{"moved", delta.Path, actions.JobOf(item), old + current})
	case change.Old == nil && (isNewWorkflow || actions.JobOf(item) != "" && item.Unit() != "" && (change.OldParent == nil || item.Unit() == "job")):
		return fingerprint([]string{"added", delta.Path, actions.JobOf(item)})
	}
	return fingerprint([]string{sf.ID, change.Item().Node.Key, old, current})
}

// addChanges records a finding, and has its changes searched for signals.
func (c *comparison) addChanges(d draft, sf *surface.Surface) {
	changes, index := d.changes, len(c.findings)
	// To keep a change is to keep its parsed file, so only those wait whose file a model keeps anyway.
	if isWorkflow := sf == catalog.Workflow || sf == catalog.LocalAction; !isWorkflow || changes == nil ||
		c.workflowsOf(c.head).Root(d.Path) == nil && c.workflowsOf(c.base).Root(d.Path) == nil {
		d.settle()
	}
	if c.add(d); len(c.findings) == index || c.signals == nil {
		return
	}
	for _, change := range changes {
		if change.New != nil && change.Relocation == 0 {
			c.searchForSignals(index, change)
		}
	}
}

// settle takes over what has been found out about the finding's changes.
func (d *draft) settle() {
	for _, change := range d.changes {
		for _, g := range change.Gains {
			d.Gains = append(d.Gains, Gain{Access{string(g.Kind), g.Name}, g.Jobs, g.Exposes, string(g.Sort), g.Unpins})
		}
		d.commit = cmp.Or(d.commit, change.Commit)
		if change.PartOf != nil && len(d.changes) == 1 {
			d.Summary, d.Group = change.Summary(), fingerprint([]string{"part", d.Path, change.PartOf.Address})
		}
		if (change.Extent == surface.NewerVersion || d.Bump != nil) && claimsDowngrade(d.Diff) {
			d.Summary += "; that is an earlier version"
		} else if len(d.changes) == 1 && change.Relocation != surface.Moved {
			d.extent = change.Extent
		}
	}
	d.changes = nil
}
