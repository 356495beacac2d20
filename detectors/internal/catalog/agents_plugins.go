package catalog

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	pluginMonitors = agentSettings(agentPluginRule, tree.JSON, "", key{Match: "description", Role: harmless, If: isAgentValue})
	// An agent takes only these from a plugin's settings.
	pluginSettings = &surface.Surface{
		Rule: agentPluginRule, Format: tree.JSON, Dir: agentDirs,
		Keys: []key{{Match: "agent", Role: controls}, {Match: "subagentStatusLine/command", Role: command}},
	}
)

// pluginParts finds what a plugin has in its usual places. A marketplace is enough to make a plugin of a folder.
var pluginParts = &surface.Surface{
	Rule: agentPluginRule, Paths: "**/.claude-plugin/{plugin,marketplace}.json", Format: tree.JSON, OnlyFollowed: true,
	Prepare: listPluginFolders, Keys: pluginPartKeys,
}

var pluginPartKeys = []key{
	partAt("programs", Script, "bin/*"),
	partAt("monitors", pluginMonitors, "monitors/monitors.json"),
	partAt("hooks", agentHooks, "hooks/hooks.json", ".lsp.json"),
	partAt("settings", pluginSettings, "settings.json"),
	partAt("styles", Prompt, "output-styles/*.md"),
}

// partAt is the key for a list of folders, in each of which an agent reads the given files.
func partAt(match string, as *surface.Surface, within ...string) key {
	return key{Match: match, Role: loads, As: as, Names: func(file string, folder *surface.Item) []string {
		return inEach(fromOpenedFolder(file, folder.Node.Text), within)
	}}
}

// listPluginFolders gives each kind of part the folders of the plugins that a file declares.
func listPluginFolders(root *tree.Node) *tree.Node {
	var folders []*tree.Node
	if root.Get("plugins") == nil {
		folders = append(folders, &tree.Node{Kind: tree.String, Line: root.Line, Text: "."})
	}
	for _, plugin := range root.Get("plugins").Items() {
		if source := plugin.Value("source"); source != "" && !strings.Contains(source, ":") {
			if !strings.HasPrefix(source, ".") {
				source = path.Join(root.Get("metadata").Value("pluginRoot"), source)
			}
			folders = append(folders, &tree.Node{Kind: tree.String, Line: plugin.Line, Text: source})
		}
	}
	parts := &tree.Node{Kind: tree.Map, Line: root.Line}
	for _, part := range pluginPartKeys {
		parts.Kids = append(parts.Kids, &tree.Node{Kind: tree.List, Line: root.Line, Key: part.Match, Kids: folders})
	}
	return parts
}
