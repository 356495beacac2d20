package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var cloudWorkspaces = []*surface.Surface{
	{
		Rule: rule{
			ID: "gitpod/config", Tool: "Gitpod", When: surface.Container,
			Doc: "Gitpod builds a workspace from the image that this file names, installs its extensions and runs its " +
				"tasks. A port made public holds too. Task names and where terminals and previews open do not.",
		},
		Paths: "**/.gitpod.{yml,yaml} **/.{gitpod,ona}/automations.{yml,yaml}", Format: tree.YAML, Default: controls,
		Keys: []key{
			{Match: "tasks/{name,openMode,openIn} {tasks,services}/*/description github ports", Role: harmless},
			{Match: "ports/visibility", Role: controls, If: func(it *surface.Item) bool { return it.Node.Text != "private" }},
			{Match: "tasks", Role: controls, Unit: "task"},
			{Match: "tasks/{before,init,prebuild,command} tasks/*/command services/*/commands", Role: command},
			{Match: "image/file", Role: loads, As: workspaceDockerfile, Names: besideFile},
			{Match: "vscode/extensions jetbrains/**/plugins", Role: loads, Set: true},
		},
	},
	{
		Rule: rule{
			ID: "devfile/config", Tool: "Devfile", When: surface.Container,
			Doc: "Eclipse Che, OpenShift Dev Spaces and GitLab Workspaces start a devfile's containers, and run the commands " +
				"that its events name. Images, commands, events, endpoints and the parent hold. Metadata, labels and resource limits do not.",
		},
		Paths: "**/{,.}devfile.{yml,yaml}", Format: tree.YAML, Default: controls, Dir: inNearestFolder("workingDir"),
		Keys: []key{
			{Match: "schemaVersion metadata commands/*/label components/container/{memory,cpu}{Limit,Request}", Role: harmless},
			{Match: "commands", Role: controls, Unit: "command"},
			{Match: "components", Role: controls, Unit: "component"},
			{Match: "commands/exec/commandLine", Role: command},
			{Match: "components/container/command", Role: program},
		},
	},
	{
		Rule: rule{
			ID: "replit/config", Tool: "Replit", When: surface.Container,
			Doc: "`.replit` says what runs when the workspace boots, when someone presses Run and on deploy, and with " +
				"what environment. Hidden files and the entry file do not hold; a language module's version is a notice.",
		},
		Paths: "**/.replit", Format: tree.TOML, Default: controls,
		Keys: []key{
			{Match: "hidden entrypoint language audio workflows/workflow/author", Role: harmless},
			{Match: "modules nix/channel ports", Role: notice, Set: true},
			{Match: "nix deployment", Role: controls},
			{Match: "{,deployment/}{run,build,compile,onBoot} **/start", Role: program, If: isList},
			{Match: "{,deployment/}{run,build,compile,onBoot} **/start workflows/workflow/tasks/args", Role: command, If: hasText},
		},
	},
}
