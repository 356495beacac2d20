package tree

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A scriptParser reads as much of the grammar of JavaScript, TypeScript and JSX as decides where code is: whether
// a slash opens a pattern, where a template ends, and what is an element's text.
//
// It is our own because the time of a scan must be bounded. To tell a conditional from an arrow function's
// type, esbuild reads both ways, and 250 bytes of those take it 19 seconds that nothing can cancel.
type scriptParser struct {
	text      string
	at, depth int
	// found has the passages that are not yet yielded. Those of an element wait until it has closed.
	found []Passage
	// unclosed has, for an opener that found no end, the offset before which none other is tried.
	unclosed [128]int
	// reread counts the bytes of templates and elements that turned out to be none.
	reread int
}

func scriptPassages(text string, yield func(Passage) bool) {
	p := &scriptParser{text: text}
	if strings.HasPrefix(text, "#!") {
		p.at = lineSize(text)
	}
	goesOn := true
	flush := func() bool {
		for _, passage := range p.found {
			goesOn = goesOn && yield(passage)
		}
		p.found = p.found[:0]
		return goesOn
	}
	if p.code(flush); !p.mayNest() {
		p.found = append(p.found, Passage{Start: len(text), End: len(text), IsComment: true, IsPastCap: true})
	}
	flush()
}

// The words after which an operand starts, and those whose parentheses a statement follows.
const (
	beforeOperand   = "return typeof instanceof case in of do else void delete throw yield await new default"
	beforeCondition = "if while for with await"
)

// code reads to the end of the text, and calls flush whenever it has found a passage. Without flush it reads
// embedded code, and reports whether it has passed the brace that closes that.
func (p *scriptParser) code(flush func() bool) (isClosed bool) {
	var (
		braces int
		// conditions has, for each open parenthesis, whether it holds a statement's condition.
		conditions []bool
		// afterOperand makes / and < operators. keyword is the last token, if that is a word and no member.
		afterOperand, afterDot bool
		keyword                string
	)
	for p.at < len(p.text) && (flush == nil && p.mayNest() || flush != nil && (len(p.found) == 0 || flush())) {
		if p.blank() {
			continue
		}
		start, c, before := p.at, p.text[p.at], keyword
		keyword = ""
		switch {
		case isWordByte(c):
			if p.word(); !afterDot {
				keyword = p.text[start:p.at]
			}
			afterOperand = !clue.Among(keyword, beforeOperand)
		case p.attempt(c, afterOperand):
			afterOperand = true
		case c == '\\':
			p.at = min(p.at+2, len(p.text))
		case (c == '+' || c == '-') && p.next(1) == c:
			p.at += 2
		case c == '}' && braces == 0 && flush == nil:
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
				conditions = append(conditions, clue.Among(before, beforeCondition) && (before != "await" || strings.HasSuffix(p.text[:start], "for await ")))
			case c == ')' && last >= 0:
				isOperand, conditions = !conditions[last], conditions[:last]
			case c == '<' && p.next(1) == '<':
				p.at++
			}
			afterOperand = isOperand
			p.at++
		}
		afterDot = c == '.' && p.next(0) != '.' && !strings.HasSuffix(p.text[:start], ".")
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

func (p *scriptParser) word() { p.at += runSize(p.text[p.at:], isWordByte) }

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
	if size > 0 {
		p.found, p.at = append(p.found, Passage{Start: p.at, End: p.at + size, IsComment: true}), p.at+size
	}
	return size > 0
}

// attempt passes the string, template, pattern or element that a byte opens. What never closes is code.
func (p *scriptParser) attempt(opener byte, afterOperand bool) bool {
	var read func() bool
	switch {
	case opener == '"' || opener == '\'':
		read = p.quoted
	case opener == '`' && p.mayNest():
		read = p.template
	case opener == '/' && !afterOperand && p.next(1) != '*':
		read = p.pattern
	case opener == '<' && !afterOperand && p.mayNest():
		read = p.element
	}
	start, found := p.at, len(p.found)
	if read == nil || start < p.unclosed[opener] {
		return false
	}
	if p.nested(read) {
		return true
	}
	if opener == '<' || opener == '`' {
		p.reread += p.at - start
	}
	p.unclosed[opener], p.at, p.found = max(p.unclosed[opener], p.at), start, p.found[:found]
	return false
}

// mayNest turns false for a text that is too deep, or has been read too often. Its templates and elements are then code.
func (p *scriptParser) mayNest() bool { return p.reread <= limit.ScriptRereading.Max }

func (p *scriptParser) nested(read func() bool) bool {
	if p.depth >= MaxDepth {
		p.reread = limit.ScriptRereading.Max + 1
		return false
	}
	p.depth++
	defer func() { p.depth-- }()
	return read()
}

func (p *scriptParser) quoted() bool {
	quote, start := p.text[p.at], p.at+1
	for p.at++; p.at < len(p.text) && p.text[p.at] != '\n'; p.at++ {
		if p.text[p.at] == '\\' {
			p.at++
		} else if p.text[p.at] == quote {
			p.found, p.at = append(p.found, Passage{Start: start, End: p.at}), p.at+1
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
	whole, found := Passage{Start: p.at + 1}, len(p.found)
	for p.at++; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case c == '\\':
			p.at += 2
		case c == '`':
			whole.End = p.at
			p.found, p.at = append(p.found, whole), p.at+1
			return true
		case c == '$' && p.next(1) == '{':
			p.at += len("${")
			start := p.at
			if !p.code(nil) {
				return false
			}
			whole.Embedded, p.found = append(whole.Embedded, p.text[start:p.at-1]), p.found[:found]
		default:
			p.at++
		}
	}
	return false
}

// element passes one of JSX, and fails soon on a type's brackets. Its text is left as code that opens nothing.
func (p *scriptParser) element() bool {
	if p.at++; p.next(0) != '>' && !isWordByte(p.next(0)) {
		return false
	}
	name := ""
	if p.next(0) != '>' {
		name = p.text[p.at:][:runSize(p.text[p.at:], isWordByte)]
	}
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
			isTag = p.code(nil)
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
			if p.at++; !p.code(nil) {
				return false, false
			}
		case c == '"' || c == '\'':
			// It has no escapes, and may span lines.
			value, _, closed := strings.Cut(p.text[p.at+1:], string(c))
			if p.at += 1 + len(value); !closed {
				return false, false
			}
			p.found, p.at = append(p.found, Passage{Start: p.at - len(value), End: p.at}), p.at+1
		case c == '<':
			types, p.at = types+1, p.at+1
		case c == '>':
			types, p.at = types-1, p.at+1
		case isWordByte(c) || strings.IndexByte("-.:=", c) >= 0 || types > 0:
			p.at++
		default:
			return false, false
		}
	}
	return false, false
}
