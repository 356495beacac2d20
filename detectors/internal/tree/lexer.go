package tree

import (
	"iter"
	"slices"
	"strings"
)

type tokenKind uint8

const (
	unlexed tokenKind = iota
	blankToken
	commentToken
	stringToken
	codeToken
	// directiveToken is a comment that counts. Only Alike tells it apart.
	directiveToken
)

// A lexer cuts a program into tokens, and keeps none.
type lexer struct {
	*Syntax
	text string
	at   int
	// last is the token before, or a line feed. Its reader sets it, knowing which comments count.
	last string
	// loose is set for a text that may be a fragment, or have constructs that we do not lex. A stray
	// quote must not hide the code after it, so a plain string ends with its line and embeds nothing.
	loose bool
	// quote is that of the last string.
	quote *quote
	// unclosed has, for an opener that found no end, the offset before which none other will.
	unclosed map[string]int
}

// A Passage is a comment with its marks, or the content of a string.
type Passage struct {
	Start, End int
	IsComment  bool
}

// Passages yields, in order, the parts of a text that are no code. It takes any text, in linear
// time: what opens and never closes is code.
func (lang *Syntax) Passages(text string) iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		l := lexer{Syntax: lang, text: text, loose: true, unclosed: map[string]int{}}
		for l.at < len(text) {
			kind, size := l.next()
			start, end := l.at, l.at+size
			switch {
			case kind == commentToken && !yield(Passage{start, end, true}):
				return
			case kind == stringToken && !yield(Passage{start + len(l.quote.open), end - len(l.quote.close), false}):
				return
			case kind >= stringToken || text[start] == '\n':
				l.last = text[start:end]
			}
			l.at = end
		}
	}
}

// next measures the token at the lexer's offset. A loose lexer always finds one.
func (l *lexer) next() (kind tokenKind, size int) {
	rest := l.text[l.at:]
	switch c := rest[0]; {
	case l.loose && c == ' ':
		return blankToken, runSize(rest, func(c byte) bool { return c == ' ' })
	case c == '\n' || c == ' ' || c == '\t':
		return blankToken, 1
	case !l.loose && strings.HasPrefix(rest, "#!") && (l.at == 0 || l.lineComment == "#"):
		return codeToken, lineSize(rest)
	case l.opens(rest, l.blockOpen):
		body, _, closed := strings.Cut(rest[len(l.blockOpen):], l.blockClose)
		// Some languages nest comments and others do not.
		if closed && (l.loose || !strings.Contains(body, l.blockOpen) && l.mayComment()) {
			return commentToken, len(l.blockOpen) + len(body) + len(l.blockClose)
		}
		return l.giveUp(l.blockOpen, len(rest))
	case (l.opens(rest, l.lineComment) || l.opens(rest, l.otherComment)) && l.mayComment():
		return commentToken, lineSize(rest)
	}
	q, size := l.tokenSize(rest, 0)
	switch l.quote = q; {
	case size > 0 && q != nil:
		return stringToken, size
	case size > 0:
		return codeToken, size
	case q == nil:
		return l.giveUp("/", lineSize(rest))
	case l.spansLines(q):
		return l.giveUp(q.open, len(rest))
	}
	return l.giveUp(q.open, lineSize(rest))
}

// giveUp has a loose lexer take an opener for plain code, as far as its end was sought.
func (l *lexer) giveUp(opener string, sought int) (kind tokenKind, size int) {
	if !l.loose {
		return unlexed, 0
	}
	l.unclosed[opener] = l.at + sought
	return l.next()
}

func (l *lexer) opens(rest, opener string) bool {
	return opener != "" && rest[0] == opener[0] && strings.HasPrefix(rest, opener) && l.at >= l.unclosed[opener]
}

func (l *lexer) spansLines(q *quote) bool {
	return q.multiline && (!l.loose || q.open != `"` && q.open != "'")
}

func (l *lexer) afterBlank() bool {
	return l.at == 0 || strings.IndexByte(" \t\n", l.text[l.at-1]) >= 0
}

func (l *lexer) mayComment() bool {
	return !l.commands || l.afterBlank() || l.loose && strings.IndexByte("()[]{},;|\"'`", l.text[l.at-1]) >= 0
}

func lineSize(rest string) int {
	line, _, _ := strings.Cut(rest, "\n")
	return len(line)
}

// tokenSize returns the length of the token that starts rest, or 0 if it has no end, with its quote if it is a string.
func (l *lexer) tokenSize(rest string, depth int) (*quote, int) {
	for i := range l.quotes {
		if q := &l.quotes[i]; l.opens(rest, q.open) {
			return q, l.stringSize(rest, q, depth)
		}
	}
	switch c := rest[0]; {
	case l.regexps && depth == 0 && l.opens(rest, "/"):
		return nil, l.slashSize(rest)
	case c == '\\' || c == '`':
		return nil, min(2, len(rest))
	case isWordByte(c):
		return nil, runSize(rest, isWordByte)
	case isOperatorByte(c):
		size := runSize(rest, isOperatorByte)
		for _, opener := range []string{l.lineComment, "<#"} {
			if at := strings.Index(rest[1:min(size+1, len(rest))], opener); at >= 0 {
				size = min(size, at+1)
			}
		}
		return nil, size
	}
	return nil, 1
}

func (l *lexer) stringSize(rest string, q *quote, depth int) int {
	for i := len(q.open); i < len(rest) && depth < MaxDepth; {
		switch {
		case rest[i] == q.close[0] && strings.HasPrefix(rest[i:], q.close):
			return i + len(q.close)
		case rest[i] == q.escape:
			i += 2
		case rest[i] == '\n' && !l.spansLines(q):
			return 0
		case q.embed != "" && !l.loose && strings.HasPrefix(rest[i:], q.embed):
			size := l.embeddedSize(rest[i+len(q.embed)-1:], depth+1)
			if size == 0 {
				return 0
			}
			i += len(q.embed) - 1 + size
		case l.spansLines(q) && l.opens(rest[i:], q.embed):
			// A template may hold others. After one whose code finds no end, all are plain text, which keeps the time linear.
			size := l.embeddedSize(rest[i+len(q.embed)-1:], depth+1)
			if size == 0 && depth > 0 {
				return 0
			} else if size == 0 {
				l.unclosed[q.embed] = len(l.text)
			}
			i += max(1, len(q.embed)-1+size)
		default:
			i++
		}
	}
	return 0
}

// embeddedSize measures code within a string, from its opening bracket to the closing one.
func (l *lexer) embeddedSize(rest string, depth int) int {
	open := 0
	for i := 0; i < len(rest); {
		switch c := rest[i]; {
		case strings.HasPrefix(rest[i:], l.lineComment), l.blockOpen != "" && strings.HasPrefix(rest[i:], l.blockOpen):
			return 0
		case c == '{' || c == '(':
			open++
		case c == '}' || c == ')':
			if open--; open == 0 {
				return i + 1
			}
		}
		_, size := l.tokenSize(rest[i:], depth)
		if size == 0 {
			return 0
		}
		i += size
	}
	return 0
}

var beforeRegexp = strings.Fields("return typeof case in of do else void delete throw yield await when if unless and or not")

// slashSize tells a division from a regular expression by the token before it.
func (l *lexer) slashSize(rest string) int {
	if last := l.last; last != "" && !slices.Contains(beforeRegexp, last) {
		if end := last[len(last)-1]; isWordByte(end) || strings.IndexByte(")]\"'`", end) >= 0 {
			return 1
		}
	}
	inClass := false
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1
		}
	}
	return 0
}

func runSize(text string, member func(byte) bool) int {
	size := 1
	for size < len(text) && member(text[size]) {
		size++
	}
	return size
}

func isWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

func isOperatorByte(c byte) bool { return strings.IndexByte("+-*%=<>!&|^~?", c) >= 0 }
