package gain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// findAutoRuns finds the commands that start by themselves on a workstation, and did not. One that is only edited did.
func findAutoRuns(f File) {
	if !f.isUnasked(f.When) && f.WhenOf == nil || len(f.Changes) == 0 {
		return
	}
	// spare counts how much more often each command started than it does now.
	spare, commands := map[string]int{}, f.unasked(f.After)
	for _, it := range f.unasked(f.Before) {
		spare[f.nameOf(it)]++
	}
	for _, it := range commands {
		spare[f.nameOf(it)]--
	}
	changed := map[*surface.Item]*surface.Change{}
	for _, c := range f.Changes {
		changed[c.New] = c
	}
	var unexplained []string
	explained := map[string]bool{}
	for _, it := range commands {
		var c *surface.Change
		for owner := it; owner != nil && c == nil; owner = owner.Parent {
			c = changed[owner]
		}
		// Arguments stand beside their program.
		switch c = cmp.Or(c, changed[it.Parent.Kid("args")]); {
		case spare[f.nameOf(it)] >= 0:
		case c == nil || c.New == nil:
			unexplained = append(unexplained, f.nameOf(it))
		default:
			if explained[f.nameOf(it)] = true; len(f.unasked(c.Old)) == 0 && !f.isEditOfStarted(c) {
				c.Gain(autoRun(f.nameOf(it)))
			}
		}
	}
	unexplained = slices.DeleteFunc(unexplained, func(name string) bool { return explained[name] })
	if len(unexplained) == 0 {
		return
	}
	// The command stands as it did, and another value sets it off.
	for _, c := range f.Changes {
		if f.isUnasked(c.When) && (c.New != nil || clue.Among(lastKey(c.Old), "disabled enabled stages")) {
			c.Gain(autoRun(unexplained[0]))
		}
	}
}

func autoRun(name string) surface.Gain {
	return surface.Gain{Access: surface.Access{Kind: surface.AutoRun, Name: name}}
}

// isEditOfStarted reports whether a change is to the arguments of a program that started by itself.
func (f File) isEditOfStarted(c *surface.Change) bool {
	return c.New.Node.Key == "args" && len(f.unasked(c.OldParent)) > 0
}

// isUnasked adds the programs that an editor's settings have it start with a file. Config that is code only counts as edited.
func (f File) isUnasked(when surface.When) bool {
	return when.IsUnasked() || when == surface.FileOpen && !strings.HasPrefix(f.ID, "lint/")
}

// unasked returns the commands under an item that start by themselves.
func (f File) unasked(item *surface.Item) (commands []*surface.Item) {
	item.Walk(func(it *surface.Item) {
		isProgram := it.Role == surface.Program && it.Node.Kind != tree.Map && (it.Parent == nil || it.Parent.Role != surface.Program || it.Parent.Node.Kind == tree.Map)
		// JetBrains starts a run configuration by its name.
		isCommand := len(it.Kids) == 0 && (it.Role == surface.Command || it.Key.Verb == "runs" || it.Node.Key == "name" && f.RuleAt(it, f.Rule).When == surface.FolderOpen && f.When == surface.FileOpen)
		if (isProgram && it.Key.Verb == "" || isCommand) && f.isUnasked(f.RuleAt(it, f.Rule).When) && !f.isSwitchedOff(it) {
			commands = append(commands, it)
		}
	})
	return commands
}

// isSwitchedOff also knows an empty command and "false", by which settings say that there is none.
func (f File) isSwitchedOff(command *surface.Item) bool {
	server, name := command.In("MCP server"), f.nameOf(command)
	isManual := slices.Equal(command.In("hook").Get("stages").Strings(), []string{"manual"})
	return isManual || name == "" || name == "false" || server.Text("disabled") == "true" || server.Text("enabled") == "false"
}

func (f File) nameOf(command *surface.Item) string {
	switch {
	case command.Node.Kind == tree.Code:
		return path.Base(f.Path)
	case command.Role == surface.Program:
		return strings.Join(command.Words(), " ")
	}
	return command.Node.Text
}
