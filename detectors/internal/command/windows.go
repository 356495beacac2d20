package command

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// PowerShell and cmd are respelled just enough for the shell parser. A signal's id has the
// respelled line, so what else they mean is worked out from the parsed words.
var (
	windowsSpellings = strings.NewReplacer("`\n", "\\\n", "^\n", "\\\n", `\`, "/", "$env:", "$", "$Env:", "$", "$ENV:", "$", "${env:", "${")
	pathCommand      = clue.Pattern(`(?i)([^$])(\((?:(?:join|split|resolve|convert)-path|get-location)\b)`)
	callOperator     = clue.Pattern(`(?:^|[^&>])&\s*["'$(]`)
	loopVariable     = clue.Pattern(`(?i)%%(?:~[dpnx]+[a-z]|(?:~f|~)?([a-z]))`)
	batchComment     = clue.Pattern(`(?im)^[ \t@]*(?:rem\b|::).*`)
	batchVariable    = clue.Pattern(`%(\w+)%`)
	batchParameter   = clue.Pattern(`(?i)%~[dpnxf]*0|%~?[1-9]|![a-z_]\w*!`)
)

// pathRespellings are only for a reader that follows paths. Each is tried where the text has one of its hints, in any letter case.
var pathRespellings = map[Dialect][]struct {
	hints   string
	pattern func() *regexp.Regexp
	text    string
}{
	PowerShell: {
		// No comment opens within a string, so those are passed. A line that starts with a quote may end a here-string.
		{"<#", clue.Pattern(`(?m)^[ \t]*<#(?:.|\n+[^'"\n])*?\n*#>|(#.*|\x60.|(?s:@'\s.*?\n'@|@"\s.*?\n"@|'[^']*'|"(?:[^"\x60]|\x60.)*"))`), "$1"},
		{"$script: $global: $local: $private:", clue.Pattern(`(?i)\$(?:script|global|local|private):`), "$$"},
		{".fullname", clue.Pattern(`(?i)(\$\w+)\.FullName\b`), "$1"},
		{"using", clue.Pattern(`(?im)^using module +["']?(\.[^"'\s]*)["']?`), "Import-Module $$PSScriptRoot/$1"},
	},
	// A script mostly cuts a variable to drop the backslash that ends a folder.
	Batch: {{":~", clue.Pattern(`%(\w+):~0,-1%`), "%$1%"}},
}

func (s *Shell) respell(text string, dialect Dialect) string {
	if s.followsPaths() {
		lower := strings.ToLower(text)
		for _, r := range pathRespellings[dialect] {
			if clue.HasAny(lower, r.hints) {
				text = r.pattern().ReplaceAllString(text, r.text)
			}
		}
	}
	if dialect == Batch {
		if text = batchVariable().ReplaceAllString(batchComment().ReplaceAllString(text, ""), "$${$1}"); s.followsPaths() {
			// One with a modifier, such as %%~dpI, is not known.
			text = loopVariable().ReplaceAllString(text, "$${_$1}")
		}
		return windowsSpellings.Replace(text)
	}
	if clue.HasAnyFold(text, "-path -location") {
		text = pathCommand().ReplaceAllString(text, "$1$$$2")
	}
	return windowsSpellings.Replace(text)
}

// batchLiteral fills in the script's own path and delayed variables.
func (s *Shell) batchLiteral(text string) Value {
	if !s.followsPaths() || !strings.ContainsAny(text, "%!") {
		return Known(text)
	}
	return s.fillIn(text, batchParameter().FindAllStringIndex(text, -1), func(parameter string) Value {
		if last := parameter[len(parameter)-1:]; last != "0" && last != "!" {
			// It may be that of a label that the script calls.
			return s.either(s.variable(last), Known(Unknown))
		} else if last == "0" {
			return Known(s.partsOfSelf(strings.ToLower(parameter[2 : len(parameter)-1])))
		}
		return s.variable(strings.Trim(parameter, "!")).orUnknown()
	})
}

// partsOfSelf returns the parts of the script's path that the letters of %~dpnx0 pick.
func (s *Shell) partsOfSelf(letters string) (picked string) {
	folder, name := Unknown+"/", Unknown
	if s.self != "" {
		folder, name = path.Split(s.self)
	}
	for i, part := range []string{folder, strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)} {
		if letters == "" || strings.ContainsAny(letters, "pnx"[i:i+1]+"f") {
			picked += part
		}
	}
	return picked
}

// batchSet runs cmd's set, and reports whether it assigns.
func (s *Shell) batchSet(args []Word) bool {
	name, text, assigns := strings.Cut(strings.Join(Texts(args), " "), "=")
	if assigns {
		value := Known(text)
		for _, arg := range args {
			value.Flow = value.With(arg.Flow)
		}
		s.set(s.slot(name), value)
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
	if name == "" {
		// Any other target, such as a member or a key, has the right side run all the same.
		at := slices.IndexFunc(words, func(word *syntax.Word) bool { return word.Lit() == "=" || word.Lit() == "+=" })
		switch isData := isValue(words[0]) && !s.source.invokes; {
		case at == 1 || at > 0 && isData:
			s.valueOf(words[:at])
			right = words[at+1:]
		case isData:
			return s.valueOf(words), true
		default:
			return output, false
		}
	}
	switch {
	case len(right) == 0:
		// The parser takes the call operator for the end of the statement.
	case isValue(right[0]):
		output = s.valueOf(right)
	default:
		s.apart(func() {
			s.captured = true
			output = s.runWords(right, nil)
		})
	}
	if name != "" {
		s.set(s.slot(name), output.orUnknown())
	}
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

// valueOf returns strings and variables that "+" may join. With any other operator or a member, it may be anything else too.
func (s *Shell) valueOf(words []*syntax.Word) Value {
	var parts []Value
	var other Value
	if len(words) > 2 && strings.EqualFold(words[1].Lit(), "-f") && s.followsPaths() {
		return s.formatted(words[0], words[2:])
	}
	isList := len(words) > 1 && s.followsPaths()
	for _, word := range words {
		if word.Lit() == "+" {
			isList = false
			continue
		}
		parts = append(parts, s.word(word))
		if slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool { _, isBare := part.(*syntax.Lit); return isBare }) {
			other, isList = Known(Unknown), false
		}
	}
	if isList {
		// The commas of a list have become blanks.
		return s.either(parts...)
	}
	return s.either(s.concat(parts...), other)
}

var formatItem = clue.Pattern(`\{\d+[^{}]*\}`)

// formatted returns the value of the operator -f.
func (s *Shell) formatted(format *syntax.Word, args []*syntax.Word) Value {
	text, values := s.word(format).Texts[0], make([]Value, len(args))
	for i, arg := range args {
		values[i] = s.word(arg)
	}
	return s.fillIn(text, formatItem().FindAllStringIndex(text, -1), func(item string) Value {
		if at := positionOf(strings.Trim(item, "{}")); at < len(values) && !strings.ContainsAny(item, ",:") {
			return values[at]
		}
		return Known(Unknown)
	})
}
