package tree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// A token is a piece of a program, with the layout before it.
type token struct {
	text string
	kind tokenKind
	// breaks is set after a line break, and spaced after any layout. margin is the width of the indentation.
	breaks, spaced bool
	margin         int
	// partner is the place of a bracket's other half, and within that of the enclosing opener, or -1.
	partner, within int
}

// tokens can be asked about any place, in range or not.
type tokens []token

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	openers, closers = setOf("( [ {"), setOf(") ] }")
	bracketPairs     = setOf("() [] {}")
	headerWords      = setOf("if for while with")
	stringPrefixes   = setOf("r b f u t rb br rf fr rt tr")
	embeddedSlash    = clue.Pattern(`\$\{[^}'"\x60]*/[^}]*['"\x60{]`)
	decimal          = clue.Pattern(`^\d\w*\.\d\w*`)
	rubyWords        = clue.Pattern(`^%[wi](\[[\w\s./:@*-]*\]|\([\w\s./:@*-]*\))`)
)

func mark(text string) token { return token{text: text, kind: codeToken} }

func (ts tokens) text(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i].text
}

func (ts tokens) isString(i int) bool { return ts.text(i) != "" && ts[i].kind == stringToken }

func (ts tokens) isWord(i int) bool {
	return ts.text(i) != "" && ts[i].kind == codeToken && isWordByte(ts[i].text[0])
}

// isOneOf is false for a property that is only named like a keyword.
func (ts tokens) isOneOf(i int, keywords map[string]bool) bool {
	return keywords[ts.text(i)] && ts.text(i-1) != "." && ts.text(i-1) != "#"
}

// endsValue reports whether a token is a word, a literal or a closer.
func (ts tokens) endsValue(i int) bool {
	text := ts.text(i)
	return ts.isWord(i) || ts.isString(i) || closers[text] || len(text) > 1 && text[0] == '/'
}

// endsHeader reports whether a token closes the parentheses of an if or a loop.
func (ts tokens) endsHeader(i int) bool {
	if ts.text(i) != ")" {
		return false
	}
	word := ts[i].partner - 1
	return ts.isOneOf(word, headerWords) || ts.text(word) == "await" && ts.text(word-1) == "for"
}

// after returns the place that follows a token, or all of the brackets that it opens.
func (ts tokens) after(i int) int {
	if openers[ts.text(i)] {
		return ts[i].partner + 1
	}
	return i + 1
}

// find returns the first place from one to another, outside further brackets, that has one of the texts, or else the last.
func (ts tokens) find(from, to int, texts ...string) int {
	for from < to && !slices.Contains(texts, ts[from].text) {
		from = ts.after(from)
	}
	return min(from, to)
}

// has reports whether one of the texts stands directly within the brackets that open at a place.
func (ts tokens) has(open int, texts ...string) bool {
	return ts.find(open+1, ts[open].partner, texts...) < ts[open].partner
}

// link relates the token at a place to the brackets before it, and reports whether they match.
func (ts tokens) link(i int) bool {
	t := &ts[i]
	if t.within = -1; openers[ts.text(i-1)] {
		t.within = i - 1
	} else if i > 0 {
		t.within = ts[i-1].within
	}
	if !closers[t.text] {
		return true
	}
	open := t.within
	if open < 0 || !bracketPairs[ts[open].text+t.text] {
		return false
	}
	t.partner, t.within, ts[open].partner = open, ts[open].within, i
	return true
}

// linked relates all brackets anew, and reports whether they match and nest within bounds.
func (ts tokens) linked() (tokens, bool) {
	depth := 0
	for i, t := range ts {
		if openers[t.text] {
			depth++
		} else if closers[t.text] {
			depth--
		}
		if !ts.link(i) || depth > MaxDepth {
			return nil, false
		}
	}
	return ts, depth == 0
}

// without returns the tokens at the places that drop does not pick.
func (ts tokens) without(drop func(i int) bool) tokens {
	kept := make(tokens, 0, len(ts))
	for i, t := range ts {
		if !drop(i) {
			kept = append(kept, t)
		}
	}
	return kept
}

// separated puts before each token but the first what between returns for it, if anything.
func (ts tokens) separated(between func(i int) string) tokens {
	all := make(tokens, 0, len(ts)+len(ts)/4)
	for i, t := range ts {
		if i > 0 {
			if text := between(i); text != "" {
				all = append(all, mark(text))
			}
		}
		all = append(all, t)
	}
	return all
}

// lex reports false for a text that it may misread.
func (d *dialect) lex(lang *Syntax, text string) (tokens, bool) {
	if slices.ContainsFunc(lang.doubts, func(doubt string) bool { return strings.Contains(text, doubt) }) {
		return nil, false
	}
	var ts tokens
	l, t, lineStart := lexer{Syntax: lang, text: text}, token{}, 0
	for l.at < len(text) {
		rest := text[l.at:]
		kind, size := d.next(&l)
		switch piece := rest[:size]; {
		case kind == unlexed:
			return nil, false
		case lang.indents && piece == "\\\n":
			// At the start of a line it would hide the indentation.
			if t.spaced = true; t.breaks || len(ts) == 0 {
				return nil, false
			}
		case kind == blankToken || kind == commentToken:
			if t.spaced = true; strings.Contains(piece, "\n") {
				t.breaks, lineStart = true, l.at+size
			}
		default:
			t.text, t.kind, t.margin = piece, kind, l.at-lineStart
			if d.misread != nil && d.misread(ts, t, rest) {
				return nil, false
			}
			if ts = d.add(ts, t, lang); !ts.link(len(ts) - 1) {
				return nil, false
			}
			if t = (token{}); kind != directiveToken {
				l.last = piece
			}
		}
		l.at += size
	}
	return ts.linked()
}

// next is the lexer's, with whole numbers, single operators, and directives as code.
func (d *dialect) next(l *lexer) (tokenKind, int) {
	rest := l.text[l.at:]
	switch c := rest[0]; {
	case c >= '0' && c <= '9' && decimal().MatchString(rest):
		return codeToken, len(decimal().FindString(rest))
	case strings.HasPrefix(rest, "..."):
		return codeToken, len("...")
	case c == '%' && l.commands && rubyWords().MatchString(rest):
		return codeToken, len(rubyWords().FindString(rest))
	case isOperatorByte(c) && d.operators != nil:
		for _, operator := range d.operators {
			if strings.HasPrefix(rest, operator) {
				return codeToken, len(operator)
			}
		}
		return codeToken, 1
	}
	kind, size := l.next()
	if kind == commentToken && l.isDirective(rest[:size]) {
		// These may end a comment early.
		if strings.ContainsAny(rest[:size], "\u2028\u2029") || strings.Contains(rest[:size], `\u`) || strings.Contains(rest[:size], "#{") {
			return unlexed, 0
		}
		return directiveToken, size
	}
	return kind, size
}

// add appends a token, with a string in one spelling.
func (d *dialect) add(ts tokens, t token, lang *Syntax) tokens {
	switch last := len(ts) - 1; {
	case t.kind == directiveToken:
		// It may count only at the start of a line, or of the file.
		t.text = fmt.Sprint(t.margin, t.text)
	case t.kind != stringToken || !d.anyQuote:
	case lang.indents && !t.spaced && stringPrefixes[strings.ToLower(ts.text(last))]:
		ts[last].text, ts[last].kind = ts[last].text+inDoubleQuotes(t.text, `\'"`), stringToken
		return ts
	default:
		t.text = inDoubleQuotes(t.text, d.literal)
	}
	return append(ts, t)
}

var quoteEscapes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`)

// inDoubleQuotes respells a string, unless it has one of the bytes that mean something else there.
func inDoubleQuotes(text, literal string) string {
	width := 1
	if strings.HasPrefix(text, `'''`) || strings.HasPrefix(text, `"""`) {
		width = 3
	}
	body := text[width : len(text)-width]
	if text[0] == '`' || strings.ContainsAny(body, literal) {
		return text
	}
	return `"` + quoteEscapes.Replace(body) + `"`
}
