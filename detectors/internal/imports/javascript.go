package imports

import (
	"strings"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A scriptParser reads as much of the grammar of JavaScript, TypeScript and JSX as decides where code is: whether
// a slash opens a pattern, where a template ends, and what is an element's text.
//
// It is our own because the time of a scan must be bounded. To tell a conditional from an arrow function's
// type, esbuild reads both ways, and 250 bytes of those take it 19 seconds that nothing can cancel.
type scriptParser struct {
	budget *limit.Budget
	text   string
	// code is text as a reader has it.
	code []byte
	// hasJSX is set where < may open an element. Elsewhere it may open a type.
	hasJSX    bool
	at, depth int
	// embedded has the code within the outermost templates, if that may call anything.
	embedded []span
	// unclosed has, for an opener that found no end, the offset before which none other is tried.
	unclosed [utf8.RuneSelf]int
}

// A span is the offsets of a part of a text.
type span struct{ start, end int }

// parseScript blanks the comments and strings in code, which starts as a copy of text.
func parseScript(budget *limit.Budget, self, text string, code []byte) (embedded []span) {
	p := &scriptParser{budget: budget, text: text, code: code, hasJSX: strings.HasSuffix(self, "sx")}
	if strings.HasPrefix(text, "#!") {
		p.at = lineSize(text)
	}
	p.statements()
	return p.embedded
}

func lineSize(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}

func fill(code []byte, filler byte) {
	for i := range code {
		code[i] = filler
	}
}

// The words after which an operand starts, and those whose parentheses a statement follows.
const (
	beforeOperand   = "return typeof instanceof case in of do else void delete throw yield await new default"
	beforeCondition = "if while for with"
)

// statements reads to the end of the text or, within a template or an element, past the brace that closes
// them. It reports whether it has met that.
func (p *scriptParser) statements() (isClosed bool) {
	var (
		braces int
		// conditions has, for each open parenthesis, whether it holds a statement's condition.
		conditions []bool
		// afterOperand makes / and < operators. keyword is the last token, if that is a word and no member.
		afterOperand, afterDot bool
		keyword                string
	)
	for p.at < len(p.text) && p.budget.Err() == nil {
		if p.blank() {
			continue
		}
		start, c, before := p.at, p.text[p.at], keyword
		keyword = ""
		switch {
		case isNameByte(c):
			if name := p.name(); name == "await" && before == "for" {
				keyword = before
			} else if !afterDot {
				keyword = name
			}
			afterOperand = !clue.Among(keyword, beforeOperand)
		case p.attempt(c, afterOperand):
			afterOperand = true
		case c == '\\':
			p.at += 2
		case (c == '+' || c == '-') && p.next(1) == c:
			// One that starts a line belongs to what follows.
			afterOperand = afterOperand && !strings.HasSuffix(strings.TrimRight(p.text[:start], " \t"), "\n")
			p.at += 2
		case c == '}' && braces == 0 && p.depth > 0:
			p.at++
			return true
		default:
			// TypeScript's "a!" is still an operand.
			isOperand := c == ']' || c == ')' || c == '!' && afterOperand && p.next(1) != '=' && p.text[start-1] > ' '
			switch last := len(conditions) - 1; {
			case c == '{':
				braces++
			case c == '}':
				braces--
			case c == '(':
				conditions = append(conditions, clue.Among(before, beforeCondition))
			case c == ')' && last >= 0:
				isOperand, conditions = !conditions[last], conditions[:last]
			case c == '<' && p.next(1) == '<':
				p.at++
			}
			afterOperand = isOperand
			p.at++
		}
		afterDot = c == '#' || c == '.' && p.next(0) != '.' && !strings.HasSuffix(p.text[:start], ".")
	}
	return false
}

// next returns the byte so far ahead, or 0 past the end.
func (p *scriptParser) next(ahead int) byte {
	if p.at+ahead < len(p.text) {
		return p.text[p.at+ahead]
	}
	return 0
}

// name passes the one that is next, if any.
func (p *scriptParser) name() string {
	start := p.at
	for isNameByte(p.next(0)) {
		p.at++
	}
	return p.text[start:p.at]
}

// blank passes white space or a comment, if one is next.
func (p *scriptParser) blank() bool {
	rest, size := p.text[p.at:], 0
	switch {
	case rest[0] <= ' ':
		p.at++
		return true
	case strings.HasPrefix(rest, "//"):
		size = lineSize(rest)
	case strings.HasPrefix(rest, "/*") && p.at >= p.unclosed['*']:
		if body, _, closed := strings.Cut(rest[len("/*"):], "*/"); closed {
			size = len("/**/") + len(body)
		} else {
			p.unclosed['*'] = len(p.text)
		}
	}
	fill(p.code[p.at:p.at+size], ' ')
	p.at += size
	return size > 0
}

// attempt passes the string, template, pattern or element that a byte opens. What never closes is code.
func (p *scriptParser) attempt(opener byte, afterOperand bool) bool {
	var read func() bool
	switch {
	case opener == '"' || opener == '\'':
		read = p.quoted
	case opener == '`':
		read = p.template
	case opener == '/' && !afterOperand && p.next(1) != '*':
		read = p.pattern
	case opener == '<' && !afterOperand && p.hasJSX:
		read = p.element
	}
	start, embedded := p.at, len(p.embedded)
	if read == nil || start < p.unclosed[opener] {
		return false
	}
	if p.nested(read) {
		return true
	}
	// What has been read is read again, which costs several times what a first reading does.
	end := min(p.at, len(p.text))
	p.budget.Spend(limit.Steps, 4*(end-start)/bytesPerStep)
	copy(p.code[start:end], p.text[start:end])
	p.unclosed[opener], p.at, p.embedded = max(p.unclosed[opener], end), start, p.embedded[:embedded]
	return false
}

func (p *scriptParser) nested(read func() bool) bool {
	p.depth++
	defer func() { p.depth-- }()
	return p.budget.Allows(limit.CommandNesting, p.depth) && read()
}

func (p *scriptParser) quoted() bool {
	quote, start := p.text[p.at], p.at+1
	for p.at++; p.at < len(p.text) && p.text[p.at] != '\n'; p.at++ {
		switch p.text[p.at] {
		case '\\':
			p.at++
		case quote:
			fill(p.code[start:p.at], inString)
			p.at++
			return true
		}
	}
	return false
}

func (p *scriptParser) pattern() bool {
	inClass := false
	for p.at++; p.at < len(p.text) && p.text[p.at] != '\n'; p.at++ {
		switch c := p.text[p.at]; {
		case c == '\\':
			p.at++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			p.at++
			return true
		}
	}
	return false
}

func (p *scriptParser) template() bool {
	content := p.at + 1
	for p.at++; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case c == '\\':
			p.at += 2
		case c == '`':
			// Each template round this one fills it again.
			fill(p.code[content:p.at], inString)
			p.at++
			return p.depth == 1 || p.budget.Spend(limit.Steps, (p.at-content)/bytesPerStep)
		case c == '$' && p.next(1) == '{':
			p.at += len("${")
			start, outer := p.at, len(p.embedded)
			if !p.statements() {
				return false
			}
			if p.embedded = p.embedded[:outer]; strings.ContainsAny(p.text[start:p.at], "(`") && p.budget.Spend(limit.Steps, 1) {
				p.embedded = append(p.embedded, span{start, p.at - 1})
			}
		default:
			p.at++
		}
	}
	return false
}

// element passes one of JSX, and fails soon on a type's brackets. Its text is left as code that opens nothing.
func (p *scriptParser) element() bool {
	if p.at++; p.next(0) != '>' && !isNameByte(p.next(0)) {
		return false
	}
	name := p.name()
	hasChildren, isTag := p.tag()
	for isTag && hasChildren && p.at < len(p.text) {
		switch c := p.text[p.at]; {
		case c == '<' && p.next(1) == '/':
			if p.at += len("</"); !strings.HasPrefix(p.text[p.at:], name) {
				return false
			}
			_, isTag = p.tag()
			return isTag
		case c == '<':
			isTag = p.nested(p.element)
		case c == '{':
			p.at++
			isTag = p.statements()
		case c == '>' || c == '}':
			return false
		default:
			p.at++
		}
	}
	return isTag && !hasChildren
}

// tag passes a name and its attributes, and the bracket after them.
func (p *scriptParser) tag() (hasChildren, isTag bool) {
	for types := 0; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case p.blank():
		case c == '>' && types == 0:
			p.at++
			return true, true
		case c == '/' && p.next(1) == '>':
			p.at += len("/>")
			return false, true
		case c == '{':
			if p.at++; !p.statements() {
				return false, false
			}
		case c == '"' || c == '\'':
			// It has no escapes, and may span lines.
			value, _, closed := strings.Cut(p.text[p.at+1:], string(c))
			if p.at += 1 + len(value); !closed {
				return false, false
			}
			fill(p.code[p.at-len(value):p.at], inString)
			p.at++
		case c == '<':
			types, p.at = types+1, p.at+1
		case c == '>':
			types, p.at = types-1, p.at+1
		case isNameByte(c) || strings.IndexByte("-.:=", c) >= 0 || types > 0:
			p.at++
		default:
			return false, false
		}
	}
	return false, false
}
