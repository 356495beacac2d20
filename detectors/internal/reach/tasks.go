package reach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// runTasks follows a call of a task runner, and reports whether it is one.
func (w *walker) runTasks(from trail, name, dir string, args []string) bool {
	for _, runner := range taskRunners[name] {
		a := command.AllFlags(args, strings.Join([]string{runner.fileFlags, runner.dirFlags, runner.targetFlags, runner.valued}, " "))
		targets := slices.DeleteFunc(a.Operands, command.IsAssignment)
		if runner.targetFlags != "" {
			targets = strings.FieldsFunc(strings.Join(a.Values(runner.targetFlags), ","), func(r rune) bool { return r == ',' })
		}
		if runner.builtIns != "" && (len(targets) == 0 || clue.Among(targets[0], runner.builtIns)) {
			return false
		}
		if len(targets) == 0 {
			targets = []string{""}
		}
		for _, t := range w.tasksOf(from, runner, strings.Fields(name)[0], dir, a) {
			for i, target := range targets {
				// Later words may be targets, but an unknown one is more likely an argument.
				if i == 0 || target != command.Unknown {
					w.runTask(from, t, command.Pattern(target))
				}
			}
		}
	}
	return taskRunners[name] != nil
}

// tasksOf returns a runner at work on each file that it may read.
func (w *walker) tasksOf(from trail, runner taskRunner, name, dir string, a command.Arguments) (tasks []task) {
	for _, named := range a.Values(runner.fileFlags) {
		for _, file := range w.candidates(from, dir, named) {
			// tox has a runner for each format.
			if runner.base == "" || strings.HasSuffix(file, ".toml") == strings.HasSuffix(runner.files, ".toml") {
				tasks = append(tasks, task{runner, name, file, absolute(files.Dir(file))})
			}
		}
	}
	if tasks != nil {
		return tasks
	}
	for _, folder := range w.folders(from, a.Dir(dir, runner.dirFlags)) {
		folder = w.manifestFolder(folder, strings.Fields(runner.files)...)
		for _, file := range runner.filesIn(folder) {
			tasks = append(tasks, task{runner, name, file, absolute(folder)})
		}
	}
	return tasks
}

// runWrappedTasks follows the wrappers that take a target in place of a command, as "pdm run" does.
func (w *walker) runWrappedTasks(from trail, c *command.Call) {
	for i, wrapper := range c.Wrappers {
		name, target := program.Name(wrapper.Words[0])+" run", c.Words[0].Text
		if i+1 < len(c.Wrappers) {
			target = c.Wrappers[i+1].Words[0]
		}
		if wrapper.Program == program.Of(name) {
			w.runTasks(from, name, c.Dir(), []string{target})
		}
	}
}

func (r taskRunner) filesIn(folder string) []string {
	var paths []string
	for name := range strings.FieldsSeq(r.files) {
		paths = append(paths, files.Join(folder, name))
	}
	return paths
}

// A task is a runner at work on one file.
type task struct {
	taskRunner
	program, file, dir string
}

func (t task) shell(text string) string {
	if t.asShell == nil {
		return text
	}
	return t.asShell(text)
}

// A taskFile is a file of targets, indexed.
type taskFile struct {
	root *tree.Node
	// targets is by name and by alias. names is in file order, and wild has those with wildcards.
	targets     map[string][]*tree.Node
	names, wild []string
	variables   map[string]*tree.Node
}

func (w *walker) taskFile(t task) *taskFile {
	key := visit{surface: t.surface, path: t.file}
	f := w.taskFiles[key]
	if f != nil {
		return f
	}
	f = &taskFile{root: w.retain(w.read(t.surface, t.file).Value()), targets: map[string][]*tree.Node{}, variables: map[string]*tree.Node{}}
	for _, definition := range f.root.Get("targets").Fields() {
		for _, name := range append(definition.Get("aliases").Strings(), definition.Key) {
			if f.targets[name] == nil {
				if f.names = append(f.names, name); isPattern(name) {
					f.wild = append(f.wild, name)
				}
			}
			f.targets[name] = append(f.targets[name], definition)
		}
	}
	for _, variable := range f.root.Get("variables").Fields() {
		f.variables[variable.Key] = variable
	}
	w.taskFiles[key] = f
	return f
}

// retain counts a parsed file that the walk keeps until it ends.
func (w *walker) retain(root *tree.Node) *tree.Node {
	if w.retained[root] {
		return root
	}
	size := 0
	root.Walk(func(n *tree.Node) { size += mapEntrySize + len(n.Text) })
	w.retained[root] = w.tree.Spend(limit.ExpandedText, size)
	return root
}

// runTask reaches a target, or the default one if target is "", with all that it needs.
func (w *walker) runTask(from trail, t task, target string) {
	from, isNew := w.enter(from, visit{t.surface, t.file, "targets/" + target, t.dir}, "")
	if !isNew {
		return
	}
	w.queue = append(w.queue, func() {
		here := from
		here.node, here.file = w.add(from.node, strings.TrimSpace(t.program+" "+target)), t.file
		f := w.taskFile(t)
		if target == "" {
			w.mark(here, t.file, t.surface, "default")
			target = cmp.Or(f.root.Value("default"), t.fallback)
		}
		w.mark(here, t.file, t.surface, "targets/"+target)
		if next, isNew := w.enter(here, visit{t.surface, t.file, "setup", t.dir}, ""); isNew {
			w.mark(next, t.file, t.surface, "setup")
			w.runDefinition(next, t, f.root.Get("setup"))
		}
		names := w.named(target, true, f.names)
		w.spend(len(f.wild) / matchesPerStep)
		for _, name := range f.wild {
			if glob.Name(name, target) {
				names = append(names, name)
			}
		}
		hasCommands := false
		for _, name := range names {
			for _, definition := range f.targets[name] {
				hasCommands = hasCommands || definition.Get("run") != nil
				w.mark(here, t.file, t.surface, "targets/"+definition.Key)
				w.runDefinition(here, t, definition)
			}
		}
		if t.base != "" && !hasCommands {
			w.runTask(here, t, t.base)
		}
		if t.surface == catalog.MiseTasks || t.surface == catalog.MiseIncludedTasks {
			w.miseTask(here, t, target)
		}
		for _, include := range f.root.Get("setup", "include").Strings() {
			w.runIncluded(from, t, include, target)
		}
	})
}

// runIncluded passes a target on to an included file, or to the one whose namespace it has.
func (w *walker) runIncluded(from trail, t task, include, target string) {
	namespace, name, _ := strings.Cut(include, " ")
	names := []string{name}
	if name == "" {
		name, names = namespace, []string{namespace + ".just"}
	}
	if rest, ok := strings.CutPrefix(target, namespace+":"); ok && namespace != "" {
		target = strings.TrimLeft(rest, ":")
	}
	for _, name := range append(names, t.filesIn(name)...) {
		for _, file := range w.candidates(from, absolute(files.Dir(t.file)), name) {
			// Whether its commands run in its own folder depends on how it is included.
			for _, dir := range slices.Compact([]string{t.dir, absolute(files.Dir(file))}) {
				w.runTask(from, task{t.taskRunner, t.program, file, dir}, target)
			}
		}
	}
}

func (w *walker) runDefinition(from trail, t task, definition *tree.Node) {
	if definition == nil || !w.spend(1) {
		return
	}
	start := command.Start{Dir: t.dir, Vars: w.taskVariables(from, t, strings.Join(definition.Strings(), "\n"))}
	var needs, script []string
	definition.Walk(func(n *tree.Node) {
		switch {
		case n.Key == "needs":
			needs = append(needs, strings.FieldsFunc(strings.Join(n.Strings(), " "), func(r rune) bool { return strings.ContainsRune(" ()&", r) })...)
		case n.Key == "task" || n.Key == "tasks":
			for _, name := range n.Items() {
				needs = append(needs, name.Text)
			}
		case n.Key == "dir" && n.Kind == tree.String:
			if dirs := w.expand(t.shell(n.Text), start); len(dirs) > 0 {
				start.Dir = command.Absolute(t.dir, dirs[0])
			}
		case clue.Among(n.Key, "run cmd sh defer status preconditions"):
			for _, line := range n.Items() {
				if line.Kind == tree.String {
					script = append(script, t.shell(strings.TrimSpace(line.Text)))
				}
			}
		}
	})
	for i, line := range script {
		// Composer writes "@php x" for a program and "@name" for another script.
		if name, ok := strings.CutPrefix(line, "@"); ok {
			name, _, _ = strings.Cut(name, " ")
			needs = append(needs, name)
		}
		script[i] = strings.TrimLeft(line, "@-")
	}
	for _, need := range needs {
		w.runTask(from, t, strings.TrimPrefix(need, ":"))
	}
	// Each line has a shell of its own, unless the whole is one script.
	if !strings.HasPrefix(strings.Join(script, ""), "#!") && !strings.Contains(strings.Join(script, "\n"), "\\\n") {
		for _, line := range script {
			w.runValue(from, line, start, nil)
		}
		return
	}
	w.runValue(from, strings.Join(script, "\n"), start, nil)
}

// taskVariables reaches the variables that text mentions, and those that they mention, and returns their values.
func (w *walker) taskVariables(from trail, t task, text string) map[string][]string {
	values := map[string][]string{"ROOT_DIR": {t.dir}, "TASKFILE_DIR": {absolute(files.Dir(t.file))}, "justfile_directory": {t.dir}}
	definitions, met := w.taskFile(t).variables, map[string]bool{}
	for pending := []string{text}; len(pending) > 0 && w.spend(1+len(pending[0])/bytesPerStep); pending = pending[1:] {
		for name := range strings.FieldsFuncSeq(pending[0], func(r rune) bool { return strings.ContainsRune(" \t\n{}().,+/\"'$|=", r) }) {
			if definitions[name] == nil || met[name] {
				continue
			}
			w.mark(from, t.file, t.surface, "variables/"+name)
			for _, assignment := range definitions[name].Strings() {
				_, _, value, _ := tree.Assignment(assignment)
				values[name], pending = append(values[name], value), append(pending, value)
			}
			met[name] = true
		}
	}
	return values
}
