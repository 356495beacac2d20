package gain

import (
	"cmp"
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// findAutoRuns finds the commands that start by themselves on a workstation, and did not. One that is only edited did.
func findAutoRuns(f File) {
	if !f.When.IsUnasked() && f.WhenOf == nil || len(f.Changes) == 0 {
		return
	}
	started := map[string]bool{}
	for _, it := range f.unasked(f.Before) {
		started[f.nameOf(it)] = true
	}
	changed := map[*surface.Item]*surface.Change{}
	for _, c := range f.Changes {
		changed[c.New] = c
	}
	var unexplained []string
	for _, it := range f.unasked(f.After) {
		var c *surface.Change
		for owner := it; owner != nil && c == nil; owner = owner.Parent {
			c = changed[owner]
		}
		// Arguments stand beside their program.
		switch c = cmp.Or(c, changed[it.Parent.Kid("args")]); {
		case started[f.nameOf(it)]:
		case c == nil || c.New == nil:
			unexplained = append(unexplained, f.nameOf(it))
		case len(f.unasked(c.Old)) == 0 && !f.isEditOfStarted(c):
			c.Gain(autoRun(f.nameOf(it)))
		}
	}
	if len(unexplained) == 0 {
		return
	}
	// The command stands as it did, and another value sets it off.
	for _, c := range f.Changes {
		if c.New != nil && c.When.IsUnasked() {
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

// unasked returns the commands under an item that start by themselves.
func (f File) unasked(item *surface.Item) (commands []*surface.Item) {
	item.Walk(func(it *surface.Item) {
		isProgram := it.Role == surface.Program && it.Node.Kind != tree.Map && (it.Parent == nil || it.Parent.Role != surface.Program || it.Parent.Node.Kind == tree.Map)
		if (isProgram || it.Role == surface.Command && len(it.Kids) == 0) && f.RuleAt(it, f.Rule).When.IsUnasked() {
			commands = append(commands, it)
		}
	})
	return commands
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
