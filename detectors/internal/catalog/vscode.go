package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	taskRuleID   = "vscode/task"
	launchRuleID = "vscode/launch"
)

var vscode = slices.Concat(
	alsoInWorkspace("tasks", &surface.Surface{
		Rule: rule{
			ID: taskRuleID, Tool: "VS Code", When: surface.TaskRun,
			Doc: "A task runs its command on the developer's machine, and with `runOn: folderOpen` it does so as soon as " +
				"the folder is opened. Everything about a task holds except its description, its icon, how its output " +
				"is matched, and a label that nothing refers to.",
		},
		Paths: "**/.vscode/tasks.json", Format: tree.JSON, Default: controls, WhenOf: taskOccasion, Refine: refineTask,
		Prepare: spellOutTasks, Dir: inNearestFolder("options/cwd"), Vars: nearestEnvironment("options", "env"),
		Keys: []key{
			{Match: "version $schema {,tasks/}{detail,icon,problemMatcher} inputs/description", Role: harmless},
			{Match: "tasks/label", Role: controls, Ignores: isUnreferenced(namesReferredTo, taskRuleID, launchRuleID)},
			{Match: "tasks", Role: controls, Unit: "task", Set: true},
			{Match: "inputs", Role: controls, Unit: "input", Set: true},
			{Match: "{,tasks/}{,windows/,osx/,linux/}{command,options/shell/executable}", Role: program},
			{Match: "inputs/args/command", Role: command},
			{Match: "{,tasks/}" + impliedCommand, Role: command, Ignores: onlyFollowed},
		},
	}),
	alsoInWorkspace("launch", &surface.Surface{
		Rule: rule{
			ID: launchRuleID, Tool: "VS Code", When: surface.Debug,
			Doc: "A launch configuration starts a program, with its arguments, environment and tasks, when someone " +
				"presses F5. Names, menu placement and what the debugger steps over do not hold, nor does an edit to the program that is debugged.",
		},
		Paths: "**/.vscode/launch.json", Format: tree.JSON, Default: controls,
		Dir: inNearestFolder("cwd"), Vars: nearestEnvironment("env"),
		Prepare: func(root *tree.Node) *tree.Node {
			return joinArguments("runtimeArgs", "runtimeExecutable")(spellOutTasks(root))
		},
		Keys: []key{
			{Match: "version $schema inputs/description {configurations,compounds}/presentation", Role: harmless},
			{Match: "{configurations,compounds}/name", Role: harmless, If: isUnusedName},
			{Match: "configurations/{skipFiles,justMyCode,smartStep,stopOnEntry,sourceMaps,internalConsoleOptions}", Role: harmless},
			{Match: "configurations", Role: controls, Unit: "configuration", Set: true},
			{Match: "configurations/{,windows/,osx/,linux/}command inputs/args/command", Role: command},
			{Match: "configurations/{,windows/,osx/,linux/}{program,runtimeExecutable,python,miDebuggerPath}", Role: program},
			debuggedProgram("configurations/{,windows/,osx/,linux/}program"),
			{Match: "configurations/{,windows/,osx/,linux/}runtimeExecutable", Role: controls, Overlay: true, If: onlyNamesDebugged},
			{Match: "{configurations,compounds}/" + impliedCommand, Role: command, Ignores: onlyFollowed},
		},
	}),
	alsoInWorkspace("settings", vscodeSettings),
	[]*surface.Surface{{
		Rule: rule{
			ID: "vscode/extension", Tool: "VS Code", When: surface.FolderOpen,
			Doc: "A recommended extension only prompts a person to install it, so it is a notice.",
		},
		Paths: "**/.vscode/extensions.json **/*.code-workspace", Format: tree.JSON,
		Keys: []key{{Match: "{,extensions/}recommendations", Role: notice, Set: true}},
	}},
)

// debuggedProgram keeps the file that a debug configuration names from being followed: it is the
// project's own, and is run by choice. A command line, or a program from elsewhere, is still followed.
func debuggedProgram(match string) key {
	return key{Match: match, Role: controls, Overlay: true, If: func(it *surface.Item) bool {
		name := it.Node.Text
		return isString(it) && strings.ContainsAny(name, "./") && name[0] != '/' && !strings.ContainsAny(name, " \t\n;|&`(:")
	}}
}

var debuggedByRuntime = clue.Pattern(`^(?:npx )?(?:node|tsx|ts-node|bun|deno run)(?: --inspect[\w=-]*)* (?:\$\{workspaceFolder\}/|\./)?\w[\w./-]*\.[cm]?[jt]sx?$`)

// onlyNamesDebugged finds a runtime whose arguments do the work of a configuration's program.
func onlyNamesDebugged(it *surface.Item) bool {
	if it.Node.Key == "" {
		it = it.Parent
	}
	return it.In("configuration").Get("program") == nil && debuggedByRuntime().MatchString(strings.Join(it.Node.Strings(), " "))
}

// alsoInWorkspace adds the surface that a *.code-workspace file embeds under section.
func alsoInWorkspace(section string, s *surface.Surface) []*surface.Surface {
	return []*surface.Surface{s, embeddedSurface(s, "**/*.code-workspace", section)}
}

// impliedCommand is the key under which Prepare writes out what a task runs without saying so.
const impliedCommand = "implied-command"

// spellOutTasks adds the commands that tasks and launch configurations imply: the script of an npm
// task, a detected task that is started by name, and a command with the arguments of one system.
func spellOutTasks(root *tree.Node) *tree.Node {
	return editEveryMap(root, func(n *tree.Node) {
		imply := func(words ...string) {
			n.Kids = append(n.Kids, &tree.Node{Kind: tree.String, Line: n.Line, Key: impliedCommand, Text: strings.Join(words, " ")})
		}
		if script := n.Value("script"); n.Value("type") == "npm" && script != "" {
			imply(npmTaskCommand(script, n.Value("path")))
		}
		for _, key := range taskReferenceKeys {
			for _, label := range n.Get(key).Strings() {
				if task, detected := strings.CutPrefix(label, "npm: "); detected {
					script, folder, _ := strings.Cut(task, " - ")
					imply(npmTaskCommand(script, folder))
				}
			}
		}
		for _, system := range []string{"windows", "osx", "linux"} {
			name, arguments := n.Get(system, "command"), n.Get(system, "args")
			if (name == nil) != (arguments == nil) {
				if name, arguments = cmp.Or(name, n.Get("command")), cmp.Or(arguments, n.Get("args")); name != nil && arguments != nil {
					imply(slices.Concat(name.Strings(), arguments.Strings())...)
				}
			}
		}
	})
}

func npmTaskCommand(script, folder string) string {
	line := "npm run " + script
	if script == "install" {
		line = "npm install"
	}
	if folder != "" {
		return "cd " + folder + " && " + line
	}
	return line
}

var taskReferenceKeys = []string{"dependsOn", "preLaunchTask", "postDebugTask"}

// referredNames are the tasks and configurations that a file starts by name.
type referredNames map[string]bool

func namesReferredTo(root *tree.Node) referredNames {
	names := referredNames{}
	var visit func(n *tree.Node, inCompound bool)
	visit = func(n *tree.Node, inCompound bool) {
		if slices.Contains(taskReferenceKeys, n.Key) || inCompound && n.Key == "configurations" {
			for _, name := range n.Strings() {
				names[name] = true
			}
			return
		}
		for _, kid := range n.Kids {
			visit(kid, inCompound || n.Key == "compounds")
		}
	}
	visit(root, false)
	return names
}

func isUnusedName(name *surface.Item) bool {
	return !surface.Derive(name, namesReferredTo)[name.Node.Text]
}

// automaticTasks start with the folder, by themselves or because such a task depends on them.
type automaticTasks map[*tree.Node]bool

func findAutomaticTasks(root *tree.Node) automaticTasks {
	var queue []*tree.Node
	waiting := map[string][]*tree.Node{}
	for _, task := range root.Get("tasks").Items() {
		if label := task.Value("label"); opensWithFolder(task) {
			queue = append(queue, task)
		} else {
			waiting[label] = append(waiting[label], task)
		}
	}
	automatic := automaticTasks{}
	for ; len(queue) > 0; queue = queue[1:] {
		automatic[queue[0]] = true
		for _, label := range queue[0].Get("dependsOn").Strings() {
			queue = append(queue, waiting[label]...)
			delete(waiting, label)
		}
	}
	return automatic
}

func taskOccasion(it *surface.Item) surface.When {
	task, automatic := it.In("task"), surface.Derive(it, findAutomaticTasks)
	// What stands outside any task is a default for all of them.
	if automatic[task.Value()] || task == nil && len(automatic) > 0 {
		return surface.FolderOpen
	}
	return surface.TaskRun
}

func refineTask(c *surface.Change) {
	item := c.Item()
	task := item.In("task")
	if task == nil || task == item || !opensWithFolder(c.New.Value()) {
		return
	}
	// The command is unchanged, yet it is what the reviewer has to judge.
	if at := slices.IndexFunc(task.Kids, func(kid *surface.Item) bool { return kid.Role == program || kid.Role == command }); at >= 0 {
		c.Action = task.Subject() + " now runs " + surface.Quote(strings.Join(task.Kids[at].Words(), " "))
	}
}

func opensWithFolder(task *tree.Node) bool {
	opens := false
	task.Walk(func(n *tree.Node) { opens = opens || n.Key == "runOn" && strings.EqualFold(n.Text, "folderOpen") })
	return opens
}
