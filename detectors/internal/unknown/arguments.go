package unknown

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// isArgv reports whether a list is one program and its arguments.
func isArgv(list *tree.Node, at place) bool {
	h := at.hint
	if len(list.Kids) < 2 || h < bland || slices.ContainsFunc(list.Kids, func(kid *tree.Node) bool { return len(kid.Kids) > 0 }) {
		return false
	}
	words := list.Strings()
	if len(words) < 2 || !programName().MatchString(words[0]) || slices.Contains(words, "") && h < telling {
		return false
	}
	hasFlag := slices.ContainsFunc(words[1:], flag().MatchString)
	if !hasFlag && at.isSetting(words[0]) && (at.isSetting(words[1]) || isTechnical(words[1])) {
		return false
	}
	if h == telling {
		return true
	}
	if !slices.ContainsFunc(words, func(word string) bool { return !isCommandText(word, at) }) && !isKnown(words[0]) {
		return false // each is a command of its own
	}
	// Most lists of words are sets, such as of languages or files, so the second word has to tell.
	name, next, isProgramAlone := program.Name(words[0]), words[1], h >= leastForCall(words[:1])
	switch {
	case hasFlag:
		return isCall(words) || isProgramAlone
	case program.Of(name).Is(program.Subcommanded) && isSubcommand(next):
		return true
	case isKnown(name):
		return h >= entry || isTechnical(next) && !strings.Contains(next, "*") && (h == deed || isOnlyProgram(name)) || name == "make" && h == deed
	}
	return isProgramAlone && (h >= entry || !isTechnical(next))
}

// isArguments reports whether an entry could be arguments to a program beside it. A map of options is settings.
func isArguments(entry *tree.Node) bool {
	last := lastOf(Words(entry.Key))
	return isArgumentsKey(last) && (entry.Kind != tree.Map || strings.HasPrefix(last, "arg"))
}

// isSurelyArguments tells "args" and ["--all"] from options and parameters that may be anything's.
func isSurelyArguments(entry *tree.Node) bool {
	return strings.HasPrefix(lastOf(Words(entry.Key)), "arg") || slices.ContainsFunc(entry.Strings(), func(text string) bool {
		return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
			return flag().MatchString(word) || isScriptExtension(path.Ext(word)) || isCodeExtension(path.Ext(word))
		})
	})
}

// programsOf returns the entries of a map that are programs, each with the entries that are its arguments.
//
// "serverArgs" go to the program whose key has the word "server", and bare "args" to the first program.
// "jvmOptions", which name no key, go only if they look like arguments, and only to a bare program or a key that names a command.
func programsOf(node *tree.Node, at place) map[*tree.Node][]*tree.Node {
	var given, fields []*tree.Node
	for _, kid := range node.Kids {
		if !isArguments(kid) {
			fields = append(fields, kid)
		} else if len(kid.Strings()) > 0 {
			given = append(given, kid)
		}
	}
	if len(given) == 0 {
		return nil
	}
	areSure := slices.ContainsFunc(given, isSurelyArguments)
	var firstCommand, firstOpen, firstProgram *tree.Node
	byWord := map[string]*tree.Node{}
	for _, field := range fields {
		below := at.below(field.Key)
		if field.Kind != tree.Map && isCommand(field, below) || field.Kind == tree.String && areSure && below.hint >= bland && isOnlyProgram(program.Name(field.Text)) {
			firstCommand = cmp.Or(firstCommand, field)
			if below.hint >= entry || !strings.Contains(field.Text, " ") {
				firstOpen = cmp.Or(firstOpen, field)
			}
		} else if !takesArguments(field, below, areSure) {
			continue
		}
		firstProgram = cmp.Or(firstProgram, field)
		for _, word := range Words(field.Key) {
			byWord[word] = cmp.Or(byWord[word], field)
		}
	}
	programs := map[*tree.Node][]*tree.Node{}
	for _, entry := range given {
		words := slices.DeleteFunc(Words(entry.Key), isAnyProgramsWord)
		var owner *tree.Node
		switch {
		case len(words) < 2:
			owner = cmp.Or(firstCommand, firstProgram)
		case byWord[words[len(words)-2]] != nil:
			owner = byWord[words[len(words)-2]]
		case isSurelyArguments(entry):
			owner = firstOpen
		}
		if owner != nil {
			programs[owner] = append(programs[owner], entry)
		}
	}
	return programs
}

// takesArguments reports whether a field that is no command by itself is one with arguments beside it.
func takesArguments(field *tree.Node, at place, areSure bool) bool {
	switch {
	case at.hint >= entry, at.hint == deed && (areSure || isRunnerWord(lastOf(Words(field.Key)))):
		at.hint = max(at.hint, event) // the arguments tell as much as a key would
	case at.hint == bland && areSure && len(trimVariants(Words(field.Key))) < 2:
		at.hint = deed // "zorpPath" may be where zorp is, but "customRulesPath" is not a program's
	}
	return field.Kind == tree.String && isCommandText(field.Text, at)
}

func stringsOf(nodes []*tree.Node) []string {
	var texts []string
	for _, node := range nodes {
		texts = append(texts, node.Strings()...)
	}
	return texts
}
