package reach

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// programName returns the name under which the tables know a program.
func programName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), "@")
	if bare := strings.TrimRight(name, "0123456789."); clue.Among(bare, "python pypy pip php ruby perl lua") {
		return bare
	}
	return name
}

const (
	shellScripts = ".sh .bash .zsh .ps1 .bat .cmd"
	codeFiles    = ".js .mjs .cjs .ts .mts .cts .py .rb .php .lua .pl"
)

func isScriptName(word string) bool {
	return clue.Among(strings.ToLower(path.Ext(word)), shellScripts+" "+codeFiles) && !strings.ContainsAny(word, " \n")
}

// with returns a call in the same circumstances with other words.
func with(c command.Call, words []string) command.Call {
	c.Words = words
	return c
}

// call follows one program that a script starts.
func (w *walker) call(from trail, c command.Call) {
	for len(c.Words) > 0 && isAssignment(c.Words[0]) {
		name, value, _ := strings.Cut(c.Words[0], "=")
		env := map[string][]string{}
		maps.Copy(env, c.Env)
		env[name] = []string{value}
		c.Words, c.Env = c.Words[1:], env
	}
	if len(c.Words) == 0 || !w.step() {
		return
	}
	w.nesting++
	w.tree.Allows(limit.CommandNesting, w.nesting)
	defer func() { w.nesting-- }()

	first, args := c.Words[0], c.Words[1:]
	w.runContent(from, c, first)
	direct := from
	direct.interpreted, from.interpreted = false, true
	if strings.ContainsAny(first, `/\`) || clue.Among(path.Ext(first), ".bat .cmd .ps1") {
		w.execute(direct, c, first, args, false)
	} else {
		for _, folder := range c.Folders("PATH") {
			w.execute(direct, c, folder+"/"+first, args, false)
		}
	}
	w.preload(from, c)
	name := programName(first)
	if global, ok := globalFlags[name]; ok {
		a := leadingFlags(args, global.valued)
		c.Dir, args = a.dir(c.Dir, global.dirFlags), a.operands
	}
	if len(args) > 0 && w.dispatch(from, name+" "+args[0], with(c, args[1:])) || w.dispatch(from, name, with(c, args)) {
		return
	}
	if !clue.Among(name, readers) && (len(args) == 0 || args[0] != "cp") {
		w.unknownProgram(from, name, with(c, args), first == command.Unknown)
	}
}

func isAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && name != "" && !strings.ContainsAny(name, "/-. ")
}

// dispatch follows a known program, whose arguments are c.Words, and reports whether it is known.
func (w *walker) dispatch(from trail, name string, c command.Call) bool {
	if wrap, ok := wrappers[name]; ok {
		w.unwrap(from, name, wrap, c)
	} else if language, ok := interpreters[name]; ok {
		w.interpret(from, name, language, c)
	} else if runner, ok := taskRunners[name]; ok {
		w.runTasks(from, name, runner, c)
	} else if follow := w.special(name); follow != nil {
		follow(from, name, c)
	} else {
		return false
	}
	return true
}

// runContent reaches the files whose content stands in text that a shell is to run.
func (w *walker) runContent(from trail, c command.Call, text string) {
	for _, file := range command.ContentOf(text) {
		w.execute(from, c, file, nil, true)
	}
}

// unwrap follows the command that a wrapper, such as sudo or npx, starts.
func (w *walker) unwrap(from trail, name string, wrap wrapper, c command.Call) {
	a := leadingFlags(c.Words, wrap.valued)
	words := leadingFlags(a.operands[min(wrap.operands, len(a.operands)):], "").operands
	if len(words) == 0 || name == "command" && a.has("-v -V") {
		return
	}
	c.Dir = a.dir(c.Dir, wrap.dirFlags)
	if name == "uv run" {
		w.execute(from, c, words[0]+"/__main__.py", nil, false)
	}
	switch {
	case name == "xargs":
		words, c.Input = withFiles(words, append(a.values("-I"), "{}")[0], c.Listed()), ""
	case a.has("-m --module") && name == "uv run":
		words = slices.Concat([]string{"python", "-m"}, words)
	case a.has("-c --call") && name == "npx":
		words = []string{"sh", "-c", words[0]}
	case isScriptName(words[0]) && !strings.Contains(words[0], "/"):
		words = slices.Concat([]string{"./" + words[0]}, words[1:])
	}
	w.call(from, with(c, words))
}

// withFiles puts files in the place of a placeholder, or else at the end, as xargs and find do.
func withFiles(words []string, placeholder string, files []string) []string {
	if len(files) == 0 {
		return words
	}
	if at := slices.Index(words, placeholder); at >= 0 {
		return slices.Concat(words[:at], files, words[at+1:])
	}
	return slices.Concat(words, files)
}

// unknownProgram follows what plainly is code or a command among a program's arguments.
func (w *walker) unknownProgram(from trail, name string, c command.Call, mayInterpret bool) {
	a := allFlags(c.Words, configFlags+" "+fileFlags[name])
	for _, f := range a.flags {
		if clue.Among(f.name, fileFlags[name]) || clue.Among(f.name, configFlags) && isScriptName(f.value) {
			w.open(from, c.Dir, f.value, catalog.Loaded(f.value))
		}
	}
	linting := clue.Among(name, linters)
	for i, word := range c.Words {
		before := ""
		if i > 0 {
			before = c.Words[i-1]
		}
		first, _, spaced := strings.Cut(word, " ")
		startsCommand := clue.Among(before, "-- -c --command --run --entrypoint")
		switch {
		case clue.Among(programName(word), linters):
			linting = true
		case spaced && (isLauncher(first) || isScriptName(first) && strings.Contains(first, "/")):
			w.run(from, word, command.Start{Dir: c.Dir})
		case spaced || strings.HasPrefix(word, "-") || strings.Contains(word, "=") || strings.Contains(word, ":"):
		case isLauncher(word) && (startsCommand || !strings.HasPrefix(before, "--") || before == "--rm"), startsCommand && strings.HasPrefix(word, "./") && !isPattern(word):
			w.call(from, with(c, c.Words[i:]))
			return
		case linting:
		case clue.Among(path.Ext(word), shellScripts) && !isPattern(word), mayInterpret && i == 0 && isScriptName(word):
			w.execute(from, c, word, c.Words[i+1:], false)
		}
	}
}

// isLauncher reports whether a word is a program that runs what its arguments name.
func isLauncher(word string) bool {
	return clue.Among(programName(word), "sh bash zsh pwsh node tsx ts-node python ruby php perl npx npm yarn pnpm bun make just uv poetry bundle") &&
		(!strings.Contains(word, "/") || strings.Contains(word, "bin/"))
}
