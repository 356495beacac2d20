package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/lockfile"
	"github.com/holdgate/holdgate/detectors/internal/signal"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var miseRule = rule{
	ID: "mise/config", Tool: "mise", When: surface.EnterFolder,
	Doc: "mise sets the environment, sources scripts, evaluates templates and runs hooks when a shell enters the " +
		"folder. All of that holds, as do plugins, settings and a tool that comes from a repository, URL or path. " +
		"A tool's version is a notice, and so is a task that no hook starts and that carries no signal. " +
		"In its lockfile, a new place to download a tool from holds.",
}

var devShells = []*surface.Surface{
	nixShell,
	{
		Rule: miseRule, Paths: "**/{,.}mise{,.*}.lock **/{,.}mise/config.lock", Format: tree.TOML, Prepare: miseDownloads,
		Keys: []key{{Match: "downloads", Role: allows, Ignores: func(c *surface.Change) bool { return c.New == nil }}},
	},
	{Rule: nixRule, Paths: "**/devenv.{,local.}yaml", Format: tree.YAML, Default: controls},
	{
		Rule:   miseRule,
		Paths:  "**/{,.}{mise,rtx}{,.*}.toml **/{,.}mise/config{,.*}.toml **/{,.}mise/conf.d/*.toml",
		Format: tree.TOML, Default: controls, Dir: miseFolder, Refine: refineNamedTask,
		Keys: []key{
			{Match: "**", Role: controls, If: isMiseTemplate},
			{Match: "min_version $schema _ tasks/*/description", Role: harmless},
			{Match: "env hooks settings tools tasks", Role: controls},
			{Match: "tools/*", Role: notice, If: isMiseRegistryTool},
			{Match: "tools/*", Role: controls, Unit: "tool", Narrows: isMiseVersionBump},
			{Match: "tasks/*", Role: notice, If: isIdleMiseTask},
			{Match: "tasks/*/{run,run_windows}", Role: command, If: func(it *surface.Item) bool { return it.Parent.Role != notice }},
			{Match: "hooks/*/shell", Role: controls},
			{Match: "hooks/* tasks/* watch_files/run tools/*/postinstall shell_alias/*", Role: command},
			{Match: "env/{_,mise}/source", Role: loads},
		},
	},
	{
		Rule: rule{
			ID: "devbox/config", Tool: "Devbox", When: surface.EnterFolder,
			Doc: "Devbox runs `init_hook`, sets the environment and loads plugins when its shell starts. A package from " +
				"a flake or a URL holds too. A package from Nixpkgs, and a named script that carries no signal, are notices.",
		},
		Paths: "**/devbox.json", Format: tree.JSON, Default: controls, Refine: refineNamedTask,
		Keys: []key{
			{Match: "$schema name description", Role: harmless},
			{Match: "packages packages/*", Role: controls, If: isDevboxFlake},
			{Match: "packages shell/scripts", Role: notice},
			{Match: "shell", Role: controls},
			{Match: "shell/init_hook", Role: command},
			{Match: "include", Role: loads, Set: true, Names: func(file string, item *surface.Item) []string {
				return []string{path.Join(path.Dir(file), strings.TrimPrefix(item.Node.Text, "path:"))}
			}},
		},
	},
}

// refineNamedTask judges a task that only a person starts like any other on-demand script: by its signals.
func refineNamedTask(c *surface.Change) {
	if keys := c.Item().Keys(); c.Hold || len(keys) == 0 || keys[0] != "tasks" && keys[0] != "shell" {
		return
	}
	c.When = surface.OnDemand
	lines := func(it *surface.Item) string { return strings.Join(it.Value().Strings(), "\n") }
	_, c.Hold = signal.Worst(c.Others.Budget(), lines(c.Old), lines(c.New))
}

func isDevboxFlake(it *surface.Item) bool {
	return strings.ContainsAny(it.Node.Key+it.Node.Text, ":/#")
}

// miseFolder returns the folder that a config applies to.
func miseFolder(file string, _ *surface.Item) []string {
	folder := path.Dir(file)
	for slices.Contains([]string{"conf.d", "mise", ".mise", ".config"}, path.Base(folder)) {
		folder = path.Dir(folder)
	}
	return []string{folder}
}

// isMiseTemplate finds a template that runs a command in a value that would not hold otherwise.
func isMiseTemplate(it *surface.Item) bool {
	return !it.Role.Holds() && strings.Contains(it.Node.Text, "exec") && (strings.Contains(it.Node.Text, "{{") || strings.Contains(it.Node.Text, "{%"))
}

// isMiseRegistryTool reports whether a tool is no more than a version of something in a registry.
func isMiseRegistryTool(it *surface.Item) bool {
	backend, _, named := strings.Cut(it.Node.Key, ":")
	fromRegistry := !named || slices.Contains(strings.Fields("core aqua npm cargo pipx gem go dotnet conda"), backend)
	if backend == "pipx" && strings.Contains(it.Node.Key, "/") {
		return false
	}
	return it.Node.Key != "" && fromRegistry && !strings.Contains(it.Node.Key, "://") && isMiseVersion(it.Node)
}

func isMiseVersion(value *tree.Node) bool {
	plain := true
	value.Walk(func(n *tree.Node) {
		option := n != value && !slices.Contains([]string{"", "version", "os", "components", "profile", "targets"}, n.Key)
		plain = plain && !option && !strings.ContainsAny(strings.TrimPrefix(n.Text, "prefix:"), ":{")
	})
	return plain
}

func isMiseVersionBump(c *surface.Change) bool {
	return c.Old != nil && c.New != nil && (c.New.Unit() != "" || c.New.Node.Key == "version") && isMiseVersion(c.Old.Node) && isMiseVersion(c.New.Node)
}

// miseStartsTasks is set where a hook can start a task, and through it any other.
type miseStartsTasks bool

func isIdleMiseTask(it *surface.Item) bool { return !bool(surface.Derive(it, findMiseStartsTasks)) }

func findMiseStartsTasks(root *tree.Node) (starts miseStartsTasks) {
	for _, section := range []string{"hooks", "watch_files"} {
		root.Get(section).Walk(func(n *tree.Node) {
			starts = starts || n.Key == "task" || miseStartsTasks(strings.Contains(n.Text, "mise r") || strings.Contains(n.Text, "mise task"))
		})
	}
	return starts
}

// SearchedFolder returns the folder that a value puts first on PATH, if it does.
func SearchedFolder(s *surface.Surface, file string, it *surface.Item) (string, bool) {
	if s.ID != miseRule.ID || !slices.Contains([]string{"env/_/path", "env/mise/path"}, strings.Join(it.Keys(), "/")) {
		return "", false
	}
	return path.Join(miseFolder(file, it)[0], strings.NewReplacer("{{config_root}}", ".", "{{ config_root }}", ".").Replace(it.Node.Text)), true
}

// miseDownloads reduces a lockfile to the places that tools come from: a host, or a repository on a code host.
func miseDownloads(root *tree.Node) *tree.Node {
	downloads := runnerNode(tree.List, "downloads", 1)
	root.Walk(func(n *tree.Node) {
		if n.Key != "url" && n.Key != "url_api" {
			return
		}
		place, parts := lockfile.Origin(n.Text), strings.Split(strings.Replace(n.Text, "/repos/", "/", 1), "/")
		if len(parts) > 5 && (strings.Contains(place, "git") || strings.Contains(place, "storage") || strings.Contains(place, "amazonaws")) {
			place += "/" + parts[3] + "/" + wrapperVersion().ReplaceAllString(parts[4], "*")
		}
		if place == "" || slices.Contains(parts, "..") {
			place = n.Text
		}
		downloads.Kids = append(downloads.Kids, &tree.Node{Kind: tree.String, Line: n.Line, Text: place})
	})
	return runnerNode(tree.Map, "", 1, downloads)
}

// HasIdleTasks reports whether a surface has tasks that hold only as MiseTasks, when something runs them.
func HasIdleTasks(s *surface.Surface) bool { return s.ID == miseRule.ID }
