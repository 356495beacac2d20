package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Tailwind gives way to Script for a config that a command also names, whose findings have always had that rule.
var Tailwind = withMentions(relativeImports, &surface.Surface{
	Rule: rule{
		ID: "tailwind/config", Tool: "Tailwind and UnoCSS", When: surface.FolderOpen,
		Doc: "The editor extensions of Tailwind and UnoCSS run the project's config when the folder is opened. Any change beyond comments and " +
			"formatting holds, in the config and in the files that it imports. Plain values in the config, such as a colour, do not.",
	},
	Paths:  "**/{tailwind.config,tailwind.*.config,tailwind.config.*,uno.config,unocss.config}." + scriptExtensions,
	Format: tree.Script, Default: command,
})
