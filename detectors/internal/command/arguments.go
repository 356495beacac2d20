package command

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// Arguments is a command line taken apart.
type Arguments struct {
	Flags    []Flag
	Operands []string
}

// A Flag has a Value if it takes one.
type Flag struct{ Name, Value string }

// LeadingFlags reads flags up to the first operand. valued lists those that take the next word.
func LeadingFlags(words []string, valued string) Arguments { return leadingFlags(nil, words, valued) }

// leadingFlags adds to the flags that were read before.
func leadingFlags(earlier []Flag, words []string, valued string) Arguments {
	a := Arguments{Flags: earlier}
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' {
		name, value, attached := strings.Cut(words[0], "=")
		words = words[1:]
		switch {
		case name == "--":
			return Arguments{append(a.Flags, Flag{Name: name}), words}
		case !attached && clue.Among(name, valued) && len(words) > 0:
			value, words = words[0], words[1:]
		case !attached && len(name) > 2 && clue.Among(name[:2], valued):
			name, value = name[:2], name[2:]
		}
		a.Flags = append(a.Flags, Flag{name, value})
	}
	a.Operands = words
	return a
}

// AllFlags reads flags wherever they stand, up to "--".
func AllFlags(words []string, valued string) Arguments {
	var a Arguments
	for len(words) > 0 {
		leading := leadingFlags(a.Flags, words, valued)
		if a.Flags = leading.Flags; len(leading.Operands) == 0 || len(a.Flags) > 0 && a.Flags[len(a.Flags)-1].Name == "--" {
			break
		}
		if a.Operands == nil {
			a.Operands = make([]string, 0, len(leading.Operands))
		}
		a.Operands, words = append(a.Operands, leading.Operands[0]), leading.Operands[1:]
	}
	return a
}

// Has reports whether one of the named flags is given.
func (a Arguments) Has(names string) bool {
	return slices.ContainsFunc(a.Flags, func(f Flag) bool { return clue.Among(f.Name, names) })
}

// Values returns the values of the named flags, in order.
func (a Arguments) Values(names string) []string {
	var values []string
	for _, f := range a.Flags {
		if clue.Among(f.Name, names) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Dir applies the named flags, which change the working folder.
func (a Arguments) Dir(dir, names string) string {
	values := a.Values(names)
	for i, value := range slices.Backward(values) {
		if strings.HasPrefix(value, "/") || strings.HasPrefix(value, Unknown) {
			values = values[i:]
			break
		}
	}
	if len(values) == 0 {
		return dir
	}
	return Absolute(dir, strings.Join(values, "/"))
}
