package imports

import (
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A reader goes through a program once, and looks closer after each keyword, call and assignment that may matter.
type reader struct {
	*program
	// code is text with blanks for its comments, and inString for what its strings hold.
	text, code string
	at         int
}

// A program is what the readers of a file, and of the code within its strings, share.
type program struct {
	*Language
	budget *limit.Budget
	// self is the file's absolute path.
	self      string
	variables map[string]string
	found     func(Reference)
	nesting   int
	// isTypeOnly is set within an import of types alone.
	isTypeOnly bool
	// dir is the working folder among the options of the call being read.
	dir string
}

const (
	inString     = '\x00'
	bytesPerStep = 128
)

// Read tells found of each reference in a program, in order. self is its absolute path, or "" for inline code.
func (lang *Language) Read(budget *limit.Budget, self, text string, found func(Reference)) {
	if budget.Spend(limit.Steps, 1+len(text)/bytesPerStep) {
		(&program{Language: lang, budget: budget, self: self, variables: map[string]string{}, found: found}).reader(text).scan()
	}
}

func (p *program) reader(text string) *reader {
	code := []byte(text)
	for passage := range p.syntax.Passages(text) {
		filler := byte(inString)
		if passage.IsComment {
			filler = ' '
		}
		for i := passage.Start; i < passage.End; i++ {
			code[i] = filler
		}
	}
	return &reader{program: p, text: text, code: string(code)}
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
		if r.bareCalls && strings.HasPrefix(r.code[r.at:], "`\x00") {
			r.emit(Command, r.literal(true))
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
		// Arguments and assigned values are scanned again, for the calls within them.
		after := r.at
		if r.take("=") || r.take(":=") {
			r.assign(name)
		} else if kind := kinds[name]; kind != 0 {
			r.call(kind)
		}
		r.budget.Spend(limit.Steps, (r.at-after)/bytesPerStep)
		r.at = after
	}
}

func (r *reader) assign(name string) {
	if next := r.peek(); next == '=' || next == '>' || next == '~' {
		return
	}
	if value := r.expression(); isKnown(value) && r.budget.Spend(limit.ExpandedText, len(value)+entrySize) {
		r.variables[name] = value
	} else {
		delete(r.variables, name)
	}
}

// entrySize is about what a variable takes in a map.
const entrySize = 64

func (r *reader) call(kind Kind) {
	r.take("!")
	r.take(".resolve")
	r.dir = ""
	var args []string
	switch next := r.peek(); {
	case r.take("("):
		args = r.list(")")
	case next == '`' || r.bareCalls && next != '.':
		args = r.list("")
	}
	words := strings.Split(strings.Join(args, wordBreak), wordBreak)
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
	if isKnown(text) && r.budget.Spend(limit.Steps, 1) {
		r.found(Reference{kind, text, r.dir})
	}
}

func isKnown(value string) bool { return strings.Trim(value, command.Unknown+wordBreak+` "/`) != "" }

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
	r.peek()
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
