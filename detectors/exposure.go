package detectors

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/actions"
	"github.com/holdgate/holdgate/detectors/internal/gain"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// An Exposure is something that a repository is open to as it stands. Its texts have been through Printable.
type Exposure struct {
	// Kind is that of a Gain, or "shared-cache", or "containable" for a workflow that only lacks a `permissions` line,
	// or "unfollowed" for a part of the product that is imported with power.
	Access
	Severity Severity `json:"severity"`
	// Jobs are those that have it, each as "path: id", or as a path for a local action or another tool.
	Jobs []string `json:"jobs"`
	// Through has the other jobs that can act on those, and Files the scripts that run in any of them.
	Through []string `json:"through,omitempty"`
	Files   []string `json:"files,omitempty"`
	// Sort says what outside code is. Pinned is set if every use of it names a commit or a digest.
	Sort   string `json:"sort,omitempty"`
	Pinned bool   `json:"pinned,omitempty"`
}

const unfollowed surface.AccessKind = "unfollowed"

// Audit returns a snapshot's exposure, the worst first, and its Inventory.
func Audit(ctx context.Context, snapshot Snapshot) ([]Exposure, []Finding, error) {
	c := takeInventory(ctx, snapshot)
	sum := exposures{byAccess: map[Access]*Exposure{}}
	scripts := c.scriptsByJob()
	for _, found := range c.workflowsOf(c.head).Exposures() {
		e := sum.add(found.Access, found.Job, exposureSeverity(found))
		for _, job := range found.Through {
			e.Through = append(e.Through, jobName(job))
		}
		if found.Kind == surface.Secret || found.Kind == surface.Permission {
			for _, job := range append(found.Through, found.Job, actions.JobID{Path: found.Job.Path}) {
				if c.session.Spend(limit.Steps, 1+len(scripts[job])/8) {
					e.Files = append(e.Files, scripts[job]...)
				}
			}
		}
	}
	for file, stop := range c.graphs[0].Stops() {
		sum.add(surface.Access{Kind: unfollowed, Name: file}, actions.JobID{Path: stop.Origin.Path, ID: stop.Origin.Job}, Low)
	}
	c.addOutsideCode(sum)
	findings, err := c.inventory()
	if err != nil {
		return nil, nil, err
	}
	return sum.sorted(), findings, nil
}

// exposureSeverity is what it would be to add the same, except that what no change adds is milder.
func exposureSeverity(e actions.Exposure) Severity {
	switch e.Kind {
	case actions.SharedCache:
		return Medium
	case actions.Containable:
		return Low
	}
	return draft{Finding: Finding{Power: Power(e.Power), Gains: []Gain{{Access: Access{Kind: string(e.Kind)}, Exposes: e.Exposes}}}}.severity()
}

func (c *comparison) scriptsByJob() map[actions.JobID][]string {
	scripts := map[actions.JobID][]string{}
	for path := range c.graphs[0].Scripts() {
		for _, use := range c.uses(path) {
			routes, _ := use.Covering(nil)
			for origin := range routes.Origins(c.session.Budget) {
				job := actions.JobID{Path: origin.Path, ID: origin.Job}
				scripts[job] = append(scripts[job], Printable(path))
			}
		}
	}
	return scripts
}

// addOutsideCode ranks what can change unseen by the power that it runs with.
func (c *comparison) addOutsideCode(sum exposures) {
	for _, found := range c.cache.Inventory(c.head) {
		for _, sf := range found.Surfaces {
			if !found.Entry.IsFile() || sf.Default != surface.Controls {
				continue
			}
			root, _ := c.cache.Read(c.head, sf, found.Path, found.Entry)
			root.Walk(func(it *surface.Item) {
				for _, code := range slices.DeleteFunc(gain.OutsideCodeIn(sf.ID, it), gain.Outside.IsToolchain) {
					origin := originsOf(sf.Rule, "", found.Path, &surface.Change{New: it, Hold: true, When: sf.When})[0]
					severity := Low
					if !code.IsPinned() && c.standing(&origin).Power != surface.Contained {
						severity = Medium
					}
					e := sum.add(surface.Access{Kind: surface.OutsideCode, Name: code.Name}, actions.JobID{Path: origin.Path, ID: origin.Job}, severity)
					e.Sort, e.Pinned = string(code.Sort), code.IsPinned() && (e.Pinned || len(e.Jobs) == 1)
				}
			})
		}
	}
}

type exposures struct{ byAccess map[Access]*Exposure }

func (s exposures) add(a surface.Access, job actions.JobID, severity Severity) *Exposure {
	access := Access{string(a.Kind), printableName(a.Name)}
	if s.byAccess[access] == nil {
		s.byAccess[access] = &Exposure{Access: access, Severity: severity}
	}
	e := s.byAccess[access]
	if e.Jobs = append(e.Jobs, jobName(job)); severity.rank() > e.Severity.rank() {
		e.Severity = severity
	}
	return e
}

func jobName(job actions.JobID) string {
	if job.ID == "" {
		return Printable(job.Path)
	}
	return Printable(job.Path + ": " + job.ID)
}

func (s exposures) sorted() []Exposure {
	order := []surface.AccessKind{
		surface.UntrustedCode, surface.Injection, surface.Trigger, surface.Secret, surface.Permission, surface.Environment, surface.Runner,
		actions.SharedCache, actions.Containable, unfollowed, surface.OutsideCode,
	}
	all := make([]Exposure, 0, len(s.byAccess))
	for e := range maps.Values(s.byAccess) {
		for _, list := range []*[]string{&e.Jobs, &e.Through, &e.Files} {
			slices.Sort(*list)
			*list = slices.Compact(*list)
		}
		e.Through = slices.DeleteFunc(e.Through, func(job string) bool { _, has := slices.BinarySearch(e.Jobs, job); return has })
		all = append(all, *e)
	}
	slices.SortFunc(all, func(a, b Exposure) int {
		return cmp.Or(b.Severity.rank()-a.Severity.rank(), slices.Index(order, surface.AccessKind(a.Kind))-slices.Index(order, surface.AccessKind(b.Kind)),
			len(b.Jobs)+len(b.Through)+len(b.Files)-len(a.Jobs)-len(a.Through)-len(a.Files), cmp.Compare(a.Name, b.Name))
	})
	return all
}
