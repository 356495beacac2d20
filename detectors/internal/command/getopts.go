package command

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// options is what a run of getopts has read.
type options struct {
	args []string
	// letter is the variable that gets each option, and the serials are those of its and OPTARG's assignments.
	letter                    *slot
	letterSerial, valueSerial int
}

// getOptions lets OPTARG be any argument that may be an option's value.
func (s *Shell) getOptions(operands []string) {
	if len(operands) < 2 {
		return
	}
	s.options = options{letter: s.slot(operands[1]), args: operands[2:]}
	if len(operands) == 2 {
		s.options.args = Texts(s.args)
	}
	s.set(s.options.letter, Known(Unknown))
	s.setOptionValue(slices.Clone(s.options.args))
	s.options.letterSerial, s.options.valueSerial = s.options.letter.serial, s.slot("OPTARG").serial
	s.set(s.slot("OPTIND"), Known(s.distinct(s.options.ends(operands[0]))...))
}

// isOptionLetter reports whether a word is the letter from getopts, with OPTARG still its value.
func (s *Shell) isOptionLetter(word *syntax.Word) bool {
	o := s.options
	return o.letter != nil && !s.hasOwnArguments && strings.Trim(s.source.textOf(word), `"${}`) == o.letter.key &&
		o.letter.serial == o.letterSerial && s.slot("OPTARG").serial == o.valueSerial
}

// valuesOf returns the arguments, or their ends, that may be the value of an option's letter.
func (o options) valuesOf(letter string) (values []string) {
	for i, arg := range o.args {
		flags, isFlag := strings.CutPrefix(arg, "-")
		_, attached, hasLetter := strings.Cut(flags, letter)
		hasLetter = hasLetter && isFlag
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

// ends returns each position at which the operands may start. An argument that is not known may be a flag or the first of them.
func (o options) ends(spec string) (positions []string) {
	takesValue := func(letter rune) bool { return strings.Contains(spec, string(letter)+":") }
	taken := 0
	for ; taken < len(o.args) && (taken == 0 || o.args[taken-1] != "--"); taken++ {
		if arg := o.args[taken]; arg == Unknown {
			positions = append(positions, strconv.Itoa(taken+1))
		} else if len(arg) < 2 || arg[0] != '-' {
			break
		} else if strings.IndexFunc(arg, takesValue) == len(arg)-1 {
			taken++
		}
	}
	return append(positions, strconv.Itoa(taken+1))
}

// passOptions returns how far "shift $((OPTIND - 1))" most likely goes, and allows for the other counts.
func (s *Shell) passOptions() (count int) {
	positions := slices.DeleteFunc(slices.Clone(s.variable("OPTIND").Texts), func(text string) bool { return positionOf(text) == 0 })
	if len(positions) == 0 {
		return 1
	}
	for _, position := range positions[1:] {
		if s.spend(1 + len(s.onceSet[s.current])) {
			s.allowArguments(s.args[min(positionOf(position)-1, len(s.args)):])
		}
	}
	return positionOf(positions[0]) - 1
}

// setOptionValue leaves out the files of data.
func (s *Shell) setOptionValue(values []string) {
	values = slices.DeleteFunc(values, func(text string) bool {
		return strings.HasPrefix(text, "-") || path.Ext(text) != "" && !MayBeRun(text) && !hasBlank(text)
	})
	s.spend(len(s.options.args) / wordsPerStep)
	s.set(s.slot("OPTARG"), Known(s.distinct(append(values, Unknown))...))
}
