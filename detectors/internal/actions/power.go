package actions

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A Standing is the power of a job, and what makes it privileged.
type Standing struct {
	Power surface.Power
	With  []surface.Access
	// AtStake is set if it is seen to have a secret, a write permission or an environment, or to act on a job that has.
	AtStake bool
}

// Standing returns that of a job. For a workflow's own keys and for a local action, id is "".
// It reports false if the tree has no such job.
func (m *Model) Standing(path, id string) (Standing, bool) {
	f := m.files[path]
	if f == nil {
		return Standing{}, false
	}
	j := f.strongest
	if id != "" {
		if j = f.byID[strings.ToLower(id)]; j == nil {
			return Standing{}, false
		}
	}
	if len(f.jobs) == 0 {
		return Standing{Power: surface.Privileged}, true
	}
	if j == nil || len(j.with) == 0 {
		return Standing{Power: surface.Contained}, true
	}
	return Standing{surface.Privileged, j.with, j.atStake || id == "" && f.atStake}, true
}

// Root returns what the model keeps of a workflow or a local action, or nil.
func (m *Model) Root(path string) *surface.Item {
	if f := m.files[path]; f != nil {
		return f.root
	}
	return nil
}

// IsSeenAtStake reports whether a reason for privilege is more than that something is not proven.
func IsSeenAtStake(a surface.Access) bool {
	return a.Kind != surface.Unproven && a.Kind != surface.Concurrency && (a.Kind != surface.Permission || a.Name != surface.DefaultPermissions)
}

// containedTriggers give a run no more than the one who causes it has.
const containedTriggers = "push pull_request merge_group schedule workflow_dispatch"

// ownReasons returns what makes a job privileged, whatever other jobs have.
func (m *Model) ownReasons(j *job) (with []surface.Access) {
	f, seen := j.file, map[surface.Access]bool{}
	add := func(a surface.Access) {
		if !seen[a] {
			with, seen[a] = append(with, a), true
		}
	}
	isCallable := f.isAction() || f.root.Kid("on", "workflow_call") != nil
	for _, g := range m.access(j) {
		if !onlyReads(g.Access) && !f.inherits(g) {
			add(g.Access)
		}
	}
	slices.SortStableFunc(with, func(a, b surface.Access) int { return telling(a) - telling(b) })
	for _, trigger := range f.triggers() {
		if m.spend(1) && !f.isAction() && !clue.Among(trigger.Node.Key, containedTriggers) {
			add(surface.Access{Kind: surface.Trigger, Name: trigger.Node.Key})
		}
	}
	if uses := j.item.Text("uses"); uses != "" && j.unseen {
		add(surface.Access{Kind: surface.Callee, Name: uses})
	}
	isCopilots := strings.EqualFold(j.id, copilotSetUp) || strings.HasPrefix(files.Fold(path.Base(f.path)), copilotSetUp+".")
	switch folder := path.Dir(f.path); {
	case isCallable && m.unreadable != "":
		add(surface.Access{Kind: surface.Unproven, Name: m.unreadable})
	case isCallable && !m.isEntered(f), isCopilots, f.isAction() && folder == ".", !f.isAction() && folder != ".github/workflows":
		add(surface.Access{Kind: surface.Unproven, Name: f.path})
	}
	return with
}

const copilotSetUp = "copilot-setup-steps"

// telling is lowest for the reasons that a reviewer wants first.
func telling(a surface.Access) int {
	if !IsSeenAtStake(a) {
		return 9
	}
	return slices.Index([]surface.AccessKind{surface.Secret, surface.Permission, surface.Environment, surface.Runner}, a.Kind)
}

// inherits reports whether a grant only stands for the permissions of the workflow's callers.
func (f *file) inherits(g grant) bool {
	return g.Kind == surface.Permission && g.item == nil && len(f.calls) > 0 && len(f.root.Kid("on").Members()) == 1 && len(f.triggers()) == 0
}

// isEntered reports whether some other workflow that starts by itself leads to a file.
func (m *Model) isEntered(f *file) bool {
	return slices.ContainsFunc(m.entriesOf(f)[1:], func(entry *file) bool { return len(entry.root.Kid("on").Members()) > 0 && len(entry.triggers()) > 0 })
}

// A spread makes privileged, job by job, all that can act through a privileged job.
type spread struct {
	*Model
	// taking has the jobs whose sources are still to be raised, and lending those whose callees are.
	taking, lending []*job
	uploads         []upload
	groups          []group
}

type upload struct {
	name string
	by   *job
}

// A group is a concurrency group, as a pattern.
type group struct {
	pattern string
	of      *job
}

func (m *Model) spreadPower() {
	s := &spread{Model: m}
	for _, j := range m.jobs {
		with := append(m.ownReasons(j), j.with...)
		j.with = nil
		s.raise(j, true, with...)
		if !j.file.isAction() {
			s.uploads, s.groups = append(s.uploads, m.uploadsOf(j)...), append(s.groups, m.groupsOf(j)...)
		}
	}
	if slices.ContainsFunc(s.uploads, func(u upload) bool { return len(u.by.with) == 0 }) {
		s.markFetchers()
	}
	for m.budget.Err() == nil && len(s.lending)+len(s.taking) > 0 {
		if len(s.lending) > 0 {
			j := s.lending[0]
			s.lending = s.lending[1:]
			s.lend(j)
		} else {
			j := s.taking[0]
			s.taking = s.taking[1:]
			s.take(j)
		}
	}
	m.markAwaited()
	m.markStakes()
}

func (s *spread) markFetchers() {
	for name, id := range s.source.Fetchers() {
		if f := s.files[name]; f != nil {
			for _, j := range f.jobs {
				j.fetches = j.fetches || s.spend(1) && (id == "" || id == j.id)
			}
		}
	}
	for _, u := range s.uploads {
		if s.unreadable != "" {
			s.raise(u.by, true, surface.Access{Kind: surface.Unproven, Name: s.unreadable})
		}
	}
}

// raise makes a job privileged if there is a reason. It keeps the first reasons that it is given.
func (s *spread) raise(j *job, lends bool, with ...surface.Access) {
	if len(with) == 0 {
		return
	}
	if len(j.with) == 0 {
		j.with, j.file.strongest, s.taking = with, cmp.Or(j.file.strongest, j), append(s.taking, j)
	}
	if lends && !j.lends {
		j.lends, s.lending = true, append(s.lending, j)
	}
}

func (s *spread) lend(j *job) {
	for _, callee := range j.callees {
		for _, called := range callee.jobs {
			if s.spend(1); callee.isAction() {
				s.raise(called, true, j.with...)
			} else {
				s.raise(called, true, surface.Access{Kind: surface.Caller, Name: j.title()})
			}
		}
	}
}

// take raises all that a privileged job takes something from.
func (s *spread) take(j *job) {
	if j.file.isAction() {
		// What an action names, its callers have.
		for _, c := range j.file.calls {
			if len(j.grants) > 0 {
				s.raise(c.from, true, j.with...)
			}
		}
		return
	}
	// A caller chooses the inputs, but its other callees get nothing by that.
	for _, c := range j.file.calls {
		s.spend(1)
		s.raise(c.from, false, surface.Access{Kind: surface.Callee, Name: j.title()})
	}
	for _, needed := range j.needs() {
		if s.spend(1+len(j.outputsRead)/itemsPerStep) && (slices.Contains(j.outputsRead, strings.ToLower(needed.id)) || slices.Contains(j.outputsRead, expression.Any)) {
			for _, source := range closure(s.Model, needed, (*job).calledJobs) {
				if source.item.Get("outputs") != nil {
					s.feed(source, j)
				}
			}
		}
	}
	for _, source := range s.vendorsSources(j) {
		s.feed(source, j)
	}
	for _, d := range s.downloadsOf(j) {
		isExplained := d.step == nil
		for _, u := range s.uploads {
			if s.spend(1) && u.by != j && mayBeEqual(d.pattern, u.name) && s.mayTake(j, d.from, u.by) {
				s.feed(u.by, j)
				isExplained = true
			}
		}
		for _, source := range s.unseenUploaders(j, d, isExplained) {
			s.feed(source, j)
		}
	}
	for _, own := range s.groupsOf(j) {
		s.spend(len(s.groups) / itemsPerStep)
		for _, other := range s.groups {
			if len(other.of.with) == 0 && mayBeEqual(own.pattern, other.pattern) && !s.shareARun(j, other.of) {
				s.raise(other.of, true, surface.Access{Kind: surface.Concurrency, Name: j.title()})
			}
		}
	}
}

func (s *spread) feed(source, consumer *job) {
	source.consumers = append(source.consumers, consumer)
	s.raise(source, true, surface.Access{Kind: surface.Feeds, Name: consumer.title()})
}

// calledJobs returns those of the local workflow that a job calls.
func (j *job) calledJobs() []*job {
	if len(j.callees) == 0 || j.callees[0].isAction() {
		return nil
	}
	return j.callees[0].jobs
}

func (m *Model) uploadsOf(j *job) (uploads []upload) {
	for _, part := range m.withActions(j) {
		if part.unseen {
			uploads = append(uploads, upload{expression.Any, j})
		}
		for _, name := range part.uploads {
			if m.spend(1) {
				uploads = append(uploads, upload{name, j})
			}
		}
	}
	return uploads
}

func (m *Model) downloadsOf(j *job) (downloads []download) {
	for _, part := range m.withActions(j) {
		if downloads = append(downloads, part.downloads...); part.fetches {
			downloads = append(downloads, download{pattern: expression.Any, from: anyRun})
		} else if part.unseen {
			from := ownRun
			if slices.ContainsFunc(m.entriesOf(j.file), func(entry *file) bool { return len(entry.watched) > 0 }) {
				from = triggeringRun
			}
			downloads = append(downloads, download{pattern: expression.Any, from: from})
		}
	}
	return downloads
}

// mayTake reports whether a job's download can reach the artifacts of another.
func (m *Model) mayTake(taker *job, from runs, maker *job) bool {
	return from == anyRun || m.shareARun(taker, maker) ||
		from == triggeringRun && slices.ContainsFunc(m.entriesOf(taker.file), func(entry *file) bool {
			// On any other event the download names no run, and may take any.
			return slices.ContainsFunc(entry.triggers(), func(it *surface.Item) bool { return it.Node.Key != "workflow_run" }) ||
				slices.ContainsFunc(m.entriesOf(maker.file), func(f *file) bool { return m.spend(1) && slices.Contains(f.watchers, entry) })
		})
}

func (m *Model) shareARun(a, b *job) bool {
	ofA, ofB := m.entriesOf(a.file), m.entriesOf(b.file)
	return m.spend(len(ofA)*len(ofB)/itemsPerStep) && slices.ContainsFunc(ofA, func(f *file) bool { return slices.Contains(ofB, f) })
}

func (m *Model) groupsOf(j *job) (groups []group) {
	for _, setting := range []*surface.Item{j.item.Kid("concurrency"), j.file.root.Kid("concurrency")} {
		if setting == nil {
			continue
		}
		patterns := expression.Parse(cmp.Or(setting.Text("group"), setting.Text())).Values(func(path string) (values []string) {
			for _, entry := range m.entriesOf(j.file) {
				switch path {
				case "github.workflow":
					values = append(values, entry.name())
				case "github.workflow_ref":
					values = append(values, expression.Any+"/"+entry.path+"@"+expression.Any)
				case "github.ref":
					return []string{"refs/" + expression.Any}
				}
			}
			return values
		})
		for _, pattern := range patterns {
			if m.spend(1) {
				groups = append(groups, group{strings.ToLower(pattern), j})
			}
		}
	}
	return groups
}

// awaitedBy returns the jobs that end before one does: by `needs`, by its own call or its callers' needs, or by workflow_run.
func (m *Model) awaitedBy(j *job) []*job {
	awaited := slices.Concat(j.needs(), j.calledJobs())
	for _, f := range j.file.watched {
		awaited = append(awaited, f.jobs...)
	}
	for _, c := range j.file.calls {
		awaited = append(awaited, c.from.needs()...)
	}
	return awaited
}

// markAwaited marks each job that is privileged, or that one waits for.
func (m *Model) markAwaited() {
	for _, j := range closure(m, nil, func(j *job) []*job {
		if j == nil {
			return slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool { return len(j.with) == 0 || !j.lends })
		}
		return m.awaitedBy(j)
	})[1:] {
		j.isAwaited = true
	}
}

func (m *Model) markStakes() {
	sources := m.sources()
	for _, j := range closure(m, nil, func(j *job) []*job {
		if j != nil {
			return slices.Concat(sources[j], m.withActions(j)[1:], j.calledJobs())
		}
		return slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool {
			return !j.lends || !slices.ContainsFunc(j.with, func(a surface.Access) bool { return a.Kind == surface.Environment || isAtStake(a) && IsSeenAtStake(a) })
		})
	})[1:] {
		j.atStake, j.file.atStake = true, true
	}
}

// sources returns, for each job, those whose outputs or artifacts it takes.
func (m *Model) sources() map[*job][]*job {
	sources := map[*job][]*job{}
	for _, j := range m.jobs {
		for _, consumer := range j.consumers {
			sources[consumer] = append(sources[consumer], j)
		}
	}
	return sources
}
