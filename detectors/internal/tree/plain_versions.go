package tree

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

const release = `\d+(?:\.\d+){0,3}(?:[.-](?i:final|release|ga|jre|android|alpha|beta|rc|m)[.-]?\d*)?`

var (
	coordinates   = clue.Pattern(`^("[\w.-]+:[\w.-]+:)` + release + `"$`)
	gradleValue   = clue.Pattern(`^(?:\d+|"` + release + `(?:-SNAPSHOT)?"|"\d+[mg]"|VERSION_[\d_]+)$`)
	gradleSetting = clue.Pattern(`^(?:(?:java|language|api|ndk|buildTools|tool|kotlinCompilerExtension)V|JavaV|v)ersion$|` +
		`^(?:versionCode|versionName|(?:min|target|compile)Sdk(?:Version)?|jvmTarget|jvmToolchain|maxParallelForks|maxHeapSize)$`)
	gradleSwitch   = clue.Pattern(`^(?:(?:isM|m)inifyEnabled|(?:isS|s)hrinkResources|abortOnError|(?:allW|w)arningsAsErrors|showStandardStreams|failFast)$`)
	gradleVariable = clue.Pattern(`(?i)(?:version|versionCode|versionName|sdk)$`)
	namedVersion   = clue.Pattern(`^"[\w.-]+:[\w.-]+:\$\{?[\w.]+\}?"$`)
	versionWord    = clue.Pattern(`\b(?:get_)?version\b|\b(?:get_fullname|full_name)\b`)
	gemVersion     = clue.Pattern(`^"(?:[~<>=!]+ *)?\d+(?:\.\d+)*"$`)
	requirement    = clue.Pattern(`^("[A-Za-z][\w.-]*(?:\[[\w,-]+\])?) *(?:[~<>=!]=? *\d[\d.*]*,? *)+"$`)

	gemDeclarations  = setOf("gem add_dependency add_runtime_dependency add_development_dependency")
	requirementLists = setOf("install_requires setup_requires tests_require extras_require")
	describingLists  = setOf("classifiers keywords")
	versionLists     = setOf("versions.kt dependencies.kt deps.kt libs.kt")
	// A plain dependency is from a registry or the build itself, and is neither a processor nor on the build's own class path.
	plainDependency = clue.Pattern(`^(?:\w*[iI]mplementation|\w*[aA]pi|\w*[cC]ompileOnly|\w*[rR]untimeOnly)\(?(?:(?:platform|testFixtures|project)\()*` +
		`(?:(?:libs|projects)[\w.]+|"(?::[\w:-]+|[\w.-]+:[\w.-]+(?::[\w.-]+)?)")\)*$`)
	releaseString  = clue.Pattern(`^("(?:[\w.-]+:[\w.-]+:)?)` + release + `"$`)
	conditionWords = setOf("if while when switch")
)

// A mask returns what is left of a token that is plain or ends in a version, and "" for any other.
type mask func(ts tokens, i int) string

func masked(ts tokens, m mask) tokens {
	result := slices.Clone(ts)
	for i := range ts {
		if rest := m(ts, i); rest != "" {
			result[i].text = rest + "\x00"
		}
	}
	return result
}

// gradleMask finds the versions of dependencies and plugins, and settings that only those and other such settings read.
func gradleMask(ts tokens) mask {
	inDependencies, inCondition := make([]bool, len(ts)), make([]bool, len(ts))
	// names has, at the place of each value, the name that it is given to.
	names, isSet := make([]string, len(ts)), make([]bool, len(ts))
	for i, t := range ts {
		if t.within >= 0 {
			inDependencies[i], inCondition[i] = inDependencies[t.within], inCondition[t.within]
		}
		if t.text == "{" {
			inDependencies[i] = ts.text(i-1) == "dependencies" || ts.text(i-1) == "constraints"
		}
		inCondition[i] = inCondition[i] || t.text == "(" && conditionWords[ts.text(i-1)]
		if name := gradleTarget(ts, i, inDependencies[i]); name >= 0 && !inCondition[i] {
			names[i], isSet[name] = ts[name].text, true
		}
	}
	read, used := gradleReads(ts, names, isSet, inDependencies)
	return func(ts tokens, i int) string {
		text, name := ts[i].text, names[i]
		if match := coordinates().FindStringSubmatch(text); match != nil && inDependencies[i] && !inCondition[i] {
			return match[1]
		}
		switch {
		case name == "version" && ts.text(ts[i].within-1) == "plugins" && gradleValue().MatchString(text):
			return "="
		case name == "" || read[propertyOf(name)]:
		case text == "true" || text == "false":
			if gradleSwitch().MatchString(name) {
				return "="
			}
		// A variable that nothing here uses is there for another file, which may do anything with it.
		case gradleValue().MatchString(text) && (gradleSetting().MatchString(name) || used[propertyOf(name)]):
			return "="
		}
		return ""
	}
}

var valueEnds = setOf(", ) ] } apply")

// gradleTarget returns the place of the setting whose whole value is the token at i, or -1.
func gradleTarget(ts tokens, i int, inDependencies bool) int {
	name, last, next := i-1, ts.text(i-1), ts.text(i+1)
	if last == "=" || last == "(" || last == ":" && inDependencies || last == "." && strings.HasPrefix(ts[i].text, "VERSION_") {
		name--
	}
	if !ts.isWord(name) || !ts.isWord(i) && !ts.isString(i) || next != "" && next != "\n" && !valueEnds[next] || ts.text(name-1) == "def" && last == "(" {
		return -1
	}
	isLocalVersion := (ts.text(name-1) == "val" || ts.text(name-1) == "def") && ts.isString(i) && gradleValue().MatchString(ts[i].text)
	if text := ts[name].text; gradleSetting().MatchString(text) || gradleSwitch().MatchString(text) || last == "=" && (isLocalVersion || gradleVariable().MatchString(text)) {
		return name
	}
	return -1
}

// propertyOf gives a property and its getter one name.
func propertyOf(word string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(word), "get"), "is")
}

// gradleReads returns the names whose values may reach code, and those that coordinates or settings use.
func gradleReads(ts tokens, names []string, isSet, inDependencies []bool) (read, used map[string]bool) {
	read, used = map[string]bool{}, map[string]bool{}
	sources := map[string][]string{}
	var pending []string
	for i, t := range ts {
		if isSet[i] || !ts.isWord(i) && !ts.isString(i) {
			continue
		}
		words := anyWord().FindAllString(t.text, -1)
		if len(words) > 1 && !strings.Contains(t.text, "$") {
			continue
		}
		isCoordinate := inDependencies[i] && namedVersion().MatchString(t.text)
		for _, word := range words {
			switch word = propertyOf(word); {
			case isCoordinate:
				used[word] = true
			case names[i] != "" && len(words) == 1:
				used[word] = used[word] || gradleSetting().MatchString(names[i])
				sources[propertyOf(names[i])] = append(sources[propertyOf(names[i])], word)
			default:
				pending = append(pending, word)
			}
		}
	}
	for i := 0; i < len(pending); i++ {
		if name := pending[i]; !read[name] {
			read[name], pending = true, append(pending, sources[name]...)
		}
	}
	return read, used
}

// ownVersionMask finds the version in setup() or a gemspec, if the file does not read it back.
func ownVersionMask(all tokens) mask {
	uses := 0
	for i, t := range all {
		if versionWord().MatchString(t.text) || t.text == "setup" && all.text(i-1) == "def" {
			uses++
		}
	}
	return func(ts tokens, i int) string {
		name, next := i-2, ts.text(i+1)
		if ts.text(name) == " " {
			name--
		}
		if uses != 1 || ts.text(i-1) != "=" || ts.text(name) != "version" || !ownVersion().MatchString(ts[i].text) {
			return ""
		}
		if ts.text(ts[i].within-1) == "setup" && valueEnds[next] || ts.text(name-1) == "." && next == "\n" {
			return "="
		}
		return ""
	}
}

// withoutDependencies drops the lines of a project's dependencies block that each declare a plain one.
func withoutDependencies(ts tokens) (kept tokens) {
	for i := 0; i < len(ts); i++ {
		open, end := ts[i].within, i
		if ts.text(open-1) == "dependencies" && ts.text(open) == "{" && ts[open].within < 0 && (i == open+1 || ts.text(i-1) == "\n") {
			var line strings.Builder
			for ; end < ts[open].partner && ts.text(end) != "\n"; end++ {
				line.WriteString(ts[end].text)
			}
			if plainDependency().MatchString(line.String()) {
				if i = end; ts.text(end) != "\n" {
					i--
				}
				continue
			}
		}
		if len(kept) > 0 && ts[i].text == "}" && ts.text(ts[i].partner-1) == "dependencies" && kept[len(kept)-1].text == "\n" {
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, ts[i])
	}
	return kept
}

// constantMask finds the versions in a list of constants, as Gradle's build logic keeps them.
func constantMask(ts tokens, i int) string {
	if match := releaseString().FindStringSubmatch(ts[i].text); match != nil && ts.text(i-1) == "=" && (ts.text(i-3) == "val" || ts.text(i-5) == "val") {
		return match[1]
	}
	return ""
}

// gemMask finds the one or two constraints that follow a gem's name.
func gemMask(ts tokens, i int) string {
	if !ts.isString(i) || !gemVersion().MatchString(ts[i].text) {
		return ""
	}
	for name := i - 2; name >= i-4 && ts.isString(name) && ts.text(name+1) == ","; name -= 2 {
		if gemDeclarations[ts.text(name-2)] {
			return "="
		}
	}
	return ""
}

// requirementMask finds the constraints within the lists of requirements that setup() is given.
func requirementMask(ts tokens, i int) string {
	open := ts[i].within
	if !ts.isString(i) || ts.text(open) != "[" {
		return ""
	}
	if ts.text(open-1) == ":" {
		open = ts[open].within
	}
	if match := requirement().FindStringSubmatch(ts[i].text); match != nil && ts.text(open-1) == "=" && requirementLists[ts.text(open-2)] {
		return match[1]
	}
	return ""
}

// installMask finds the constraints among the arguments of nox's session.install.
func installMask(ts tokens, i int) string {
	open := ts[i].within
	if ts.text(open) != "(" || ts.text(open-1) != "install" || ts.text(open-3) != "session" || i > open+1 && ts.text(i-1) != "," || !valueEnds[ts.text(i+1)] {
		return ""
	}
	if match := requirement().FindStringSubmatch(ts[i].text); match != nil {
		return match[1]
	}
	return ""
}

// withoutClassifiers drops the texts, and the commas, in the lists by which setup() describes a project.
func withoutClassifiers(ts tokens) tokens {
	isPlain := map[int]bool{}
	for open, t := range ts {
		if ts.text(open-1) == "." && (describingLists[t.text] || t.text == "metadata") {
			// The file reads them back.
			return ts
		}
		if t.text == "[" && ts.text(open-1) == "=" && describingLists[ts.text(open-2)] && ts.text(t.within-1) == "setup" && valueEnds[ts.text(t.partner+1)] {
			isPlain[open] = !slices.ContainsFunc(ts[open+1:t.partner], func(t token) bool { return t.text != "," && t.text[0] != '"' })
		}
	}
	return ts.without(func(i int) bool { return isPlain[ts[i].within] })
}
