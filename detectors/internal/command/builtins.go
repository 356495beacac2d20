package command

import (
	"slices"
	"strings"
)

// builtIn runs a command that only changes the shell, and reports whether it is one.
func (s *Shell) builtIn(name string, args []Word) bool {
	switch name {
	case "cd", "chdir", "pushd", "popd", "set-location", "push-location", "pop-location", "sl", "path_add",
		"read", "mapfile", "readarray", "shift", "getopts", "set":
	default:
		return false
	}
	operands := slices.DeleteFunc(Texts(args), func(word string) bool {
		return len(word) > 1 && word[0] == '-' || strings.EqualFold(word, "/d")
	})
	switch {
	case name == "set":
		return s.source.dialect == Batch && s.batchSet(args) || s.source.dialect == POSIX && s.setArguments(args)
	case name == "read", name == "mapfile", name == "readarray":
		s.read(operands)
	case name == "getopts":
		s.getOptions(Texts(args))
	case name == "shift":
		s.shift(operands)
	case name == "path_add":
		s.set(s.slot("PATH"), s.concat(Known(strings.Join(operands, ":")+":"), s.variable("PATH")))
	case s.followsPaths():
		s.changeDir(name, operands)
	}
	return true
}

// read gives variables the flow of the input, and the last of them each line of a listing.
func (s *Shell) read(names []string) {
	listed := listing(s.input)
	if separators := strings.Join(s.variable("IFS").Texts, ""); strings.ContainsAny(separators, ",:;|") && s.spendText(listed) {
		listed = append(listed, strings.FieldsFunc(strings.Join(listed, separators[:1]), func(r rune) bool { return strings.ContainsRune(separators, r) })...)
	}
	for i, name := range names {
		value := Value{[]string{Unknown}, s.input.Flow}
		if i == len(names)-1 && len(listed) > 0 {
			value.Texts = s.distinct(slices.Clone(listed))
		}
		s.set(s.slot(name), value)
	}
}

func (s *Shell) changeDir(name string, operands []string) {
	switch isPop := strings.HasPrefix(name, "pop"); {
	case isPop && len(s.pushed) > 0:
		last := len(s.pushed) - 1
		s.dirs, s.pushed = s.pushed[last], s.pushed[:last]
	case isPop || slices.Contains(operands, "-"):
		if s.previous != nil {
			s.dirs, s.previous = s.previous, s.join(Known(s.dirs...), Known(s.previous...)).Texts
		}
	case len(operands) > 0:
		if strings.HasPrefix(name, "push") {
			s.pushed = append(slices.Clip(s.pushed), s.dirs)
			s.spend(len(s.pushed) / variablesPerStep)
		}
		s.previous, s.dirs = s.dirs, s.distinct(each(s.dirs, func(dir string) string { return Absolute(dir, operands[0]) }))
		s.spendText(s.dirs)
	}
}
