package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// interpret follows an interpreter to its program: a file, a module, an argument or its input.
func (w *walker) interpret(from trail, c *command.Call) {
	code := c.Code()
	c.Dir = code.Own.Dir(c.Dir, c.DirFlags)
	for _, loaded := range code.Own.Values(c.Loads) {
		w.executeAny(from, c, c.Program, loaded, nil)
	}
	switch code.Place {
	case command.Nowhere:
	case command.InInput:
		for _, text := range c.Input.Texts {
			w.runCode(from, c, text, nil)
		}
	case command.InArgument:
		w.runCode(from, c, code.Text, code.Args[min(1, len(code.Args)):])
	case command.InModule:
		w.pythonModule(from, c, code.Text, "/__main__.py", "src")
		w.start(from, c, append([]string{code.Text}, code.Args...)...)
	case command.InFile:
		if code.Own.Has("--run") {
			w.npmScript(from, "node --run", c.Dir, code.Text)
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
		w.run(from, text, dialect, command.Start{Dir: c.Dir, Vars: c.Environment(), Args: args})
	} else if w.spend(len(text) / 4) {
		w.inlineCode(from, c, text)
	}
}

// executeAny is execute for a name that the language may complete with an extension.
func (w *walker) executeAny(from trail, c *command.Call, language *program.Program, name string, args []string) {
	how := byInterpreter
	if language.Is(program.Shell) {
		how = byShell
	}
	w.execute(from, c, name, args, how)
	if !isScriptName(name) {
		for extension := range strings.FieldsSeq(language.Extensions) {
			w.execute(from, c, name+extension, args, how)
		}
	}
}

// pythonModule reaches a module in any folder that Python may search. inPackage is the file that stands for a package.
func (w *walker) pythonModule(from trail, c *command.Call, name, inPackage string, folders ...string) {
	if w.tree.Err() != nil {
		return
	}
	module := strings.ReplaceAll(name, ".", "/")
	for _, folder := range slices.Concat(c.Folders("PYTHONPATH"), []string{"."}, folders) {
		w.execute(from, c, folder+"/"+module+".py", nil, byInterpreter)
		w.execute(from, c, folder+"/"+module+inPackage, nil, byInterpreter)
	}
}

// preload reaches the code that the environment makes a program load first.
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
}

// How one-liners in JavaScript, Python, Ruby, Perl, PHP, Lua, R and Julia name code.
var (
	stringInCode = clue.Pattern(`(\w*)[\s(\[]*(?:"([^"\n]+)"|'([^'\n]+)'|` + "`([^`\n]+)`)")
	runsText     = clue.Pattern(`\b(?:exec|eval|execfile|compile|spawn\w*|execFile\w*|fork|subprocess|require|import|runpy|importlib|load)\b`)
	pythonPath   = clue.Pattern(`\bsys\.path\s*(?:\.(?:insert|append|extend)\(|\+?=)[^"';\n]*["']([^"'\n]+)`)
	pythonImport = clue.Pattern(`(?m)(?:^|[;:])\s*(?:from\s+([\w.]+)\s+)?import\s+([\w., *]+)`)
)

const (
	loadingCalls  = "require require_relative require_once include include_once import from load do dofile source"
	moduleCalls   = "run_module import_module __import__"
	startingCalls = "system popen Popen execSync exec run call check_call check_output shell_exec passthru"
)

// inlineCode reaches the code that a program in another language names, as in node -e.
func (w *walker) inlineCode(from trail, c *command.Call, text string) {
	runs := runsText().MatchString(text)
	var folders []string
	for _, match := range pythonPath().FindAllStringSubmatch(text, -1) {
		folders = append(folders, match[1])
	}
	for _, match := range stringInCode().FindAllStringSubmatch(text, -1) {
		switch call, name := match[1], match[2]+match[3]+match[4]; {
		case clue.Among(call, moduleCalls):
			w.pythonModule(from, c, name, "/__init__.py", folders...)
			w.pythonModule(from, c, name, "/__main__.py", folders...)
		case clue.Among(call, startingCalls):
			w.run(from, name, command.POSIX, command.Start{Dir: c.Dir})
		case (isScriptName(name) || clue.Among(path.Ext(name), c.Extensions)) && (runs || clue.Among(call, loadingCalls)):
			w.execute(from, c, name, nil, byInterpreter)
		case clue.Among(call, loadingCalls) && (name[0] == '.' || call == "require_relative") && path.Ext(name) != ".json":
			w.executeAny(from, c, c.Program, name, nil)
		}
	}
	if c.Module == "" {
		return
	}
	for _, match := range pythonImport().FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			w.pythonModule(from, c, match[1], "/__init__.py", folders...)
			match[1] += "."
		}
		for imported := range strings.SplitSeq(match[2], ",") {
			if name, _, _ := strings.Cut(strings.TrimSpace(imported), " "); name != "" && name != "*" {
				w.pythonModule(from, c, match[1]+name, "/__init__.py", folders...)
			}
		}
	}
}
