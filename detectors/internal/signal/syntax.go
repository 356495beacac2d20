package signal

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	hashSyntax       = tree.CMake
	pythonSyntax     = tree.Python
	rubySyntax       = tree.Ruby
	javaScriptSyntax = tree.JavaScript
	slashSyntax      = tree.CFamily
	powerShellSyntax = tree.PowerShell
	anySyntax        = tree.AnyLanguage
)

// views is one text in two forms with the same offsets.
type views struct {
	// text has its comments blanked, and code its strings too, but for what they interpolate.
	text, code string
	// literals are the contents of its strings.
	literals []literal
}

// A span is the offsets of a part of a program.
type span struct{ start, end int }

// A literal is a span in half the room, as a script may have millions.
type literal struct{ start, end int32 }

func newViews(source string, syntax *tree.Syntax) views {
	var p views
	text, code := clue.Blanker{Text: source}, clue.Blanker{Text: source}
	for passage := range syntax.Passages(source) {
		start := passage.Start
		if passage.IsComment {
			text.Blank(start, passage.End)
		} else {
			p.literals = append(p.literals, literal{int32(start), int32(passage.End)})
			for at := start; at < passage.End; at++ {
				if size := interpolationSize(source[at:passage.End]); size > 0 {
					code.Blank(start, at)
					start, at = at+size, at+size-1
				}
			}
		}
		code.Blank(start, passage.End)
	}
	p.text, p.code = text.String(), code.String()
	return p
}

// interpolationSize measures the {a}, ${a}, #{a} or $a that starts the rest of a string.
func interpolationSize(rest string) int {
	size := 0
	if rest[0] == '$' || rest[0] == '#' {
		size++
	}
	if strings.HasPrefix(rest[size:], "{") {
		if end := size + 1 + strings.IndexAny(rest[size+1:], "{}\n"); rest[end] == '}' {
			return end + 1
		}
	}
	for rest[0] == '$' && size < len(rest) && (clue.IsWordByte(rest[size]) || rest[size] == ':') {
		size++
	}
	if size == 1 {
		return 0
	}
	return size
}

// endOfExpression returns the end of the line at an offset, or of a later one if brackets are open
// or the next goes on with a method or a pipe. With call set, it ends with its first brackets.
func (r *reader) endOfExpression(at int, call bool) (end int) {
	defer func() { r.meter.Skim(end - at) }()
	code, depth := r.views.code, 0
	for i := at; i < len(code); i++ {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 {
				return i
			} else if depth == 0 && call {
				return i + 1
			}
		case ';', '\n':
			if depth == 0 && (code[i] == ';' || !r.continues(i)) {
				return i
			}
		}
	}
	return len(code)
}

// continues reports whether a statement goes on past a line feed.
func (r *reader) continues(feed int) bool {
	code := r.views.code
	before, after := strings.TrimRight(code[:feed], " \t"), strings.TrimLeft(code[feed+1:], " \t")
	r.meter.Skim(len(code) - len(before) - len(after))
	return before != "" && strings.IndexByte(`|\=+`, before[len(before)-1]) >= 0 || strings.HasSuffix(before, " `") ||
		len(after) > 1 && (after[0] == '|' || after[0] == '.' && clue.IsWordByte(after[1]))
}

func (r *reader) startOfStatement(at int) int {
	code, start := r.views.code, at
	for start > 0 && code[start-1] != ';' && (code[start-1] != '\n' || r.continues(start-1)) {
		start--
	}
	r.meter.Skim(at - start)
	return start
}
