package reach

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// load reaches a path, or every match of a pattern, as a surface.
func (w *walker) load(from trail, name string, as *surface.Surface) {
	for _, file := range w.markEach(from, name, as) {
		w.once(visit{surface: as, path: file.path}, func() {
			next := from.then(file.path)
			next.file = file.path
			w.followSurface(next, as, file.entry)
		})
	}
}

// open is load for a name as a command spells it.
func (w *walker) open(from trail, dir, name string, as *surface.Surface) {
	for _, candidate := range w.candidates(from, dir, name) {
		w.load(from, candidate, as)
	}
}

type located struct {
	path  string
	entry files.Entry
}

// markEach marks a path or a pattern, and returns the files that may lead further.
func (w *walker) markEach(from trail, name string, as *surface.Surface) []located {
	names := []string{name}
	if isPattern(name) {
		w.markAll(from, name, as, "")
		names = slices.DeleteFunc(w.matching(name), func(file string) bool { return !LeadsFurther(as, file) })
	}
	var found []located
	for _, name := range names {
		if entry, ok := w.mark(from, name, as, ""); ok {
			found = append(found, located{name, entry})
		}
	}
	return found
}

var (
	shellExtensions = []string{"", ".sh", ".bash", ".zsh", ".ksh", ".inc", ".env", ".local"}
	// These have commands line by line, in a syntax that is not the POSIX shell's.
	lineExtensions = []string{".ps1", ".psm1", ".bat", ".cmd", ".fish"}
)

func extensionOf(file string) string {
	return path.Ext(strings.TrimPrefix(catalog.BaseName(file), "."))
}

// LeadsFurther reports whether a file is worth reading for what it names.
func LeadsFurther(s *surface.Surface, file string) bool {
	switch {
	case s.Mentions != nil, s.Format == tree.Shell:
		return true
	case s.Format == tree.Script:
		return slices.Contains(shellExtensions, extensionOf(file)) || slices.Contains(lineExtensions, extensionOf(file))
	}
	names := func(role surface.Role) bool {
		return role == surface.Command || role == surface.Program || role == surface.Loads
	}
	return s.Format != tree.Opaque && (names(s.Default) || slices.ContainsFunc(s.Keys, func(key surface.Key) bool { return names(key.Role) }))
}

// followSurface follows all that the file at from.file names. A file that cannot be read leads nowhere.
func (w *walker) followSurface(from trail, s *surface.Surface, entry files.Entry) {
	if !LeadsFurther(s, from.file) {
		return
	}
	if s.Mentions != nil {
		for _, mention := range s.Mentions(w.cache.text(w.tree, from.file, entry)) {
			for _, start := range starts(from, s, nil) {
				if mention.Role == surface.Loads {
					w.openValue(from, start, mention.Text, mention.As)
				} else {
					w.run(from, mention.Text, start)
				}
			}
		}
	}
	if s.Format == tree.Shell || s.Format == tree.Script {
		for _, start := range starts(from, s, nil) {
			w.runFile(from, entry, start)
		}
		return
	}
	if root, _ := w.cache.Read(w.tree, s, from.file, entry); root != nil && root.Node.Kind != tree.Code {
		w.followItem(from, s, root)
	}
}

func (w *walker) followItem(from trail, s *surface.Surface, item *surface.Item) {
	from.origin = s.RuleAt(item, from.origin)
	if s.Mounts != nil && item.Role.Acts() {
		from.mounts = s.Mounts(item)
	}
	switch isText := item.Node.Kind == tree.String; {
	case item.Role == surface.Loads && isText:
		w.followLoads(from, s, item)
	case item.Role == surface.Program && (isText || item.Node.Kind == tree.List):
		if words := item.Words(); len(words) > 0 {
			for _, start := range starts(from, s, item) {
				w.run(from, words[0]+" "+command.Quote(words[1:]), start)
			}
		}
		return
	case item.Role == surface.Command && (isText || item.Node.Kind == tree.List):
		script := strings.Join(slices.Concat(catalog.EarlierPhases(item), commandLines(item)), "\n")
		for _, start := range starts(from, s, item) {
			w.run(from, script, start)
		}
	}
	for _, kid := range item.Kids {
		if item.Role != surface.Command || item.Node.Kind != tree.List || kid.Role != surface.Command || kid.Node.Kind != tree.String {
			w.followItem(from, s, kid)
		}
	}
}

// commandLines returns a command, or the commands of a list, which share one shell.
func commandLines(item *surface.Item) []string {
	lines := []string{item.Node.Text}
	for _, kid := range item.Kids {
		if kid.Role == surface.Command && item.Node.Kind == tree.List {
			lines = append(lines, kid.Node.Text)
		}
	}
	return lines
}

func (w *walker) followLoads(from trail, s *surface.Surface, item *surface.Item) {
	for _, start := range starts(from, s, item) {
		if item.Key.Names == nil {
			w.openValue(from, start, item.Node.Text, item.Key.As)
			continue
		}
		start.Dir = command.Top
		for _, name := range item.Key.Names(from.file, item) {
			w.openValue(from, start, name, item.Key.As)
		}
	}
}

// openValue reaches the file that a config value names.
func (w *walker) openValue(from trail, start command.Start, value string, as *surface.Surface) {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		value = "$HOME/" + rest
	}
	for _, name := range command.Expand(strings.TrimSpace(value), start) {
		w.open(from, start.Dir, name, cmp.Or(as, catalog.Loaded(name)))
	}
}

// starts returns the circumstances in which an item's command may run. item is nil for a file as a whole.
func starts(from trail, s *surface.Surface, item *surface.Item) []command.Start {
	project := absolute(catalog.OpenedFolder(from.file))
	start := command.Start{Dir: project, Self: absolute(from.file), Vars: map[string][]string{}}
	if s.When == surface.ShellStart || s.When == surface.Login || s.When == surface.Connect {
		start.Vars["HOME"] = []string{project}
	}
	if s.Vars != nil && item != nil {
		maps.Copy(start.Vars, s.Vars(from.file, item))
	}
	var dirs []string
	if s.Dir != nil && item != nil {
		for _, dir := range s.Dir(from.file, item) {
			for _, expanded := range command.Expand(dir, start) {
				dirs = append(dirs, absolute(expanded))
			}
		}
	}
	if len(dirs) == 0 {
		dirs = []string{project}
		// Git starts hooks at the top, and CI its jobs, wherever their files are.
		if s.When == surface.GitCommand || s.When == surface.CI {
			dirs = append(dirs, command.Top)
		}
	}
	var all []command.Start
	for _, dir := range slices.Compact(dirs) {
		start.Dir = dir
		all = append(all, start)
	}
	return all
}

// run follows the commands of a script.
func (w *walker) run(from trail, script string, start command.Start) {
	start.Source = func(dir, name string) *command.Library {
		for _, file := range w.candidates(from, dir, name) {
			if entry := w.tree.Resolve(file).Entry; entry.IsFile() && w.step() {
				if w.libraries[file] == nil {
					w.libraries[file] = command.NewLibrary(absolute(file), w.cache.text(w.tree, file, entry))
				}
				return w.libraries[file]
			}
		}
		return nil
	}
	for _, call := range command.Calls(script, start) {
		w.call(from, call)
	}
}

func (w *walker) runFile(from trail, entry files.Entry, start command.Start) {
	text := w.cache.text(w.tree, from.file, entry)
	start.Self = absolute(from.file)
	switch {
	case slices.Contains(lineExtensions, extensionOf(from.file)):
		for _, call := range command.LineCalls(text, start) {
			w.call(from, call)
		}
	case !strings.HasPrefix(text, "#!") || tree.IsShell("", text):
		if slices.Contains(shellExtensions, extensionOf(from.file)) || strings.HasPrefix(text, "#!") || from.file != from.via[0] {
			w.run(from, text, start)
		}
	}
}

// execute reaches a script that a call starts, and follows it if it is shell.
func (w *walker) execute(from trail, c command.Call, name string, args []string, byShell bool) {
	// Past a few sets of arguments a script is followed with none, which takes every branch.
	const maxArgumentSets = 8
	for _, candidate := range w.candidates(from, c.Dir, name) {
		for _, file := range w.markEach(from, candidate, catalog.Script) {
			if !byShell && !LeadsFurther(catalog.Script, file.path) {
				continue
			}
			// Only a word can choose what a script runs.
			given := args
			if !slices.ContainsFunc(args, func(arg string) bool { return arg != command.Unknown && !strings.HasPrefix(arg, "-") }) {
				given = nil
			}
			if w.argumentSets[file.path]++; w.argumentSets[file.path] > maxArgumentSets && !slices.ContainsFunc(args, isScriptName) {
				given = nil
			}
			w.once(visit{catalog.Script, file.path, c.Dir, strings.Join(given, "\x00")}, func() {
				next := from.then(file.path)
				next.file = file.path
				w.runFile(next, file.entry, command.Start{Dir: c.Dir, Args: given, Vars: c.Env})
			})
		}
	}
}
