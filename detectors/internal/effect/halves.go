package effect

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// section matches the comments by which goose, sql-migrate, dbmate, Play, MyBatis, node-pg-migrate and tern part an SQL file.
var section = clue.NewSearch(`(?im)^[ \t]*(?:--|#)[ \t-]*(?:(?:\+goose |\+migrate |migrate:|!) *(up|down)s?\b|(up|down) migration[ \t]*$|//@(undo)|create above / (drop) below)`)

func withoutDownSections(meter *clue.Meter, text string) string {
	code := clue.Blanker{Text: text}
	down := -1 // where the open down section starts
	for mark := range meter.All(section, text) {
		if down >= 0 {
			code.Blank(down, mark[0])
		}
		if down = mark[0]; strings.Contains(strings.ToLower(text[mark[0]:mark[1]]), "up") {
			down = -1
		}
	}
	if down >= 0 {
		code.Blank(down, len(text))
	}
	return code.String()
}

var (
	// downBlock matches where a down half opens. Its first group ends before the word that names it.
	downBlock = clue.NewSearch(`(?im)(^[ \t]*(?:(?:export|public|protected|private|override|async|static|void|function|const|let|var|def|fn|func|fun)\s+|(?:module\.)?exports\.|self\.|\w+\.|["<]|- )*` +
		`|[,{;][ \t]*(?:async\s+|exports\.)?)(?:down(?:grade\w*|_\w+|(?-i:[A-Z0-9])\w*)?|rollback|backwards?\w*|reverse_(?:sql|func|code|migration)\w*|state_operations)\b["?]?[ \t]*(?:[(:=>{]|do\b|$)`)
	// runSQL matches Django's RunSQL up to its second argument, which is the reverse.
	runSQL  = clue.NewSearch(`RunSQL\(\s*(?:(?:"""(?s:.*?)"""|` + quoted + `)\s*)+,\s*("""(?s:.*?)"""|` + quoted + `)`)
	opensUp = clue.Pattern(`(?i)\bup(?:grade)?\b"?\s*[(:=]`)
)

// forwardHalf blanks the functions, arguments and elements that run only in reverse.
func forwardHalf(meter *clue.Meter, text string) string {
	code := clue.Blanker{Text: text}
	done := 0
	for match := range meter.All(downBlock, text) {
		if start := match[3]; start >= done && !isCall(text, match) {
			done = endOfBlock(meter, text, start)
			code.Blank(start, done)
		}
	}
	forward := clue.Blanker{Text: code.String()}
	if strings.Contains(text, "RunSQL(") {
		for match := range meter.All(runSQL, text) {
			forward.Blank(match[2], match[3])
		}
	}
	return forward.String()
}

// isCall tells SQL's ROLLBACK and a transaction's rollback() from Liquibase's element.
func isCall(text string, match []int) bool {
	name := strings.ToLower(text[match[3]:match[1]])
	return strings.HasPrefix(name, "rollback") && !strings.ContainsAny(name, ":>{")
}

// endOfBlock returns where the block that is named at start ends: at the first line that is
// indented no deeper than its own, outside a string of several lines. A one-line migration's
// down half also ends where its up half opens.
func endOfBlock(meter *clue.Meter, text string, start int) int {
	lineStart := strings.LastIndexByte(text[:start], '\n') + 1
	margin := indent(text[lineStart:])
	meter.Skim(start - lineStart)
	end, inString := start, false
	for line := range strings.Lines(text[start:]) {
		content := strings.TrimSpace(line)
		// A YAML list may be as little indented as its key.
		continues := content == "" || content[0] == '{' || content[0] == '-' && indent(line) == margin && text[lineStart+margin] != '-' || content[0] == ')' && strings.ContainsAny(content, "{:")
		if end > start && !inString && !continues && indent(line) <= margin {
			break
		}
		if end == start {
			meter.Spend(len(line))
			if up := opensUp().FindStringIndex(line); up != nil {
				return end + up[0]
			}
		}
		if closing := strings.Index(line, "</rollback>"); closing >= 0 {
			return end + closing
		}
		if (strings.Count(line, "`")+strings.Count(line, `"""`)+strings.Count(line, "'''"))%2 == 1 {
			inString = !inString
		}
		end += len(line)
	}
	return end
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
