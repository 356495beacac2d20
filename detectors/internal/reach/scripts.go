package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

func (w *walker) expand(value string, start command.Start) []string {
	return command.New(w.tree.Budget, start).Expand(value)
}

// run follows the commands of a script, and reports whether it parsed as a whole.
func (w *walker) run(from trail, script string, dialect command.Dialect, start command.Start) bool {
	if start.Parses = &w.parses; from.env != nil {
		start.Asked = from.env.ask
	}
	start.Read = func(c *command.Call) command.Value {
		if c.IsFunction() && !program.Known(c.Name) {
			return command.Value{}
		}
		w.call(from, c)
		// Azure fills in $(name) before the shell can take it for a command.
		if len(c.Words) == 1 && from.origin.ID == "ci/azure" && start.Vars[c.Words[0].Text] != nil {
			return command.Known(append(slices.Clip(start.Vars[c.Words[0].Text]), command.Unknown)...)
		}
		return c.Printed()
	}
	start.Source = func(dir, name string) (libraries []*command.Library) {
		for _, file := range w.candidates(from, dir, name) {
			if entry := w.tree.At(file); entry.IsFile() && w.libraries[file] == nil {
				w.expectBeside(file)
				w.libraries[file] = command.NewLibrary(w.tree.Budget, &w.parses, absolute(file), w.text(file, entry))
			}
			if w.libraries[file] != nil {
				libraries = append(libraries, w.libraries[file])
			}
		}
		return libraries
	}
	shell := command.New(w.tree.Budget, start)
	parsed := shell.Run(script, dialect, 0)
	if from.origin.When == surface.EnterFolder {
		for _, folder := range shell.Folders("PATH") {
			w.shadowingPrograms(from, start.Dir, folder)
		}
	}
	return parsed
}

// runItem follows the script of an item, also as code where its step names an interpreter for it.
func (w *walker) runItem(from trail, item *surface.Item, script string, start command.Start) {
	from.step, start.Vars = item.In("step").Text("id"), w.withPassed(from, start.Vars)
	w.runValue(from, script, start, catalog.WindowsDialects(from.file, item))
	if interpreter := catalog.StepInterpreter(item); interpreter != "" {
		w.run(from, interpreter+` <<< "`+asShellString.Replace(script)+`"`, command.POSIX, start)
	}
}

// asShellString leaves only templates to be expanded.
var asShellString = strings.NewReplacer("${{", "${{", "$", `\$`, `"`, `\"`, `\`, `\\`, "`", "\\`")

// runValue follows a command from a config, in each shell that its place or its spelling points to.
func (w *walker) runValue(from trail, script string, start command.Start, windows []command.Dialect) {
	script = command.WithoutMacros(script)
	if slices.Equal(windows, []command.Dialect{command.PowerShell}) && strings.Contains(script, "<#") && !hasPOSIXSpelling(script) {
		script = inertComment().ReplaceAllString(script, "")
	}
	parsed := w.run(from, script, command.POSIX, start)
	spelled := spelledDialects(script)
	if parsed && (spelled == nil && windows == nil || strings.Contains(script, "\n") && hasPOSIXSpelling(script)) {
		return
	}
	if !parsed && windows == nil {
		spelled = append(spelled, command.PowerShell)
	}
	for _, dialect := range []command.Dialect{command.PowerShell, command.Batch} {
		if slices.Contains(windows, dialect) || slices.Contains(spelled, dialect) {
			w.run(from, script, dialect, start)
		}
	}
}

// runFile follows the program at from.file, in the language that its name tells.
func (w *walker) runFile(from trail, entry files.Entry, start command.Start) {
	if language := imports.OfFile(from.file); language != nil {
		w.followCode(from, language, entry, start)
	} else {
		w.runText(from, entry, start)
	}
}

// runText takes a program for shell, unless its #! line says otherwise.
func (w *walker) runText(from trail, entry files.Entry, start command.Start) {
	text, extension := w.text(from.file, entry), extensionOf(from.file)
	start.Self, start.IsGeneratedConfigure = absolute(from.file), isGeneratedConfigure(text)
	dialect, hasShebang := windowsScripts[extension], strings.HasPrefix(text, "#!")
	switch {
	case dialect != command.POSIX, extension == ".fish":
	case start.IsGeneratedConfigure:
		w.markConfigureHelpers(from)
	case hasShebang && !tree.IsShell("", text):
		line, _, _ := strings.Cut(text, "\n")
		w.followCode(from, imports.OfInterpreter(line), entry, start)
		return
	case !hasShebang && !slices.Contains(shellExtensions, extension) && !from.isBeyondSurface:
		// A surface in another language.
		return
	}
	w.run(from, text, dialect, start)
}
