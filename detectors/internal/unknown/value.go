package unknown

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// leastHints is the rule. For a first word, it has the weakest hint under which that is a command:
// alone, with words, with an operand, and with a flag.
var leastHints = [...][withFlag + 1]hint{
	knownProgram: {entry, bland, fileSet, fileSet},
	knownWord:    {entry, deed, fileSet, fileSet},
	executable:   {bland, bland, bland, bland},
	local:        {deed, bland, bland, bland},
	sourceFile:   {deed, deed, deed, bland},
	otherPath:    {entry, deed, deed, bland},
	compoundName: {event, deed, deed, bland},
	plainName:    {event, entry, deed, bland},
	otherWord:    {telling, telling, telling, telling},
	noProgram:    {never, never, never, never},
}

var (
	operator     = clue.Pattern(`\s(&&|\|\|?)\s|&&|;\s`)
	redirection  = clue.Pattern(`\s(\d?>>?\s*[/~$]|2>&1|>>\s*\S)`)
	substitution = clue.Pattern(`[$<]\(\s*([^\s()]+\s[^()]*)\)|\x60([^\x60]+)\x60`)
	pipedInto    = clue.Pattern(`[^|\s]\s*\|\s*(?:sudo\s+)?((?:\S*/)?[a-z][\w.-]*)(?:\s+-|\s*$|\s*[;&)"'])`)
	compound     = clue.Pattern(`^(?:(?:for|while) .*\bdo .*\bdone|if .*\bfi)$`)
	placeholder  = clue.Pattern(`\$?\{\{[^{}]*\}\}|\$\{[^{}]*\}|\$\(\w+\)|%\w+%`)
)

// isCommandText judges a string, which may be a script of many lines.
func isCommandText(text string, at place) bool {
	h := at.hint
	switch {
	case h == prose, at.isSetting(text):
		return false
	case strings.HasPrefix(text, "#!/"):
		return h >= bland
	case h == deed && usage().MatchString(text):
		h = bland
	}
	lines, commands := 0, 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if lines++; h >= leastForLine(line) {
			commands++
		}
	}
	// A long text that quotes a command is still a text.
	return commands > 0 && (h >= deed || 2*commands >= lines)
}

// leastForLine returns the weakest hint under which a line is a command. Shell syntax speaks for itself.
func leastForLine(line string) hint {
	line = placeholder().ReplaceAllString(line, "$$v")
	words := commandWords(line)
	switch {
	case len(words) == 0:
		return never
	case compound().MatchString(strings.Join(words, " ")):
		return label
	case isSentence(words) && isCall(words):
		return telling
	case isSentence(words):
		return never
	case len(words) > 1 && programName().MatchString(words[0]) && feedsInterpreter(line):
		return label
	case isCall(words) && redirection().MatchString(line):
		return fileSet
	}
	for _, inner := range substitution().FindAllStringSubmatch(line, -1) {
		// Backticks also quote in prose, so they take more.
		if leastForCall(commandWords(inner[1])) <= deed || isCall(words) && leastForCall(commandWords(inner[2])) <= fileSet {
			return fileSet
		}
	}
	return min(leastForCall(words), leastForChain(line))
}

func feedsInterpreter(line string) bool {
	return strings.Contains(line, "|") && slices.ContainsFunc(pipedInto().FindAllStringSubmatch(line, -1), func(match []string) bool {
		name := program.Name(match[1])
		return program.Of(name).Is(program.Interpreter) && isOnlyProgram(name)
	})
}

// leastForChain judges calls joined by operators. Conditions and version ranges use the same signs.
func leastForChain(line string) hint {
	if !strings.ContainsAny(line, "&|;") {
		return never
	}
	parts := operator().Split(line, -1)
	least, calls, withArguments := never, 0, 0
	for _, part := range parts {
		words := commandWords(part)
		if len(words) > 1 {
			least = min(least, leastForCall(words))
			withArguments++
		}
		if len(words) > 0 && isCall(words) {
			calls++
		}
	}
	switch {
	case len(parts) < 2 || calls < len(parts):
		return least
	case withArguments > 0 && strings.Contains(line, "&&"), withArguments == calls && strings.Contains(line, "|"):
		return fileSet
	}
	return min(least, deed)
}

func leastForCall(words []string) hint {
	if len(words) == 0 {
		return never
	}
	first := headOf(words)
	least := leastHints[first][tailOf(words)]
	if first >= otherPath && least < entry && isNotation(strings.Join(words, " ")) {
		return entry
	}
	return least
}
