package reach

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A large C project has thousands of targets that differ only in a source's name. They are followed as one.

const (
	compiledExtensions = ".c .cc .cpp .cxx .h .hh .hpp .o .lo .obj .d .java .class"
	// anyStem stands for the name of any of many files.
	anyStem = command.Several + command.Several
)

var notInFileNames = clue.BytesOf(`$=:;&|<>()"'\` + "`")

func isCompiled(word string) bool {
	return clue.Among(path.Ext(word), compiledExtensions) && word[0] != '-' && !notInFileNames.In(word)
}

// wildcardFor returns a file's name as a wildcard. Only the first few folders that it is asked about are kept.
func (m *maker) wildcardFor(file string) string {
	folder, _ := path.Split(file)
	if len(m.compiledFolders) < limit.CompiledFolders.Max {
		m.compiledFolders[folder] = true
	}
	if folder != "" && !m.compiledFolders[folder] {
		folder = anyStem + "/"
	}
	return folder + anyStem + path.Ext(file)
}

// withFewCompiled puts wildcards in place of a long list of a compiler's files.
func (m *maker) withFewCompiled(value string) string {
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
		if !isCompiled(word) {
			kept = append(kept, word)
		} else if wildcard := m.wildcardFor(word); !seen[wildcard] {
			seen[wildcard], kept = true, append(kept, wildcard)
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
	return m.wildcardFor(target)
}

var makeWildcards = strings.NewReplacer("%", "*", command.Unknown, "*", anyStem, "*")

// stemOf reports whether a pattern of make may match a word, and returns what its % stands for.
func stemOf(pattern, word string) (stem string, mayMatch bool) {
	wild := makeWildcards.Replace(pattern)
	if glob.Name(wild, word) {
		prefix, suffix, _ := strings.Cut(pattern, "%")
		return strings.TrimSuffix(strings.TrimPrefix(word, prefix), suffix), true
	}
	if !strings.Contains(word, anyStem) {
		return anyStem, false
	}
	// It may match some of the files that the word stands for, if what is known of their two ends agrees.
	prefix, suffix := endsOf(wild, "*")
	start, end := endsOf(word, anyStem)
	agrees := func(has func(text, part string) bool, a, b string) bool { return has(a, b) || has(b, a) }
	return start[min(len(prefix), len(start)):] + anyStem + end[:max(0, len(end)-len(suffix))],
		agrees(strings.HasPrefix, prefix, start) && agrees(strings.HasSuffix, suffix, end)
}

// endsOf returns what stands before the first wildcard and after the last. Without one, each is the whole.
func endsOf(word, wildcard string) (start, end string) {
	parts := strings.Split(word, wildcard)
	return parts[0], parts[len(parts)-1]
}

// anyVariable returns, under each choice, another of the variables that a name with a stem may be.
func (m *maker) anyVariable(name string) string {
	names := m.named(command.Pattern(name), false, slices.Sorted(maps.Keys(m.variables)))
	if chosen := m.choose(1 + len(names)); m.spend(len(m.variables)/4) && chosen < len(names) && names[chosen] != name {
		return m.variable(names[chosen])
	}
	return command.Unknown
}
