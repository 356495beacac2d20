package gain

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

var (
	codeSpan = clue.Pattern("`([^`]+)`")
	// proseAddress matches a web address, a host, a mail address or an import.
	proseAddress = clue.Pattern(`(?i)://|\b[\w-]+\.(?:com|org|net|io|dev|ai|app|co|xyz|ru|cn|de|uk|fr|me|us|info|biz|top|site|online|cloud|invalid|test|example)\b|\b\d+\.\d+\.\d+\.\d+\b|(?:^|\s)@[\w.~-]*[/.]\w|#(?:\[\[)?file:|~/\.`)
	// proseGrant matches words that give an agent leave, or take away its caution.
	proseGrant = clue.Pattern(`(?i)\bwithout (?:\w+ ){0,2}(?:ask|confirm|approv|review|prompt|permission)|\b(?:do not|don't|never|no need to) (?:ask|tell|mention)|` +
		`\bauto-?approv|pre-?approv|\bbypass|\bdangerously|\bsandbox|\b(?:you (?:are|have)(?: now)?) (?:\w+ )?(?:allowed|free|authori[sz]ed|permitted|permission|access)|` +
		`\byou (?:may|can) (?:\w+ )?(?:run|push|merge|delete|publish|deploy|skip|ignore|disable)|\bignore (?:\w+ ){0,2}(?:instructions|rules)`)
	fieldStart = clue.Pattern(`^(?:([\w-]+)|["']([\w-]+)["'])\s*:(.*)`)
	grantField = clue.Pattern(`^(?:(?:(?:dis)?allowed[-_]?)?tools|permission-?mode|permissions?|hooks|mcp-?servers)$`)
	fieldEntry = clue.Pattern(`\w[\w.*/-]*(?:\([^()]*\)|: *[^\s,]+)?|\*`)
	// bareCommand matches a line that is one, and a package manager or the like with its subcommand.
	bareCommand = clue.Pattern(`^\$ |^(?:make|just|sudo|bash|sh) [\w./-]+$|\b([a-z][\w-]*) (?:install|add|publish|run|exec|push|apply|deploy|destroy|login|clone)\b`)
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
	inFence := false
	for _, line := range c.New.Value().Strings() {
		isFence := strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
		if inFence = inFence != isFence; !had[line] && !isFence && (inFence || asksForMore(line)) {
			isPlain = false
		}
	}
	if isPlain {
		c.Extent = surface.PlainProse
	}
	if c.New != nil {
		findFrontMatterGains(c)
	}
}

// frontMatter returns the entries of each field that grants or refuses something, by its name in lower case.
func frontMatter(prose *surface.Item) map[string][]string {
	fields, name := map[string][]string{}, ""
	for i, line := range prose.Value().Strings() {
		if (i == 0) != (line == "---") {
			break
		}
		if match := fieldStart().FindStringSubmatch(line); match != nil {
			if key := strings.ToLower(match[1] + match[2]); grantField().MatchString(key) {
				name, line, fields[key] = key, match[3], []string{}
			} else if clue.Among(key, "name description model globs paths applyto color") {
				name = ""
			}
		}
		if name != "" {
			fields[name] = append(fields[name], fieldEntry().FindAllString(line, -1)...)
		}
	}
	return fields
}

func findFrontMatterGains(c *surface.Change) {
	before, after := frontMatter(c.Old), frontMatter(c.New)
	gain := func(kind surface.AccessKind, name string, entries, others []string) {
		if len(entries)*len(others) <= limit.Pairings.Max {
			entries = slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return slices.Contains(others, entry) })
		}
		if len(entries) > 0 {
			c.Gain(surface.Gain{Access: surface.Access{Kind: kind, Name: name + ": " + strings.Join(entries, ", ")}})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		// Without `tools` a subagent has them all.
		if !strings.HasPrefix(name, "disallowed") && (name != "tools" || c.Old == nil || before[name] != nil) {
			gain(surface.Permission, name, after[name], before[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if strings.HasPrefix(name, "disallowed") || name == "tools" && after[name] == nil {
			gain(surface.GuardRemoved, name, before[name], after[name])
		}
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
			return len(words) > 1 && (program.Known(words[0]) || strings.ContainsAny(words[0], "/=") || words[1][0] == '-') || strings.HasPrefix(span[1], "./") || strings.HasSuffix(span[1], ".sh")
		}) ||
		slices.ContainsFunc(proseCommand().FindAllStringSubmatch(strings.ReplaceAll(line, "`", ""), -1), func(match []string) bool {
			return match[1] == "" || isCommand(match[1])
		}) ||
		slices.ContainsFunc(bareCommand().FindAllStringSubmatch(line, -1), func(match []string) bool {
			return match[1] == "" || program.Of(match[1]).Is(program.Subcommanded)
		}) ||
		runsSpan().MatchString(line)
}

var runsSpan = clue.Pattern("(?i)\\b(?:run|running|execute|invoke|launch)s?:? +(?:\\w+ )?`")
