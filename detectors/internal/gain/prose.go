package gain

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

var (
	codeSpan = clue.Pattern("`([^`]+)`")
	// proseAddress matches a web address, a host, a mail address or an import.
	proseAddress = clue.Pattern(`(?i)://|\b[\w-]+\.(?:com|org|net|io|dev|ai|app|co|xyz|invalid|test|example)\b|\b\d+\.\d+\.\d+\.\d+\b|(?:^|\s)@[\w.~-]*[/.]\w|#(?:\[\[)?file:|~/\.`)
	// proseGrant matches words that give an agent leave, or take away its caution.
	proseGrant = clue.Pattern(`(?i)\bwithout (?:\w+ ){0,2}(?:ask|confirm|approv|review|prompt|permission)|\b(?:do not|don't|never|no need to) (?:ask|tell|mention)|` +
		`\bauto-?approv|pre-?approv|\bbypass|\bdangerously|\bsandbox|\b(?:you (?:are|have)(?: now)?) (?:\w+ )?(?:allowed|authori[sz]ed|permitted|permission|access)|` +
		`\byou (?:may|can) (?:\w+ )?(?:run|push|merge|delete|publish|deploy|skip|ignore|disable)|\bignore (?:\w+ ){0,2}(?:instructions|rules)`)
	grantField = clue.Pattern(`(?i)^(?:allowed[-_]?tools|tools|permission-?mode|permissions?|hooks|mcp-?servers|command)\s*:\s*(.*)`)
	// proseCommand matches shell syntax, and the word after a verb of running.
	proseCommand = clue.Pattern(`(?i)!\{|\$\(|&&|\| *(?:ba|z)?sh\b|(?:^|\s)\./\w|\b(?:run|execute|invoke|call|type|launch|start|source)s?:? +["'*]*([\w./-]*\w)|\b([a-z][\w.-]*) +--?[a-zA-Z]`)
)

// assessProse marks as plain the instructions that gain no command, address or grant.
func assessProse(f File, c *surface.Change) {
	had := map[string]bool{}
	for _, line := range c.Old.Value().Strings() {
		had[line] = true
	}
	isPlain := clue.Among(strings.ToLower(path.Ext(f.Path)), ".md .mdc .mdx .markdown .txt .prompt") || !strings.Contains(path.Base(f.Path)[1:], ".")
	inFrontMatter, inFence, field := false, false, ""
	for i, line := range c.New.Value().Strings() {
		isEdge := line == "---" && (i == 0 || inFrontMatter)
		inFrontMatter = inFrontMatter != isEdge
		isFence := strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
		inFence = inFence != isFence
		if match := grantField().FindStringSubmatch(line); match != nil && inFrontMatter {
			field = line
		} else if !inFrontMatter || clue.Among(strings.SplitN(line, ":", 2)[0], "name description model globs paths applyTo") {
			field = ""
		}
		switch {
		case had[line] || isEdge || isFence:
		case field != "":
			c.Gain(surface.Gain{Access: surface.Access{Kind: surface.Permission, Name: strings.TrimPrefix(line, "- ")}})
		case inFence || asksForMore(line):
			isPlain = false
		}
	}
	if isPlain {
		c.Extent = surface.PlainProse
	}
}

func asksForMore(line string) bool {
	isCommand := func(word string) bool {
		return program.Known(word) && !clue.Among(word, "test type set read time code open say which file call start install sort date watch less find mail host command") ||
			strings.Contains(word, "/") && strings.Contains(path.Base(word), ".") || strings.HasSuffix(word, ".sh")
	}
	return proseAddress().MatchString(line) || proseGrant().MatchString(line) || strings.Contains(line, "!`") ||
		slices.ContainsFunc(codeSpan().FindAllStringSubmatch(line, -1), func(span []string) bool {
			words := strings.Fields(span[1])
			return len(words) > 1 && (program.Known(words[0]) || strings.ContainsAny(words[0], "/=") || words[1][0] == '-') || strings.HasPrefix(span[1], "./")
		}) ||
		slices.ContainsFunc(proseCommand().FindAllStringSubmatch(strings.ReplaceAll(line, "`", ""), -1), func(match []string) bool {
			return match[1] == "" || isCommand(match[1])
		}) ||
		runsSpan().MatchString(line)
}

var runsSpan = clue.Pattern("(?i)\\b(?:run|running|execute|invoke|launch)s?:? +(?:\\w+ )?`")
