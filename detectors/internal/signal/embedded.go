package signal

import (
	"encoding/json"
	"html"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var instruction = clue.Pattern(`(?i)^(?:ONBUILD\s+)?(?:HEALTHCHECK\s+(?:--\S+\s+)*)?(RUN|CMD|ENTRYPOINT|ADD|ENV|ARG|LABEL)\s+(?:--\S+\s+)*(.*)`)

// dockerfile takes a line that is no instruction for shell, as it is within a here-document.
func (f *finder) dockerfile(text string) {
	for number, line := range command.LogicalLines(text) {
		if parts := instruction().FindStringSubmatch(line); parts != nil {
			line = parts[2]
			var words []string
			if json.Unmarshal([]byte(line), &words) == nil {
				line = quoteWords(words)
			}
			switch strings.ToUpper(parts[1]) {
			case "LABEL":
				continue
			case "ENV", "ARG":
				line = "export " + line
			case "ADD":
				if source, target, _ := strings.Cut(line, " "); strings.Contains(source, "://") {
					line = "curl -O " + source + " -o " + target
				}
			}
		}
		f.shellAt(number, line)
	}
}

func quoteWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

func (f *finder) yamlCommands(text string) { f.config(tree.YAML, text) }
func (f *finder) jsonCommands(text string) { f.config(tree.JSON, text) }
func (f *finder) tomlCommands(text string) { f.config(tree.TOML, text) }

const (
	commandKeys = "scripts script tasks cmds cmd sh shell command commands entrypoint test run status preconditions post_start pre_stop"
	// wordKeys may hold one command as a list of words.
	wordKeys  = "command entrypoint test"
	proseKeys = "desc description summary help msg prompt scripts-descriptions"
)

func (f *finder) config(format *tree.Format, text string) {
	root, err := format.Parse("", []byte(text))
	if err != nil {
		f.keyedLines(text)
		return
	}
	var walk func(node *tree.Node, runs, isName bool)
	walk = func(node *tree.Node, runs, isName bool) {
		// A script may be called "help".
		if !isName && clue.Among(node.Key, proseKeys) {
			return
		}
		runs = runs || clue.Among(node.Key, commandKeys)
		switch {
		case node.Kind == tree.List && !isName && clue.Among(node.Key, wordKeys):
			words := node.Strings()
			f.shellAt(node.Line, quoteWords(words))
			if len(words) > 0 && strings.Contains(words[len(words)-1], " ") {
				f.shellAt(node.Line, strings.ReplaceAll(words[len(words)-1], "$$", "$"))
			}
		case node.Kind == tree.String && runs:
			f.shellAt(node.Line, strings.ReplaceAll(node.Text, "$$", "$"))
		default:
			for _, kid := range node.Kids {
				walk(kid, runs, node.Key == "scripts" || node.Key == "tasks")
			}
		}
	}
	walk(root, false, false)
}

// xmlCommand's groups are where Maven, Ant and MSBuild keep a command. The first is a CDATA
// section, which has no entities. A comment matches with none.
var xmlCommand = clue.Pattern(`(?is)<!--.*?-->|<(?:argument|commandlineArgs|command|(?:pre|post)BuildEvent)>\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<]*))|\b(?:command|line|value)\s*=\s*(?:"([^"]*)"|'([^']*)')`)

func (f *finder) xmlCommands(text string) {
	lines := clue.Lines{Text: text}
	for _, match := range xmlCommand().FindAllStringSubmatchIndex(text, -1) {
		groups := func(template string) string { return string(xmlCommand().ExpandString(nil, template, text, match)) }
		if line := groups("$1") + html.UnescapeString(groups("$2$3$4")); line != "" {
			// The shell itself is named apart from its arguments.
			if strings.HasPrefix(line, "-c ") {
				line = "sh " + line
			}
			earlier := len(f.found)
			f.shellAt(lines.At(match[0]), line)
			// A line feed that is written as an entity starts no new line of the file.
			for i := earlier; i < len(f.found); i++ {
				f.found[i].Line = min(f.found[i].Line, lines.At(match[1]))
			}
		}
	}
}

var keyedLine = clue.Pattern(`^(?:-\s+)?(?:"?([\w:.-]+)"?\s*(?::\s|:"|=))?\s*(.*?),?\s*$`)

// keyedLines reads a command from each line, after its key. It also serves for the part of a
// config that a patch shows.
func (f *finder) keyedLines(text string) {
	for number, line := range command.LogicalLines(text) {
		parts := keyedLine().FindStringSubmatch(line)
		if parts == nil || clue.Among(parts[1], proseKeys) {
			continue
		}
		value := parts[2]
		// A value that is no JSON string stays as it is.
		_ = json.Unmarshal([]byte(value), &value)
		f.shellAt(number, value)
	}
}

// powerShell is read twice: as code for its own commands, and as shell for the programs that it starts.
func (f *finder) powerShell(text string) {
	earlier := len(f.found)
	f.code(text, powerShellSyntax)
	if f.budget.Err() != nil {
		return
	}
	known, asCode := map[int]bool{}, len(f.found)
	for _, c := range f.found[earlier:] {
		known[c.Line] = true
	}
	f.commands(command.PowerShell, 1, newViews(text, powerShellSyntax).text)
	f.found = append(f.found[:asCode], slices.DeleteFunc(f.found[asCode:], func(c clue.Clue) bool { return known[c.Line] })...)
}

func (f *finder) batch(text string) { f.commands(command.Batch, 1, text) }
