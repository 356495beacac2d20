package reach

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A large C project has thousands of targets that differ only in a source's name. They are followed as one.

const (
	compiledExtensions = ".c .cc .cpp .cxx .h .hh .hpp .o .lo .obj .d .java .class"
	// anyStem stands for the folders and the name of any of many files.
	anyStem = command.Several + command.Several
)

var notInFileNames = clue.BytesOf(`$=:;&|<>()"'\` + "`")

func isCompiled(word string) bool {
	return clue.Among(path.Ext(word), compiledExtensions) && word[0] != '-' && !notInFileNames.In(word)
}

// withFewCompiled puts a wildcard for each extension in place of a long list of a compiler's files.
func withFewCompiled(value string) string {
	count := 0
	for word := range strings.FieldsSeq(value) {
		if isCompiled(word) {
			count++
		}
	}
	if count <= limit.CompiledFiles.Max {
		return value
	}
	var kept []string
	seen := map[string]bool{}
	for word := range strings.FieldsSeq(value) {
		if extension := path.Ext(word); !isCompiled(word) {
			kept = append(kept, word)
		} else if !seen[extension] {
			seen[extension], kept = true, append(kept, anyStem+extension)
		}
	}
	return strings.Join(kept, " ")
}

// asOneOfMany returns the wildcard for a compiler's file that has no rule of its own, once many such have been wanted.
func (m *maker) asOneOfMany(target string) string {
	if !isCompiled(target) || m.rules[target] != nil {
		return target
	}
	if len(m.compiled) < limit.CompiledFiles.Max {
		m.compiled[target] = true
	}
	if m.compiled[target] {
		return target
	}
	return anyStem + path.Ext(target)
}

var makeWildcards = strings.NewReplacer("%", "*", command.Unknown, "*", anyStem, "*")

// stemOf reports whether a pattern of make may match a word, and returns what its % stands for.
func stemOf(pattern, word string) (stem string, mayMatch bool) {
	prefix, suffix, _ := strings.Cut(pattern, "%")
	wild := makeWildcards.Replace(pattern)
	if glob.Name(wild, word) {
		return strings.TrimSuffix(strings.TrimPrefix(word, prefix), suffix), true
	}
	return anyStem, strings.Contains(word, anyStem) && path.Ext(wild) == path.Ext(word)
}
