package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// Alike reports whether two versions of a script run the same: they differ only by a formatter's
// work, by imports and declarations of types, or, in config written as code, by plain values. It is looser than the
// meaning that Script reads, enters no id, and is false wherever it is unsure. file is a lower-case path.
func Alike(file string, before, after []byte) bool {
	old, ok := essence(file, before)
	if !ok {
		return false
	}
	current, ok := essence(file, after)
	return ok && slices.EqualFunc(old, current, func(a, b token) bool { return a.text == b.text })
}

var plainQuotedName = clue.Pattern("`([\\w-]+)`")

// withoutJSX is for TypeScript, where a closing tag can only stand in a string.
var withoutJSX = func() *Syntax {
	lang := *JavaScript
	lang.doubts = slices.DeleteFunc(slices.Clone(lang.doubts), func(doubt string) bool { return doubt == "</" })
	return &lang
}()

func essence(file string, data []byte) (tokens, bool) {
	text, err := Decode(data)
	if err != nil || strings.Contains(text, "\r") && strings.Contains(text, "\n") {
		return nil, false
	}
	text = strings.ReplaceAll(text, "\r", "\n")
	if read := buildFileReader(path.Base(file)); read != nil && !strings.HasPrefix(text, "#!") {
		return read(text)
	}
	tag := languageTag(path.Base(file), text)
	d := dialectOf(tag)
	if d == nil {
		return nil, false
	}
	if tag == "kts" && !strings.Contains(text, "\x00") {
		// The lexer knows no quoted names, and one such as `kotlin-dsl` needs none.
		text = plainQuotedName().ReplaceAllString(text, "\x00$1\x00")
	}
	lang := languageOf(path.Base(file), text)
	isTypeScript := clue.Among(path.Ext(file), ".ts .mts .cts") && !strings.HasPrefix(text, "#!")
	if isTypeScript {
		lang = withoutJSX
	}
	ts, ok := d.lex(lang, text)
	if !ok {
		return nil, false
	}
	for _, pass := range d.passes {
		if ts, ok = pass(ts).linked(); !ok {
			return nil, false
		}
	}
	if isTypeScript {
		if ts, ok = withoutTypeDeclarations(ts).linked(); !ok {
			return nil, false
		}
	}
	if (tag == "py" || tag == "python") && !readsDocstrings().MatchString(text) {
		ts = masked(ts, docstringMask)
	}
	// With a #! line it is a program, whatever its name.
	if strings.HasPrefix(text, "#!") && !strings.HasSuffix(file, ".py") {
		return ts, true
	}
	return withoutPlainValues(file, ts), true
}

// A dialect is what a formatter may change in one language.
type dialect struct {
	tags []string
	// operators are those of several bytes, the longest first.
	operators []string
	// literal has the bytes that keep 'a' apart from "a". With anyQuote unset, all do.
	anyQuote bool
	literal  string
	// misread reports whether the lexer may be wrong about the token that starts rest.
	misread func(before tokens, t token, rest string) bool
	passes  []func(tokens) tokens
}

const commonOperators = " <<= >>= == != <= >= << >> += -= *= %= &= |= ^="

var dialects = []*dialect{
	{
		tags: JavaScript.tags, anyQuote: true, misread: misreadsJavaScript,
		operators: strings.Fields(">>>= === !== >>> **= &&= ||= ??= => ++ -- ** && || ??" + commonOperators),
		passes: []func(tokens) tokens{
			javaScriptStatements, withoutTypeImports, withoutLastCommas(isNoHole), withoutParentheses(wrapsJavaScript), withoutEmptyArguments, withBareKeys,
		},
	},
	{
		tags: Python.tags, anyQuote: true, misread: misreadsPython, operators: strings.Fields("**= ** ->" + commonOperators),
		passes: []func(tokens) tokens{pythonLines, withoutLastCommas(makesNoTuple), withoutParentheses(wrapsPython)},
	},
	{
		tags: Ruby.tags, anyQuote: true, literal: `#\`, misread: misreadsRuby,
		passes: []func(tokens) tokens{keptLines, withoutLastCommas(endsRubyList), rubySpaces},
	},
	{
		tags: []string{"go"}, operators: strings.Fields("&^= &^ <- ++ -- && ||" + commonOperators),
		passes: []func(tokens) tokens{goStatements, withoutLastCommas(isNoHole)},
	},
	{
		tags: []string{"groovy", "gradle"}, anyQuote: true, literal: `$\`, misread: misreadsJVM,
		passes: []func(tokens) tokens{keptLines, withoutLastCommas(isNoHole)},
	},
	{tags: []string{"kts", "kt"}, misread: misreadsJVM, passes: []func(tokens) tokens{keptLines, withoutLastCommas(isNoHole)}},
}

func dialectOf(tag string) *dialect {
	for _, d := range dialects {
		if slices.Contains(d.tags, tag) {
			return d
		}
	}
	return nil
}

// In JavaScript a slash after these may open a regular expression or divide, which takes a parser to tell.
var beforeEitherSlash = setOf("} ++ -- > of yield await when unless and or not default extends new instanceof break continue ...")

func misreadsJavaScript(before tokens, t token, _ string) bool {
	last := len(before) - 1
	switch {
	case t.kind == directiveToken || t.text[0] == '\\' || t.kind == codeToken && t.text[0] != '/' && !isASCII(t.text):
		return true
	case t.text[0] == '`':
		// Within a template the lexer knows no regular expressions.
		return embeddedSlash().MatchString(t.text)
	case t.text[0] != '/':
		return false
	case t.text == "/":
		return t.breaks || beforeEitherSlash[before.text(last)] || before.endsHeader(last)
	}
	return beforeEitherSlash[before.text(last)] || before.text(last-1) == "." || before.text(last) == "!" && before.endsValue(last-1)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' })
}

var usualEncoding = clue.Pattern(`(?i)^#[^:=]*coding[:=] *utf-?8[ *-]*$`)

// misreadsPython finds another encoding, and an f-string that goes on past a quote within its braces.
func misreadsPython(before tokens, t token, _ string) bool {
	if t.kind == directiveToken {
		return len(before) > 1 || !usualEncoding().MatchString(t.text)
	}
	return t.kind == stringToken && !t.spaced && strings.ContainsAny(before.text(len(before)-1), "fFtT") && !bracesClose(t.text)
}

func bracesClose(text string) bool {
	open := 0
	for i := 0; i < len(text); i++ {
		switch {
		case open == 0 && strings.HasPrefix(text[i:], "{{"):
			i++
		case text[i] == '{':
			open++
		case text[i] == '}' && open > 0:
			open--
		case text[i] == '#' && open > 0:
			return false
		}
	}
	return open == 0
}

// misreadsRuby finds here-documents, percent and character literals, punctuation variables and data.
func misreadsRuby(before tokens, t token, rest string) bool {
	isTight := len(rest) > len(t.text) && !strings.ContainsAny(rest[len(t.text):len(t.text)+1], " \n")
	switch {
	case t.kind != codeToken || strings.HasPrefix(t.text, "%w") || strings.HasPrefix(t.text, "%i"):
		return false
	case t.text == "?" && !t.spaced && before.isWord(len(before)-1):
		return false
	case t.text == "/":
		return isTight
	}
	return t.text == "$" || t.text == "__END__" || t.text[0] == '\\' || isOperatorByte(t.text[0]) && isTight &&
		(strings.ContainsAny(t.text, "%?") || strings.Contains(t.text, "<<"))
}

// misreadsJVM finds slashy strings, quoted names, and raw strings whose end depends on the language.
func misreadsJVM(_ tokens, t token, _ string) bool {
	return t.kind == codeToken && strings.ContainsAny(t.text[:1], "/`\\") || strings.HasPrefix(t.text, `"""`) && strings.Contains(t.text, `\`)
}
