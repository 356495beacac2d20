package catalog

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// workflowCompanions are the files beside workflows that decide what those run.
var workflowCompanions = []*surface.Surface{
	{
		Rule: rule{
			ID: "actions/lockfile", Tool: "GitHub Actions", When: surface.CI,
			Doc: "A locked workflow runs the commits that `actions.lock` records, whatever its `uses` lines say. Any change to a " +
				"commit, to its repository or to what is locked holds. The format's version and the order of entries do not.",
		},
		Paths: ".github/workflows/actions.lock", Format: tree.YAML, Default: controls,
		Keys: []key{
			{Match: "version", Role: harmless},
			{Match: "dependencies/*", Role: controls, Unit: "action"},
			{Match: "workflows/* dependencies/*/uses", Role: controls, Set: true},
		},
	},
	{
		Rule: agenticPrompt.Rule, Paths: ".github/workflows/*.lock.{yml,yaml}", Format: tree.YAML, OnlyFollowed: true,
		Mentions: func(text string) []surface.Mention {
			return append(runtimeImports(text, agenticPrompt), surface.Mention{Role: loads, Text: "${0%.lock.*}.md", As: agenticPrompt})
		},
	},
}

var agenticPrompt = withMentions(runtimeImports, &surface.Surface{
	Rule: rule{
		ID: "agent/workflow", Tool: "GitHub Agentic Workflows", When: surface.CI,
		Doc: "An agentic workflow reads its Markdown source, and the files that this imports, each time it runs, so an edit needs no " +
			"change to the compiled `.lock.yml`. Any change of wording holds. Markdown that no compiled workflow leads to does not.",
	},
	Format: tree.Prose, Default: controls, Refine: describeWording,
})

var runtimeImport = clue.Pattern(`\{\{#(?:runtime-)?import\??:?\s+([\pL\pN_./@+-]+)`)

// runtimeImports leaves out a range of lines. A path starts in .github, whether or not it says so, or in .agents.
func runtimeImports(text string, as *surface.Surface) (mentions []surface.Mention) {
	for _, groups := range runtimeImport().FindAllStringSubmatch(text, -1) {
		names := []string{path.Clean(strings.TrimLeft(groups[1], "/"))}
		if !strings.HasPrefix(names[0], ".github/") && !strings.HasPrefix(names[0], ".agents/") {
			names = []string{path.Join(".github", names[0]), path.Join(".github/workflows", names[0])}
		}
		for _, name := range names {
			mentions = append(mentions, surface.Mention{Role: loads, Text: name, As: as})
		}
	}
	return mentions
}
