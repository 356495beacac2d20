package command

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/glob"
)

func (s *Shell) parameter(p *syntax.ParamExp) Value {
	if p.Param == nil || p.Length || p.Excl {
		s.substitutions(p)
		return s.indirect(p)
	}
	value := s.variable(p.Param.Value)
	if s.start.IsGeneratedConfigure && s.isAssigning && len(value.Texts) > 1 {
		value.Texts = append(slices.DeleteFunc(slices.Clone(value.Texts), func(text string) bool { return !MayBeRun(text) || strings.Contains(text, Unknown) }), Unknown)
	}
	if index, ok := p.Index.(*syntax.Word); p.Index != nil && (!ok || index.Lit() != "@" && index.Lit() != "*") {
		value = s.elements(value)
	}
	exact := p.Slice == nil && p.Repl == nil
	if letters := pathModifiers(p); letters != "" && s.followsPaths() {
		for range strings.Count(letters, "h") {
			value = value.each(parent)
		}
		exact = true
	} else if !exact {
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

// pathModifiers returns the letters of zsh's ${0:a:h}, which is the folder of the script. Bash's parser takes them for a slice.
func pathModifiers(p *syntax.ParamExp) (letters string) {
	for _, modifier := range p.Modifiers {
		letters += modifier.Value
	}
	if p.Slice != nil {
		for _, part := range []syntax.ArithmExpr{p.Slice.Offset, p.Slice.Length} {
			if word, ok := part.(*syntax.Word); ok && len(word.Lit()) == 1 {
				letters += word.Lit()
			} else if part != nil {
				return ""
			}
		}
	}
	if strings.Trim(letters, "aAPh") != "" {
		return ""
	}
	return letters
}

// indirect returns the files that ${!name} may stand for.
func (s *Shell) indirect(p *syntax.ParamExp) (value Value) {
	if p.Excl && p.Param != nil && p.Names == 0 && p.Index == nil && s.followsPaths() {
		names := s.variable(p.Param.Value).Texts
		for _, name := range names {
			if values := s.variable(name).Texts; s.spend(1 + len(values)/wordsPerStep) {
				value.Texts = append(value.Texts, slices.DeleteFunc(slices.Clone(values), namesNoFile)...)
			}
		}
		value.Texts = s.distinct(append(value.Texts, Unknown))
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
			s.set(s.slot(p.Param.Value), value)
		}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if len(operand.Texts) > 1 || strings.ContainsAny(operand.Texts[0], "[?"+Unknown+Several) {
			return value, false
		}
		return value.each(func(text string) string { return s.trim(text, p.Exp.Op, operand.Texts[0]) }), true
	default:
		return value, false
	}
	return value, true
}

// trim takes a match of a pattern off one end of a text.
func (s *Shell) trim(text string, op syntax.ParExpOperator, pattern string) string {
	if op == syntax.RemSmallSuffix && pattern == "/*" {
		return parent(text)
	}
	isSuffix, growsRight := op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix, op == syntax.RemSmallPrefix || op == syntax.RemLargeSuffix
	if !s.spend(len(text) * len(text) / (bytesPerStep * bytesPerStep * wordsPerStep)) {
		return text
	}
	for cut := range len(text) + 1 {
		if !growsRight {
			cut = len(text) - cut
		}
		removed, kept := text[:cut], text[cut:]
		if isSuffix {
			removed, kept = kept, removed
		}
		switch {
		case !glob.Name(pattern, removed):
		case strings.Contains(removed, Several) && strings.Contains(pattern, "*") && isSuffix:
			return kept + Several + Several
		case strings.HasPrefix(kept, Top[1:]):
			// Nothing is known of the name of the top folder.
			return Unknown + kept[1:]
		default:
			return kept
		}
	}
	return text
}

func parent(name string) string {
	if folder, _, spansFolders := strings.Cut(name, Several+Several); spansFolders {
		return path.Dir(folder) + Several + Several
	}
	if !strings.Contains(name, "/") && strings.Contains(name, Unknown) {
		return Unknown
	}
	return path.Dir(name)
}
