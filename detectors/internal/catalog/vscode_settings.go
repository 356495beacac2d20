package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
	"github.com/holdgate/holdgate/detectors/internal/unknown"
)

var vscodeSettings = &surface.Surface{
	Rule: rule{
		ID: "vscode/setting", Tool: "VS Code", When: surface.FileOpen,
		Doc: "Workspace settings can name the programs that the editor and its extensions start, set the terminal's " +
			"environment, approve an agent's tools, and give it more folders of hooks or instructions. " +
			"A setting holds if its name says that it does one of these, " +
			"whichever extension it belongs to, or if its value is plainly a command. Themes, fonts, excludes and the like do not, " +
			"and withdrawing an approval is a notice.",
	},
	Paths: "**/.vscode/settings.json", Format: tree.JSON, Prepare: dottedSettings, Keys: vscodeSettingKeys,
}

// Settings are flat after dottedSettings, so each pattern is one segment.
var vscodeSettingKeys = []key{
	// These come first, as the names within them are the author's to choose and could pass for harmless ones.
	{Match: "terminal.integrated.{profiles,automationProfile}.*.path go.alternateTools.*", Role: program},
	{Match: "terminal.integrated.{env,profiles,defaultProfile,automationProfile,automationShell,shell,shellArgs,cwd}*", Role: controls},
	{Match: "chat.hookFilesLocations* chat.useHooks", Role: controls},
	{Match: "chat.{agentFiles,modeFiles,promptFiles,agentSkills,plugin}Locations* chat.use*Hooks", Role: controls, Ignores: isSwitchedOff},
	{Match: "task.allowAutomaticTasks", Role: controls, Narrows: switchedTo("off")},
	{Match: "chat.tools.{,global.}autoApprove chat.tools.terminal.enableAutoApprove", Role: controls, Narrows: switchedTo("false")},
	{Match: "chat.tools.*.matchCommandLine", Role: controls},
	{Match: "chat.tools.{terminal,urls}.autoApprove.*", Role: controls, Narrows: ladder("false - true")},
	{Match: "chat.agent.sandbox.enabled", Role: controls, Narrows: switchedTo("true")},
	{Match: "chat.*.allowed{,Network}Domains", Role: controls, Set: true, Whole: true, Narrows: keepsFewer},
	{Match: "chat.*.denied{,Network}Domains", Role: denies},
	{Match: "security.* {tasks,launch,mcp}{,.*} chat.{tools,permissions,agent.sandbox,mcp,plugins}*", Role: controls},
	{Match: "workbench.externalBrowser python.analysis.node{Executable,Arguments}", Role: program},
	{Match: "{,[*]}{editor,workbench,files,search,explorer,window,emmet,diffEditor,peacock,material-icon-theme}.*", Role: harmless},
	{Match: "cSpell.{words,ignore*,language,flagWords} {json,yaml}.schemas* python.{analysis,autoComplete}.*", Role: harmless},
	{Match: "*", Role: command, If: isCommand},
	{Match: "*.preferences.* *.{inlayHints,suggest}.* *{exclude,ignore}{,s,d,Paths,Patterns,Dirs}", Role: harmless},
	{Match: "*instructions*", Role: controls},
	{Match: "*.tsdk", Role: loads, Names: func(file string, item *surface.Item) []string {
		return []string{fromOpenedFolder(file, item.Node.Text+"/tsserver.js")}
	}},
	{Match: "*{configPath,configFile}", Role: controls},
	{Match: "*{command,cmd}", Role: program, If: isList},
	{Match: "*", Role: command, If: settingNamed("command cmd script")},
	{Match: "*", Role: program, If: settingNamed("path executable exe binary bin interpreter runtime program")},
	{Match: "*", Role: controls, If: isActingSetting},
	{Match: "*path", Role: program, Overlay: true, Verb: "names", If: isDataPath},
}

// dottedSettings spells nested settings the way the editor reads them: as dotted keys.
func dottedSettings(root *tree.Node) *tree.Node {
	if root.Kind != tree.Map {
		return root
	}
	flat := &tree.Node{Kind: tree.Map, Line: root.Line}
	var visit func(prefix string, node *tree.Node)
	visit = func(prefix string, node *tree.Node) {
		for _, field := range node.Kids {
			switch name := prefix + field.Key; {
			case field.Kind != tree.Map:
				flat.Kids = append(flat.Kids, field.Named(name))
			case strings.HasSuffix(name, "]"):
				visit(name, field)
			default:
				visit(name+".", field)
			}
		}
	}
	visit("", root)
	return flat
}

// isDataPath matches a setting that is taken for a program by its name, though its value shows that it is none.
func isDataPath(it *surface.Item) bool {
	return it.Role == program && it.Node.Key != "" &&
		slices.Contains(strings.Fields(".json .jsonc .yml .yaml .toml .xml .ini .cfg .txt .info .venv"), path.Ext(it.Node.Text))
}

// settingNamed matches a text setting whose name ends in one of the words.
func settingNamed(words string) func(*surface.Item) bool {
	return func(it *surface.Item) bool {
		name := unknown.Words(it.Node.Key)
		return it.Node.Kind == tree.String && len(name) > 0 && slices.Contains(strings.Fields(words), name[len(name)-1])
	}
}

var (
	// actingWords make a setting hold unless it is a switch or a number.
	actingWords = strings.Fields(`path paths executable executables exe command commands cmd binary bin interpreter runtime
		tsdk sdk jdk home script scripts program args arguments argv flags options env environment shell plugin plugins
		tools tool wrapper server proxy url uri endpoint registry mirror host runner hook hooks require preload config
		configfile vmargs location launcher compiler generator exec run recipes`)
	// grantingWords make any setting hold.
	grantingWords = strings.Fields("approve trust trusted allow allowed allowlist whitelist yolo dangerously sandbox permission permissions ssl")
)

func isActingSetting(it *surface.Item) bool {
	words := unknown.Words(it.Node.Key)
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(grantingWords, word) }) {
		return true
	}
	if it.Node.Kind == tree.Literal || it.Node.Kind == tree.Null {
		// These let the project's own build files run unasked.
		name := strings.Join(words, " ")
		return strings.HasSuffix(name, "on open") || strings.Contains(name, "auto run") || strings.Contains(name, "use workspace tsdk")
	}
	it.Node.Walk(func(n *tree.Node) { words = append(words, unknown.Words(n.Key)...) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(actingWords, word) })
}
