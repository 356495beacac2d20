package catalog

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var agentInstructions = []*surface.Surface{{
	Rule: rule{
		ID: "agent/instructions", Tool: "Coding agents", When: surface.AgentStart,
		Doc: "An agent obeys its instructions, rules, skills, commands and subagents, and the files that they import with " +
			"`@path`. They have no comments, so any change of wording holds. Line ends, blank lines and where a paragraph " +
			"wraps do not, and another `model` in the front matter is a notice.",
	},
	Paths: "**/{AGENT,AGENTS,AGENTS.override,AGENTS.local,CLAUDE,CLAUDE.local,GEMINI,QWEN,CRUSH,CRUSH.local,WARP,AmazonQ,CODEBUDDY}.md " +
		"**/.{rules,cursorrules,windsurfrules,continuerules,goosehints,augment-guidelines,clinerules*,roorules*,kilocoderules*} " +
		"**/.clinerules/** **/.*/{skill,skills,microagents,steering,droids,output-styles}/** **/skills/*/SKILL.md " +
		agentFolders + "/{rules,rules-*,command,commands,agent,agents,modes,prompts,workflows,checks,recipes,memory,agent-memory}/** " +
		"**/.{agents,claude,gemini,qwen}/{plugins,extensions}/**/*.md **/.github/{instructions,prompts,agents,chatmodes}/** " +
		"**/.{github,copilot}/*instructions.md **/.{gemini,qwen}/{system,styleguide}.md **/.junie/guidelines.md " +
		"**/.claude/loop.md **/.cursor/BUGBOT.md **/.roo/system-prompt-* **/.idx/airules.md",
	Except: agentSkillScripts + " **/.*/{skill,skills}/**/{license,license.txt,*.png,*.jpg,*.jpeg,*.gif,*.ico,*.ttf,*.woff2} " +
		"**/.clinerules/hooks/** **/.codex/{rules/**/*.rules,agents/*.toml} **/.{kiro,amazonq}/agents/**/*.json " +
		"**/.continue/agents/*.{yaml,yml} **/.*/**/{,.}mcp.json **/.*/**/{hooks/hooks,.claude-plugin/*}.json " +
		// These names are far more often pages of a manual than files for the few agents that read them.
		"**/{doc,docs}/**/{agent,qwen,crush,warp}.md",
	Format: tree.Prose, Default: controls, Mentions: Prompt.Mentions, Refine: describeWording,
}}

var (
	proseImport     = clue.Pattern(`(?:(?:^|[\s(*_>])@\{?|#(?:\[\[)?file:)((?:[\pL\pN_./-]|\\ )+)`)
	proseCommand    = clue.Pattern("(?:^|\\s)!`([^`]+)`|!\\{([^}]+)\\}|```!\\n([^`]+)")
	frontMatterHook = clue.Pattern(`^[\s-]*(?:command|bash):\s*(?:"(.*)"|'(.*)'|(.+))$`)
	codeSpan        = clue.Pattern("`[^`]*`")
	modelField      = clue.Pattern(`^model: *["']?[\w./:\[\]-]{1,60}["']?$`)
)

// An agent reads the project's source and manifest whether or not its instructions import them.
var agentReadsAnyway = strings.Fields("package.json .c .cc .cpp .cs .css .go .h .java .js .jsx .kt .php .py .rb .rs .swift .ts .tsx .vue")

// proseMentions finds the files that instructions import, and the commands that the agent's tool
// runs on loading them. A path or a command that they only speak of is neither.
func proseMentions(text string, as *surface.Surface) []surface.Mention {
	var mentions []surface.Mention
	addCommands := func(pattern *regexp.Regexp, text string, when surface.When) {
		for _, groups := range pattern.FindAllStringSubmatch(text, -1) {
			mentions = append(mentions, surface.Mention{Role: command, When: when, Text: strings.ReplaceAll(strings.Join(groups[1:], ""), `\"`, `"`)})
		}
	}
	if strings.Contains(text, "!`") || strings.Contains(text, "!{") || strings.Contains(text, "`!") {
		addCommands(proseCommand(), text, "")
	}
	var hooks hookEvents
	for _, line := range tree.ProseLines(text) {
		if line.Place == tree.FrontMatter {
			addCommands(frontMatterHook(), line.Text, hooks.occasionOf(line.Text))
		}
		if line.Place != tree.Body || !strings.Contains(line.Text, "@") && !strings.Contains(line.Text, "file:") {
			continue
		}
		for _, groups := range proseImport().FindAllStringSubmatch(codeSpan().ReplaceAllString(line.Text, " "), -1) {
			name := strings.TrimRight(strings.ReplaceAll(groups[1], `\ `, " "), "._")
			if name != "" && !slices.Contains(agentReadsAnyway, path.Ext(name)) && !slices.Contains(agentReadsAnyway, path.Base(name)) {
				// Agents differ on whether the path starts from the project or from the importing file.
				for _, from := range []string{"", "$(dirname $0)/"} {
					mentions = append(mentions, surface.Mention{Role: loads, Text: from + name, As: as})
				}
			}
		}
	}
	return mentions
}

// hookEvents goes by the indentation of front matter, which is often no valid YAML.
type hookEvents struct {
	inHooks bool
	// indent is that of the events, or 0 before the first.
	indent int
	when   surface.When
}

// occasionOf takes each line in turn, and returns the occasion of the hook event that it stands under, or "".
func (h *hookEvents) occasionOf(line string) surface.When {
	bare := strings.TrimLeft(line, " ")
	name, _, _ := strings.Cut(bare, ":")
	switch indent := len(line) - len(bare); {
	case bare[0] == '#' || bare[0] == '-':
	case indent == 0:
		*h = hookEvents{inHooks: name == "hooks"}
	case h.inHooks && (h.indent == 0 || indent == h.indent):
		h.indent, h.when = indent, hookOccasion(strings.Trim(name, `"'`))
	}
	return h.when
}

// describeWording quotes the lines of instructions that differ.
func describeWording(c *surface.Change) {
	before, after := c.Old.Value(), c.New.Value()
	gained, lost := linesNotIn(after, before), linesNotIn(before, after)
	var evidence []string
	for _, line := range gained {
		evidence = append(evidence, "+ "+line.Text)
	}
	for _, line := range lost {
		evidence = append(evidence, "- "+line.Text)
	}
	c.Evidence, c.Occasion = strings.Join(evidence, " ⏎ "), "for a coding agent to obey"
	switch {
	case len(gained) > 0:
		first := firstSentence(gained)
		c.Action, c.Line = "the instructions now say "+surface.Quote(first.Text), first.Line
	case len(lost) > 0:
		c.Action, c.Occasion = "the instructions no longer say "+surface.Quote(firstSentence(lost).Text), "to a coding agent"
	default:
		c.Action = "the instructions are rearranged"
	}
	if len(gained)+len(lost) > 0 && before != nil && after != nil && withoutModel(before.Text) == withoutModel(after.Text) {
		c.Hold, c.Action, c.Occasion = false, "the front matter changes the model that is used", ""
	}
}

func linesNotIn(prose, other *tree.Node) []*tree.Node {
	if prose == nil {
		return nil
	}
	count := map[string]int{}
	for _, text := range other.Strings() {
		count[text]++
	}
	return slices.DeleteFunc(slices.Clone(prose.Kids), func(line *tree.Node) bool {
		count[line.Text]--
		return count[line.Text] >= 0
	})
}

// firstSentence passes over titles and short fields, which tell a reviewer least.
func firstSentence(lines []*tree.Node) *tree.Node {
	return lines[max(0, slices.IndexFunc(lines, func(line *tree.Node) bool {
		return line.Text[0] != '#' && strings.Count(line.Text, " ") > 1
	}))]
}

// withoutModel takes the first model field out of the meaning of a prose file.
func withoutModel(meaning string) string {
	lines := strings.Split(meaning, tree.FrontMatterBreak)
	if at := slices.IndexFunc(lines, modelField().MatchString); at >= 0 {
		lines = slices.Delete(lines, at, at+1)
	}
	return strings.Join(lines, tree.FrontMatterBreak)
}
