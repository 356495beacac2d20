package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	targetRule = rule{
		ID: "reach/target", Tool: "Task runners", When: surface.CI,
		Doc: "A target of make, just, Task, Composer, Deno, mise, Nx, Turborepo, tox, Poe, PDM, Hatch, Pipenv, Pixi or cargo-make " +
			"holds when an automatic surface runs it, and so do its " +
			"prerequisites, the variables that it uses, and whatever runs while the file is read. Other targets in the " +
			"same file hold only on a signal.",
	}
	targetKeys = []key{
		{Match: "targets/*", Role: controls, Unit: "target", Whole: true},

		{Match: "setup/run targets/*/run", Role: command, Whole: true},
		{Match: "setup/* variables/* default", Role: controls, Whole: true},
		{Match: "targets/*/{desc,description,summary,label}", Role: harmless},
	}
)

// Files of named tasks, of which only the reached ones count. All but NpmScripts have the shape
// that tree.Make describes.
var (
	NpmScripts = &surface.Surface{
		Rule: rule{
			ID: "reach/npm-script", Tool: "npm", When: surface.CI,
			Doc: "A script in `package.json` holds when an automatic surface runs it through npm, Yarn, pnpm, Bun or a " +
				"monorepo runner, and so do its `pre` and `post` scripts. Other scripts hold only on a signal.",
		},
		Format: tree.JSON, Keys: []key{{Match: "scripts/* wireit/*", Role: command, Unit: "script", Whole: true}, {Match: "config/*", Role: controls, Whole: true}},
	}
	Makefile        = &surface.Surface{Rule: targetRule, Format: tree.Make, Keys: targetKeys}
	Justfile        = &surface.Surface{Rule: targetRule, Format: tree.Just, Keys: targetKeys}
	Taskfile        = &surface.Surface{Rule: targetRule, Format: tree.YAML, Keys: targetKeys, Prepare: taskfileTargets}
	ComposerScripts = &surface.Surface{Rule: targetRule, Format: tree.JSON, Keys: targetKeys, Prepare: targetsUnder("scripts")}
	DenoTasks       = &surface.Surface{Rule: targetRule, Format: tree.JSON, Keys: targetKeys, Prepare: targetsUnder("tasks")}
	MiseTasks       = &surface.Surface{Rule: targetRule, Format: tree.TOML, Keys: targetKeys, Prepare: miseTargets, Ignores: isStartedByHook}

	runners = []*surface.Surface{NpmScripts, Makefile, Justfile, Taskfile, ComposerScripts, DenoTasks, MiseTasks}
)

func runnerNode(kind tree.Kind, key string, line int, kids ...*tree.Node) *tree.Node {
	return &tree.Node{Kind: kind, Key: key, Line: line, Kids: kids}
}

// targetsUnder reads a table of tasks, each a command, a list of them, or a map with its command and dependencies.
func targetsUnder(section string) func(*tree.Node) *tree.Node {
	return func(root *tree.Node) *tree.Node {
		targets := runnerNode(tree.Map, "targets", 1)
		for _, task := range root.Get(section).Fields() {
			target := runnerNode(tree.Map, task.Key, task.Line)
			if task.Kind != tree.Map {
				target.Kids = []*tree.Node{runnerNode(tree.List, "run", task.Line, task.Named("").Items()...)}
			}
			for _, field := range task.Fields() {
				switch field.Key {
				case "command", "run", "file", "cmd", "cmds":
					field = runnerNode(tree.List, "run", field.Line, field.Named("").Items()...)
				case "dependencies", "depends", "deps":
					field = field.Named("needs")
				}
				target.Kids = append(target.Kids, field)
			}
			targets.Kids = append(targets.Kids, target)
		}
		return runnerNode(tree.Map, "", 1, targets)
	}
}

func taskfileTargets(root *tree.Node) *tree.Node {
	file := targetsUnder("tasks")(root)
	variables, setup, includes := runnerNode(tree.Map, "variables", 1), runnerNode(tree.Map, "setup", 1), runnerNode(tree.List, "include", 1)
	for _, field := range root.Fields() {
		switch field.Key {
		case "vars":
			for _, variable := range field.Fields() {
				if variable.Kind == tree.String {
					variables.Kids = append(variables.Kids, &tree.Node{Kind: tree.String, Key: variable.Key, Line: variable.Line, Text: variable.Key + " := " + variable.Text})
				} else {
					setup.Kids = append(setup.Kids, variable.Named("vars."+variable.Key))
				}
			}
		case "includes":
			for _, include := range field.Fields() {
				includes.Kids = append(includes.Kids, &tree.Node{Kind: tree.String, Line: include.Line, Text: include.Key + " " + include.Text + include.Value("taskfile")})
				if include.Kind == tree.Map {
					setup.Kids = append(setup.Kids, include.Named("includes."+include.Key))
				}
			}
			setup.Kids = append(setup.Kids, includes)
		default:
			if !slices.Contains(strings.Fields("version tasks output silent interval"), field.Key) {
				setup.Kids = append(setup.Kids, field)
			}
		}
	}
	file.Kids = append(file.Kids, variables, setup)
	return file
}
