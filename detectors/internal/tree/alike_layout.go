package tree

import "strconv"

// withoutLastCommas drops the comma before a closer, where isIdle says that it means nothing.
func withoutLastCommas(isIdle func(ts tokens, comma int) bool) func(tokens) tokens {
	return func(ts tokens) tokens {
		return ts.without(func(i int) bool { return ts[i].text == "," && closers[ts.text(i+1)] && isIdle(ts, i) })
	}
}

func isNoHole(ts tokens, comma int) bool {
	return ts.text(comma-1) != "," && !openers[ts.text(comma-1)]
}

// withoutParentheses drops the pairs that wraps says only wrap.
func withoutParentheses(wraps func(ts tokens, open int) bool) func(tokens) tokens {
	return func(ts tokens) tokens {
		return ts.without(func(i int) bool {
			if ts[i].text == ")" {
				i = ts[i].partner
			}
			return ts[i].text == "(" && ts[i].partner > i+1 && wraps(ts, i)
		})
	}
}

// continues reports whether a line break before a token ends no statement in any language here.
func (ts tokens) continues(i int) bool {
	return openers[ts.text(i-1)] || ts.text(i-1) == "," || closers[ts.text(i)] || ts.text(i) == "." && ts.isWord(i+1)
}

// keptLines is for languages in which any other line break may count.
func keptLines(ts tokens) tokens {
	return ts.separated(func(i int) string {
		if ts[i].breaks && !ts.continues(i) {
			return "\n"
		}
		return ""
	})
}

// endsRubyList leaves the comma of "(a,) = pair" and of "in [a,]", which take a value apart.
func endsRubyList(ts tokens, comma int) bool {
	open := ts[comma].within
	return isNoHole(ts, comma) && ts.text(open-1) != "in" && ts.text(open-1) != "=>" &&
		(ts[open].text != "(" || !ts[open].spaced && ts.isWord(open-1))
}

var rubyInfixes = setOf("= => == != && || += -= ||= {")

// rubySpaces keeps the spaces that may tell an argument from an operand.
func rubySpaces(ts tokens) tokens {
	return ts.separated(func(i int) string {
		isIdle := ts.continues(i) || ts[i].text == "," || ts[i-1].text == "\n" || rubyInfixes[ts[i-1].text] ||
			rubyInfixes[ts[i].text] && ts[i].text != "=" && ts[i-1].text != ":"
		if ts[i].spaced && !isIdle {
			return " "
		}
		return ""
	})
}

var goOpenWords = setOf("case chan const default defer else for func go goto if import interface map package range select struct switch type var")

// goStatements writes out the semicolons that Go inserts.
func goStatements(ts tokens) tokens {
	ts = ts.separated(func(i int) string {
		last := ts[i-1].text
		if ts[i].breaks && (ts.endsValue(i-1) && !goOpenWords[last] || last == "++" || last == "--") {
			return ";"
		} else if ts[i-1].kind == directiveToken || ts[i].kind == directiveToken {
			return "\n"
		}
		return ""
	})
	return ts.without(func(i int) bool { return ts[i].text == ";" && (i == len(ts)-1 || closers[ts.text(i+1)]) })
}

// topLevel starts a line of Python that is not indented.
const topLevel = "\n0"

// pythonLines starts each logical line with a mark of its level.
func pythonLines(ts tokens) tokens {
	var margins []int
	lines := make(tokens, 0, len(ts))
	for i, t := range ts {
		if i == 0 || t.breaks && t.within < 0 && !closers[t.text] {
			for len(margins) > 0 && margins[len(margins)-1] >= t.margin {
				margins = margins[:len(margins)-1]
			}
			if t.margin > 0 {
				margins = append(margins, t.margin)
			}
			lines = append(lines, mark("\n"+strconv.Itoa(len(margins))))
		}
		lines = append(lines, t)
	}
	return lines
}

var (
	pythonKeywords = setOf("and as assert await case del elif else except for from if in is lambda match not or raise return while with yield")
	beforePython   = setOf("= += -= |= : , ( [ return if elif while assert")
)

// makesNoTuple tells the last comma of a call or a list from that of (a,) and of a[b,].
func makesNoTuple(ts tokens, comma int) bool {
	open := ts[comma].within
	isApplied := ts.endsValue(open-1) && !ts.isOneOf(open-1, pythonKeywords)
	switch {
	case !isNoHole(ts, comma):
		return false
	case ts.find(open+1, comma, ",") < comma && !ts.has(open, "lambda"):
		return true
	}
	return ts[open].text == "{" || isApplied == (ts[open].text == "(")
}

// wrapsPython matches parentheses around the whole of a value, a condition or the names of an import.
func wrapsPython(ts tokens, open int) bool {
	next := ts.text(ts[open].partner + 1)
	return ts.text(open-1) == "import" || beforePython[ts.text(open-1)] && !ts.has(open, ",", "for", "yield", ":") &&
		(next == "" || next[0] == '\n' || next == ":" || next == "," || closers[next])
}
