package unknown

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// A head is what the first word of a call looks like.
type head uint8

const (
	knownProgram head = iota // curl
	knownWord                // watch, which is also an ordinary word
	executable               // tools/x.sh, /usr/bin/x
	local                    // ./x, x.sh, which may be a host, and make
	sourceFile               // tools/x.py
	otherPath                // tools/x, x.py
	compoundName             // zorp-fmt
	plainName                // zorp
	otherWord                // Zorp, $X
	noProgram                // auto, x.json, 12
)

// A tail is the most telling of the words that follow a head.
type tail uint8

const (
	alone tail = iota
	withWords
	withOperand // a path, URL, variable, quoted text or common subcommand
	withFlag
)

var (
	assignment  = clue.Pattern(`^[A-Za-z_]\w*=`)
	programName = clue.Pattern(`^([A-Za-z]:\\)?([\w.~$/\\+@][\w.~$/\\+@-]*)?[A-Za-z][\w./\\+-]*$`)
	flag        = clue.Pattern(`^--?[A-Za-z][\w-]*(=|$)`)
	// Many tools mark a shell command with one of these.
	shellMark = clue.Pattern(`^(?:! ?|[$&] |(?:exec|shell|cmd|run|sh):|[(\x60])+(.* .*)`)
)

// commandWords returns the words of a command from its program on.
func commandWords(line string) []string {
	words := strings.Fields(shellMark().ReplaceAllString(line, "$1"))
	for len(words) > 1 && assignment().MatchString(words[0]) {
		words = words[1:]
	}
	if len(words) > 0 {
		words[0] = strings.Trim(words[0], `"';`)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

func headOf(words []string) head {
	word := words[0]
	name, extension := program.Name(word), strings.ToLower(path.Ext(word))
	switch {
	case len(words) == 1:
		return headAlone(word, name, extension)
	case word == "." && (isExplicitPath(words[1]) || isScriptExtension(path.Ext(words[1]))):
		return knownProgram
	case word[0] == '-', strings.Contains(word, "://"), !strings.ContainsFunc(word, unicode.IsLetter) && word != "[" && word != ".":
		return noProgram
	case !programName().MatchString(word):
		return otherWord
	case isOnlyProgram(name) && !isLanguage(name) && isCall(words) && !isKnown(words[1]) && !unicode.IsDigit(rune(words[1][0])):
		return knownProgram // and no list of programs, or a version
	case isKnown(name) && (word == name || tailOf(words) > withWords):
		return knownWord
	case isScriptExtension(extension), isExplicitPath(word) && !isExplicitPath(words[1]):
		return local
	case !isCall(words):
		return otherWord
	case strings.ContainsAny(word, "-_/"):
		return compoundName
	}
	return plainName
}

func headAlone(word, name, extension string) head {
	inFolder, isCode := strings.ContainsAny(word, `/\`), isCodeExtension(extension)
	switch {
	case !programName().MatchString(word), isPlainWord(word), strings.HasSuffix(word, "/"), word == extension, isDataExtension(extension):
		return noProgram
	case isScriptExtension(extension) && inFolder, extension == "" && isExplicitPath(word) && strings.HasSuffix(path.Dir(word), "bin"):
		return executable
	case isCode && inFolder && word[0] != '@':
		return sourceFile
	case extension != "" && !isCode && !isScriptExtension(extension) && !isKnown(name):
		if inFolder {
			return otherWord
		}
		return noProgram // a host or a dotted name
	case isScriptExtension(extension), word == "make", strings.HasPrefix(word, "./") && !isUsualFolder(name),
		isExplicitPath(word) && strings.Contains(path.Dir(word), "bin"):
		return local
	case strings.Contains(word, "/"), isCode:
		return otherPath
	case isKnown(name):
		return knownWord
	case word != strings.ToLower(word):
		return otherWord
	}
	return plainName
}

func tailOf(words []string) tail {
	switch arguments := words[1:]; {
	case len(arguments) == 0:
		return alone
	case slices.ContainsFunc(arguments, flag().MatchString):
		return withFlag
	case slices.ContainsFunc(arguments, isTechnical), isSubcommand(arguments[0]) && !isAlsoWord(program.Name(words[0])):
		return withOperand
	}
	return withWords
}

// isCall reports whether words could be a program that nobody has heard of and its arguments.
func isCall(words []string) bool {
	first := words[0]
	if !programName().MatchString(first) || first[0] == '$' || isFunctionWord(first) || first == "all" || first == "inherit" ||
		unicode.IsUpper(rune(first[0])) && !strings.ContainsAny(first, `-/\`) {
		return false
	}
	return len(words) == 1 || !strings.ContainsAny(words[1][:1], "=<>!^~(|") || strings.HasPrefix(words[1], "~/")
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

func isKnown(name string) bool { return program.Known(name) && !isOrdinaryWord(name) }

// isOnlyProgram reports whether a name is a known program's and hardly anything else.
func isOnlyProgram(name string) bool {
	return isKnown(name) && !isAlsoWord(name) && !program.Of(name).Is(program.Subcommanded|program.Agent)
}
