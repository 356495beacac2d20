package reach

import (
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

func (w *walker) expand(value string, start command.Start) []string {
	return command.New(w.tree.Budget, start).Expand(value)
}

// run follows the commands of a script, and reports whether it parsed as a whole.
func (w *walker) run(from trail, script string, dialect command.Dialect, start command.Start) bool {
	start.Read = func(c *command.Call) command.Value {
		w.call(from, c)
		return c.Printed()
	}
	start.Source = func(dir, name string) (libraries []*command.Library) {
		for _, file := range w.candidates(from, dir, name) {
			if entry := w.tree.Resolve(file).Entry; entry.IsFile() && w.libraries[file] == nil {
				w.libraries[file] = command.NewLibrary(w.tree.Budget, absolute(file), w.text(file, entry))
			}
			if w.libraries[file] != nil {
				libraries = append(libraries, w.libraries[file])
			}
		}
		return libraries
	}
	return command.New(w.tree.Budget, start).Run(script, dialect, 0)
}

var (
	batchSpelling      = clue.Pattern(`(?im)%\w+%[\\/]|%~dp0|\bcd /d\b|(?:^|&)\s*@?(?:call|set "?\w+=)`)
	powerShellSpelling = clue.Pattern(`(?im)\$env:|\b(?:(?:join|split|resolve)-path|(?:set|push)-location) |\$PSScriptRoot|^\s*\$\w+\s*=`)
	posixSpelling      = clue.Pattern(`(?m)^\s*(?:fi|done|esac)\b|<<`)
)

// runValue follows a command from a config, in each shell that its place or its spelling points to.
func (w *walker) runValue(from trail, script string, start command.Start, windows []command.Dialect) {
	script = command.WithoutMacros(script)
	parsed := w.run(from, script, command.POSIX, start)
	if parsed && strings.Contains(script, "\n") && posixSpelling().MatchString(script) {
		return
	}
	hinted := windowsHints().In(script) || strings.Contains(script, "%") || strings.HasPrefix(script, "$") || strings.Contains(script, "\n$")
	if slices.Contains(windows, command.PowerShell) || !parsed && windows == nil || hinted && powerShellSpelling().MatchString(script) {
		w.run(from, script, command.PowerShell, start)
	}
	if slices.Contains(windows, command.Batch) || hinted && batchSpelling().MatchString(script) {
		w.run(from, script, command.Batch, start)
	}
}

var windowsHints = sync.OnceValue(func() *clue.Hints {
	return clue.NewHints("$env:", "-Path", "-Location", "$PSScriptRoot", "cd /d", "call ", "set ")
})

func (w *walker) runFile(from trail, entry files.Entry, start command.Start) {
	text, extension := w.text(from.file, entry), extensionOf(from.file)
	start.Self = absolute(from.file)
	dialect, hasShebang := windowsScripts[extension], strings.HasPrefix(text, "#!")
	switch {
	case dialect != command.POSIX, extension == ".fish":
	case hasShebang && !tree.IsShell("", text):
		return
	case !hasShebang && !slices.Contains(shellExtensions, extension) && from.previous == nil:
		// A surface in another language.
		return
	}
	w.run(from, text, dialect, start)
}

// A launch is how a script is started.
type launch uint8

const (
	// directly needs its executable bit.
	directly launch = iota
	byInterpreter
	// byShell makes it shell, whatever its name.
	byShell
)

// A setting is a variable's value that a script was followed with.
type setting struct {
	*node
	name, value string
}

// execute reaches a script that a call starts, and follows it if it is shell.
func (w *walker) execute(from trail, c *command.Call, name string, args []string, how launch) {
	// Only a word can choose what a script runs.
	if !slices.ContainsFunc(args, func(arg string) bool { return arg != command.Unknown && !strings.HasPrefix(arg, "-") }) {
		args = nil
	}
	for _, candidate := range w.candidates(from, c.Dir, name) {
		from := from
		if isPattern(candidate) {
			var isNew bool
			if from, isNew = w.enterWith(from, visit{catalog.Script, candidate, c.Dir, strings.Join(args, "\x00")}, "", c.Environment()); !isNew {
				continue
			}
		}
		for _, file := range w.markEach(from, candidate, catalog.Script) {
			if how == byShell || LeadsFurther(catalog.Script, file.path) {
				w.startScript(from, file, command.Start{Dir: c.Dir, Args: args, Vars: c.Environment()})
			}
		}
		if r := w.readings[visit{surface: catalog.Script, path: candidate}].reading; how == directly {
			r.started = w.link(from.node, r.started)
		}
	}
}

func (w *walker) startScript(from trail, file located, start command.Start) {
	if w.starts[file.path] > limit.RecursiveStarts.Max && w.isOn(from.scripts, file.path) {
		start = command.Start{Dir: command.Unknown}
	}
	if next, isNew := w.enterWith(from, visit{catalog.Script, file.path, start.Dir, strings.Join(start.Args, "\x00")}, file.path, start.Vars); isNew {
		w.starts[file.path]++
		next.file, next.scripts = file.path, &stack{file.path, from.scripts}
		w.queue = append(w.queue, func() { w.runFile(next, file.entry, start) })
	}
}

// enterWith is enter for a node that is also followed again for each new value of a variable.
func (w *walker) enterWith(from trail, v visit, label string, vars map[string][]string) (_ trail, isNew bool) {
	v.context += "\x01" + strings.Join(from.mounts, ":")
	from, isNew = w.enter(from, v, label)
	for name, values := range vars {
		w.spend(len(values) / matchesPerStep)
		for _, value := range values {
			if key := (setting{from.node, name, value}); !w.settings[key] && w.tree.Spend(limit.ExpandedText, settingSize) {
				w.settings[key], isNew = true, true
			}
		}
	}
	return from, isNew
}

// settingSize is what a setting takes in a map.
const settingSize = 96

func (w *walker) isOn(s *stack, name string) bool {
	depth := 0
	for ; s != nil && s.top != name; s = s.below {
		depth++
	}
	w.spend(depth / matchesPerStep)
	return s != nil
}
