package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Tables of tasks within a project's config.
var (
	ToxINI   = &surface.Surface{Rule: targetRule, Format: tree.IndentedINI, Keys: targetKeys, Prepare: toxINITargets}
	ToxSetup = &surface.Surface{Rule: targetRule, Format: tree.IndentedINI, Keys: targetKeys, Prepare: toxSetupTargets}
	ToxTOML  = tomlTasks(toxTOMLTargets)

	PoeTasks       = tomlTasks(tablesAt("tool/poe/tasks tasks"))
	PoeYAML        = &surface.Surface{Rule: targetRule, Format: tree.YAML, Keys: targetKeys, Prepare: PoeTasks.Prepare}
	PoeJSON        = &surface.Surface{Rule: targetRule, Format: tree.JSON, Keys: targetKeys, Prepare: PoeTasks.Prepare}
	PDMScripts     = tomlTasks(tablesAt("tool/pdm/scripts", "pre_", "post_"))
	PipenvScripts  = tomlTasks(tablesAt("scripts"))
	PixiTasks      = tomlTasks(tablesAt("tasks feature/*/tasks target/*/tasks tool/pixi/tasks tool/pixi/feature/*/tasks"))
	CargoMakeTasks = tomlTasks(tablesAt("tasks"))
	HatchScripts   = tomlTasks(hatchTargets)

	MiseIncludedTasks = tomlTasks(func(root *tree.Node) *tree.Node { return miseTargets(underKey("tasks")(root)) })

	// NxTargets keeps the shape of project.json, package.json and nx.json.
	NxTargets = &surface.Surface{Rule: targetRule, Format: tree.JSON, Keys: []key{
		{Match: nxTargets + "/{inputs,outputs,cache,metadata}", Role: harmless},
		{Match: nxTargets, Role: controls, Unit: "target", Whole: true},
	}}

	taskTables = []*surface.Surface{
		ToxINI, ToxSetup, ToxTOML, PoeTasks, PoeYAML, PoeJSON, PDMScripts, PipenvScripts, PixiTasks, CargoMakeTasks, HatchScripts, MiseIncludedTasks, NxTargets,
	}
)

const nxTargets = "{targets,nx/targets,targetDefaults}/*"

func tomlTasks(prepare func(*tree.Node) *tree.Node) *surface.Surface {
	return &surface.Surface{Rule: targetRule, Format: tree.TOML, Keys: targetKeys, Prepare: prepare}
}

func fileOfTargets(targets []*tree.Node) *tree.Node {
	return runnerNode(tree.Map, "", 1, runnerNode(tree.Map, "targets", 1, targets...))
}

func textList(key string, line int, texts ...string) *tree.Node {
	list := runnerNode(tree.List, key, line)
	for _, text := range texts {
		list.Kids = append(list.Kids, &tree.Node{Kind: tree.String, Line: line, Text: text})
	}
	return list
}

// fieldsAt returns the entries of the maps at some key paths, in which "*" is any key.
func fieldsAt(root *tree.Node, paths string) (all []*tree.Node) {
	for place := range strings.FieldsSeq(paths) {
		nodes := []*tree.Node{root}
		for name := range strings.SplitSeq(place+"/*", "/") {
			var next []*tree.Node
			for _, n := range nodes {
				for _, field := range n.Fields() {
					if name == "*" || name == field.Key {
						next = append(next, field)
					}
				}
			}
			nodes = next
		}
		all = append(all, nodes...)
	}
	return all
}

// tablesAt reads the tasks at some key paths. A task also runs those whose names are its own after one of hooks.
func tablesAt(paths string, hooks ...string) func(*tree.Node) *tree.Node {
	return func(root *tree.Node) *tree.Node {
		var targets []*tree.Node
		for _, task := range fieldsAt(root, paths) {
			target := tableTarget(task, "")
			for _, hook := range hooks {
				if !strings.HasPrefix(task.Key, "pre_") && !strings.HasPrefix(task.Key, "post_") {
					target.Kids = append(target.Kids, textList("needs", task.Line, hook+task.Key))
				}
			}
			targets = append(targets, target)
		}
		return fileOfTargets(targets)
	}
}

// tableTarget reads one task. A step that is a bare text may start with another task's name, which gets the prefix.
func tableTarget(task *tree.Node, prefix string) *tree.Node {
	var lines, needs []string
	var others []*tree.Node
	var read func(step *tree.Node)
	read = func(step *tree.Node) {
		for _, item := range step.Items() {
			if item.Kind == tree.List {
				read(item)
			} else if name, _, _ := strings.Cut(strings.TrimLeft(item.Text, "- "), " "); item.Kind == tree.String {
				lines, needs = append(lines, item.Text), append(needs, prefix+name)
			}
			for _, field := range item.Fields() {
				switch field.Key {
				case "cmd", "command":
					lines = append(lines, strings.Join(slices.Concat(field.Strings(), argumentsOf(item, field)), " "))
				case "shell", "script", "call":
					lines = append(lines, strings.Join(field.Strings(), "\n"))
				case "sequence", "parallel", "composite", "switch", "control", "ref", "linux", "mac", "windows":
					read(field)
				case "deps", "uses", "dependencies", "depends-on", "depends_on", "run_task", "alias", "extend":
					needs = append(needs, field.Strings()...)
				case "cwd", "working_dir":
					others = append(others, field.Named("dir"))
				case "help", "category":
				default:
					others = append(others, field)
				}
			}
		}
	}
	read(task)
	return runnerNode(tree.Map, prefix+task.Key, task.Line, append(others, textList("run", task.Line, lines...), textList("needs", task.Line, needs...))...)
}

// argumentsOf returns those of cargo-make's command. Under the same key, others declare their parameters.
func argumentsOf(task, field *tree.Node) []string {
	if field.Key != "command" {
		return nil
	}
	return task.Get("args").Strings()
}

func hatchTargets(root *tree.Node) *tree.Node {
	var targets []*tree.Node
	for _, env := range fieldsAt(root, "tool/hatch/envs envs") {
		for _, script := range fieldsAt(env, "scripts extra-scripts") {
			if env.Key != "default" {
				targets = append(targets, tableTarget(script, env.Key+":"))
				continue
			}
			// Other environments inherit these.
			target := tableTarget(script, "")
			target.Kids = append(target.Kids, textList("aliases", script.Line, "*:"+script.Key))
			targets = append(targets, target)
		}
	}
	return fileOfTargets(targets)
}

var (
	toxReference = clue.Pattern(`\{\[(?:testenv:)?([^\]\n]+)\]commands\w*\}`)
	toxChoices   = clue.Pattern(`\{[^{}]*\}`)
)

func toxINITargets(root *tree.Node) *tree.Node {
	targets := []*tree.Node{toxDefault(root.Get("tox"))}
	for _, section := range root.Fields() {
		if section.Key != "tox" {
			targets = append(targets, toxTarget(strings.TrimPrefix(section.Key, "testenv:"), section))
		}
	}
	return fileOfTargets(targets)
}

// toxSetupTargets reads a setup.cfg, which is tox's only if it has this section.
func toxSetupTargets(root *tree.Node) *tree.Node {
	settings := root.Get("tox:tox")
	if settings == nil {
		return fileOfTargets(nil)
	}
	return toxINITargets(runnerNode(tree.Map, "", 1, append([]*tree.Node{settings.Named("tox")}, root.Kids...)...))
}

func toxTOMLTargets(root *tree.Node) *tree.Node {
	root = cmp.Or(root.Get("tool", "tox"), root)
	if legacy, err := tree.IndentedINI.Parse("", []byte(root.Value("legacy_tox_ini"))); err == nil && len(legacy.Kids) > 0 {
		return toxINITargets(legacy)
	}
	var targets []*tree.Node
	if base := root.Get("env_run_base"); base != nil {
		targets = append(targets, toxTarget("testenv", base))
	}
	for _, env := range root.Get("env").Fields() {
		targets = append(targets, toxTarget(env.Key, env))
	}
	if targets != nil {
		targets = append(targets, toxDefault(root))
	}
	return fileOfTargets(targets)
}

// toxDefault needs the listed environments. Those that only choose a version of Python have the base's commands.
func toxDefault(settings *tree.Node) *tree.Node {
	listed := strings.Join(slices.Concat(settings.Get("envlist").Strings(), settings.Get("env_list").Strings()), ",")
	names := strings.FieldsFunc(listed, func(r rune) bool { return strings.ContainsRune(",{} \n", r) })
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, "py0123456789.-") == "" })
	return runnerNode(tree.Map, "default", 1, textList("needs", 1, append(names, "testenv")...))
}

// toxTarget keeps what decides an environment's commands, and not its dependencies.
func toxTarget(name string, env *tree.Node) *tree.Node {
	target := runnerNode(tree.Map, name, env.Line)
	for _, field := range env.Fields() {
		switch field.Key {
		case "commands", "commands_pre", "commands_post", "install_command":
			var lines []string
			for _, line := range field.Items() {
				lines = append(lines, strings.Join(line.Strings(), " "))
			}
			if field.Key == "commands" {
				target.Kids = append(target.Kids, textList("run", field.Line, lines...))
			} else {
				target.Kids = append(target.Kids, runnerNode(tree.Map, field.Key, field.Line, textList("run", field.Line, lines...)))
			}
			for _, match := range toxReference().FindAllStringSubmatch(field.Text, -1) {
				target.Kids = append(target.Kids, textList("needs", field.Line, match[1]))
			}
		case "changedir", "change_dir":
			target.Kids = append(target.Kids, field.Named("dir"))
		case "setenv", "set_env", "passenv", "pass_env":
			target.Kids = append(target.Kids, field)
		}
	}
	if choices := toxChoices().FindString(name); choices != "" {
		aliases := []string{toxChoices().ReplaceAllString(name, "*")}
		if choices == name {
			aliases = strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("{}, ", r) })
		}
		target.Kids = append(target.Kids, textList("aliases", env.Line, aliases...))
	}
	return target
}

// startedByHook marks a file of tasks that all hold as mise's config.
const startedByHook = "started by a hook"

func miseTargets(root *tree.Node) *tree.Node {
	file := targetsUnder("tasks")(root)
	for _, target := range file.Get("targets").Fields() {
		for i, field := range target.Kids {
			if name, ok := map[string]string{"alias": "aliases", "depends_post": "needs", "run_windows": "cmd"}[field.Key]; ok {
				target.Kids[i] = field.Named(name)
			}
		}
	}
	if findMiseStartsTasks(root) {
		file.Kids = append(file.Kids, runnerNode(tree.Null, startedByHook, 1))
	}
	return file
}

func isStartedByHook(c *surface.Change) bool { return c.Item().Root().Get(startedByHook) != nil }
