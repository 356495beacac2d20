package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Agents read one another's files and borrow one another's layout, so whatever one of them keeps
// in its folder is looked for in all.
const (
	agentFolders = "**/.{agent,agents,aiassistant,amazonq,amp,augment,claude,cline,codebuddy,codex,continue,copilot,crush,cursor," +
		"devin,factory,gemini,goose,junie,kilo,kilocode,kiro,opencode,openhands,qoder,qwen,roo,trae,warp,windsurf}"
	agentSkillScripts = "**/.*/{skill,skills}/**/*.{sh,bash,zsh,py,js,mjs,cjs,ts,mts,rb,pl,ps1} **/.claude/workflows/**/*.{js,mjs,ts}"
)

var agentCodeRule = rule{
	ID: "agent/code", Tool: "Coding agents", When: surface.AgentWork,
	Doc: "Agents load plugins and tools, and run hooks, set-up scripts and the scripts of a skill, from their folders in the " +
		"project. These, and files that define a sandbox or the commands it allows, hold on any change beyond comments and layout.",
}

var agentCode = []*surface.Surface{
	{
		Rule: agentCodeRule, Format: tree.Script, Default: command, Hook: true,
		Paths: agentFolders + "/{hooks,plugin,plugins,tool,tools,extensions}/** " + agentSkillScripts +
			" **/.clinerules/hooks/** **/.github/extensions/** **/.openhands/*.sh **/.{gemini,qwen}/sandbox.bashrc **/.continue/config.ts",
		Except: "**/*.{md,mdc,json,hook,png,jpg,svg} **/{.gitignore,license}",
	},
	{Rule: agentCodeRule, Paths: "**/.codex/rules/**/*.rules", Format: tree.Language("py"), Default: controls},
	{Rule: agentCodeRule, Paths: "**/.{gemini,qwen}/sandbox.Dockerfile", Format: tree.Language("dockerfile"), Default: controls},
	{Rule: agentCodeRule, Paths: "**/.{gemini,qwen}/*.sb", Format: tree.Language("el"), Default: controls},
	{
		Rule: rule{
			ID: "agent/ignore", Tool: "Coding agents", When: surface.AgentTool,
			Doc: "An agent's ignore file keeps it from reading files such as `.env`. Removing a pattern holds and adding one is " +
				"a notice. In a file with `!` exceptions order counts, so every change of pattern holds.",
		},
		Paths:  "**/.{aider,ai,augment,claude,cline,codeium,continue,crush,cursor,gemini,goose,kilocode,kiro,qwen,roo}ignore **/.aiexclude",
		Format: tree.Lines, Keys: []key{{Match: "patterns", Role: controls}, {Match: "list", Role: denies}},
		Prepare: func(root *tree.Node) *tree.Node {
			name := "list"
			if slices.ContainsFunc(root.Kids, func(line *tree.Node) bool { return line.Text[0] == '!' }) {
				name = "patterns"
			}
			return underKey(name)(root)
		},
	},
}

// agentDirs has the file's own folder beside the project's, as agents differ on which a path starts from.
func agentDirs(file string, item *surface.Item) []string {
	project := OpenedFolder(file)
	dirs := slices.Compact([]string{project, path.Dir(file)})
	for _, name := range []string{"cwd", "working_directory"} {
		if dir := item.Parent.Text(name); strings.HasPrefix(dir, "$") {
			dirs = append(dirs, dir)
		} else if dir != "" {
			dirs = append(dirs, path.Join(project, dir))
		}
	}
	return dirs
}
