package reach

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/gain"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// load reaches a path, or every match of a pattern, as a surface.
func (w *walker) load(from trail, name string, as *surface.Surface) {
	// Other repositories use the action at the top, with whatever power they have.
	if as == catalog.LocalAction && files.Dir(name) == "" && from.origin.Path != name && w.tree.Has(name) {
		w.load(w.root(Origin{Rule: as.Rule, Path: name}), name, as)
	}
	mounts := strings.Join(from.mounts, ":")
	if isPattern(name) {
		var isNew bool
		if from, isNew = w.enter(from, visit{as, name, "matches", mounts}, ""); !isNew {
			return
		}
	}
	for _, file := range w.markEach(from, name, as) {
		if LeadsFurther(as, file.path) {
			w.once(from, visit{as, file.path, "", mounts}, file.path, func(next trail) {
				next.file = file.path
				w.followSurface(next, as, file.entry)
			})
		}
	}
}

// open is load for a name as a command spells it.
func (w *walker) open(from trail, dir, name string, as *surface.Surface) {
	for _, candidate := range w.candidates(from, dir, name) {
		w.load(from, candidate, as)
	}
	w.whenWritten(from, dir, name, func(next trail, text string) {
		for _, source := range command.ContentOf(text) {
			w.open(next, dir, source, as)
		}
	})
}

var (
	shellExtensions = []string{"", ".sh", ".bash", ".zsh", ".ksh", ".inc", ".env", ".local", ".fish"}
	windowsScripts  = map[string]command.Dialect{".ps1": command.PowerShell, ".psm1": command.PowerShell, ".bat": command.Batch, ".cmd": command.Batch}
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
		return slices.Contains(shellExtensions, extensionOf(file)) || windowsScripts[extensionOf(file)] != command.POSIX || imports.OfFile(file) != nil
	}
	names := func(role surface.Role) bool {
		return role == surface.Command || role == surface.Program || role == surface.Loads
	}
	return s.Format != tree.Opaque && (names(s.Default) || slices.ContainsFunc(s.Keys, func(key surface.Key) bool { return names(key.Role) }))
}

// followSurface follows all that the file at from.file names.
func (w *walker) followSurface(from trail, s *surface.Surface, entry files.Entry) {
	if s.Mentions != nil {
		for _, mention := range s.Mentions(w.text(from.file, entry)) {
			from := w.within(from, cmp.Or(mention.When, from.origin.When), "")
			for _, start := range w.startsOf(from, s, nil) {
				if mention.Role == surface.Loads {
					w.openValue(from, start, mention.Text, mention.As)
				} else {
					w.runValue(from, mention.Text, start, nil)
				}
			}
		}
	}
	if s.Format == tree.Shell || s.Format == tree.Script {
		for _, start := range w.startsOf(from, s, nil) {
			w.runFile(from, entry, start)
		}
		return
	}
	if root := w.readEntry(s, from.file, entry); root != nil && root.Node.Kind != tree.Code {
		w.followItem(from, s, root)
	}
}

// within returns the trail from a part of a file that has an occasion of its own, or is a job.
// In the file that a route starts in, such a part is an origin.
func (w *walker) within(from trail, when surface.When, jobID string) trail {
	origin, isRoot := *from.origin, len(from.from) == 0
	if origin.When = when; isRoot && jobID != "" {
		origin.Job = jobID
	}
	switch {
	case origin.When == from.origin.When && origin.Job == from.origin.Job:
	case isRoot:
		outer := from.depth
		if from.node = w.root(origin).node; strings.HasPrefix(origin.ID, "ci/") && origin.ID != "ci/gitlab" {
			// A job may be given its secrets where the pipeline schedules it.
			from.depth = outer
		}
	default:
		from.node = w.add(from.node, "")
		from.origin, from.changesWhen = new(origin), true
	}
	return from
}

func (w *walker) followItem(from trail, s *surface.Surface, item *surface.Item) {
	if w.tree.Err() != nil {
		return
	}
	jobID := ""
	if item.Unit() == "job" {
		jobID = item.Node.Key
	}
	from = w.within(from, s.RuleAt(item, from.origin.Rule).When, jobID)
	// Other CI systems show what a job has only by naming it.
	if from.depth < intoTools && len(from.from) == 0 && (jobID != "" || item.Parent == nil) && gain.HasStake(s.ID, item) {
		w.deepen(from.node, intoTools)
	}
	if s.Mounts != nil && item.Role.Acts() {
		from.mounts = s.Mounts(item)
	}
	w.followImplied(from, s, item)
	switch isText := item.Node.Kind == tree.String; {
	case item.Role == surface.Loads && isText:
		w.followLoads(from, s, item)
	case item.Role == surface.Program && (isText || item.Node.Kind == tree.List):
		if words := item.Words(); len(words) > 0 {
			for _, start := range w.startsOf(from, s, item) {
				w.runValue(from, words[0]+" "+command.Quote(words[1:]), start, catalog.WindowsDialects(from.file, item))
			}
		}
		return
	case item.Role == surface.Command && (isText || item.Node.Kind == tree.List):
		script := strings.Join(slices.Concat(catalog.EarlierPhases(item), commandLines(item)), "\n")
		for _, start := range w.startsOf(from, s, item) {
			w.runItem(from, item, script, start)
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
	for _, start := range w.startsOf(from, s, item) {
		start.Vars = w.withPassed(from, start.Vars)
		w.followInput(from, item, start)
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

// followInput follows an action's input that is itself a prompt or JavaScript.
func (w *walker) followInput(from trail, item *surface.Item, start command.Start) {
	switch {
	case item.Key.Names == nil:
	case item.Key.As == catalog.Prompt && strings.Contains(item.Node.Text, "${{"):
		for _, text := range w.expand(item.Node.Text, start) {
			for _, file := range command.ContentOf(text) {
				w.open(from, start.Dir, file, catalog.Prompt)
			}
		}
	case item.Node.Key == "script" && item.In("step") != nil:
		w.deeper(from, intoCode, func() {
			im := importer{walker: w, from: from, language: imports.JavaScript, start: command.Start{Dir: command.Top}, folder: command.Top, isInline: true}
			im.language.Read(w.tree.Budget, "", item.Node.Text, im.follow)
		})
	}
}

// openValue reaches the file that a config value names.
func (w *walker) openValue(from trail, start command.Start, value string, as *surface.Surface) {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		value = "$HOME/" + rest
	}
	for _, name := range w.expand(strings.TrimSpace(value), start) {
		w.open(from, start.Dir, name, cmp.Or(as, catalog.Loaded(name)))
	}
}

// startsOf returns the circumstances in which an item's command may run. item is nil for a file as a whole.
func (w *walker) startsOf(from trail, s *surface.Surface, item *surface.Item) []command.Start {
	project := absolute(catalog.OpenedFolder(from.file))
	start := command.Start{Dir: project, Self: absolute(from.file)}
	if s.Vars != nil && item != nil {
		start.Vars = s.Vars(from.file, item)
	} else if s.When == surface.ShellStart || s.When == surface.Login || s.When == surface.Connect {
		start.Vars = map[string][]string{"HOME": {project}}
	}
	var dirs []string
	if s.Dir != nil && item != nil {
		for _, dir := range s.Dir(from.file, item) {
			for _, expanded := range w.expand(dir, start) {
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
