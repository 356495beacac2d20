package unknown

import (
	"slices"
	"strings"
	"unicode"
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
)

func hintOf(keys []string) hint {
	const farthest = 3 // keys from the value that still say something of it
	keys = keys[max(0, len(keys)-2*farthest):]
	own, isPath := bland, slices.Contains(keys, "path")
	for ; len(keys) > 0; keys = keys[:len(keys)-1] {
		words := keyWords(keys[len(keys)-1])
		if words = trimVariants(words); len(words) > 0 || !isVariantKey(keys[len(keys)-1]) {
			own = hintOfWords(words)
			break
		}
	}
	if len(keys) == 0 || own < bland {
		return own
	}
	if key := keys[len(keys)-1]; strings.Contains(key, "/") && !strings.Contains(key, ":") {
		own = bland // a path or a qualified name, whose last word is chance
	}
	if own == bland && strings.Contains(keys[len(keys)-1], "*") {
		own = deed // a file pattern often leads to what is run on such files
	}
	for distance := 1; distance < min(len(keys), farthest); distance++ {
		words := keyWords(keys[len(keys)-1-distance])
		switch above := hintOfWords(words); {
		case above == prose && own < event:
			return prose
		case slices.ContainsFunc(words, isPackageWord) && (own <= event || isPath):
			return label // the keys here are names of packages, whatever they say
		case above == event && distance == 1:
			own = max(own, entry)
			if isEventKey(keys[len(keys)-1]) {
				own = max(own, event)
			}
		case above >= event, above >= deed && distance == 1:
			own = max(own, deed)
		}
	}
	return own
}

func isEventKey(key string) bool {
	return slices.ContainsFunc(keyWords(key), func(word string) bool { return isMoment(word) || strings.HasSuffix(word, "ed") })
}

func isVariantKey(key string) bool { return len(keyWords(key)) > 0 || key == "" }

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
	case isDeedWord(last), isEventStart(last), slices.ContainsFunc(words, isCommandWord), slices.ContainsFunc(words, isTableWord):
		return deed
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

// keyWords returns the last words of a key, which are the ones that tell.
func keyWords(key string) []string {
	const longest = 100
	return Words(key[max(0, len(key)-longest):])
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
