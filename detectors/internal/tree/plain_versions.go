package tree

import (
	"slices"
	"strings"
)

const release = `\d+(?:\.\d+){0,3}(?:[.-](?i:final|release|ga|jre|android|alpha|beta|rc|m)[.-]?\d*)?`

var (
	coordinates   = lazyPattern(`^("[\w.-]+:[\w.-]+:)` + release + `"$`)
	gradleValue   = lazyPattern(`^(?:true|false|\d+|"` + release + `(?:-SNAPSHOT)?"|"\d+[mg]"|VERSION_[\d_]+)$`)
	gradleSetting = lazyPattern(`(?i)(?:version|versionCode|versionName|sdk|jvmTarget|jvmToolchain|maxParallelForks|maxHeapSize|minifyEnabled|` +
		`shrinkResources|abortOnError|warningsAsErrors|showStandardStreams|failFast)$`)
	gemVersion  = lazyPattern(`^"(?:[~<>=!]+ *)?\d+(?:\.\d+)*"$`)
	requirement = lazyPattern(`^("[A-Za-z][\w.-]*(?:\[[\w,-]+\])?) *(?:[~<>=!]=? *\d[\d.*]*,? *)+"$`)

	gemDeclarations  = setOf("gem add_dependency add_runtime_dependency add_development_dependency")
	requirementLists = setOf("install_requires setup_requires tests_require extras_require")
	versionLists     = setOf("versions.kt dependencies.kt deps.kt libs.kt")
	// A plain dependency is from a registry or the build itself, and is neither a processor nor on the build's own class path.
	plainDependency = lazyPattern(`^(?:\w*[iI]mplementation|\w*[aA]pi|\w*[cC]ompileOnly|\w*[rR]untimeOnly)\(?(?:(?:platform|testFixtures|project)\()*` +
		`(?:(?:libs|projects)[\w.]+|"(?::[\w:-]+|[\w.-]+:[\w.-]+(?::[\w.-]+)?)")\)*$`)
	releaseString  = lazyPattern(`^("(?:[\w.-]+:[\w.-]+:)?)` + release + `"$`)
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

// gradleMask finds the versions of dependencies and plugins, and well-known settings that no condition or address reads.
func gradleMask(ts tokens) mask {
	// block has the name of the nearest braces around each opener's content.
	block, inCondition, tested := make([]string, len(ts)), make([]bool, len(ts)), map[string]bool{}
	for i, t := range ts {
		if t.within >= 0 {
			block[i], inCondition[i] = block[t.within], inCondition[t.within]
		}
		if t.text == "{" {
			block[i] = ts.text(i - 1)
		}
		inCondition[i] = inCondition[i] || t.text == "(" && conditionWords[ts.text(i-1)]
		if inCondition[i] || ts.text(i+1) == "==" || ts.text(i+1) == "!=" || ts.text(i-1) == "+" {
			tested[t.text] = true
		}
		if ts.isString(i) && strings.Contains(t.text, "://") {
			for _, word := range anyWord().FindAllString(t.text, -1) {
				tested[word] = true
			}
		}
	}
	return func(ts tokens, i int) string {
		text, name := ts[i].text, i-1
		if inCondition[i] {
			return ""
		}
		if match := coordinates().FindStringSubmatch(text); match != nil && (block[i] == "dependencies" || block[i] == "constraints") {
			return match[1]
		}
		if last := ts.text(name); last == "=" || last == "(" || last == ":" || last == "." && strings.HasPrefix(text, "VERSION_") {
			name--
		}
		next := ts.text(i + 1)
		if ts.isWord(name) && !tested[ts.text(name)] && gradleValue().MatchString(text) && gradleSetting().MatchString(ts.text(name)) &&
			(next == "" || next == "\n" || next == "," || next == "apply" || closers[next]) {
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
