package signal

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

func (f *finder) makefile(text string) { f.tasks(tree.Make, text) }
func (f *finder) justfile(text string) { f.tasks(tree.Just, text) }

// tasks reads every variable and recipe of a task file as shell, in the order of their lines.
func (f *finder) tasks(format *tree.Format, text string) {
	root, err := format.Parse("", []byte(strings.ReplaceAll(text, "\r", " ")))
	if err != nil {
		f.shell(text)
		return
	}
	var lines []tree.Node
	for _, variable := range root.Get("variables").Fields() {
		for _, line := range variable.Kids {
			lines = append(lines, tree.Node{Line: line.Line, Text: asAssignment(line.Text)})
		}
	}
	for _, definition := range append(slices.Clip(root.Get("targets").Fields()), root.Get("setup")) {
		for _, line := range slices.Concat(definition.Get("run").Items(), definition.Get("include").Items()) {
			lines = append(lines, tree.Node{Line: line.Line, Text: asCommand(line.Text)})
		}
		for _, line := range definition.Get("set").Items() {
			lines = append(lines, tree.Node{Line: line.Line, Text: asAssignment(line.Text)})
		}
	}
	// A variable that is expanded at once is also named in the set-up, and a rule may have several targets.
	slices.SortStableFunc(lines, func(a, b tree.Node) int { return a.Line - b.Line })
	lines = slices.CompactFunc(lines, func(a, b tree.Node) bool { return a.Line == b.Line && a.Text == b.Text })
	for len(lines) > 0 && f.budget.Err() == nil {
		var script strings.Builder
		first := lines[0].Line
		for more := true; more && len(lines) > 0; lines = lines[1:] {
			script.WriteString(lines[0].Text + "\n")
			more = strings.HasSuffix(lines[0].Text, `\`) || strings.HasSuffix(lines[0].Text, "|")
		}
		f.shellAt(first, script.String())
	}
}

var (
	makeReference = clue.Pattern(`\$\$|\$\(shell\s|\$\(([\w.-]+)\)|\$[@<^]`)
	notInName     = clue.Pattern(`\W+`)
)

// asShell respells make's references as the shell's. A signal's id has this spelling.
func asShell(line string) string {
	return makeReference().ReplaceAllStringFunc(line, func(reference string) string {
		switch {
		case reference == "$$":
			return "$"
		case strings.HasSuffix(reference, ")"):
			return "${" + notInName().ReplaceAllString(reference[2:len(reference)-1], "_") + "}"
		case len(reference) == 2:
			return "${target}"
		}
		return "$( "
	})
}

func asCommand(line string) string {
	return asShell(strings.TrimLeft(strings.TrimPrefix(line, "#if "), "@-+ \t"))
}

func asAssignment(line string) string {
	name, operator, value, ok := tree.Assignment(line)
	if !ok || strings.HasPrefix(line, "#if ") {
		return asCommand(line)
	}
	// A line of a define block is a recipe's.
	if strings.HasSuffix(line, "\n") {
		return asCommand(value)
	}
	name, value = name[strings.LastIndexByte(name, ' ')+1:], asShell(strings.TrimPrefix(value, "@"))
	switch {
	case operator == "!=":
		return name + "=$(" + value + ")"
	case !strings.ContainsAny(value, `"'`):
		return name + `="` + value + `"`
	}
	return name + "=" + value
}
