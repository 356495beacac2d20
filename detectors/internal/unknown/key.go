package unknown

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/holdgate/holdgate/detectors/internal/program"
)

// A hint is what keys say of their value. From bland on, each asks less of the value than the last.
type hint uint8

const (
	prose   hint = iota // documentation or a refusal, whatever it quotes
	label               // a name or a pattern
	fileSet             // files to pick or leave
	bland
	deed    // something to do, which may be a command or a choice
	entry   // one among commands, or a setting of theirs
	event   // an event, or a table of commands
	telling // a command
	never   // more than any key says
)

// A key is what one key says by itself.
type key struct {
	hint hint
	// ofPackages is set if the keys below are names of packages.
	ofPackages bool
	// ofModules is set if the values below are modules or folders, ofLooks if they are styles,
	// and ofCode if they describe something that a tool loads or starts.
	ofModules, ofLooks, ofCode bool
	// ofAliases is set if they are modules or else commands, and ofPage if "scripts" below are a web page's.
	ofAliases, ofPage bool
}

// A place is what the keys that lead to a value say of it: its own, and the two above.
type place struct {
	hint hint
	// A word alone is a choice where takesWords is set, a colour is no program where takesStyles is,
	// and a path alone is only read where takesPaths is.
	takesWords, takesStyles, takesPaths bool
	// mayBeAlias is set where a path may also be a command's, under a short name.
	mayBeAlias bool
	// folder is the key if it is a plural such as "hooks". A path that ends in it is where they are kept.
	folder string
	// inHelp is set in a file that is named for help.
	inHelp bool
	// keys are the value's own and its parent's.
	keys [2]key
	// file is what the file's name says, as if it stood above every key.
	file key
}

// top is the place of a whole file.
var top = place{hint: bland, keys: [2]key{{hint: bland}, {hint: bland}}, file: key{hint: bland}}

func placeOf(keys ...string) place {
	at := top
	for _, name := range keys {
		at = at.below(name)
	}
	return at
}

func hintOf(name string) hint { return top.below(name).hint }

// below returns the place of the entry that is called name.
func (p place) below(name string) place {
	words := Words(name)
	parent, grandparent := p.keys[0], p.keys[1]
	p.keys = [2]key{readKey(words), parent}
	own := trimVariants(words)
	if len(own) == 0 && (len(words) > 0 || name == "") {
		if name == "path" && grandparent.ofPackages {
			p.hint = min(p.hint, label)
		}
		p.takesPaths = p.takesPaths || parent.ofModules
		return p
	}
	if strings.HasPrefix(name, ".") && parent.ofModules || name == "scripts" && parent.ofPage {
		p.keys[0].ofModules = true // as in exports: {"./x": {require: ...}}
	}
	p.hint = hintUnder(hintOfKey(name, own), slices.ContainsFunc(own, isEventWord), parent, grandparent)
	if p.file.hint < bland && p.hint < telling && !slices.ContainsFunc(own, isEventWord) {
		p.hint = min(p.hint, p.file.hint)
	}
	if p.inHelp && p.hint < deed {
		p.hint = min(p.hint, label)
	}
	// In a table of commands, a key may be any name.
	self, last := readKey(own), lastOf(own)
	isTask := parent.hint == event && !parent.ofModules || grandparent.hint == event
	p.takesWords, p.takesStyles = !isTask && isStageWord(last), !isTask && (parent.ofLooks || p.file.ofLooks)
	if p.folder = ""; !isTask && isTableWord(name) {
		p.folder = name
	}
	p.mayBeAlias = parent.ofAliases && !strings.ContainsAny(name[:1], "@~#$")
	namesSource := (self.ofModules || p.keys[0].ofModules && parent.ofPage || p.hint < entry && isSourceWord(last)) && !parent.ofCode && !grandparent.ofCode
	p.takesPaths = !isTask && (namesSource || self.hint < telling && parent.ofModules)
	return p
}

// isSetting reports whether a value that could name a program is what its place usually takes.
func (p place) isSetting(text string) bool {
	extension := strings.ToLower(path.Ext(text))
	switch {
	case isStyle(text):
		return p.takesWords || p.takesStyles || !isKnown(text)
	case !programName().MatchString(text):
		return false
	case extension == "" && !strings.ContainsAny(text, `/\`):
		return p.takesWords && !isKnown(program.Name(text))
	}
	folders := strings.Split(path.Clean(text), "/")
	switch {
	case headOf([]string{text}) == executable:
		return false
	case path.Base(text) == p.folder:
		return true
	case !p.takesPaths, isScriptExtension(extension), isOnlyProgram(program.Name(text)), isToolFolder(folders[0]) && len(folders) > 1:
		return false
	case extension == "":
		return !p.mayBeAlias || slices.ContainsFunc(folders, isSourceFolder)
	}
	return isModuleExtension(extension) || slices.Contains(folders, "src")
}

func readKey(words []string) key {
	read := key{hint: hintOfWords(words), ofPackages: slices.ContainsFunc(words, isPackageWord)}
	subject := lastOf(words)
	read.ofLooks = isLookWord(subject) && read.hint < deed
	read.ofCode = isLoadedWord(subject) || isRunnerWord(subject)
	read.ofAliases, read.ofPage = subject == "alias" || subject == "aliases", isPageWord(subject)
	read.ofModules = isModuleWord(subject) || subject == "scripts" && isPageWord(lastOf(words[:len(words)-1]))
	return read
}

func lastOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func hintOfKey(name string, words []string) hint {
	own := hintOfWords(words)
	if own > bland && strings.Contains(name, "/") && !strings.Contains(name, ":") {
		own = bland // a path or a qualified name, whose last word is chance
	}
	if own == bland && strings.Contains(name, "*") {
		own = deed // a file pattern often leads to what is run on such files
	}
	return own
}

// hintUnder returns what a key's hint becomes under the two keys above it.
func hintUnder(own hint, isEvent bool, parent, grandparent key) hint {
	if own < bland {
		return own
	}
	for distance, above := range []key{parent, grandparent} {
		switch {
		case above.hint == prose && own < event:
			return prose
		case above.ofPackages && own <= event:
			return label // the keys here are names of packages, whatever they say
		case above.hint == event && distance == 0 && isEvent:
			own = max(own, event)
		case above.hint == event && distance == 0:
			own = max(own, entry)
		case above.hint >= event, above.hint >= deed && distance == 0:
			own = max(own, deed)
		}
	}
	return own
}

func isEventWord(word string) bool { return isMoment(word) || strings.HasSuffix(word, "ed") }

func trimVariants(words []string) []string {
	for len(words) > 0 && isVariantWord(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words
}

// hintOfWords goes mostly by the last word, which is what the others describe: "commandTimeout" is a timeout.
func hintOfWords(words []string) hint {
	if len(words) == 0 {
		return bland
	}
	first, last := words[0], words[len(words)-1]
	isEvent := len(words) > 1 && (isEventStart(first) || isEventStart(words[len(words)-2]))
	switch {
	case isProseWord(last), isRefusalWord(first):
		return prose
	case last == "prerelease", last == "run" && (first == "default" || first == "dry"):
		return label
	case isCommandWord(last) && !isEvent, isEvent && isCommandWord(last) && !isMoment(last):
		return telling
	case isTableWord(last), isEvent && isMoment(last), isJoinedEvent(last):
		return event
	case isStartWord(last):
		return entry
	case isEvent:
		return deed
	case isLabelWord(last), isPackageWord(last):
		return label
	case isFileSetWord(last), isFileSetWord(first):
		return fileSet
	case strings.HasSuffix(last, "command"), strings.HasSuffix(last, "cmd"), isCommandWord(first) && isMoment(last):
		return telling
	case (last == "format" || last == "fmt") && isShownWord(lastOf(words[:len(words)-1])):
		return bland
	case isDeedWord(last), isEventStart(last), slices.ContainsFunc(words, isCommandWord), slices.ContainsFunc(words, isTableWord):
		return deed
	case slices.Contains(words, "glob"), slices.Contains(words, "globs"):
		return fileSet
	}
	return bland
}

// isJoinedEvent recognises "postinstall" and "onload".
func isJoinedEvent(word string) bool {
	for end := range min(len(word), len("before")+1) {
		if isEventStart(word[:end]) && isMoment(word[end:]) {
			return true
		}
	}
	return false
}

// Words splits a key in any style, such as "php.validate.executablePath", into lower-case words without digits.
func Words(key string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range key {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}
