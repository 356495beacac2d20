package unknown

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

var (
	// An interpreter is fed from a pipe, or a substitution starts a program.
	pipeToShell  = clue.Pattern(`[^|\s]\s*\|\s*(sudo\s+)?(\S*/)?((ba|z|da)?sh|python3?|perl|ruby|node|iex|pwsh)(\s+-|\s*$|\s*[;&)"'])`)
	substitution = clue.Pattern(`[$<]\(\s*([^\s()]+\s[^()]*)\)|\x60([^\x60]+)\x60`)
	operator     = clue.Pattern(`\s(&&|\|\|?)\s|&&|;\s`)
	redirection  = clue.Pattern(`\s(\d?>>?\s*[/~$]|2>&1|>>\s*\S)`)
	placeholder  = clue.Pattern(`\$?\{\{[^{}]*\}\}|\$\{[^{}]*\}|\$\(\w+\)|%\w+%`)
	assignment   = clue.Pattern(`^[A-Za-z_]\w*=`)
	programName  = clue.Pattern(`^([A-Za-z]:\\)?[\w.~$/\\+@-]*[A-Za-z][\w./\\+-]*$`)
	flag         = clue.Pattern(`^--?[A-Za-z][\w-]*(=|$)`)
)

// isCommandText judges a string, which may be a script of many lines.
func isCommandText(text string, h hint) bool {
	if h == prose {
		return false
	}
	if strings.HasPrefix(text, "#!/") {
		return h >= bland
	}
	lines, commands := 0, 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if lines++; isCommandLine(line, h) {
			commands++
		}
	}
	// A long text that quotes a command is still a text.
	return commands > 0 && (h >= deed || 2*commands >= lines)
}

func isCommandLine(line string, h hint) bool {
	line = placeholder().ReplaceAllString(line, "$$v")
	words := commandWords(line)
	if len(words) == 0 {
		return false
	}
	if isSentence(words) {
		return h == telling && isCall(words) || isLoop(words)
	}
	if pipeToShell().MatchString(line) && len(words) > 1 && programName().MatchString(words[0]) {
		return true
	}
	if h < fileSet {
		return false
	}
	if isInvocation(words, h) || isLoop(words) || isCall(words) && redirection().MatchString(line) {
		return true
	}
	for _, inner := range substitution().FindAllStringSubmatch(line, -1) {
		if isInvocation(commandWords(inner[1]), deed) || isCall(words) && isInvocation(commandWords(inner[2]), fileSet) {
			return true
		}
	}
	return isChain(line, h)
}

func isLoop(words []string) bool {
	last := words[len(words)-1]
	return (words[0] == "for" || words[0] == "while") && last == "done" && slices.Contains(words, "do") || words[0] == "if" && last == "fi"
}

// isChain recognises commands joined by shell operators. Conditions and version ranges use the same signs.
func isChain(line string, h hint) bool {
	parts := operator().Split(line, -1)
	if len(parts) < 2 {
		return false
	}
	allCalls, withArguments := true, 0
	for _, part := range parts {
		words := commandWords(part)
		if len(words) > 1 && isInvocation(words, h) {
			return true
		}
		allCalls = allCalls && len(words) > 0 && isCall(words)
		if len(words) > 1 {
			withArguments++
		}
	}
	return allCalls && (h >= deed || withArguments > 0 && strings.Contains(line, "&&") || withArguments == len(parts) && strings.Contains(line, "|"))
}

// commandWords returns the words of a command from its program on.
func commandWords(line string) []string {
	// Many tools mark a shell command with one of these.
	for _, mark := range []string{"! ", "!", "$ ", "& ", "exec:", "shell:", "cmd:", "run:", "sh:", "(", "`"} {
		if rest, ok := strings.CutPrefix(line, mark); ok && strings.Contains(rest, " ") {
			line = rest
		}
	}
	words := strings.Fields(line)
	for len(words) > 1 && assignment().MatchString(words[0]) {
		words = words[1:]
	}
	if len(words) > 0 {
		words[0] = strings.Trim(words[0], `"';`)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// isInvocation judges one program and its arguments.
func isInvocation(words []string, h hint) bool {
	if len(words) == 0 || h == telling && len(words) == 1 && isChoice(strings.ToLower(words[0])) {
		return false
	}
	if h == telling && words[0][0] != '-' && !strings.Contains(words[0], "://") && len(words) > 1 {
		return strings.ContainsFunc(words[0], unicode.IsLetter) || words[0] == "." || words[0] == "["
	}
	if words[0] == "." && len(words) == 2 {
		return isScriptExtension(path.Ext(words[1]))
	}
	if !programName().MatchString(words[0]) || words[0][0] == '-' {
		return false
	}
	if len(words) == 1 {
		return isProgramAlone(words[0], h)
	}
	name, arguments := baseName(words[0]), words[1:]
	technical := slices.ContainsFunc(arguments, isTechnical)
	switch {
	case name == "source":
		return technical
	case isMultiTool(name) && isSubcommand(arguments[0]), isKnown(name) && technical:
		return true
	case isScriptExtension(path.Ext(name)), isExplicitPath(words[0]) && !isExplicitPath(arguments[0]):
		return h >= bland
	case !isCall(words):
		return h >= deed && isKnown(name) && words[0] == name
	case isProgram(name), name == "make", name == "echo":
		return h >= bland && !isLanguage(name) && !unicode.IsDigit(rune(arguments[0][0])) && !isKnown(arguments[0]) || h >= deed
	}
	return h >= entry || h == deed && (technical || isKnown(name) || isSubcommand(arguments[0]) || strings.ContainsAny(words[0], "-_/")) ||
		h == bland && slices.ContainsFunc(arguments, flag().MatchString)
}

func isProgramAlone(word string, h hint) bool {
	name := baseName(word)
	extension := strings.ToLower(path.Ext(word))
	switch {
	case h < bland, isFunctionWord(word), strings.HasSuffix(word, "/"), word == extension:
		return false
	case isScriptExtension(extension):
		// Such a name alone may be a host, as in "example.sh".
		return h > bland || strings.ContainsAny(word, `/\`)
	case isCodeExtension(extension):
		return h >= entry || h == deed && strings.Contains(word, "/") && word[0] != '@'
	case extension != "" && !isKnown(name):
		return h == telling && !isDataExtension(extension) && strings.Contains(word, "/")
	case h == bland:
		return strings.HasSuffix(path.Dir(word), "bin") && isExplicitPath(word)
	case h == deed:
		return isExplicitPath(word) && strings.Contains(path.Dir(word), "bin") || strings.HasPrefix(word, "./") || name == "make"
	case h == entry:
		return isKnown(name) || strings.Contains(word, "/")
	}
	return h == telling || !isChoice(name) && !isTableWord(name) && word == strings.ToLower(word)
}

// isCall reports whether words could be a program that nobody has heard of and its arguments.
func isCall(words []string) bool {
	first := words[0]
	if !programName().MatchString(first) || first[0] == '-' || first[0] == '$' || isFunctionWord(first) || first == "all" || first == "inherit" ||
		unicode.IsUpper(rune(first[0])) && !strings.ContainsAny(first, `-/\`) {
		return false
	}
	return len(words) == 1 || !strings.ContainsAny(words[1][:1], "=<>!^~(|") || strings.HasPrefix(words[1], "~/")
}

// isSentence tells prose from a command by its small words and its full stop. What is quoted or follows a flag is an argument.
func isSentence(words []string) bool {
	if name := baseName(words[0]); words[0] == "echo" || name == "printf" || isExplicitPath(words[0]) {
		return false
	}
	small := 0
	for _, word := range words {
		if strings.ContainsAny(word[:min(1, len(word))], `"'|&`) || flag().MatchString(word) {
			return small > 1
		}
		if isFunctionWord(strings.ToLower(word)) {
			small++
		}
	}
	capital := strings.IndexFunc(words[0], unicode.IsUpper) == 0 && !strings.ContainsAny(words[0], `-/\.`)
	return small > 1 || small == 1 && (capital || len(words) > 2 && !slices.ContainsFunc(words, isTechnical))
}

// isTechnical reports whether an argument is a flag, a path, a URL, a variable or quoted.
func isTechnical(word string) bool {
	extension := path.Ext(word)
	return flag().MatchString(word) || word == "." || strings.ContainsAny(word, `/\$"`) || strings.HasPrefix(word, "'") ||
		isScriptExtension(extension) || isCodeExtension(extension) || isDataExtension(extension)
}

func isExplicitPath(word string) bool {
	start, rest, ok := strings.Cut(strings.ReplaceAll(word, `\`, "/"), "/")
	return ok && (start == "." || start == ".." || start == "~" || strings.HasPrefix(start, "$") || strings.HasSuffix(start, ":") && !strings.HasPrefix(rest, "/") ||
		start == "" && strings.Contains(rest, "bin/") || start == "" && (strings.HasPrefix(rest, "tmp/") || strings.HasPrefix(rest, "opt/")))
}

func isKnown(name string) bool { return isProgram(name) || isCommonProgram(name) || isMultiTool(name) }

// baseName returns a program's name without its folder, ".exe" or version.
func baseName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	if bare := strings.TrimSuffix(name, ".exe"); isKnown(bare) {
		return bare
	}
	if bare := strings.TrimRight(name, "0123456789."); isKnown(bare) {
		return bare
	}
	return name
}
