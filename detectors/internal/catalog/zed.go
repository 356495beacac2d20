package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const zedTaskRuleID = "zed/task"

var zed = []*surface.Surface{
	{
		Rule: rule{
			ID: "zed/setting", Tool: "Zed", When: surface.FileOpen,
			Doc: "Zed's project settings can name the language servers, formatters, debuggers, context servers and shell " +
				"that it starts, and approve its agent's tools. Tab sizes, wrapping, themes and the like do not hold.",
		},
		Paths: "**/{.zed,.config/zed}/settings.json", Format: tree.JSON, Prepare: joinArguments("arguments", "path", "command"),
		Keys: []key{
			{Match: "{lsp,dap}/*/binary/path dap/*/binary **/external/command {context,agent}_servers/*/command{,/path} terminal/shell/**/program node/*path", Role: program, If: isNotMap},
			{Match: "{context,agent}_servers/*", Role: controls, Unit: "server"},
			{Match: "lsp/*/binary dap **/external terminal/{shell,env,detect_venv,working_directory} node load_direnv proxy server_url", Role: controls},
			{Match: "auto_install_extensions session/trust* {agent,assistant}/{always_allow*,tool_permissions,profiles} **/api_url **/prettier/plugins", Role: controls},
			{Match: "**", Role: command, If: isCommand},
			{Match: "lsp/*/{settings,initialization_options}/**", Role: controls, If: isActingServerOption},
		},
	},
	{
		Rule: rule{
			ID: zedTaskRuleID, Tool: "Zed", When: surface.TaskRun,
			Doc: "Zed's tasks and debug configurations start a program with its arguments and environment. Where the " +
				"output is shown does not hold, nor does a label that no debug configuration builds with.",
		},
		Paths: "**/{.zed,.config/zed}/{tasks,debug}.json", Format: tree.JSON, Default: controls,
		Prepare: underKey("tasks"),
		Dir:     inNearestFolder("cwd"), Vars: nearestEnvironment("env"),
		Keys: []key{
			{Match: "tasks/{reveal,reveal_target,hide,show_summary,show_command,use_new_terminal,allow_concurrent_runs}", Role: harmless},
			{Match: "tasks/label", Role: controls, Ignores: isUnreferenced(findZedBuildLabels, zedTaskRuleID)},
			{Match: "tasks", Role: controls, Unit: "task", Set: true},
			{Match: "tasks/{,build/}command tasks/program", Role: program},
			debuggedProgram("tasks/program"),
		},
	},
}

// isActingServerOption judges the options of a language server, which are the settings of its VS Code extension.
func isActingServerOption(it *surface.Item) bool {
	if it.Node.Kind != tree.Map {
		return isActingSetting(it)
	}
	// A map counts by its own name alone, or a harmless key beside an acting one would hold.
	return isActingSetting(&surface.Item{Node: &tree.Node{Kind: tree.Map, Key: it.Node.Key}})
}

// zedBuildLabels are the tasks that a file's debug configurations build with.
type zedBuildLabels map[string]bool

func findZedBuildLabels(root *tree.Node) zedBuildLabels {
	labels := zedBuildLabels{}
	for _, task := range root.Get("tasks").Items() {
		labels[task.Value("build")] = task.Value("build") != ""
	}
	return labels
}
