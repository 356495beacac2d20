package actions

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A Source is a tree, as far as a Model needs it.
type Source interface {
	// Workflows yields each by its path. One that cannot be read is nil.
	Workflows() iter.Seq2[string, *surface.Item]
	// Action returns the local action in a folder, or nil if there is none that can be read.
	Action(folder string) (file string, root *surface.Item)
	// Fetchers yields the file and the job of each route to a script for which MayFetchArtifacts holds.
	Fetchers() iter.Seq2[string, string]
}

// A Model is the workflows of one tree. It is for one goroutine.
type Model struct {
	budget *limit.Budget
	source Source
	files  map[string]*file // by path
	// actions is by folder. It has nil for one that is not there.
	actions map[string]*file
	jobs    []*job
	// unreadable names a workflow that cannot be read, and so may call any other and take any artifact.
	unreadable string
	flows      flows
	// assumesDeclared takes undeclared permissions for `contents: read`. declared is the same tree under that assumption.
	assumesDeclared bool
	declared        *Model
	caches          map[*job][]string
}

// A file is a workflow or a local action in its tree.
type file struct {
	*document
	path string
	jobs []*job
	byID map[string]*job // in lower case
	// calls has the jobs that call it, and watchers the workflows that start when it ends.
	calls             []call
	watchers, watched []*file
	entries           []*file
	// strongest is the first of its privileged jobs, or nil.
	strongest *job
	atStake   bool
}

// A job is a job of a workflow, or all of a local action.
type job struct {
	*body
	file *file
	// callees are the local workflow that it calls, or the local actions of its steps.
	callees []*file
	// unseen is set if it uses something that may move artifacts, and that cannot be read here.
	unseen  bool
	fetches bool
	// with says why it is privileged, and is empty if it is contained.
	with []surface.Access
	// lends is set if what it calls is privileged for that.
	lends bool
	// isAwaited is set if a privileged job waits for it.
	isAwaited bool
	atStake   bool
	// consumers are the privileged jobs that take its outputs or artifacts.
	consumers []*job
}

// A call is a job, or one of its steps, that uses a local workflow or action.
type call struct {
	from *job
	at   *surface.Item
}

// New reads the workflows of a tree, and works out the power of each job.
func New(budget *limit.Budget, source Source) *Model { return build(budget, source, false) }

func build(budget *limit.Budget, source Source, assumesDeclared bool) *Model {
	m := &Model{budget: budget, source: source, assumesDeclared: assumesDeclared, files: map[string]*file{}, actions: map[string]*file{}}
	for name, root := range source.Workflows() {
		if root == nil {
			m.unreadable = name
		} else {
			m.add(name, documentOf(root, false))
		}
	}
	// Linking adds the local actions, which are linked in their turn.
	for i := 0; i < len(m.jobs); i++ {
		m.link(m.jobs[i])
	}
	m.linkWatchers()
	m.spreadPower()
	return m
}

// itemsPerStep is how many values can be looked at for the cost of following a command.
const itemsPerStep = 8

func (m *Model) spend(steps int) bool { return m.budget.Spend(limit.Steps, steps) }

func (m *Model) add(name string, d *document) *file {
	f := &file{document: d, path: name, byID: map[string]*job{}}
	for _, b := range d.bodies {
		j := &job{body: b, file: f}
		// Of two jobs with one id, either may be the one that runs.
		if twin := f.byID[strings.ToLower(b.id)]; twin != nil {
			twin.with = []surface.Access{{Kind: surface.Unproven, Name: b.id}}
			j.with = twin.with
		}
		f.jobs, f.byID[strings.ToLower(b.id)] = append(f.jobs, j), j
	}
	m.files[name], m.jobs = f, append(m.jobs, f.jobs...)
	return f
}

// jobAt returns nil if the tree has no such file or job.
func (m *Model) jobAt(path, id string) *job {
	if f := m.files[path]; f != nil {
		return f.byID[strings.ToLower(id)]
	}
	return nil
}

func (m *Model) action(folder string) *file {
	f, known := m.actions[folder]
	if !known {
		if name, root := m.source.Action(folder); root != nil {
			if f = m.files[name]; f == nil {
				f = m.add(name, documentOf(root, true))
			}
		}
		m.actions[folder] = f
	}
	return f
}

func (m *Model) link(j *job) {
	for _, user := range append([]*surface.Item{j.item}, j.steps...) {
		uses := strings.TrimSpace(user.Text("uses"))
		if uses == "" || strings.HasPrefix(uses, "docker://") {
			continue
		}
		name := catalog.LocalActionFolder(uses)
		isLocal := name != ""
		if !isLocal {
			// A repository may also call itself by its full name.
			name, _, _ = strings.Cut(uses, "@")
			name = path.Join(append(strings.SplitN(name, "/", 3), "", "")[2])
		}
		callee := m.files[name]
		if user != j.item && name != "" {
			callee = m.action(name)
		}
		if callee != nil {
			callee.calls, j.callees = append(callee.calls, call{j, user}), append(j.callees, callee)
		}
		j.unseen = j.unseen || user == j.item && !isLocal || isLocal && callee == nil
	}
}

func (m *Model) linkWatchers() {
	workflows := m.workflows()
	for _, watcher := range workflows {
		for _, pattern := range watcher.root.Get("on", "workflow_run", "workflows").Strings() {
			pattern = patternSyntax().ReplaceAllString(strings.ToLower(pattern), expression.Any)
			for _, f := range workflows {
				if m.spend(1) && mayBeEqual(pattern, f.name()) && !slices.Contains(f.watchers, watcher) {
					f.watchers, watcher.watched = append(f.watchers, watcher), append(watcher.watched, f)
				}
			}
		}
	}
}

// workflows returns them in order of path.
func (m *Model) workflows() (all []*file) {
	for _, f := range m.files {
		if !f.isAction() {
			all = append(all, f)
		}
	}
	slices.SortFunc(all, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return all
}

func (f *file) isAction() bool { return len(f.jobs) == 1 && f.jobs[0].item == f.root }

// name is in lower case.
func (f *file) name() string {
	if name := f.root.Text("name"); name != "" {
		return strings.ToLower(name)
	}
	return files.Fold(f.path)
}

// triggers leaves out workflow_call.
func (f *file) triggers() []*surface.Item {
	return slices.DeleteFunc(slices.Clone(f.root.Kid("on").Members()), func(it *surface.Item) bool { return it.Node.Key == "workflow_call" })
}

// closure returns start and all that next leads to from it, nearest first.
func closure[Node comparable](m *Model, start Node, next func(Node) []Node) []Node {
	all, seen := []Node{start}, map[Node]bool{start: true}
	for i := 0; i < len(all); i++ {
		for _, node := range next(all[i]) {
			if m.spend(1) && !seen[node] {
				all, seen[node] = append(all, node), true
			}
		}
	}
	return all
}

// entriesOf returns the workflows within whose runs a file may run: itself, and those that call it.
func (m *Model) entriesOf(f *file) []*file {
	if f.entries == nil {
		f.entries = closure(m, f, func(f *file) (callers []*file) {
			for _, c := range f.calls {
				callers = append(callers, c.from.file)
			}
			return callers
		})
	}
	return f.entries
}

// withActions returns a job and the local actions that run within it.
func (m *Model) withActions(j *job) []*job {
	return closure(m, j, func(j *job) (actions []*job) {
		for _, callee := range j.callees {
			if callee.isAction() {
				actions = append(actions, callee.jobs[0])
			}
		}
		return actions
	})
}

// needs returns the jobs that a job waits for.
func (j *job) needs() (jobs []*job) {
	for _, id := range j.item.Get("needs").Strings() {
		if needed := j.file.byID[strings.ToLower(id)]; needed != nil {
			jobs = append(jobs, needed)
		}
	}
	return jobs
}

// title names a job among those of every workflow.
func (j *job) title() string {
	if j.id == "" {
		return j.file.path
	}
	return path.Base(j.file.path) + ": " + j.id
}

// access returns all that a job is given.
func (m *Model) access(j *job) []grant {
	if j.file.isAction() {
		return j.grants
	}
	permissions := j.permissions
	if permissions == nil {
		permissions = j.file.permissions
	}
	if permissions == nil && !m.assumesDeclared {
		permissions = []grant{newGrant(surface.Permission, surface.DefaultPermissions, nil)}
	}
	if !m.spend((len(j.file.shared) + len(permissions)) / itemsPerStep) {
		return nil
	}
	return slices.Concat(j.grants, j.file.shared, permissions)
}
