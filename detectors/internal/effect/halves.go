package effect

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// section matches the comments by which goose, sql-migrate, dbmate, Play, MyBatis, node-pg-migrate and tern part an SQL file.
var section = clue.Pattern(`(?im)^[ \t]*(?:--|#)[ \t-]*(?:(?:\+goose |\+migrate |migrate:|!) *(up|down)s?\b|(up|down) migration[ \t]*$|//@(undo)|create above / (drop) below)`)

func withoutDownSections(text string) string {
	code := []byte(text)
	marks := section().FindAllStringSubmatchIndex(text, -1)
	for i, mark := range marks {
		end := len(text)
		if i+1 < len(marks) {
			end = marks[i+1][0]
		}
		if words := strings.ToLower(text[mark[0]:mark[1]]); !strings.Contains(words, "up") {
			clue.Blank(code[mark[0]:end])
		}
	}
	return string(code)
}

var (
	// downBlock matches where a down half opens. Its first group ends before the word that names it.
	downBlock = clue.Pattern(`(?im)(^[ \t]*(?:(?:export|public|protected|private|override|async|static|void|function|const|let|var|def|fn|func|fun)\s+|(?:module\.)?exports\.|self\.|\w+\.|["<]|- )*` +
		`|[,{;][ \t]*(?:async\s+|exports\.)?)(?:down(?:grade\w*|_\w+|(?-i:[A-Z0-9])\w*)?|rollback|backwards?\w*|reverse_(?:sql|func|code|migration)\w*|state_operations)\b["?]?[ \t]*(?:[(:=>{]|do\b|$)`)
	// runSQL matches Django's RunSQL up to its second argument, which is the reverse.
	runSQL  = clue.Pattern(`RunSQL\(\s*(?:(?:"""(?s:.*?)"""|` + quoted + `)\s*)+,\s*("""(?s:.*?)"""|` + quoted + `)`)
	opensUp = clue.Pattern(`(?i)\bup(?:grade)?\b"?\s*[(:=]`)
)

// forwardHalf blanks the functions, arguments and elements that run only in reverse.
func forwardHalf(text string) string {
	code := []byte(text)
	done := 0
	for _, match := range downBlock().FindAllStringSubmatchIndex(text, -1) {
		if start := match[3]; start >= done && !isCall(text, match) {
			done = endOfBlock(text, start)
			clue.Blank(code[start:done])
		}
	}
	for _, match := range runSQL().FindAllStringSubmatchIndex(text, -1) {
		clue.Blank(code[match[2]:match[3]])
	}
	return string(code)
}

// isCall tells SQL's ROLLBACK and a transaction's rollback() from Liquibase's element.
func isCall(text string, match []int) bool {
	name := strings.ToLower(text[match[3]:match[1]])
	return strings.HasPrefix(name, "rollback") && !strings.ContainsAny(name, ":>{")
}

// endOfBlock returns where the block that is named at start ends: at the first line that is
// indented no deeper than its own, outside a string of several lines. A one-line migration's
// down half also ends where its up half opens.
func endOfBlock(text string, start int) int {
	lineStart := strings.LastIndexByte(text[:start], '\n') + 1
	margin := indent(text[lineStart:])
	end, inString := start, false
	for line := range strings.Lines(text[start:]) {
		content := strings.TrimSpace(line)
		// A YAML list may be as little indented as its key.
		continues := content == "" || content[0] == '{' || content[0] == '-' && indent(line) == margin && text[lineStart+margin] != '-' || content[0] == ')' && strings.ContainsAny(content, "{:")
		if end > start && !inString && !continues && indent(line) <= margin {
			break
		}
		if up := opensUp().FindStringIndex(line); end == start && up != nil {
			return end + up[0]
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
