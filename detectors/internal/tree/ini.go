package tree

import (
	"bytes"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// The INI formats are a Map of the entries before any section, and of a Map for each section.
// Keys keep their case and may repeat. A key ends at the first "=" or ":", except that in INI a ":"
// counts only on a line with no "=". A line with neither is a key whose value is empty. Quotes
// around a whole key or value are dropped, and so is "export " before a key. Only whole lines are
// comments, as readers disagree on the rest. Any text within the limits parses.
var (
	// INI reads each line as an entry however it is indented, as npm, systemd and .env readers do.
	// A value goes on after a line that ends in a backslash.
	INI = &Format{name: "INI", parse: func(_, text string) (*Node, error) { return parseINI(text, false) }}
	// IndentedINI is Python's dialect, for setup.cfg, tox.ini and pip.conf: a line that is indented
	// more than its key is another line of the value.
	IndentedINI = &Format{name: "INI", parse: func(_, text string) (*Node, error) { return parseINI(text, true) }}
)

func parseINI(text string, indented bool) (*Node, error) {
	root := &Node{Kind: Map, Line: 1}
	section, opened := root, sections{}
	lines := strings.Split(text, "\n")
	joined := 0
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if isINIFiller(line) {
			continue
		}
		if name, ok := iniSection(line, indented); ok {
			section = opened.open(root, name, Map, i+1)
			continue
		}
		key, value := splitINIEntry(line, indented)
		section.Kids = append(section.Kids, &Node{Kind: String, Line: i + 1, Key: unquote(key)})
		entry := section.Kids[len(section.Kids)-1]
		if indented {
			entry.Text, i = indentedValue(value, lines, i)
			continue
		}
		var rest []string
		entry.Text, rest = continuedValue(value, lines[i+1:])
		for _, next := range rest {
			if joined += len(next) + 1; joined > limit.WrittenOut.Max {
				return nil, Past(limit.WrittenOut)
			}
		}
		// Not every reader continues a line, so one that could stand alone is also read alone.
		for _, next := range rest {
			next = strings.TrimSpace(next)
			if key, _, ok := strings.Cut(next, "="); ok && key != "" && key[0] != '-' || strings.HasPrefix(next, "[") {
				break
			}
			i++
		}
	}
	return root, nil
}

func isINIFiller(line string) bool { return line == "" || line[0] == '#' || line[0] == ';' }

func iniSection(line string, indented bool) (string, bool) {
	end := strings.LastIndexByte(line, ']')
	if line[0] != '[' || end < 0 || !indented && !isINIFiller(strings.TrimSpace(line[end+1:])) {
		return "", false
	}
	return strings.TrimSpace(line[1:end]), true
}

func splitINIEntry(line string, indented bool) (key, value string) {
	at := strings.IndexByte(line, '=')
	if at < 0 || indented {
		at = strings.IndexAny(line, "=:")
	}
	if at < 0 {
		return line, ""
	}
	return strings.TrimSpace(strings.TrimPrefix(line[:at], "export ")), strings.TrimSpace(line[at+1:])
}

// indentedValue returns the value that starts on line first, and the last line that belongs to it.
func indentedValue(value string, lines []string, first int) (text string, last int) {
	indent := func(line string) int { return len(line) - len(strings.TrimLeftFunc(line, isBlank)) }
	parts, keyIndent := []string{value}, indent(lines[first])
	for last = first; last+1 < len(lines); last++ {
		if next := strings.TrimSpace(lines[last+1]); !isINIFiller(next) {
			if indent(lines[last+1]) <= keyIndent {
				break
			}
			parts = append(parts, next)
		}
	}
	return unquote(strings.TrimSpace(strings.Join(parts, "\n"))), last
}

// continuedValue joins the lines that backslashes tie to a value, and returns them too.
func continuedValue(value string, lines []string) (text string, used []string) {
	joined, count := []byte(value), 0
	for ; count < len(lines) && bytes.HasSuffix(joined, []byte(`\`)); count++ {
		if line := strings.TrimSpace(lines[count]); line == "" || !isINIFiller(line) {
			start := bytes.TrimSpace(joined[:len(joined)-1])
			joined = bytes.TrimSpace(append(append(start, ' '), line...))
		}
	}
	return unquote(string(joined)), lines[:count]
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && (text[0] == '"' || text[0] == '\'') && strings.IndexByte(text[1:], text[0]) == last-1 {
		return text[1:last]
	}
	return text
}
