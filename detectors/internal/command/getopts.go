package command

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// options is what a run of getopts has read.
type options struct {
	// spec lists the letters, with a colon after each that takes a value.
	spec string
	args []string
	// letter is the variable that gets each option, and serial the last assignment that getopts made.
	letter *slot
	serial int
}

// getOptions lets OPTARG be any argument that may be an option's value.
func (s *Shell) getOptions(operands []string) {
	if len(operands) < 2 {
		return
	}
	s.options = options{spec: operands[0], letter: s.slot(operands[1]), args: operands[2:]}
	if len(operands) == 2 {
		s.options.args = Texts(s.args)
	}
	s.set(s.options.letter, Known(Unknown))
	s.setOptionValue(slices.Clone(s.options.args))
	s.options.serial = s.serial
}

// isOptionLetter reports whether a word is the letter from getopts, with OPTARG still its value.
func (s *Shell) isOptionLetter(word *syntax.Word) bool {
	o := s.options
	return o.letter != nil && !s.setsArguments && strings.Trim(s.source.textOf(word), `"${}`) == o.letter.key &&
		o.letter.serial == o.serial-1 && s.slot("OPTARG").serial == o.serial
}

// valuesOf returns the arguments, or their ends, that may be the value of an option's letter.
func (o options) valuesOf(letter string) (values []string) {
	for i, arg := range o.args {
		_, attached, hasLetter := strings.Cut(arg, letter)
		hasLetter = hasLetter && arg[0] == '-'
		if hasLetter && attached != "" {
			values = append(values, attached)
		}
		if i+1 < len(o.args) && (hasLetter || strings.ContainsAny(arg, Unknown+Several+"*")) {
			values = append(values, o.args[i+1])
		}
		if arg != "" && strings.ContainsAny(arg[:1], Several+"*") {
			values = append(values, arg)
		}
	}
	return values
}

// count returns how many arguments the options take up. One that is not known is taken for a flag.
func (o options) count() (taken int) {
	takesValue := func(letter rune) bool { return strings.Contains(o.spec, string(letter)+":") }
	for taken < len(o.args) && (strings.HasPrefix(o.args[taken], "-") || o.args[taken] == Unknown) {
		flags := o.args[taken]
		if taken++; flags == "--" {
			break
		}
		if strings.IndexFunc(flags, takesValue) == len(flags)-1 {
			taken++
		}
	}
	return taken
}

// setOptionValue leaves out the files of data.
func (s *Shell) setOptionValue(values []string) {
	values = slices.DeleteFunc(values, func(text string) bool {
		return strings.HasPrefix(text, "-") || path.Ext(text) != "" && !MayBeRun(text) && !hasBlank(text)
	})
	s.spend(len(s.options.args) / wordsPerStep)
	s.set(s.slot("OPTARG"), Known(s.distinct(append(values, Unknown))...))
}
