package catalog

import (
	"cmp"
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	devContainerPaths = "**/.devcontainer.json **/.devcontainer/{,*/}devcontainer.json"
	lifecycleCommands = "{initialize,onCreate,updateContent,postCreate,postStart,postAttach}Command{,/*}"
)

var (
	devContainerRule = rule{
		ID: "devcontainer/config", Tool: "Dev containers", When: surface.Container, Severity: surface.High,
		Doc: "A dev container runs its lifecycle commands with the developer's checkout and credentials, and " +
			"`initializeCommand` on the host itself. Its image, features, mounts, privileges, environment and extensions " +
			"hold too, as do the Dockerfile and compose files that it names. Its name and port labels do not.",
	}
	devContainerKeys = []key{
		{Match: "$schema name description documentationURL portsAttributes otherPortsAttributes hostRequirements secrets/*/*", Role: harmless},
		// Settings are a surface of their own.
		{Match: "settings customizations/vscode/settings customizations/codespaces/openFiles", Role: harmless},
		{Match: "forwardPorts", Role: notice, Set: true},
		{Match: "privileged", Role: controls, Narrows: ladder("false - true")},
		{Match: "capAdd", Role: allows},
		{Match: "customizations customizations/* build", Role: controls},
		{Match: "extensions customizations/vscode/extensions", Role: loads, Set: true},
		{Match: "features/*", Role: controls, Unit: "feature"},
		{Match: lifecycleCommands, Role: program, If: isWordList},
		{Match: lifecycleCommands, Role: command},
		{Match: "dockerFile build/dockerfile", Role: loads, As: workspaceDockerfile, Names: besideFile},
		{Match: "dockerComposeFile", Role: loads, As: workspaceCompose, Names: besideFile},
	}
	workspaceDockerfile = &surface.Surface{
		Rule: devContainerRule, Default: command,
		Format: withoutCommentLines("a Dockerfile", func(line string) bool {
			directive, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(line, "# \t")), "=")
			directive = strings.TrimSpace(directive)
			return line[0] == '#' && directive != "syntax" && directive != "escape"
		}),
	}
	workspaceCompose = &surface.Surface{
		Rule: devContainerRule, Format: tree.YAML, Default: controls,
		Keys: []key{
			{Match: "version name services/*/{container_name,restart}", Role: harmless},
			{Match: "services/*", Role: controls, Unit: "service"},
			{Match: "services/*/build", Role: loads, If: hasText, As: workspaceDockerfile, Names: composeDockerfile},
			{Match: "services/*/build/{context,dockerfile}", Role: loads, As: workspaceDockerfile, Names: composeDockerfile},
		},
	}
)

var devContainers = []*surface.Surface{
	{
		Rule: devContainerRule, Paths: devContainerPaths + " **/.devcontainer/**/devcontainer-feature.json", Format: tree.JSON,
		Default: controls, Keys: devContainerKeys, Dir: inNearestFolder(), Refine: refineDevContainer,
	},
	embeddedSurface(vscodeSettings, devContainerPaths, "customizations", "vscode", "settings"),
	embeddedSurface(vscodeSettings, devContainerPaths, "settings"),
	{Rule: devContainerRule, Paths: "**/.devcontainer/**/install.sh", Beside: "devcontainer-feature.json", Format: tree.Script, Default: command},
	workspaceDockerfile, workspaceCompose,
}

func composeDockerfile(file string, item *surface.Item) []string {
	context, name := item.Node.Text, ""
	if item.Node.Key != "build" {
		context, name = item.Parent.Node.Value("context"), item.Parent.Node.Value("dockerfile")
	}
	return []string{path.Join(path.Dir(file), context, cmp.Or(name, "Dockerfile"))}
}

func refineDevContainer(c *surface.Change) {
	if keys := c.Item().Keys(); len(keys) > 0 && keys[0] == "initializeCommand" {
		c.Severity, c.Occasion = surface.Critical, "on the host, before the dev container starts"
	}
}

var cloudWorkspaces = []*surface.Surface{
	{
		Rule: rule{
			ID: "gitpod/config", Tool: "Gitpod", When: surface.Container, Severity: surface.High,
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
			ID: "devfile/config", Tool: "Devfile", When: surface.Container, Severity: surface.High,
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
			ID: "replit/config", Tool: "Replit", When: surface.Container, Severity: surface.High,
			Doc: "`.replit` says what runs when the workspace boots, when someone presses Run and on deploy, and with " +
				"what environment. Hidden files and the entry file do not hold; a language module's version is a notice.",
		},
		Paths: "**/.replit", Format: tree.TOML, Default: controls,
		Keys: []key{
			{Match: "hidden entrypoint language audio workflows/workflow/author", Role: harmless},
			{Match: "modules nix/channel ports", Role: notice, Set: true},
			{Match: "nix deployment", Role: controls},
			{Match: "{,deployment/}{run,build,compile,onBoot} **/start", Role: program, If: isWordList},
			{Match: "{,deployment/}{run,build,compile,onBoot} **/start workflows/workflow/tasks/args", Role: command, If: hasText},
		},
	},
}
