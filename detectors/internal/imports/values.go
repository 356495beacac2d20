package imports

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// Within a value, wordBreak parts the elements of a list, and orElse what it may be instead.
const wordBreak, orElse = "\x04", "\x07"

// The names that paths and commands are built with, in any of the languages.
const (
	ownFile     = "__file__ __FILE__ __filename import.meta.url import.meta.filename"
	ownFolder   = "__dirname __dir__ __DIR__ import.meta.dirname import.meta.dir"
	workFolder  = "process.cwd os.getcwd Path.cwd Dir.pwd Deno.cwd"
	topFolder   = "process.env.GITHUB_WORKSPACE Rails.root"
	joining     = "join resolve joinpath Join Path PurePath Pathname"
	fromBase    = "URL expand_path"
	parentOf    = "dirname parent Dir"
	passingThru = "str String abspath realpath normpath normalize fileURLToPath pathToFileURL absolute as_posix to_s toString href pathname " +
		"fspath split freeze open read read_text readFileSync compile glob"
)

var ownInterpreters = map[string]string{"sys.executable": "python", "process.execPath": "node", "RbConfig.ruby": "ruby", "Gem.ruby": "ruby"}

// expression returns the value of one that builds a path or a command. It stops before anything else.
func (r *reader) expression() string {
	r.nesting++
	defer func() { r.nesting-- }()
	if !r.budget.Allows(limit.CommandNesting, r.nesting) {
		return command.Unknown
	}
	terms, separator := []string{r.term()}, ""
	if strings.Contains(terms[0], wordBreak) {
		separator = wordBreak
	}
	for {
		switch {
		case r.take("+"), r.dotJoins && r.take("."):
			terms = append(terms, r.term())
		case r.slashJoins && r.take("/"):
			terms = append(terms, "/"+r.term())
		case r.slashJoins && (isQuote(r.peek()) || strings.HasPrefix(r.code[r.at:], `f"`) || strings.HasPrefix(r.code[r.at:], "f'")):
			terms = append(terms, r.term())
		case r.take("===") || r.take("!==") || r.take("==") || r.take("!=") || r.take("&&"):
			terms = []string{r.term()}
		case r.take("||") || r.take("??") || r.take("or") || r.slashJoins && r.take("else "):
			// A loop, since such chains can be long.
			terms, separator = []string{r.copied(strings.Join(terms, separator)) + orElse + r.term()}, ""
		case r.take("?."):
			return command.Unknown
		case r.take("?"):
			if first := r.expression(); r.take(":") {
				return first + orElse + r.expression()
			}
			return command.Unknown
		case r.slashJoins && r.at > 0 && r.code[r.at-1] == ' ' && r.code[max(0, r.at-2)] > ' ' && r.take("if"):
			_, other, _ := strings.Cut(r.expression(), orElse)
			return strings.Join(terms, separator) + orElse + other
		default:
			return strings.Join(terms, separator)
		}
	}
}

// copied charges for a value that is used again, so that none can double without end.
func (r *reader) copied(value string) string {
	if len(value) > entrySize && !r.budget.Spend(limit.ExpandedText, len(value)) {
		return command.Unknown
	}
	return value
}

func (r *reader) term() string {
	_ = r.take("!") || r.take("not") || r.take("...") || r.take("*") || r.take("&") || r.take("await") || r.take("new")
	value, dotted := command.Unknown, ""
	switch next := r.peek(); {
	case isQuote(next):
		value = r.literal(next == r.embedQuote)
	case r.take("["):
		value = strings.Join(r.list("]"), wordBreak)
	case r.take("("):
		value = strings.Join(r.list(")"), wordBreak)
	case r.take("{"):
		value = strings.Join(r.list("}"), wordBreak)
	case r.bareCalls && strings.HasPrefix(r.code[r.at:], "%w"):
		value = strings.Join(strings.Fields(r.percentLiteral()), wordBreak)
	case isNameByte(next):
		if dotted = r.name(); len(dotted) <= 2 && r.at < len(r.code) && isQuote(r.code[r.at]) {
			value, dotted = r.literal(strings.ContainsAny(dotted, "fF")), ""
		} else {
			value = r.member(command.Unknown, dotted, dotted)
		}
	}
	for !r.dotJoins && (r.take(".") || r.take("::")) {
		name := r.name()
		dotted = r.copied(dotted + "." + name)
		value = r.member(r.copied(value), dotted, name)
	}
	return value
}

// member returns the value of a name, or of a call, on a receiver. dotted is the name with those before it.
func (r *reader) member(receiver, dotted, name string) string {
	var args []string
	if isKnown(receiver) {
		args = []string{receiver}
	}
	isCall := strings.HasPrefix(r.code[r.at:], "(") && r.take("(")
	if isCall && name == "map" {
		return r.mapped()
	} else if isCall {
		args = append(args, r.list(")")...)
	}
	index := -1
	if strings.HasPrefix(r.code[r.at:], "[") && r.take("[") {
		start := r.at
		r.list("]")
		index, _ = strconv.Atoi(strings.TrimSuffix(r.code[start:r.at], "]"))
	}
	switch {
	case name == "":
	case r.self != "" && clue.Among(dotted, ownFile):
		return r.self
	case r.self != "" && clue.Among(dotted, ownFolder):
		return path.Dir(r.self)
	case clue.Among(dotted, workFolder):
		return "."
	case clue.Among(dotted, topFolder):
		return command.Top
	case ownInterpreters[dotted] != "":
		return ownInterpreters[dotted]
	case len(args) == 0:
		if value, ok := r.variables[dotted]; ok && !isCall && index < 0 {
			return r.copied(value)
		}
	case name == "parents" && index >= 0:
		return args[0] + strings.Repeat("/..", min(index, limit.Levels)+1)
	case clue.Among(name, parentOf):
		return args[0] + "/.."
	case name == "with_name" && len(args) == 2:
		return args[0] + "/../" + args[1]
	case name == "URL" && len(args) == 2:
		return args[1] + "/../" + args[0]
	case clue.Among(name, fromBase):
		return strings.Join(append(args[1:], args[0]), "/")
	case name == "join" && strings.Contains(args[0], wordBreak) && len(args) == 2:
		return strings.ReplaceAll(args[0], wordBreak, args[1][:min(1, len(args[1]))])
	case name == "join" && len(args) == 1 && strings.Trim(args[0], " ,/") == "":
		// Only the separator is known.
	case clue.Among(name, joining):
		return strings.Join(args, "/")
	case name == "format" && isKnown(receiver):
		filled := strings.SplitN(receiver, "{}", len(args))
		for i := range filled[1:] {
			filled[i] += args[i+1]
		}
		return strings.Join(filled, "")
	case clue.Among(name, passingThru):
		return args[0]
	}
	return command.Unknown
}

// mapped passes the rest of a call such as xs.map(x => `build ${x}`), and returns the list that it makes.
func (r *reader) mapped() string {
	r.expression()
	if !r.take("=>") || r.peek() == '{' {
		r.take(")")
		return command.Unknown
	}
	if each := r.expression(); r.take(")") && isKnown(each) && !strings.Contains(each, orElse) {
		return r.copied(each) + wordBreak + each
	}
	return command.Unknown
}

// list returns the values before a closing bracket. Of the named ones, it keeps only the working folder.
func (r *reader) list(closer string) (values []string) {
	for r.budget.Allows(limit.CommandWords, len(values)) {
		if closer != "" && r.take(closer) {
			break
		}
		start := r.at
		if name := r.name(); name != "" && !r.take("::") && !r.take("==") && (r.take(":") || r.take("=")) {
			if value := r.expression(); name == "cwd" || name == "chdir" {
				r.dir = value
			} else if name == "args" || name == "cmd" {
				values = append(values, value)
			}
		} else if name == "cwd" && closer == "}" {
			r.dir = cmp.Or(r.variables[name], command.Unknown)
		} else {
			r.at = start
			switch isObject, value := r.peek() == '{', r.expression(); {
			case isObject && value == "":
				// Options are no argument of the command.
			case len(values) >= 2 && value+values[len(values)-1] == command.Unknown+command.Unknown:
				// A run of unknown values, such as a table of numbers, says no more than two.
			default:
				values = append(values, value)
			}
		}
		if !r.take(",") {
			_ = closer != "" && r.take(closer)
			break
		}
	}
	return values
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// percentLiteral passes Ruby's %x(...) or %w[...], as far as its line goes.
func (r *reader) percentLiteral() string {
	start := min(r.at+len("%x("), len(r.code))
	r.at = start
	for r.at < len(r.code) && strings.IndexByte(")]}\n", r.code[r.at]) < 0 {
		r.at++
	}
	text := r.text[start:r.at]
	r.at = min(r.at+1, len(r.code))
	return text
}

var unescaped = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\'`, "'", `\\`, `\`, "\\\n", " ")

// literal passes a string, and returns what it holds.
func (r *reader) literal(embeds bool) string {
	quote, start := r.code[r.at], r.at
	for r.at < len(r.code) && r.code[r.at] == quote {
		r.at++
	}
	quotes := r.at - start
	for r.at < len(r.code) && r.code[r.at] == inString {
		r.at++
	}
	text := r.text[start+quotes : r.at]
	if text != "" {
		r.at = min(r.at+quotes, len(r.code))
	}
	var value strings.Builder
	for embeds && r.embed != "" {
		before, rest, opens := strings.Cut(text, r.embed)
		inner, after, closes := cutAtClosingBrace(rest)
		if !opens || !closes {
			break
		}
		within := r.reader(r.copied(inner))
		embedded := within.expression()
		if within.peek() != ' ' {
			embedded = command.Unknown
		}
		value.WriteString(before + strings.ReplaceAll(embedded, wordBreak, " "))
		text = after
	}
	return unescaped.Replace(value.String() + text)
}

// cutAtClosingBrace cuts a text at the first brace that closes none of its own.
func cutAtClosingBrace(text string) (before, after string, found bool) {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == '{':
			depth++
		case text[i] == '}' && depth == 0:
			return text[:i], text[i+1:], true
		case text[i] == '}':
			depth--
		}
	}
	return text, "", false
}
