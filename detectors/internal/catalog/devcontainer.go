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
		ID: "devcontainer/config", Tool: "Dev containers", When: surface.Container,
		Doc: "A dev container runs its lifecycle commands with the developer's checkout and credentials, and " +
			"`initializeCommand` on the host itself. Its image, features, mounts, privileges, environment and extensions " +
			"hold too, as do the Dockerfile and compose files that it names, and a lockfile entry that takes a feature from elsewhere. " +
			"Its name and port labels do not.",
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
		{Match: lifecycleCommands, Role: program, If: isList},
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
	{
		Rule: devContainerRule, Paths: "**/{,.}devcontainer-lock.json", Format: tree.JSON,
		Keys: []key{{Match: "features/*/resolved", Role: controls, If: isRedirectedFeature}},
	},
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
		c.Occasion = "on the host, before the dev container starts"
	}
}

// isRedirectedFeature reports whether a lockfile takes a feature from another place than its name says.
func isRedirectedFeature(it *surface.Item) bool {
	repository := func(reference string) string {
		if strings.Contains(reference, "://") {
			return reference
		}
		folder, name := path.Split(strings.ToLower(reference))
		return folder + name[:strings.IndexAny(name+":", ":@")]
	}
	return repository(it.Node.Text) != repository(it.Parent.Node.Key)
}

// WorkspaceImage says whether a value names a workspace's compose file, or else gives the context of the Dockerfile that it names.
// dockerfiles is what Dockerfiles are read as there, and nil for any other value.
func WorkspaceImage(file string, it *surface.Item) (context string, dockerfiles *surface.Surface, isCompose bool) {
	switch {
	case it.Key.As == workspaceCompose:
		return "", workspaceDockerfile, true
	case it.Key.As != workspaceDockerfile || it.In("service") != nil:
		return "", nil, false
	}
	return path.Join(path.Dir(file), cmp.Or(it.Parent.Text("context"), it.Root().Text("build", "context"))), workspaceDockerfile, false
}
