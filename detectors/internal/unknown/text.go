package unknown

import (
	"slices"
	"strings"
	"unicode"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

var (
	letters   = clue.Pattern(`[A-Za-z]+`)
	dateField = clue.Pattern(`^(?:[A-Za-z]|Do|at|(?:yy+|YY+|uuuu|MM+|LL+|dd+|DD+|EE+|HH|hh|kk|mm|ss|SS+|ff+|tt|aa|ZZ+|zz+|XX+|T|Z)+)$`)
	dateMark  = clue.Pattern(`yy|YY|MM|HH|hh|mm|[Ymd][-/.][Ymd]|[Hh]:i`)
	// markup is a synopsis, as in "zorp [options] <file>", or styled text, as in "took [$time](bold)".
	markup  = clue.Pattern(`(?i)\[(?:options?|flags?|command|args?|arguments)\b|\s\[--?\w|<(?:sub)?command>|\]\(`)
	shade   = clue.Pattern(`^(?:light|dark|bright)`)
	usage   = clue.Pattern(`(?i)^\s*usage(?::|\s*$| of )`)
	helpRow = clue.Pattern(`^\s+[^\s:=]+(?:[ =][^\s:=]+)*(?:\s\s+|\t)[A-Za-z]+ `)
)

// isSentence tells prose from a command by its small words. What is quoted or follows a flag is an argument.
func isSentence(words []string) bool {
	if name := program.Name(words[0]); words[0] == "echo" || name == "printf" || isExplicitPath(words[0]) {
		return false
	}
	small := 0
	for _, word := range words {
		if strings.ContainsAny(word[:min(1, len(word))], `"'|&`) || flag().MatchString(word) {
			return small > 1
		}
		if isFunctionWord(strings.ToLower(word)) {
			small++
		}
	}
	capital := strings.IndexFunc(words[0], unicode.IsUpper) == 0 && !strings.ContainsAny(words[0], `-/\.`)
	return small > 1 || small == 1 && (capital || len(words) > 2 && !slices.ContainsFunc(words, isTechnical))
}

// isNotation recognises a date format, a synopsis and styled text.
func isNotation(line string) bool {
	return markup().MatchString(line) ||
		dateMark().MatchString(line) && !slices.ContainsFunc(letters().FindAllString(line, -1), func(run string) bool { return !dateField().MatchString(run) })
}

// isPlainWord recognises a choice, which names no program whatever its key.
func isPlainWord(word string) bool {
	word = strings.ToLower(word)
	return isChoice(word) || isFunctionWord(word) || isTableWord(word) && !isKnown(word)
}

// isStyle recognises a text of only colours and their attributes, such as "bold fg:green" or "darkred".
func isStyle(text string) bool {
	words := Words(text)
	return len(words) > 0 && !strings.ContainsAny(text, "/\\.;|&") && !slices.ContainsFunc(words, func(word string) bool {
		return !isStyleWord(word) && !isStyleWord(shade().ReplaceAllString(word, ""))
	})
}
