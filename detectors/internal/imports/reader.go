package imports

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A reader goes through a program once, and looks closer after each keyword, call and assignment that may matter.
type reader struct {
	*program
	// code is text with blanks for its comments, and inString for what its strings hold.
	text, code string
	at         int
	// unsettled has the offset of each command with unknown parts, which a later constant may give.
	unsettled []int
	// embedded has the code within the templates that it has not yet come to.
	embedded []span
}

// A program is what the readers of a file, and of the code within its strings, share.
type program struct {
	*Language
	budget *limit.Budget
	// self is the file's absolute path.
	self      string
	variables map[string]string
	// aliases has the program's own names for calls, and assigned is the name last assigned to.
	aliases  map[string]Kind
	assigned string
	found    func(Reference)
	nesting  int
	// isTypeOnly is set within an import of types alone.
	isTypeOnly bool
	// dir is the working folder among the options of the call being read.
	dir string
	// commands are those found so far, and folders the ones that the program changes to.
	commands []Reference
	folders  []string
	// bundler is the one that was last imported.
	bundler string
}

const (
	inString     = '\x00'
	bytesPerStep = 128
)

// Read tells found of each reference in a program. self is its absolute path, or "" for inline code.
func (lang *Language) Read(budget *limit.Budget, self, text string, found func(Reference)) {
	p := &program{Language: lang, budget: budget, self: self, variables: map[string]string{}, aliases: map[string]Kind{}, found: found}
	p.read(text)
	// A function may be called after any change of folder, wherever it stands.
	for _, folder := range p.folders {
		for _, ref := range p.commands {
			if ref.Dir = seenFrom(folder, ref.Dir); !budget.Spend(limit.Steps, 1+(len(ref.Text)+len(ref.Dir))/bytesPerStep) {
				return
			}
			found(ref)
		}
	}
}

// changeFolder notes a folder as seen from the first, and from the one before it, since the program may not have gone back.
func (p *program) changeFolder(folder string) {
	choices := []string{folder}
	if len(p.folders) > 0 {
		choices = []string{seenFrom(p.folders[len(p.folders)-1], folder), folder}
	}
	for _, choice := range choices {
		if len(p.folders) >= limit.Outcomes.Max {
			choice = command.Unknown
		}
		if !slices.Contains(p.folders, choice) {
			p.folders = append(p.folders, choice)
		}
	}
}

func seenFrom(folder, name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, command.Unknown) {
		return name
	}
	return strings.TrimSuffix(folder+"/"+name, "/")
}

func (p *program) read(text string) {
	if p.budget.Spend(limit.Steps, 1+len(text)/bytesPerStep) {
		r := p.reader(text)
		r.scan()
		for _, r.at = range r.unsettled {
			r.charged(func() { r.call(Command) })
		}
	}
}

func (p *program) reader(text string) *reader {
	code, r := []byte(text), &reader{program: p, text: text}
	if p.syntax == tree.JavaScript {
		r.embedded = parseScript(p.budget, p.self, text, code)
	} else {
		for passage := range p.syntax.Passages(text) {
			filler := byte(inString)
			if passage.IsComment {
				filler = ' '
			}
			fill(code[passage.Start:passage.End], filler)
		}
	}
	r.code = string(code)
	return r
}

// readEmbedded reads the code in the templates that have been passed, while variables have the values that it sees.
func (r *reader) readEmbedded() {
	for ; len(r.embedded) > 0 && r.embedded[0].start <= r.at; r.embedded = r.embedded[1:] {
		if text := r.text[r.embedded[0].start:r.embedded[0].end]; r.budget.Spend(limit.ExpandedText, 2*len(text)) {
			r.read(text)
		}
	}
}

var callKinds = sync.OnceValue(func() map[*Language]map[string]Kind {
	all := map[*Language]map[string]Kind{}
	for _, language := range languages {
		all[language] = map[string]Kind{}
		for kind, names := range language.calls {
			for name := range strings.FieldsSeq(names) {
				all[language][name] = kind
			}
		}
	}
	return all
})

func (r *reader) scan() {
	kinds := callKinds()[r.Language]
	for r.at < len(r.code) && r.budget.Err() == nil {
		for r.at+1 < len(r.code) && !isNameByte(r.code[r.at]) && r.code[r.at] != '`' && r.code[r.at] != '%' {
			r.at++
		}
		if r.readEmbedded(); r.bareCalls && strings.HasPrefix(r.code[r.at:], "`\x00") {
			r.emit(Command, r.literal(true))
			continue
		}
		if r.bareCalls && strings.HasPrefix(r.code[r.at:], "%x") {
			r.emit(Command, r.percentLiteral())
			continue
		}
		if !isNameByte(r.code[r.at]) {
			r.at++
			continue
		}
		name := r.name()
		if statement := r.statements[name]; statement != nil {
			statement(r)
		}
		r.charged(func() {
			switch kind := cmp.Or(kinds[name], r.aliases[name]); {
			case r.take("=") || r.take(":=") || r.takeAnnotation():
				r.assign(name)
			case kind != 0 && (strings.HasPrefix(name, "exec") || strings.HasPrefix(name, "spawn")) && (r.take("as") || r.take(":")):
				r.aliases[r.name()] = kind
			case kind != 0:
				r.call(kind)
			case r.take(".push(") || r.take(".append(") || r.take(".extend("):
				r.keep(name, strings.Join(append([]string{r.copied(r.variables[name])}, r.list(")")...), wordBreak))
			}
		})
	}
}

// charged looks ahead, and then goes back, so that the calls within arguments and values are found too.
func (r *reader) charged(look func()) {
	start := r.at
	look()
	if steps := (r.at - start) / bytesPerStep; steps != 0 {
		r.budget.Spend(limit.Steps, steps)
	}
	r.at = start
}

// takeAnnotation passes a type and the equals sign after it.
func (r *reader) takeAnnotation() bool {
	if !strings.HasPrefix(r.code[r.at:], ": ") {
		return false
	}
	size := 1 + strings.IndexAny(r.code[r.at+1:], "=:;\n(){}\"'`")
	if size == 0 || !strings.HasPrefix(r.code[r.at+size:], "= ") {
		return false
	}
	r.at += size + 1
	return true
}

func (r *reader) assign(name string) {
	if next := r.peek(); next == '=' || next == '>' || next == '~' {
		return
	}
	r.assigned = name
	value, earlier := r.expression(), r.variables[name]
	// An earlier path may be that of another branch. A minifier gives one short name to everything.
	if len(name) > 2 && strings.Contains(earlier, "/") && len(earlier) < branchSize && !strings.Contains(value, earlier) {
		value = earlier + orElse + value
	}
	r.keep(name, value)
}

func (r *reader) keep(name, value string) {
	if isKnown(value) && r.budget.Spend(limit.ExpandedText, len(value)+entrySize) {
		r.variables[name] = strings.TrimPrefix(value, wordBreak)
	} else {
		delete(r.variables, name)
	}
}

// entrySize is about what a variable takes in a map, and branchSize what the commands of a few branches do.
const entrySize, branchSize = 64, 1024

func (r *reader) call(kind Kind) {
	start := r.at
	r.take("!")
	r.take(".resolve")
	r.dir = ""
	var args []string
	switch next := r.peek(); {
	case r.take("("):
		if args = r.list(")"); strings.HasPrefix(r.code[r.at:], "`") {
			// The arguments were options for a template.
			args = []string{r.term()}
		}
	case next == '`' || r.bareCalls && next != '.':
		args = r.list("")
	}
	all := strings.Join(args, wordBreak)
	if kind == Command && strings.Contains(all, command.Unknown) && (len(r.unsettled) == 0 || start > r.unsettled[len(r.unsettled)-1]) {
		r.unsettled = append(r.unsettled, start)
	}
	for choice := range strings.SplitSeq(all, orElse) {
		r.emitCall(kind, strings.Split(choice, wordBreak))
	}
}

func (r *reader) emitCall(kind Kind, words []string) {
	if kind != Command {
		for _, word := range words {
			// Beside a path, a call may be given arguments or a name for what it loads.
			if len(words) == 1 || kind != File || strings.ContainsAny(word, "./") {
				r.emit(kind, word)
			}
		}
		return
	}
	// A context or a shell may come before the command.
	if len(words) > 1 && words[0] == command.Unknown && r.takesContext {
		words = words[1:]
	}
	r.emit(Command, words[0]+" "+command.Quote(words[1:]))
}

func (r *reader) emit(kind Kind, text string) {
	dir := r.dir[strings.LastIndex(r.dir, orElse)+1:]
	for choice := range strings.SplitSeq(text, orElse) {
		if !isKnown(choice) || !r.budget.Spend(limit.Steps, 1) {
			continue
		}
		ref := Reference{kind, choice, dir}
		switch {
		case kind == newFolder:
			r.changeFolder(choice)
			continue
		case kind == Command && r.budget.Spend(limit.ExpandedText, entrySize+len(choice)):
			r.commands = append(r.commands, ref)
		case kind == Module && clue.Among(choice, bundlers):
			r.bundler = choice
		}
		r.found(ref)
	}
}

func isKnown(value string) bool {
	return strings.Trim(value, command.Unknown+wordBreak+orElse+` "/`) != ""
}

func isNameByte(c byte) bool { return clue.IsWordByte(c) || c == '$' || c >= 0x80 }

// peek skips white space, and returns the next byte, or a space at the end.
func (r *reader) peek() byte {
	for ; r.at < len(r.code); r.at++ {
		if c := r.code[r.at]; c != ' ' && c != '\t' && c != '\n' && c != '\\' {
			return c
		}
	}
	return ' '
}

// take passes a token if it is next.
func (r *reader) take(token string) bool {
	if r.peek() != token[0] {
		return false
	}
	rest, ok := strings.CutPrefix(r.code[r.at:], token)
	if ok = ok && (rest == "" || !isNameByte(rest[0]) || !isNameByte(token[len(token)-1])); ok {
		r.at += len(token)
	}
	return ok
}

// name passes the name that is next, if any.
func (r *reader) name() string {
	r.peek()
	start := r.at
	for r.at < len(r.code) && isNameByte(r.code[r.at]) {
		r.at++
	}
	return r.code[start:r.at]
}

// statement passes the rest of a line, or what comes before a semicolon. It goes on within parentheses and after a backslash.
func (r *reader) statement() string {
	start, isOpen := r.at, false
	for ; r.at < len(r.code); r.at++ {
		switch c := r.code[r.at]; {
		case c == '(' || c == ')':
			isOpen = c == '('
		case c == '\\' && r.at+1 < len(r.code):
			r.at++
		case c == ';' || c == '\n' && !isOpen:
			return r.code[start:r.at]
		}
	}
	return r.code[start:]
}
