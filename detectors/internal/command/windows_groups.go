package command

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// A line of PowerShell or cmd is written as the shell that means the same, with its groups, blocks and
// conditions. That changes what a call quotes, so it is done only for a reader that follows paths.

// callMark is PowerShell's call operator as a word. No other backslash is left in a respelled line.
const callMark = `\&`

// A rewrite is what stands for a token. What it opens is ended by closer, at the next closing bracket.
// No pattern may read far and then fail, or a line would cost the square of its length.
type rewrite struct {
	pattern, text, closer string
}

const (
	// blockOpener starts statements that may not run.
	blockOpener, blockCloser = "\n: || { :\n", "\n}\n"
	unchanged                = "${0}"
	// closing stands for the closer of what was opened last.
	closing = "\x00"
)

var groupRewriters = map[Dialect]func(s *Shell, line string) string{
	PowerShell: rewriter(`"'$&>[,@({)} if elseif else while until for foreach switch do function param return`, []rewrite{
		{pattern: `"(?:[^"` + "`" + `]|` + "`" + `.?)*"?|'[^']*'|\$\{[^{}]*\}|&&|>&|\s#.*`, text: unchanged},
		{pattern: `&`, text: " " + callMark + " "},
		{pattern: `\[(?:system\.)?io\.path\]::combine\(`, text: "$$(join-path ", closer: ")"},
		// What has a type, or follows a comma, is mostly a parameter with its default.
		{pattern: `(?:,|\B\[[a-z][\w.]*(?:\[\])?\])\s*(\$\w+\s*=)`, text: "\n: || $1"},
		// Any other type, or an attribute.
		{pattern: `\B\[[a-z][\w.]*(?:\([^()]*\)|\[\])?\]`, text: ""},
		{pattern: `\bparam\s*\(`, text: blockOpener, closer: blockCloser},
		{pattern: `,|\breturn\s`, text: " "},
		{pattern: `\bforeach\s*\(\s*(\$\w+)\s+in\s`, text: "$1 = $$( ", closer: ")\n"},
		{pattern: `\b(?:if|elseif|while|until|for|foreach|switch)\s*\(`, text: ": $$( ", closer: ")"},
		{pattern: `\b(?:else|do|function\s+[\w:-]+)\s*(?:\{|$)`, text: blockOpener, closer: blockCloser},
		{pattern: `[$@]?\(`, text: "$$( ", closer: ")"},
		{pattern: `@?\{`, text: blockOpener, closer: blockCloser},
		// A member of a path, such as .Path or .Trim(), is mostly that path. An extension is shorter.
		{pattern: `\)(?:\.[a-z]{4,}\b(?:\(\))?)*|\}`, text: closing},
	}),
	Batch: rewriter(`"@() if for cd`, []rewrite{
		{pattern: `"[^"]*"`, text: unchanged},
		{pattern: `@?\bif\s+(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+|` +
			batchOperand + `(?:\s*==\s*|\s+(?:equ|neq|lss|leq|gtr|geq)\s+))` + batchOperand, text: ": || "},
		{pattern: `\bfor\s+(?:/d\s+)?` + batchLoop + `([^()]*)\)\s*do\b`, text: "for $1 in $2; do :; done\n"},
		// Any other loop is over what a command prints, or over what is not known.
		{pattern: `\bfor\s+/\w\s*(?:` + batchOperand + `\s+)?` + batchLoop + `(?:'([^']*)'|[^()]*)\)\s*do\b`, text: "for $1 in $$($2); do :; done\n"},
		{pattern: `\bcd\.\.`, text: "cd .."},
		{pattern: `\(`, text: blockOpener, closer: blockCloser},
		{pattern: `\)(?:\s*else\b)?`, text: closing},
	}),
}

const (
	batchOperand = `(?:"[^"]*"|[^\s"=()]+)`
	batchLoop    = `\$\{(_\w)\}\s+in\s*\(`
)

// rewriter returns a function that applies the first rewrite to match at each place. It closes what a
// line leaves open, and drops the brackets that close an earlier line's.
// starts has the characters that a token may start with, and then the words. A comment starts at its blank.
func rewriter(starts string, rewrites []rewrite) func(*Shell, string) string {
	var expressions []string
	for _, r := range rewrites {
		expressions = append(expressions, "(?P<token>"+r.pattern+")")
	}
	// The first character is the one before the token, for \b to see.
	tokens := clue.Pattern("(?i)^(?s:.)(?:" + strings.Join(expressions, "|") + ")")
	marks, words, _ := strings.Cut(starts, " ")
	mayStartToken := func(line string, at int) bool {
		switch c := line[at]; {
		case c == ' ' || c == '\t':
			return strings.HasPrefix(line[at+1:], "#")
		case !clue.IsWordByte(c):
			return strings.IndexByte(marks, c) >= 0
		}
		return !clue.IsWordByte(line[at-1]) && clue.Among(strings.ToLower(line[at:at+strings.IndexFunc(line[at:], isNotInName)]), words)
	}
	return func(s *Shell, line string) string {
		const rewrittenPerStep, stepsPerToken = 4, 4
		if !s.spend(len(line) / rewrittenPerStep) {
			return ""
		}
		var written []byte
		var closers []string
		line = " " + line + "\n"
		end := len(line) - 1
		for at := 1; at < end; {
			var match []int
			rest := line[at-1 : end]
			if mayStartToken(line, at) {
				match = tokens().FindStringSubmatchIndex(rest)
			}
			if match == nil {
				written, at = append(written, line[at]), at+1
				continue
			}
			if !s.spend(stepsPerToken) {
				return ""
			}
			row, group := -1, 0
			for group == 0 || match[2*group] < 0 {
				if group++; tokens().SubexpNames()[group] != "" {
					row++
				}
			}
			switch r, last := rewrites[row], len(closers)-1; {
			case r.text == closing && last >= 0:
				written, closers = append(written, closers[last]...), closers[:last]
			case r.text == closing:
				written = append(written, '\n')
			default:
				if written = tokens().ExpandString(written, r.text, rest, match[2*group:]); r.closer != "" {
					closers = append(closers, r.closer)
				}
			}
			at += match[1] - 1
		}
		for i := range closers {
			written = append(written, closers[len(closers)-1-i]...)
		}
		return string(written)
	}
}
