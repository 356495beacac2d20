package tree

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// JSON5 adds bare keys, single quotes and JavaScript's escapes and numbers to JSON.
var JSON5 = &Format{name: "JSON5", parse: parseJSON5, returnEndsLine: true}

const json5Blank = `\s\v\p{Z}\x{FEFF}`

var (
	json5Token = clue.Pattern(`(?s)//[^\n\x{2028}\x{2029}]*|/\*.*?\*/|[` + json5Blank + `]+|` +
		`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^][{}:,"'/` + json5Blank + `]+|.`)
	json5Escape = clue.Pattern(`(?s)\\.|["\x00-\x1f]`)
	json5Number = clue.Pattern(`^[+-]?(Infinity|NaN|0[xX][[:xdigit:]]+|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)$`)
)

// parseJSON5 respells the text as JSON, line for line.
func parseJSON5(name, text string) (*Node, error) {
	// A value has a key, a colon and a comma.
	most := 4 * limit.Values.Max
	found := json5Token().FindAllString(text, most)
	if len(found) == most {
		return nil, Past(limit.Values)
	}
	tokens := found[:0]
	bare := -1 // the last token that is not blank, if it is a bare word
	for _, token := range found {
		feeds := lineFeeds(token)
		if len(token) > 1 && token[0] == '/' || strings.TrimSpace(strings.ReplaceAll(token, "\uFEFF", "")) == "" {
			tokens = append(tokens, " "+feeds)
			continue
		}
		if bare >= 0 && (token == ":" || json5Number().MatchString(tokens[bare]) && !json.Valid([]byte(tokens[bare]))) {
			tokens[bare] = `"` + tokens[bare] + `"`
		}
		bare = -1
		if len(token) > 1 && (token[0] == '"' || token[0] == '\'') {
			token = `"` + json5Escape().ReplaceAllStringFunc(token[1:len(token)-1], escapeAsJSON) + `"` + feeds
		} else if !strings.ContainsAny(token, `[]{}:,"'/`) {
			bare = len(tokens)
		}
		tokens = append(tokens, token)
	}
	return parseJSON(name, strings.Join(tokens, ""))
}

// escapeAsJSON respells an escape, or a character that only JSON needs escaped.
func escapeAsJSON(text string) string {
	switch text {
	case `\b`, `\f`, `\n`, `\r`, `\t`, `\u`, `\\`:
		return text
	case "\\\n", "\\\u2028", "\\\u2029":
		return ""
	case `\x`:
		return `\u00`
	case `\v`:
		text = "\v"
	case `\0`:
		text = "\x00"
	}
	if text = strings.TrimPrefix(text, `\`); text[0] < ' ' || text == `"` {
		return fmt.Sprintf(`\u%04x`, text[0])
	}
	return text
}
