package catalog

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// chatLocations follows the settings that give VS Code's agent more folders to load from.
var chatLocations = &surface.Surface{
	Rule: vscodeSettings.Rule, Paths: vscodeSettings.Paths, Format: tree.JSON, OnlyFollowed: true, Prepare: listChatLocations,
	WhenOf: func(*surface.Item) surface.When { return surface.AgentStart },
	Keys: []key{
		chatLocation("chat.hookFilesLocations", agentHooks, "*.json"),
		chatLocation("chat.pluginLocations", agentPlugin, "plugin.json"),
		chatLocation("chat.{agent,mode}FilesLocations", Prompt, "*.md"),
		chatLocation("chat.agentSkillsLocations", Prompt, "*/SKILL.md"),
		chatLocation("chat.promptFilesLocations", Prompt, "*.prompt.md"),
		chatLocation("chat.instructionsFilesLocations", Prompt, "**/*.instructions.md"),
		{Match: "github.copilot.chat.*.instructions/file", Role: loads, As: Prompt},
	},
}

func chatLocationsInWorkspace() *surface.Surface {
	s := embeddedSurface(chatLocations, "**/*.code-workspace", "settings")
	s.OnlyFollowed = true
	return s
}

// chatLocation takes a value as a file of the pattern's type, or else as a folder.
func chatLocation(match string, as *surface.Surface, pattern string) key {
	return key{Match: match, Role: loads, As: as, Names: func(file string, it *surface.Item) []string {
		name := fromOpenedFolder(file, it.Node.Text)
		if path.Ext(name) == path.Ext(pattern) {
			return []string{name}
		}
		return []string{path.Join(name, pattern)}
	}}
}

// listChatLocations makes a value of each path that is a key and is switched on.
func listChatLocations(root *tree.Node) *tree.Node {
	found := &tree.Node{Kind: tree.Map, Line: root.Line}
	for _, setting := range dottedSettings(root).Fields() {
		if name, place, isKeyed := strings.Cut(setting.Key, "Locations."); !isKeyed {
			found.Kids = append(found.Kids, setting)
		} else if setting.Text != "false" {
			found.Kids = append(found.Kids, &tree.Node{Kind: tree.String, Line: setting.Line, Key: name + "Locations", Text: place})
		}
	}
	return found
}

// isSwitchedOff is an Ignores for a switch that is off unless set.
func isSwitchedOff(c *surface.Change) bool { return c.New == nil || c.New.Node.Text == "false" }
