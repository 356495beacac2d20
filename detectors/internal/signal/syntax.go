package signal

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// A codeSyntax is as much of a language as it takes to tell comments and strings from code.
type codeSyntax struct {
	comments []enclosure
	quotes   []string // longer ones first
	escape   byte
	// backticks is set where they run a shell command.
	backticks bool
}

type enclosure struct{ open, close string }

var (
	hashComment = enclosure{"#", "\n"}

	hashSyntax       = &codeSyntax{comments: []enclosure{{"#[[", "]]"}, hashComment}, quotes: []string{`"`, "'"}, escape: '\\'}
	pythonSyntax     = &codeSyntax{comments: []enclosure{hashComment}, quotes: []string{`"""`, "'''", `"`, "'"}, escape: '\\'}
	rubySyntax       = &codeSyntax{comments: []enclosure{hashComment, {"=begin", "\n=end"}}, quotes: []string{`"`, "'", "`"}, escape: '\\', backticks: true}
	slashSyntax      = &codeSyntax{comments: []enclosure{{"//", "\n"}, {"/*", "*/"}}, quotes: []string{`"""`, "'''", `"`, "'", "`"}, escape: '\\'}
	powerShellSyntax = &codeSyntax{comments: []enclosure{{"<#", "#>"}, hashComment}, quotes: []string{`"`, "'"}, escape: '`'}
	anySyntax        = &codeSyntax{comments: []enclosure{hashComment, {"// ", "\n"}}, quotes: slashSyntax.quotes, escape: '\\'}
)

// A program is one text in two views with the same offsets.
type program struct {
	// text has its comments blanked, and code its strings too, but for what they interpolate.
	text, code string
}

// A span is the offsets of a part of a program.
type span struct{ start, end int }

var interpolation = clue.Pattern(`[$#]?\{[^{}\n]*\}|\$[\w:]+`)

// split returns a program and the contents of its strings.
func (syntax *codeSyntax) split(source string) (program, []span) {
	text, code := []byte(source), []byte(source)
	var literals []span
	unclosed := map[string]bool{}
	for i := 0; i < len(source); i++ {
		if c := source[i]; c == syntax.escape {
			i++
		} else if clue.IsWordByte(c) || c == ' ' {
			continue
		} else if end := syntax.commentEnd(source, i, unclosed); end > i {
			clue.Blank(text[i:end])
			clue.Blank(code[i:end])
			i = end - 1
		} else if content, end := syntax.stringAt(source, i); end > i {
			literals = append(literals, content)
			clue.Blank(code[content.start:content.end])
			if body := source[content.start:content.end]; strings.ContainsAny(body, "${") {
				for _, part := range interpolation().FindAllStringIndex(body, -1) {
					copy(code[content.start+part[0]:], body[part[0]:part[1]])
				}
			}
			i = end - 1
		}
	}
	return program{string(text), string(code)}, literals
}

func (syntax *codeSyntax) commentEnd(source string, at int, unclosed map[string]bool) int {
	for _, comment := range syntax.comments {
		if !strings.HasPrefix(source[at:], comment.open) || unclosed[comment.open] {
			continue
		}
		from := at + len(comment.open)
		size := strings.Index(source[from:], comment.close)
		switch {
		case size >= 0:
			return from + size + len(comment.close)
		case comment.close == "\n":
			return len(source)
		}
		unclosed[comment.open] = true
	}
	return at
}

// stringAt takes a quote that its line does not close for an apostrophe, as in a regular expression.
func (syntax *codeSyntax) stringAt(source string, at int) (content span, end int) {
	for _, quote := range syntax.quotes {
		if !strings.HasPrefix(source[at:], quote) {
			continue
		}
		multiline := len(quote) > 1 || quote == "`" || at > 0 && source[at-1] == '@'
		for i := at + len(quote); i < len(source) && (multiline || source[i] != '\n'); i++ {
			if source[i] == syntax.escape {
				i++
			} else if strings.HasPrefix(source[i:], quote) {
				return span{at + len(quote), i}, i + len(quote)
			}
		}
	}
	return span{}, at
}

// maxExpression bounds how far an expression is followed.
const maxExpression = 2000

// endOfExpression returns the end of the line at an offset, or of a later one if brackets are open
// or the next goes on with a method or a pipe. With call set, it ends with its first brackets.
func (p program) endOfExpression(at int, call bool) int {
	limit, depth := min(len(p.code), at+maxExpression), 0
	for i := at; i < limit; i++ {
		switch p.code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 {
				return i
			} else if depth == 0 && call {
				return i + 1
			}
		case ';', '\n':
			if depth == 0 && (p.code[i] == ';' || !p.continues(i)) {
				return i
			}
		}
	}
	return limit
}

// continues reports whether a statement goes on past a line feed.
func (p program) continues(feed int) bool {
	before := strings.TrimRight(p.code[max(0, feed-offScreen):feed], " \t")
	after := strings.TrimLeft(p.code[feed+1:min(len(p.code), feed+offScreen)], " \t")
	return before != "" && strings.IndexByte(`|\=+`, before[len(before)-1]) >= 0 || strings.HasSuffix(before, " `") ||
		len(after) > 1 && (after[0] == '|' || after[0] == '.' && clue.IsWordByte(after[1]))
}

func (p program) startOfStatement(at int) int {
	for i := at - 1; i >= 0; i-- {
		if at-i > maxExpression || p.code[i] == ';' || p.code[i] == '\n' && !p.continues(i) {
			return i + 1
		}
	}
	return 0
}
