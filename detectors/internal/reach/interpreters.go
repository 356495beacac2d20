package reach

import (
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// interpret follows an interpreter to its program: a file, a module, an argument or its input.
func (w *walker) interpret(from trail, c *command.Call) {
	code := c.Code()
	c.MoveTo(code.Own.Dir(c.Dir(), c.DirFlags))
	if folders := code.Own.Values("-I"); c.Name == "ruby" && folders != nil {
		folders = append(folders, c.Folders(imports.Ruby.PathVariable)...)
		for i, folder := range folders {
			folders[i] = command.Absolute(c.Dir(), folder)
		}
		c.Set(imports.Ruby.PathVariable, strings.Join(folders, ":"))
	}
	for _, loaded := range code.Own.Values(c.Loads) {
		if c.Name == "ruby" {
			im := w.inlineImporter(from, c)
			im.isInline = false
			w.deeper(from, intoCode, func() { im.module(loaded) })
		}
		w.executeAny(from, c, c.Program, loaded, nil)
	}
	switch code.Place {
	case command.Nowhere:
	case command.InInput:
		for _, text := range w.input(c) {
			w.runCode(from, c, text, nil)
		}
	case command.InArgument:
		w.runCode(from, c, code.Text, code.Args[min(1, len(code.Args)):])
	case command.InModule:
		w.inlineImporter(from, c).pythonMain(code.Text)
		w.start(from, c, append([]string{code.Text}, code.Args...)...)
	case command.InFile:
		if code.Own.Has("--run") {
			w.npmScript(from, "node --run", c.Dir(), code.Text)
		} else if printed, ok := strings.CutPrefix(code.Text, command.Stream); ok {
			w.runCode(from, c, printed, code.Args)
		} else {
			w.runContent(from, c, code.Text)
			w.executeAny(from, c, c.Program, code.Text, code.Args)
		}
	}
}

// runCode follows code that an interpreter is given as text.
func (w *walker) runCode(from trail, c *command.Call, text string, args []string) {
	w.runContent(from, c, text)
	if dialect, isShell := c.CodeDialect(); isShell {
		w.run(from, text, dialect, command.Start{Dir: c.Dir(), Vars: c.Environment(), Args: args})
	} else {
		im := w.inlineImporter(from, c)
		im.language.Read(w.tree.Budget, "", text, im.follow)
	}
}

// executeAny is execute for a name that the language may complete with an extension.
func (w *walker) executeAny(from trail, c *command.Call, language *program.Program, name string, args []string) {
	how := byInterpreter
	if language.Is(program.Shell) {
		how = byShell
	}
	w.execute(from, c, name, args, how)
	// Code that computes the whole name says nothing of which index.js it may mean.
	if !isScriptName(name) && (name != command.Unknown || imports.OfFile(from.file) == nil) {
		for extension := range strings.FieldsSeq(language.Extensions) {
			w.execute(from, c, name+extension, args, how)
		}
	}
}

// helperVariables has, for programs that build, the variables that name a program for them to start.
var helperVariables = map[string]string{
	"cargo maturin cross wasm-pack uv pip":     "CARGO RUSTC RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER RUSTDOC CC CXX",
	"make cmake configure meson go goreleaser": "CC CXX LD AR CMAKE_C_COMPILER_LAUNCHER CMAKE_CXX_COMPILER_LAUNCHER",
	"git ssh scp rsync sudo":                   "GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS GIT_EDITOR GIT_EXTERNAL_DIFF SSH_ASKPASS SUDO_ASKPASS RSYNC_RSH",
}

var helpersOf = sync.OnceValue(func() map[string][]string {
	helpers := map[string][]string{}
	for programs, variables := range helperVariables {
		for name := range strings.FieldsSeq(programs) {
			helpers[name] = strings.Fields(variables)
		}
	}
	return helpers
})

// preload reaches the code that the environment makes a program load or start.
func (w *walker) preload(from trail, c *command.Call) {
	for _, file := range c.Variable("BASH_ENV") {
		w.execute(from, c, file, nil, byShell)
	}
	node := program.Of("node")
	for _, options := range c.Variable("NODE_OPTIONS") {
		for _, file := range command.AllFlags(strings.Fields(options), node.Valued).Values(node.Loads) {
			w.executeAny(from, c, node, file, nil)
		}
	}
	name, _, _ := strings.Cut(c.Name, " ")
	for _, variable := range helpersOf()[name] {
		for _, helper := range c.Variable(variable) {
			if start := (command.Start{Dir: c.Dir()}); strings.Contains(helper, "/") {
				w.once(from, visit{path: start.Dir, part: variable, context: helper}, "", func(next trail) {
					w.deeper(next, intoCode, func() { w.run(next, helper, command.POSIX, start) })
				})
			}
		}
	}
}
