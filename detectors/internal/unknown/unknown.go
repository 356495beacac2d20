// Package unknown recognises a command in the config of a tool that holdgate has never heard of.
//
// The keys give a hint, from "this is prose" to "this is a command", and the stronger the hint, the
// less the value has to look like a command.
package unknown

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// IsCommand reports whether a value is a command, by how it and the keys that lead to it look.
// A list is one if it is a program and its arguments, and a map if it has a program beside arguments.
func IsCommand(keys []string, value *tree.Node) bool { return isCommand(value, placeOf(keys...)) }

func isCommand(value *tree.Node, at place) bool {
	switch value.Kind {
	case tree.String:
		return isCommandText(value.Text, at)
	case tree.List:
		return isArgv(value, at)
	case tree.Map:
		return len(programsOf(value, at)) > 0
	}
	return false
}

// A Command is one found in a config.
type Command struct {
	Keys []string
	// Words are the whole command, or its program and arguments.
	Words []string
	Line  int
}

// Identity is the same for two commands that differ only in their place among their siblings.
func (c Command) Identity() string { return fmt.Sprintf("%q %q", c.Keys, c.Words) }

// find returns every command in a file, which may be nil. The error completes the sentence "the file ...".
func find(root *tree.Node, at place) ([]Command, error) {
	var f finder
	if root != nil {
		f.visit(nil, root, at)
	}
	if f.size > limit.UnknownCommands.Max {
		return nil, fmt.Errorf("is past the limit of %s", limit.UnknownCommands)
	}
	return f.commands, nil
}

type finder struct {
	commands []Command
	size     int // of the commands' keys, which each identity repeats
}

func (f *finder) add(keys []string, line int, words []string) {
	for _, key := range keys {
		f.size += len(key)
	}
	f.commands = append(f.commands, Command{slices.Clone(keys), words, line})
}

func (f *finder) visit(keys []string, node *tree.Node, at place) {
	switch {
	case node.Kind == tree.Map:
		f.visitMap(keys, node, at)
	case isCommand(node, at):
		f.add(keys, node.Line, node.Strings())
	default:
		for _, kid := range node.Kids {
			f.visit(keys, kid, at)
		}
	}
}

func (f *finder) visitMap(keys []string, node *tree.Node, at place) {
	if at.hint >= event && !slices.ContainsFunc(node.Kids, func(kid *tree.Node) bool { return !isArguments(kid) }) {
		if words := stringsOf(node.Kids); len(words) > 0 {
			f.add(keys, node.Line, words) // as in <command><arg>x</arg><arg>y</arg></command>
			return
		}
	}
	programs := programsOf(node, at)
	taken := map[*tree.Node]bool{}
	for _, arguments := range programs {
		for _, argument := range arguments {
			taken[argument] = true
		}
	}
	// A setting may be spelled as a record: <option name="command" value="x"/>, or {type: shell, value: x}.
	name := cmp.Or(node.Value("key"), node.Value("name"), node.Value("type"))
	isRecord, named := name != "" && hintOf(name) != bland, at.below(name)
	for _, kid := range node.Kids {
		below := at.below(kid.Key)
		switch arguments := programs[kid]; {
		case taken[kid]:
		case len(arguments) > 0:
			f.add(append(keys, kid.Key), kid.Line, append(kid.Strings(), stringsOf(arguments)...))
		case isRecord && (kid.Key == "value" || kid.Key == tree.XMLText) && below.hint < event:
			f.visit(append(keys, name), kid, named)
		default:
			f.visit(append(keys, kid.Key), kid, below)
		}
	}
}

// added returns the commands of after that before lacks. An old version past a limit is as good as none.
func added(before, after *tree.Node, at place) ([]Command, error) {
	old, _ := find(before, at)
	had := map[string]int{}
	for _, command := range old {
		had[command.Identity()]++
	}
	commands, err := find(after, at)
	return slices.DeleteFunc(commands, func(command Command) bool {
		identity := command.Identity()
		had[identity]--
		return had[identity] >= 0
	}), err
}
