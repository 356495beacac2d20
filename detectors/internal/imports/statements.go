package imports

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
)

// scriptImport reads the start of JavaScript's import and export.
func (r *reader) scriptImport() {
	start := r.at
	r.isTypeOnly = r.take("type") && r.peek() != ',' && !r.take("from")
	if r.at = start; isQuote(r.peek()) {
		r.emit(Module, r.literal(false))
	} else if before := r.code[:start]; r.peek() == '(' && !strings.HasSuffix(before, "typeof import") {
		r.call(Module)
	}
}

func (r *reader) scriptFrom() {
	if isQuote(r.peek()) && !r.isTypeOnly {
		r.emit(Module, r.literal(false))
	}
}

// bundlers load the same config from their API as from their command.
const bundlers = "vite vitepress tsdown tsup astro unbuild"

func (r *reader) scriptBuild() {
	if r.bundler != "" && r.peek() == '(' {
		r.dir = ""
		r.emit(Command, r.bundler+" build")
	}
}

// promisify takes what is made of exec for exec.
func (r *reader) promisify() {
	r.charged(func() {
		start := r.at
		if !r.take("(") {
			return
		}
		if r.list(")"); !strings.Contains(r.code[start:r.at], "exec") {
			return
		}
		if r.aliases[r.assigned] = Command; strings.HasPrefix(r.code[r.at:], "(") {
			r.call(Command)
		}
	})
}

func (r *reader) createRequire() { r.aliases[r.assigned] = Module }

func (r *reader) pythonImport() { r.pythonNames("") }

func (r *reader) pythonFrom() {
	r.peek()
	start := r.at
	for r.at < len(r.code) && (r.code[r.at] == '.' || isNameByte(r.code[r.at])) {
		r.at++
	}
	if module := r.code[start:r.at]; r.take("import") {
		r.emit(Module, module)
		r.pythonNames(strings.TrimSuffix(module, ".") + ".")
	} else {
		r.at = start
	}
}

func (r *reader) pythonNames(within string) {
	for imported := range strings.SplitSeq(r.statement(), ",") {
		name, alias, _ := strings.Cut(strings.Trim(imported, " \t\n()\\"), " as ")
		if name != "" && name != "*" {
			r.emit(Module, r.copied(within)+name)
		}
		if alias != "" && clue.Among(name, r.calls[Command]) {
			r.aliases[alias] = Command
		}
	}
}

// pythonIf passes a block that only a type checker enters.
func (r *reader) pythonIf() {
	start := r.at
	_ = r.take("typing.") || r.take("t.")
	if !r.take("TYPE_CHECKING") || !r.take(":") {
		r.at = start
		return
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	outer := indent(r.code[strings.LastIndexByte(r.code[:start], '\n')+1 : start])
	isFirst := true
	for line := range strings.Lines(r.code[r.at:]) {
		if !isFirst && strings.TrimSpace(line) != "" && indent(line) <= outer {
			return
		}
		r.at, isFirst = r.at+len(line), false
	}
}

func (r *reader) pythonPath() {
	if strings.HasSuffix(r.code[:r.at], "sys.path") {
		r.searchPath()
	}
}

// searchPath reads an addition to Python's sys.path or Ruby's $LOAD_PATH.
func (r *reader) searchPath() {
	r.take(":")
	if r.take("<<") || r.take("+=") || r.take("=") {
		for folder := range strings.SplitSeq(r.expression(), wordBreak) {
			r.emit(SearchPath, folder)
		}
	} else if r.take(".") && clue.Among(r.name(), "insert append extend unshift push prepend") {
		r.call(SearchPath)
	}
}

// rubyGlob reads Dir["*.rb"].each { |file| require file }.
func (r *reader) rubyGlob() {
	if r.take(".glob"); !r.take("[") && !r.take("(") {
		return
	}
	pattern := r.expression()
	const blockSize = 100
	if block := r.code[r.at:min(r.at+blockSize, len(r.code))]; strings.Contains(block, "require") || strings.Contains(block, "load") || strings.Contains(block, "import") {
		r.emit(File, pattern)
	}
}

func (r *reader) goImport() {
	for isGroup := r.take("("); ; {
		if _ = r.take(".") || r.name() != ""; !isQuote(r.peek()) {
			return
		}
		if r.emit(Module, r.literal(false)); !isGroup {
			return
		}
	}
}

func (r *reader) rustModule() {
	if name := r.name(); r.take(";") {
		r.emit(Module, name)
	}
}

func (r *reader) rustPath() {
	if strings.HasSuffix(r.code[:r.at], "#[path") && r.take("=") {
		r.emit(Beside, r.expression())
	}
}

// A Rust Command is kept among the variables, under its name after these. The name "" is for the last one.
const builtWords, builtDir = "words of ", "folder of "

// rustCommand reads Command::new("a").arg("b").
func (r *reader) rustCommand() {
	if strings.HasPrefix(r.code[r.at:], "::") {
		r.rustChain(r.assigned, "", "")
	}
}

// rustArgument reads c.arg("b"), for a Command that an earlier statement made.
func (r *reader) rustArgument() {
	before, isMethod := strings.CutSuffix(r.code[:nameStart(r.code[:r.at])], ".")
	if !isMethod || r.peek() != '(' {
		return
	}
	receiver := strings.TrimRight(before, " \t\n")
	name := receiver[nameStart(receiver):]
	if r.variables[builtWords+name] == "" {
		name = ""
	}
	if words := r.variables[builtWords+name]; words != "" {
		r.at = len(before)
		r.rustChain(name, r.copied(words), r.variables[builtDir+name])
	}
}

// nameStart returns where the name starts that a text ends with.
func nameStart(text string) int {
	at := len(text)
	for at > 0 && isNameByte(text[at-1]) {
		at--
	}
	return at
}

// rustChain adds a chain of calls to the Command in a variable.
func (r *reader) rustChain(variable, earlier, dir string) {
	words := []string{earlier}
	for r.take("::") || r.take(".") {
		name := r.name()
		if !r.take("(") {
			break
		}
		if args := r.list(")"); clue.Among(name, "new arg args") {
			words = append(words, args...)
		} else if name == "current_dir" && len(args) == 1 {
			dir = args[0]
		}
	}
	all := strings.TrimPrefix(strings.Join(words, wordBreak), wordBreak)
	for _, name := range []string{variable, ""} {
		r.keep(builtWords+name, all)
		r.keep(builtDir+name, dir)
	}
	r.dir = dir
	r.emit(Command, command.Quote(strings.Split(all, wordBreak)))
}
