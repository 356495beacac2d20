package unknown

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A Line is a numbered line of a file.
type Line struct {
	Number int
	Text   string
}

var (
	sectionLine = clue.Pattern(`^\[+([^\[\],]+)\]+$|^([\w.-][\w ."'-]*?)\s*[:=]?\s*\{$`)
	settingLine = clue.Pattern(`^(?:export\s+|set\s+|-\s+)?["']?([\w.*/@$\[\]-]+)["']?\s*(?::=|=>?|:(?:\s|$))\s*(.*)$`)
	// quotedSetting is a key and a string or a list anywhere in a line, as in code or in broken JSON or XML.
	quotedSetting = clue.Pattern(`([\w.*-]+)["']?\s*(?:[:=(]|=>)\s*(\[[^\[\]]*\]|` + quotedText + `)|<([\w.-]+)[^<>]*>([^<>]+)</`)
	quoted        = clue.Pattern(quotedText)
)

const quotedText = `"(?:[^"\\]|\\.)*"|'[^']*'|` + "`[^`]*`"

// AddedLines is Added for a file that has no syntax we know, or of which only the changed lines are known.
func AddedLines(file string, before, after []Line) ([]Command, error) {
	isCode, at := isCodeExtension(path.Ext(file)), placeOfFile(path.Base(file))
	if at.inHelp {
		before, after = settingsAmong(before), settingsAmong(after)
	}
	return added(readLines(before, isCode), readLines(after, isCode), at)
}

// settingsAmong leaves of a help text only the lines that give a key its value.
func settingsAmong(lines []Line) []Line {
	return slices.DeleteFunc(slices.Clone(lines), func(line Line) bool { return !settingLine().MatchString(strings.TrimSpace(line.Text)) })
}

// readLines makes a tree of whatever looks like a section or a setting. In code only quoted values count.
func readLines(lines []Line, isCode bool) *tree.Node {
	root := &tree.Node{Kind: tree.Map}
	section := root
	var list *tree.Node // the setting without a value that the next lines may belong to
	listIndent, inHelp := 0, false
	for _, line := range joinContinued(lines) {
		text := strings.TrimSpace(line.Text)
		indent := strings.Index(line.Text, text)
		if text == "" || text[0] == '#' || text[0] == ';' || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "<!--") {
			continue
		}
		// Below "Usage:", two columns are a name and its description.
		if inHelp = inHelp || usage().MatchString(text); inHelp && helpRow().MatchString(line.Text) && leastForLine(text) > fileSet {
			continue
		}
		if header := sectionLine().FindStringSubmatch(text); header != nil {
			name := header[1] + header[2]
			section, list = &tree.Node{Kind: tree.Map, Key: name}, nil
			if kind, _, named := strings.Cut(strings.NewReplacer(".", " ", ":", " ").Replace(name), " "); named {
				// In [hook "x"] and [hooks.x] it is the first word that tells.
				root.Kids = append(root.Kids, &tree.Node{Kind: tree.Map, Key: kind, Kids: []*tree.Node{section}})
			} else {
				root.Kids = append(root.Kids, section)
			}
			continue
		}
		if text == "}" {
			section = root
		}
		entries := readLine(text, isCode)
		for _, entry := range entries {
			entry.Walk(func(n *tree.Node) { n.Line = line.Number })
		}
		if list != nil && (indent > listIndent || strings.HasPrefix(text, "- ")) && !settingLine().MatchString(text) {
			element := valueOf("", strings.TrimPrefix(text, "- "))
			element.Walk(func(n *tree.Node) { n.Line = line.Number })
			list.Kind, list.Kids = tree.List, append(list.Kids, element)
			continue
		}
		if section.Kids, list = append(section.Kids, entries...), nil; len(entries) == 1 && entries[0].Kind == tree.Null {
			list, listIndent = entries[0], indent
		}
	}
	return root
}

// joinContinued joins a line that ends in a backslash to the next, and a list to its elements.
func joinContinued(lines []Line) []Line {
	var joined []Line
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		parts := []string{strings.TrimRight(first.Text, " \t\r")}
		inList := strings.HasSuffix(parts[0], "[")
		for ; i+1 < len(lines) && lines[i+1].Number == lines[i].Number+1; i++ {
			last, next := parts[len(parts)-1], strings.TrimSpace(lines[i+1].Text)
			isElement := inList && !strings.HasPrefix(last, "]") && strings.IndexAny(next, `"']`) == 0
			if !isElement && !strings.HasSuffix(last, `\`) {
				break
			}
			parts[len(parts)-1] = strings.TrimRight(last, `\ `)
			parts = append(parts, next)
		}
		joined = append(joined, Line{first.Number, strings.Join(parts, " ")})
	}
	return joined
}

// readLine returns the settings that a line may be.
func readLine(text string, isCode bool) []*tree.Node {
	var whole []*tree.Node
	if setting := settingLine().FindStringSubmatch(text); setting != nil && !isCode {
		whole = []*tree.Node{valueOf(setting[1], setting[2])}
		if entry := whole[0]; hintOf(entry.Key) < bland || IsCommand([]string{entry.Key}, entry) {
			return whole
		}
	} else if !isCode {
		if directive := readDirective(text); directive != nil {
			return []*tree.Node{directive}
		}
	}
	var entries []*tree.Node
	for _, match := range quotedSetting().FindAllStringSubmatch(text, -1) {
		entries = append(entries, valueOf(match[1]+match[3], match[2]+match[4]))
	}
	if len(entries) == 0 {
		return whole
	}
	return entries
}

// readDirective finds where the command starts in a line such as "on save run x", if there is one.
func readDirective(text string) *tree.Node {
	words := strings.Fields(strings.TrimPrefix(text, "- "))
	if isSentence(words) && !isEventStart(words[0]) || text[0] == '<' || text[0] == '{' {
		return nil
	}
	for split := range min(len(words), limit.DirectiveWords.Max+1) {
		entry := valueOf(strings.Join(words[:split], " "), strings.Join(words[split:], " "))
		if split == 1 && hintOf(entry.Key) < bland {
			return nil
		}
		// A path alone on a line is more often one of a list of files.
		if split == 0 && len(words) == 1 && !strings.HasPrefix(text, "./") {
			continue
		}
		if IsCommand([]string{entry.Key}, entry) || split == 1 && isArguments(entry) {
			return entry
		}
	}
	// Further on, a word and its neighbours have to tell, which keeps the work linear.
	for split := limit.DirectiveWords.Max + 1; split < len(words); split++ {
		key := strings.Join(words[split-2:split], " ")
		if IsCommand([]string{key}, valueOf(key, strings.Join(words[split:min(split+3, len(words))], " "))) {
			return valueOf(key, strings.Join(words[split:], " "))
		}
	}
	return nil
}

// valueOf reads a value that may be quoted, or a list of quoted words.
func valueOf(key, text string) *tree.Node {
	text = strings.TrimRight(text, ",; ")
	node := &tree.Node{Kind: tree.String, Key: key, Text: text}
	switch strs := quoted().FindAllString(text, -1); {
	case text == "", text == "|", text == ">", text == "|-", text == ">-":
		node.Kind, node.Text = tree.Null, ""
	case len(strs) > 0 && text[0] == '[' && strings.HasSuffix(text, "]"):
		node.Kind, node.Text = tree.List, ""
		for _, str := range strs {
			node.Kids = append(node.Kids, &tree.Node{Kind: tree.String, Text: str[1 : len(str)-1]})
		}
	case len(strs) == 1 && strs[0] == text:
		node.Text = text[1 : len(text)-1]
	}
	return node
}
