package command

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (s *Shell) parameter(p *syntax.ParamExp) Value {
	if p.Param == nil || p.Length || p.Excl {
		s.substitutions(p)
		return Value{}
	}
	value := s.variable(p.Param.Value)
	if index, ok := p.Index.(*syntax.Word); p.Index != nil && (!ok || index.Lit() != "@" && index.Lit() != "*") {
		value = s.elements(value)
	}
	exact := p.Slice == nil && p.Repl == nil
	if !exact {
		s.substitutions(p)
	} else if p.Exp != nil {
		value, exact = s.operate(p, value)
	}
	switch {
	case s.start.Variable != nil:
		return s.start.Variable(p.Param.Value, value)
	case !exact:
		return Value{Flow: value.Flow}
	}
	return value
}

// operate applies an operator such as :- to a variable. Where it cannot, it returns the value as it was.
func (s *Shell) operate(p *syntax.ParamExp, value Value) (_ Value, exact bool) {
	operand := s.word(p.Exp.Word)
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		value.Texts = slices.DeleteFunc(slices.Clone(value.Texts), func(text string) bool { return text == Unknown })
		if value = s.join(value, operand); p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
			s.set(s.key(p.Param.Value), value)
		}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
	case syntax.RemSmallSuffix:
		if operand.Texts[0] == "/*" {
			return value.each(parent), true
		}
		return value.each(func(text string) string { return strings.TrimSuffix(text, operand.Texts[0]) }), len(operand.Texts) == 1
	default:
		return value, false
	}
	return value, true
}

func parent(name string) string {
	if !strings.Contains(name, "/") && strings.Contains(name, Unknown) {
		return Unknown
	}
	return path.Dir(name)
}
