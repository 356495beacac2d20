package tree

import (
	"slices"
	"strconv"
	"strings"
)

// read reduces a program to its tokens. Where the lexer could take code for a comment, the text
// is kept whole instead.
func (lang *Syntax) read(text string) *Node {
	if slices.ContainsFunc(lang.doubts, func(doubt string) bool { return strings.Contains(text, doubt) }) {
		return verbatim(text)
	}
	m := meaning{lexer: lexer{Syntax: lang, text: text}, uncommented: []byte(text)}
	for m.at < len(text) {
		kind, size := m.next()
		switch token := text[m.at : m.at+size]; {
		case kind == unlexed:
			return verbatim(text)
		case kind == commentToken:
			m.comment(token)
		case token == "\n":
			m.endLine()
		case kind != blankToken:
			m.emit(m.spelling(token))
		}
		m.at += size
	}
	m.dropLast("\n")
	return &Node{Kind: Code, Line: 1, Text: string(m.tokens[min(1, len(m.tokens)):]), Kids: codeLines(string(m.uncommented))}
}

// A meaning is what is left of a program without its comments and layout. It enters ids.
type meaning struct {
	lexer
	uncommented []byte // text with its comments blanked
	tokens      []byte // each after a NUL
	beforeLast  string
	brackets    int
	margins     []string // the indentation of each open block
}

func (m *meaning) push(token string) {
	m.tokens = append(append(m.tokens, 0), token...)
	m.beforeLast, m.last = m.last, token
}

// dropLast can take back two tokens in a row.
func (m *meaning) dropLast(token string) {
	if m.last == token {
		m.tokens, m.last = m.tokens[:len(m.tokens)-len(token)-1], m.beforeLast
	}
}

func (m *meaning) comment(text string) {
	if strings.Contains(text, "\n") {
		m.endLine()
	}
	if m.isDirective(text) {
		m.emit(text)
		return
	}
	for i := range len(text) {
		if text[i] != '\n' {
			m.uncommented[m.at+i] = ' '
		}
	}
}

func (lang *Syntax) isDirective(comment string) bool {
	lower := strings.ToLower(comment)
	return slices.ContainsFunc(lang.directives, func(d string) bool { return strings.Contains(lower, strings.ToLower(d)) })
}

// endLine records a line break, unless it is one that ends no statement in any language here.
func (m *meaning) endLine() {
	switch last := m.last; {
	case last == "" || last == "\n":
	case m.indents && m.brackets > 0:
	case !m.indents && !m.commands && slices.Contains([]string{"(", "[", "{", ",", ";"}, last):
	default:
		m.push("\n")
	}
}

func (m *meaning) emit(token string) {
	switch {
	case m.commands:
		if m.afterBlank() && m.last != "\n" && m.last != "" {
			m.push(" ")
		}
	case token == "(" || token == "[" || token == "{":
		m.indent()
		m.brackets++
	case token == ")" || token == "]" || token == "}":
		m.brackets--
		m.dropLast("\n")
		// In Python a last comma makes a tuple.
		if token != ")" || !m.indents {
			m.dropLast(",")
		}
	default:
		m.indent()
	}
	m.push(token)
}

// indent records the level of a line, so that its width is free to change.
func (m *meaning) indent() {
	if !m.indents || m.last != "\n" {
		return
	}
	margin := m.text[strings.LastIndexByte(m.text[:m.at], '\n')+1 : m.at]
	for len(m.margins) > 0 && len(m.margins[len(m.margins)-1]) >= len(margin) {
		m.margins = m.margins[:len(m.margins)-1]
	}
	if margin != "" {
		m.margins = append(m.margins, margin)
	}
	m.push(strconv.Itoa(len(m.margins)))
}

func (m *meaning) spelling(token string) string {
	if m.anyQuote && token[0] == '\'' && len(token) > 1 && !strings.ContainsAny(token[1:len(token)-1], `'"\`) {
		return `"` + token[1:len(token)-1] + `"`
	}
	return token
}
