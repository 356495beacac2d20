package signal

import (
	"iter"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A value is what is known of an expression in code.
type value struct {
	// text is the strings that it is made of.
	text string
	command.Flow
}

func from(taint command.Taint, origin string) value {
	return value{Flow: command.Flow{Taint: taint, Origin: origin}}
}

func (v value) tainted(by value) value {
	v.Flow = v.With(by.Flow)
	return v
}

// plus joins two values. Their text can double with each assignment, so a long one takes only what may be part of a signal.
func (r *reader) plus(v, other value) value {
	switch {
	case len(v.text) < limit.CodeValue.Max:
		v.text += other.text
	case !r.meter.Skim(len(v.text)+len(other.text)) || strings.Contains(v.text, other.text):
	case (mayHaveSignal(other.text) || len(other.text) < offScreen && mayJoinSignal().MatchString(other.text)) && r.meter.Spend(len(v.text)+len(other.text)):
		v.text += other.text
	}
	return v.tainted(other)
}

// sourceHints has a word of everything that sourcesOf looks for.
var sourceHints = sync.OnceValue(func() *clue.Hints {
	return clue.NewHints(strings.Fields(`url fetch axios got .get .post .put .patch .request URI Net:: Invoke- iwr irm BitsTransfer download upload ` +
		`decode atob hex a2b_ decompress inflate gunzip marshal CharCode base64 Buffer pack env read open Get-Content .text`)...)
})

// valueOf returns where an expression's value may come from, and the text of the variables in it.
func (r *reader) valueOf(s span) value {
	var v value
	text, code := r.text[s.start:s.end], r.views.code[s.start:s.end]
	if !r.meter.Skim(8 * len(text)) {
		return v
	}
	exposed := sync.OnceValue(func() string { return r.withoutHeaders(text) })
	if sourceHints().In(text) && r.meter.Spend(len(text)) && r.spend(len(text)) {
		v = r.sourcesOf(s, exposed())
	}
	for start, end := range variableNames(code) {
		if variable, ok := r.variables[code[start:end]]; ok && !isKeyword(code[end:]) {
			if variable.Taint&credential != 0 && exposed()[start] == ' ' {
				variable.Taint &^= credential
			}
			v = r.plus(v, variable)
		}
	}
	r.meter.Spend(len(v.text))
	return v
}

// sourcesOf returns what an expression itself downloads, decodes or takes from the environment.
func (r *reader) sourcesOf(s span, exposed string) value {
	var v value
	text, code := r.text[s.start:s.end], r.views.code[s.start:s.end]
	for call := range r.meter.All(fetchCall, code) {
		if !r.isLookUp(span{s.start + call[0], s.start + call[1]}) {
			v = from(downloaded, r.quote(s))
			break
		}
	}
	if decodeCall().MatchString(code) || strings.Contains(code, "(") && decodeWith().MatchString(text) {
		v = v.tainted(from(decoded, r.quote(s)))
	}
	if wholeEnvironment().MatchString(code) || secretFile().MatchString(text) && readsFile().MatchString(code) {
		v.Taint |= environment
	}
	for read := range r.meter.All(variableRead, exposed) {
		if isSecretName(exposed[read[2]:read[3]]) {
			v.Taint |= credential
		}
	}
	return v
}

func (r *reader) withoutHeaders(text string) string {
	r.meter.Skim(16 * len(text))
	exposed := clue.Blanker{Text: text}
	for header := range r.meter.All(headers, text) {
		exposed.Blank(header[0], header[1])
	}
	return exposed.String()
}

// variableNames yields the extent of each name in code that is no member of something.
func variableNames(code string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for end := 0; end < len(code); end++ {
			start := end
			if !clue.IsWordByte(code[start]) || code[start] <= '9' {
				continue
			}
			for end < len(code) && clue.IsWordByte(code[end]) {
				end++
			}
			if (start == 0 || code[start-1] != '.') && !yield(start, end) {
				return
			}
		}
	}
}

var readsFile = clue.Pattern(`(?i)read|open|Get-Content|\.text\b`)

// isKeyword reports whether the name before rest labels an argument.
func isKeyword(rest string) bool {
	return len(rest) > 1 && (rest[0] == '=' && rest[1] != '=' || rest[0] == ':' && rest[1] == ' ')
}

var (
	// A key is a symbol, or a string that is no address or path.
	keyArgument     = clue.Pattern(`^\s*(?::["\w]|"[^"/{$]*"\s*[,)]|'[^'/]*'\s*[,)])`)
	addressArgument = clue.Pattern(`(?i)://|ur[il]s?(?:\b|_)|\b(?:endpoint|href|link|address|req|request)\b`)
	globalObject    = clue.Pattern(`^(?:window|globalThis|global|top|parent)$`)
	httpClient      = clue.Pattern(`(?i)^(?:self|this|net|api|undici|bun|deno|mech|ua)$|http|url|fetch|client|session|browser|agent|download`)
	readsReply      = clue.Pattern(`^\)?\s*\.(?:text|arrayBuffer|blob|body|content|read)\b`)
)

// isLookUp reports whether a call only shares its name with a download, as ENV.fetch, cursor.fetch
// and a web framework's session.get do. A method named fetch downloads if its object is the global one,
// or if it is given no key and its object, its first argument or the use of its result tells of HTTP.
func (r *reader) isLookUp(name span) bool {
	code := r.views.code
	method := strings.TrimRight(code[name.start:name.end], "( \t\n")
	if method == "session.get" {
		return keyArgument().MatchString(r.text[name.end:])
	}
	if method != "fetch" && method != "got" {
		return false
	}
	object, isMethod := cutMemberOperator(strings.TrimRight(code[:name.start], " \t\n"))
	if !isMethod {
		return strings.HasPrefix(r.text[name.end:], ":")
	}
	start := len(object)
	for start > 0 && clue.IsWordByte(object[start-1]) {
		start--
	}
	// A call, such as require("undici"), is known by its argument.
	if strings.HasSuffix(object, ")") {
		start = strings.LastIndexByte(object, '(') + 1
	}
	object = strings.Trim(r.text[start:len(object)], `"')`)
	if !r.meter.Spend(len(object)) || globalObject().MatchString(object) {
		return false
	}
	end := r.endOfExpression(name.end-1, true)
	arguments := r.text[name.end:end]
	if keyArgument().MatchString(arguments) {
		return true
	}
	first, _, _ := strings.Cut(arguments, ",")
	if first == ")" {
		first = object
	}
	r.meter.Spend(len(first))
	for start, end := range variableNames(first) {
		if text := r.variables[first[start:end]].text; !r.meter.Skim(len(text)) || strings.Contains(text, "://") {
			return false
		}
	}
	return !httpClient().MatchString(object) && !addressArgument().MatchString(first) && !readsReply().MatchString(code[end:])
}

// cutMemberOperator returns the code before the operator that makes the next name a member.
func cutMemberOperator(code string) (object string, ok bool) {
	for _, operator := range []string{"?.", "&.", "!.", "->", "::", "."} {
		if object, ok = strings.CutSuffix(code, operator); ok && !strings.HasSuffix(object, ".") {
			return strings.TrimRight(object, " \t\n"), true
		}
	}
	return "", false
}
