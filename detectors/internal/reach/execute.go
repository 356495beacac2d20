package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// A launch is how a script is started.
type launch uint8

const (
	// directly needs its executable bit.
	directly launch = iota
	byInterpreter
	// byShell makes it shell, whatever its name.
	byShell
)

// execute reaches a script that a call starts, and follows it.
func (w *walker) execute(from trail, c *command.Call, name string, args []string, how launch) {
	if name == command.Unknown {
		return
	}
	// Only a word, or a script within a flag, can choose what a script runs.
	if !slices.ContainsFunc(args, func(arg string) bool {
		return arg != command.Unknown && !strings.HasPrefix(arg, "-") || isScriptName(arg)
	}) {
		args = nil
	}
	w.startNamed(from, command.Start{Dir: c.Dir(), Args: args}, c.Environment, name, how)
}

// startNamed asks for the variables only if there is a script to give them to.
func (w *walker) startNamed(from trail, start command.Start, vars func() map[string][]string, name string, how launch) {
	w.whenWritten(from, start.Dir, name, func(next trail, text string) {
		if how == byShell || imports.OfFile(name) == nil {
			w.run(next, text, command.POSIX, command.Start{Dir: start.Dir})
		}
		for _, source := range command.ContentOf(text) {
			w.startNamed(next, command.Start{Dir: start.Dir, Args: start.Args}, noVariables, source, max(how, byInterpreter))
		}
	})
	for _, candidate := range w.candidates(from, start.Dir, name) {
		if !isPattern(candidate) {
			if file := w.markScript(from, candidate, how); file.entry.IsFile() && (how == byShell || LeadsFurther(catalog.Script, file.path)) {
				start.Vars, file.isShell = vars(), how == byShell
				w.startScript(from, file, start)
			}
			continue
		}
		// "$PREFIX/bin/git" is all but surely the machine's. A file of that name counts, and what it starts does not.
		isMachines := strings.HasPrefix(candidate, "**") && strings.HasPrefix(name, command.Unknown) && program.Known(path.Base(name))
		if w.markScript(from, candidate, how); isMachines || len(w.matching(candidate)) == 0 {
			continue
		}
		start.Vars = vars()
		w.onceWith(from, candidate, "", start, func(next trail, start command.Start) {
			for _, file := range w.markEach(next, candidate, catalog.Script) {
				if !strings.HasSuffix(candidate, "*") || !w.isPlainlyNoScript(file) {
					w.startScript(next, file, start)
				}
			}
		})
	}
}

// projectFiles have no extension, and are in most repositories.
const projectFiles = `README CHANGELOG ChangeLog CHANGES NEWS HISTORY AUTHORS CONTRIBUTORS COPYING LICENSE NOTICE TODO CODEOWNERS
	Makefile GNUmakefile Dockerfile .gitignore .gitattributes .dockerignore .editorconfig .clang-format .clang-tidy`

// isPlainlyNoScript is for a file that a wildcard matches. The lines of such a one, read as commands, would lead anywhere.
func (w *walker) isPlainlyNoScript(file located) bool {
	return clue.Among(path.Base(file.path), projectFiles) && !strings.HasPrefix(w.text(file.path, file.entry), "#!")
}

func (w *walker) markScript(from trail, name string, how launch) located {
	file := w.mark(from, name, catalog.Script, "")
	if how == directly {
		file.started = w.link(from.node, file.started)
	}
	return file
}

// An effort is what following one script has taken so far.
type effort struct {
	starts, steps int
	// dirs has the first few folders that it was started in.
	dirs []string
}

func (w *walker) startScript(from trail, file located, start command.Start) {
	if language := imports.OfFile(file.path); language != nil && !file.isShell {
		start.Args = nil
		w.onceWith(from, file.path, file.path, start, func(next trail, start command.Start) {
			next.file, next.copies = file.path, nil
			w.followCode(next, language, file.entry, start)
		})
		return
	}
	so := w.efforts[file.path]
	if so == nil {
		so = &effort{}
		w.efforts[file.path] = so
	}
	if len(so.dirs) < limit.RecursiveStarts.Max && !slices.Contains(so.dirs, start.Dir) {
		so.dirs = append(so.dirs, start.Dir)
	}
	isCostly := so.steps > limit.ScriptSteps.Max
	isEndless := (isCostly || so.starts > limit.RecursiveStarts.Max) && w.isOn(from.scripts, file.path)
	if isCostly || isEndless {
		w.runArguments(from, start)
		start.Args = nil
	}
	if isCostly && !w.hasFolder(from, start.Dir) {
		start.Dir = command.Unknown
	}
	if isEndless {
		if start.Vars = nil; !slices.Contains(so.dirs, start.Dir) {
			start.Dir = command.Unknown
		}
	}
	w.onceWith(from, file.path, file.path, start, func(next trail, start command.Start) {
		if so.steps > limit.ScriptSteps.Max && (start.Args != nil || start.Dir != command.Unknown && !w.hasFolder(next, start.Dir)) {
			// It became costly while this start waited.
			w.startScript(next, file, start)
			return
		}
		before := w.tree.Spent(limit.Steps)
		next.file, next.scripts, next.copies = file.path, &stack{file.path, from.scripts}, nil
		w.runText(next, file.entry, start)
		so.starts, so.steps = so.starts+1, so.steps+w.tree.Spent(limit.Steps)-before
	})
}

// hasFolder reports whether a working folder is, or may be, one that the tree has.
func (w *walker) hasFolder(from trail, dir string) bool {
	return !strings.HasPrefix(dir, command.Unknown) && slices.ContainsFunc(w.candidates(from, command.Top, dir), func(folder string) bool {
		return w.tree.At(folder).Mode == files.Folder || len(w.matching(folder+"/*")) > 0
	})
}

// runArguments stands in for giving a script its arguments: it may run each of them, in any folder.
func (w *walker) runArguments(from trail, start command.Start) {
	for i, arg := range start.Args {
		if !command.MayBeRun(arg) {
			continue
		}
		for _, dir := range []string{start.Dir, command.Unknown} {
			script := command.Quote(start.Args[i:])
			w.onceWith(from, "", "", command.Start{Dir: dir, Args: []string{script}, Vars: start.Vars}, func(next trail, start command.Start) {
				start.Args = nil
				w.run(next, script, command.POSIX, start)
			})
		}
	}
}

func (w *walker) isOn(s *stack, name string) bool {
	depth := 0
	for ; s != nil && s.top != name; s = s.below {
		depth++
	}
	w.spend(depth / matchesPerStep)
	return s != nil
}
