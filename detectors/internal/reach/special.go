package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
)

// special returns how to follow a program that no table describes.
func (w *walker) special(name string) func(trail, string, command.Call) {
	switch {
	case clue.Among(name, "npm yarn pnpm bun"):
		return w.packageManager
	case clue.Among(name, "run-s run-p npm-run-all npm-run-all2 concurrently turbo lerna nx"):
		return w.scriptRunner
	case clue.Among(name, "make gmake mingw32-make"):
		return w.make
	case clue.Among(name, agents):
		return w.agent
	case name == "find":
		return w.find
	case name == "run-parts":
		return func(from trail, _ string, c command.Call) {
			for _, folder := range allFlags(c.Words, "-a --arg --regex -u --umask").operands {
				w.execute(from, c, folder+"/*", nil, false)
			}
		}
	case clue.Among(name, "cp mv ln install"):
		return w.install
	case name == "go run":
		return w.goRun
	case name == "pip" || name == "uv pip":
		return w.pip
	case name == "cmd":
		return func(from trail, _ string, c command.Call) {
			w.run(from, strings.Join(slices.DeleteFunc(slices.Clone(c.Words), func(word string) bool { return len(word) == 2 && word[0] == '/' }), " "), command.Start{Dir: c.Dir})
		}
	case name == "eval":
		return func(from trail, _ string, c command.Call) { w.runContent(from, c, strings.Join(c.Words, " ")) }
	}
	return nil
}

// install reaches a file that is put where programs are started from.
func (w *walker) install(from trail, _ string, c command.Call) {
	operands := allFlags(c.Words, "-m -o -g").operands
	if len(operands) < 2 {
		return
	}
	if destination := operands[len(operands)-1] + "/"; strings.Contains(destination, "/bin/") || strings.Contains(destination, "/hooks/") {
		for _, source := range operands[:len(operands)-1] {
			w.execute(from, c, source, nil, false)
		}
	}
}

// find follows the command that find starts for each file.
func (w *walker) find(from trail, _ string, c command.Call) {
	for i, word := range c.Words {
		if !clue.Among(word, "-exec -execdir") {
			continue
		}
		words := c.Words[i+1:]
		if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
			words = words[:end]
		}
		for _, file := range command.Found(c.Words[:i]) {
			w.call(from, with(c, withFiles(words, "{}", []string{file})))
		}
	}
}

// agent reaches the prompts that a coding agent is given.
func (w *walker) agent(from trail, _ string, c command.Call) {
	prompts := allFlags(c.Words, promptFlags).values(promptFlags)
	for _, text := range append(slices.Clip(c.Words), c.Input) {
		prompts = append(prompts, command.ContentOf(text)...)
		for word := range strings.FieldsSeq(text) {
			word = strings.Trim(word, "\"'`.,:;()")
			if name, ok := strings.CutPrefix(word, "@"); ok || clue.Among(path.Ext(word), ".md .mdc .prompt") {
				prompts = append(prompts, name)
			}
		}
	}
	for _, prompt := range prompts {
		w.open(from, c.Dir, prompt, catalog.Prompt)
	}
}

// goRun reaches a tool kept in the repository. The project's own main package is ordinary source.
func (w *walker) goRun(from trail, _ string, c command.Call) {
	a := leadingFlags(c.Words, "-C -tags -ldflags -gcflags -mod -modfile -exec -p")
	c.Dir = a.dir(c.Dir, "-C")
	for i, operand := range a.operands {
		switch {
		case strings.HasSuffix(operand, ".go"):
			w.execute(from, c, operand, nil, false)
			continue
		case i == 0 && strings.HasPrefix(operand, ".") && command.Absolute(c.Dir, operand) != command.Top:
			for _, pattern := range w.candidates(from, c.Dir, operand+"/*.go") {
				w.markAll(from, pattern, catalog.Script, "")
			}
		}
		return
	}
}

// pip reaches the files of requirements and constraints.
func (w *walker) pip(from trail, _ string, c command.Call) {
	const flags = "-r --requirement -c --constraint"
	for _, name := range allFlags(c.Words, flags).values(flags) {
		w.open(from, c.Dir, name, catalog.Requirements)
	}
}
