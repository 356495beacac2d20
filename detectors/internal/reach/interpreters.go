package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/command"
)

// interpret follows an interpreter to its program: a file, a module, an argument or its input.
func (w *walker) interpret(from trail, name string, language interpreter, c command.Call) {
	words := slices.Clone(c.Words)
	for i, word := range words {
		if language == posixShell && len(word) > 1 && word[0] == '+' {
			word = "-" + word[1:]
			words[i] = strings.ReplaceAll(word, "n", "x") // +n is the opposite of -n
		}
		// PowerShell's flags ignore case, and a shell's letters combine, as in -ec and -euo.
		if language.inline == powerShell.inline && strings.HasPrefix(word, "-") {
			words[i] = strings.ToLower(word)
		} else if language == posixShell && len(word) > 2 && word[0] == '-' && word[1] != '-' && strings.ContainsAny(word, "co") {
			words[i] = "-" + string(word[strings.IndexAny(word, "co")])
		}
	}
	a := leadingFlags(words, language.valued)
	for _, loaded := range a.values(language.loads) {
		w.executeAny(from, c, language, loaded, nil)
	}
	switch operands := a.operands; {
	case a.has(language.inert):
	case len(operands) == 0 || operands[0] == "-" || a.has("-s") && language.shell:
		w.runContent(from, c, c.Input)
		if language.shell && c.Input != "" {
			w.run(from, c.Input, command.Start{Dir: c.Dir})
		}
	case a.has(language.inline):
		w.runContent(from, c, operands[0])
		if language.inline == powerShell.inline {
			operands = []string{strings.Join(operands, " ")}
		}
		if language.shell {
			w.run(from, operands[0], command.Start{Dir: c.Dir, Vars: c.Env, Args: operands[min(2, len(operands)):]})
		}
	case a.has("--run") && language == node:
		w.npmScript(from, "node --run", c.Dir, operands[0])
	case a.has("-m") && (language == python || name == "coverage run"):
		module := strings.ReplaceAll(operands[0], ".", "/")
		for _, folder := range append(c.Folders("PYTHONPATH"), ".", "src") {
			w.execute(from, c, folder+"/"+module+".py", nil, false)
			w.execute(from, c, folder+"/"+module+"/__main__.py", nil, false)
		}
		w.call(from, with(c, operands))
	case name == "cross-env-shell":
		w.run(from, strings.Join(operands, " "), command.Start{Dir: c.Dir})
	default:
		w.runContent(from, c, operands[0])
		w.executeAny(from, c, language, operands[0], operands[1:])
	}
}

// executeAny is execute for a name that the language may complete with an extension.
func (w *walker) executeAny(from trail, c command.Call, language interpreter, name string, args []string) {
	w.execute(from, c, name, args, language.shell)
	if !isScriptName(name) {
		for extension := range strings.FieldsSeq(language.extensions) {
			w.execute(from, c, name+extension, args, language.shell)
		}
	}
}

// preload reaches the code that the environment makes a program load first.
func (w *walker) preload(from trail, c command.Call) {
	bare := command.Call{Dir: c.Dir}
	for _, file := range c.Env["BASH_ENV"] {
		w.execute(from, bare, file, nil, true)
	}
	for _, options := range c.Env["NODE_OPTIONS"] {
		for _, file := range allFlags(strings.Fields(options), node.valued).values(node.loads) {
			w.executeAny(from, bare, node, file, nil)
		}
	}
}
