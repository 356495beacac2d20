package catalog

import (
	"cmp"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// These have no paths of their own. A finding takes its tool and occasion from the surface that leads to the file.
var (
	// Script is a program that a surface runs or loads by name.
	Script = &surface.Surface{
		Rule: rule{
			ID: "reach/script", Tool: "Scripts", When: surface.CI,
			Doc: "A file that an automatic surface runs or loads by name, directly or through other scripts, runs as surely as " +
				"the surface does. Any change beyond comments, formatting and imports or declarations of types holds, as does creating a file that was named but " +
				"absent. Plain values in config that is written as code do not. Files that are only mentioned, and source that a compiler or test runner finds by itself, do not.",
		},
		Format: tree.Script, Default: command, Hook: true,
	}
	// Prompt is prose that a surface feeds to an agent.
	Prompt = withMentions(proseMentions, &surface.Surface{
		Rule: rule{
			ID: "reach/prompt", Tool: "Coding agents", When: surface.AgentStart,
			Doc: "A file that an automatic surface gives to a coding agent as its prompt is instructions. Any change of wording holds.",
		},
		Format: tree.Prose, Default: controls, Refine: describeWording,
	})
	reached = []*surface.Surface{Script, Prompt}

	// loadedData has a surface for each data format, so that a file's layout does not count.
	loadedData = map[string]*surface.Surface{
		".json": loadedJSON, ".jsonc": loadedJSON, ".yml": loadedYAML, ".yaml": loadedYAML,
		".toml": {Rule: Script.Rule, Format: tree.TOML, Default: controls},
	}
	loadedJSON = &surface.Surface{Rule: Script.Rule, Format: tree.JSON, Default: controls}
	loadedYAML = &surface.Surface{Rule: Script.Rule, Format: tree.YAML, Default: controls}
)

// Loaded returns the surface for a file that a tool loads, of which nothing is known but its name.
func Loaded(path string) *surface.Surface {
	return cmp.Or(loadedData[extension(BaseName(path))], Script)
}
