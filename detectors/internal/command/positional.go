package command

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/glob"
)

// What a script or a function does with its arguments.

// argumentsOf returns those that "$@" or "${@:2}" stands for.
func (s *Shell) argumentsOf(word *syntax.Word) []Word {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil
	}
	p, ok := parts[0].(*syntax.ParamExp)
	switch {
	case !ok || p.Param == nil || p.Param.Value != "@" || p.Exp != nil || p.Repl != nil || p.Length:
		return nil
	case p.Slice == nil:
		return s.args
	}
	if offset, ok := p.Slice.Offset.(*syntax.Word); ok && positionOf(offset.Lit()) > 0 {
		return s.args[min(positionOf(offset.Lit())-1, len(s.args)):]
	}
	return nil
}

// positionOf returns the number that a name is, or 0.
func positionOf(name string) (position int) {
	if name != "" && name[0] <= '9' {
		position, _ = strconv.Atoi(name)
	}
	return position
}

func (s *Shell) shift(operands []string) {
	count, err := strconv.Atoi(strings.Join(operands, ""))
	if err != nil {
		count = 1
	}
	if err != nil && strings.Contains(s.pipeline, "OPTIND") {
		count = s.passOptions()
	}
	s.args, s.shifts = s.args[min(max(count, 0), len(s.args)):], s.shifts+1
}

// positional returns $1, $@ or the like.
func (s *Shell) positional(name string, args []Word) (all Value) {
	if position := positionOf(name); position > len(args) {
		return all
	} else if position > 0 {
		args = args[position-1 : position]
	}
	for _, arg := range args {
		all.Flow = all.With(arg.Flow)
	}
	if texts := Texts(args); len(texts) == 1 {
		all.Texts = texts
	} else if len(texts) > 1 && s.spendText(texts) {
		all.Texts = []string{strings.Join(texts, wordBreak)}
	}
	return all
}

// setArguments runs "set -- WORDS". What is not known, as getopt's output, is taken to be the arguments as they were.
func (s *Shell) setArguments(args []Word) bool {
	if len(args) < 2 || args[0].Text != "--" {
		return false
	}
	if s.hasOwnArguments = true; strings.Contains(args[1].Text, Unknown) {
		return false
	}
	earlier := slices.Concat(append(slices.Clip(s.onceSet[s.current]), s.args)...)
	isNew := func(word Word) bool {
		return MayBeRun(word.Text) && s.spend(len(earlier)/wordsPerStep) && !slices.ContainsFunc(earlier, func(other Word) bool { return other.Text == word.Text })
	}
	if s.args = args[1:]; s.spend(len(earlier)/wordsPerStep) && slices.ContainsFunc(s.args, isNew) {
		s.allowArguments(s.args)
	}
	return true
}

// allowArguments lets $1 and the like be these too, for the rest of the script or call.
func (s *Shell) allowArguments(args []Word) {
	if s.onceSet == nil {
		s.onceSet = map[*invocation][][]Word{}
	}
	s.onceSet[s.current] = append(s.onceSet[s.current], args)
}

// loop runs one that tests a condition. If it shifts, each later argument is the first in its turn.
func (s *Shell) loop(c *syntax.WhileClause) (output Value) {
	args, shifts, wasShifted := s.args, s.shifts, s.isShifted
	s.branch(func() { output = s.inTurn(s.statements(c.Cond), s.statements(c.Do)) })
	for i := 1; i < len(args) && s.shifts > shifts && !wasShifted && s.spend(1); i++ {
		s.branch(func() {
			s.args, s.isShifted = args[i:], true
			s.statements(c.Do)
		})
	}
	return output
}

// cases runs each that may match. The first turn of a loop has run them all, so later ones go by the argument.
func (s *Shell) cases(c *syntax.CaseClause) (output Value) {
	subject := ""
	if !s.isShifted {
		s.effectsOf(c.Word)
	} else if texts := s.word(c.Word).Texts; len(texts) == 1 && !strings.ContainsAny(texts[0], Unknown+Several) {
		subject = texts[0]
	}
	mayMatch := func(pattern *syntax.Word) bool {
		text := pattern.Lit()
		return text == "" || strings.ContainsAny(text, `?[\`) || glob.Name(text, subject)
	}
	choosesOption := s.isOptionLetter(c.Word)
	for _, item := range c.Items {
		if subject != "" && !slices.ContainsFunc(item.Patterns, mayMatch) {
			continue
		}
		var printed Value
		s.branch(func() {
			if letter := item.Patterns[0].Lit(); choosesOption && len(item.Patterns) == 1 && len(letter) == 1 && letter != "*" && letter != "?" && letter != ":" {
				s.setOptionValue(s.options.valuesOf(letter))
			}
			printed = s.statements(item.Stmts)
		})
		output = s.join(output, printed)
		// The next may be run for this option too.
		choosesOption = choosesOption && item.Op == syntax.Break
	}
	return output
}
