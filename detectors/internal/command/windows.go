package command

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// PowerShell and cmd are respelled just enough for the shell parser. A signal's id has the
// respelled line, so what else they mean is worked out from the parsed words.
var (
	windowsSpellings = strings.NewReplacer("`\n", "\\\n", "^\n", "\\\n", `\`, "/", "$env:", "$", "$Env:", "$", "$ENV:", "$", "${env:", "${")
	pathCommand      = clue.Pattern(`(?i)([^$])(\((?:(?:join|split|resolve|convert)-path|get-location)\b)`)
	callOperator     = clue.Pattern(`(?:^|[^&>])&\s*["$(]`)
	batchComment     = clue.Pattern(`(?im)^[ \t@]*(?:rem\b|::).*`)
	batchVariable    = clue.Pattern(`%(\w+)%`)
	batchParameter   = clue.Pattern(`(?i)%~dp0|![a-z_]\w*!`)
)

func respell(text string, dialect Dialect) string {
	if dialect == Batch {
		text = batchVariable().ReplaceAllString(batchComment().ReplaceAllString(text, ""), "$${$1}")
	} else if strings.Contains(text, "(") {
		text = pathCommand().ReplaceAllString(text, "$1$$$2")
	}
	return windowsSpellings.Replace(text)
}

// batchLiteral fills in the script's own folder and delayed variables.
func (s *Shell) batchLiteral(text string) Value {
	if s.start.Dir == "" || !strings.ContainsAny(text, "%!") {
		return Known(text)
	}
	return s.fillIn(text, batchParameter().FindAllStringIndex(text, -1), func(parameter string) Value {
		if parameter[0] == '%' {
			return s.concat(s.variable("PSScriptRoot").orUnknown(), Known("/"))
		}
		return s.variable(strings.Trim(parameter, "!")).orUnknown()
	})
}

// batchSet runs cmd's set, and reports whether it assigns.
func (s *Shell) batchSet(args []Word) bool {
	name, text, assigns := strings.Cut(strings.Join(Texts(args), " "), "=")
	if assigns {
		value := Known(text)
		for _, arg := range args {
			value.Flow = value.With(arg.Flow)
		}
		s.set(s.key(name), value)
	}
	return assigns
}

// expression reads a statement of PowerShell that starts with a variable or a string, and so
// starts no program: an assignment, or a value that is printed.
func (s *Shell) expression(words []*syntax.Word) (output Value, ok bool) {
	if s.source.dialect != PowerShell {
		return output, false
	}
	name, right := assignment(words)
	switch {
	case name == "":
		if isValue(words[0]) && !s.source.invokes {
			return s.valueOf(words), true
		}
		return output, false
	case len(right) == 0:
		// The parser takes the call operator for the end of the statement.
	case isValue(right[0]):
		output = s.valueOf(right)
	default:
		s.apart(func() {
			s.captured = true
			output = s.simple(&syntax.CallExpr{Args: right})
		})
	}
	s.set(s.key(name), output.orUnknown())
	return Value{}, true
}

// assignment takes "$name = right" apart, with or without the spaces.
func assignment(words []*syntax.Word) (name string, right []*syntax.Word) {
	variable, ok := words[0].Parts[0].(*syntax.ParamExp)
	if !ok || variable.Param == nil {
		return "", nil
	}
	parts, rest := words[0].Parts[1:], words[1:]
	if len(parts) == 0 && len(rest) > 0 {
		parts, rest = rest[0].Parts, rest[1:]
	}
	if len(parts) == 0 {
		return "", nil
	}
	operator, ok := parts[0].(*syntax.Lit)
	if !ok || !strings.HasPrefix(operator.Value, "=") {
		return "", nil
	}
	if parts = parts[1:]; operator.Value != "=" {
		parts = append([]syntax.WordPart{&syntax.Lit{Value: operator.Value[1:]}}, parts...)
	}
	if len(parts) > 0 {
		right = []*syntax.Word{{Parts: parts}}
	}
	return variable.Param.Value, append(right, rest...)
}

// isValue reports whether a word is a string or a variable, rather than the path of a program.
func isValue(word *syntax.Word) bool {
	switch first := word.Parts[0].(type) {
	case *syntax.Lit:
		return strings.IndexAny(first.Value, "[@!") == 0
	case *syntax.ParamExp:
		next, ok := word.Parts[min(1, len(word.Parts)-1)].(*syntax.Lit)
		return !ok || !strings.HasPrefix(next.Value, "/")
	}
	return true
}

// valueOf returns strings and variables that "+" may join.
func (s *Shell) valueOf(words []*syntax.Word) Value {
	var parts []Value
	for _, word := range words {
		if word.Lit() != "+" {
			parts = append(parts, s.word(word))
		}
	}
	return s.concat(parts...)
}
