package tree

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

const (
	sourceName = `\w[\w/+-]*(?:\.\w+)*\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx|m|mm)`
	// Other labels may be commands, as devcontainer.metadata is.
	plainLabel = `(?:org\.opencontainers\.image\.[\w.]+|org\.label-schema\.(?:name|version|description|vendor|url)|maintainer|version|description|name|vendor|summary)` +
		`=(?:"[^"\\\n]*"|[\w.:/@${}-]+)`
)

var (
	sourceFile = clue.Pattern(`^"?` + sourceName + `"?$`)
	ownVersion = clue.Pattern(`^"?` + release + `(?:\.\.\.[\d.]+)?"?$`)
	sourceList = clue.Pattern(`(?i)^(?:\w+_)?(?:sources|srcs?|headers)$`)

	readsDocstrings = clue.Pattern(`__doc__|doctest|>>>|getdoc|docstring|\b(?:ply|yacc)\b`)

	cmakeToken   = clue.Pattern(`(?s)#[^\n]*|[()]|(?:[^ \t\n()#"\\]|\\.|"(?:[^"\\]|\\.)*")+|[^ \t\n]`)
	cmakeDoubt   = clue.Pattern(`\[=*\[|\$\(`)
	cmakeRuns    = clue.Pattern(`(?i)add_custom_|execute_process|exec_program|try_run|cmake_language|get_(?:target_)?property|\b(?:macro|function)\b`)
	cmakeTargets = setOf("add_library add_executable target_sources")
	cmakeInert   = setOf("message set_target_properties target_compile_definitions write_basic_package_version_file")

	mesonRuns    = clue.Pattern(`\b(?:run|run_command|run_target|custom_target|generator|configure_file|subdir|subproject|add_\w+_script)\s*\(`)
	mesonTargets = setOf("executable library static_library shared_library both_libraries files")

	automakeSources = clue.Pattern(`^(\w+_SOURCES[ \t]*\+?=)(?:(?:[ \t]|\\\n)+` + sourceName + `)*[ \t]*$`)
	automakeRuns    = clue.Pattern(`^\t|^[^#=]*:|_SOURCES[):}]|\bdefine\b|^BUILT_SOURCES`)
	autoconfInit    = clue.Pattern(`(?m)^(AC_INIT\(\s*\[?[\w .+-]+\]?,\s*\[?)` + release + `(\]?\s*[,)])`)
	autoconfReads   = clue.Pattern(`PACKAGE_(?:VERSION|STRING)|\$\{?VERSION`)

	dockerNote = clue.Pattern(`^(?:EXPOSE(?:[ \t]+\d+(?:/tcp|/udp)?)+|LABEL(?:[ \t]+(?:\\\n)?` + plainLabel + `)+)$`)
)

// docstringMask finds a string that is a whole statement and has no prefix.
func docstringMask(ts tokens, i int) string {
	if next := ts.text(i + 1); ts[i].text[0] == '"' && strings.HasPrefix(ts.text(i-1), "\n") && (next == "" || next[0] == '\n') {
		return `"`
	}
	return ""
}

// buildFileReader returns what reads a build file that has no dialect, less its plain parts, or nil.
func buildFileReader(name string) func(text string) (tokens, bool) {
	switch name {
	case "cmakelists.txt":
		return cmakeEssence
	case "meson.build":
		return mesonEssence
	case "makefile.am":
		return automakeEssence
	case "configure.ac":
		return autoconfEssence
	}
	// dockerfile.js is no Dockerfile.
	if isDockerfile(name) && languageOf("a"+path.Ext(name), "") == nil {
		return dockerEssence
	}
	return nil
}

func cmakeEssence(text string) (tokens, bool) {
	if cmakeDoubt().MatchString(text) {
		return nil, false
	}
	var ts tokens
	for _, word := range cmakeToken().FindAllString(text, -1) {
		if word == `"` || word == `\` {
			return nil, false
		} else if word[0] != '#' {
			ts = append(ts, mark(word))
		}
	}
	ts, ok := ts.linked()
	if !ok {
		return nil, false
	}
	for i, t := range ts {
		// A command's name has no letter case.
		if t.within < 0 && isASCII(t.text) {
			ts[i].text = strings.ToLower(t.text)
		}
	}
	command := func(i int) string { return strings.ToLower(ts.text(ts[i].within - 1)) }
	read, readsVersion, runs := map[string]bool{}, false, cmakeRuns().MatchString(text)
	for i, t := range ts {
		if name := command(i); t.within < 0 || cmakeTargets[name] || cmakeInert[name] && !runs || name == "set" && i == t.within+1 {
			continue
		}
		for _, word := range anyWord().FindAllString(t.text, -1) {
			read[word] = true
			readsVersion = readsVersion || strings.Contains(word, "_VERSION") && word != "CMAKE_VERSION"
		}
	}
	return ts.without(func(i int) bool {
		name, open := command(i), ts[i].within
		if name == "project" || name == "cmake_minimum_required" {
			return !readsVersion && ts.text(i-1) == "VERSION" && ownVersion().MatchString(ts[i].text)
		}
		isList := name == "set" && sourceList().MatchString(ts.text(open+1)) && !read[ts.text(open+1)] && !read["PARENT_SCOPE"] && !read["CACHE"]
		return !runs && (cmakeTargets[name] || isList) && i > open+1 && sourceFile().MatchString(ts[i].text)
	}), true
}

// mesonEssence reads Meson as Python, from which its tokens differ only in the escapes of long strings.
func mesonEssence(text string) (tokens, bool) {
	ts, ok := dialectOf("py").lex(Python, text)
	if !ok || strings.Contains(text, "'''") && strings.Contains(text, `\`) {
		return nil, false
	}
	if ts, ok = pythonLines(ts).linked(); !ok {
		return nil, false
	}
	runs, readsVersion := mesonRuns().MatchString(text), strings.Contains(text, "project_version")
	isPlain := func(i int) bool {
		open := ts[i].within
		if !ts.isString(i) || ts.text(i+1) != "," && !closers[ts.text(i+1)] {
			return false
		}
		if ts.text(open-1) == "project" {
			return !readsVersion && ts.text(i-2) == "version" && ts.text(i-1) == ":" && ownVersion().MatchString(ts[i].text)
		}
		isList := ts.text(open) == "[" && sourceList().MatchString(ts.text(open-2)) || ts.text(open-1) == "files"
		return !runs && sourceFile().MatchString(ts[i].text) && (isList && i == open+1 || (isList || mesonTargets[ts.text(open-1)]) && ts.text(i-1) == ",")
	}
	// Commas go too, where what follows them is dropped or is the end.
	return ts.without(func(i int) bool {
		return isPlain(i) || ts[i].text == "," && (closers[ts.text(i+1)] || i+1 < len(ts) && isPlain(i+1))
	}), true
}

// continuedLines splits a text at the line breaks that follow no backslash.
func continuedLines(text string) []string {
	var lines []string
	start := 0
	for i := range len(text) {
		if text[i] == '\n' && (i == 0 || text[i-1] != '\\') {
			lines, start = append(lines, text[start:i]), i+1
		}
	}
	return append(lines, text[start:])
}

// automakeEssence gives up on a file with rules of its own, which may run a source or what is built from it.
func automakeEssence(text string) (ts tokens, ok bool) {
	lines := continuedLines(text)
	if slices.ContainsFunc(lines, automakeRuns().MatchString) {
		return nil, false
	}
	for _, line := range lines {
		if line != "" && (line[0] != '#' || strings.Contains(line, `\`)) {
			ts = append(ts, mark(automakeSources().ReplaceAllString(line, "$1")))
		}
	}
	return ts, true
}

func autoconfEssence(text string) (tokens, bool) {
	return tokens{mark(autoconfInit().ReplaceAllString(text, "${1}0${2}"))}, !autoconfReads().MatchString(text)
}

// dockerEssence gives up on here-documents, another escape character and unusual blanks, which may move where an instruction starts.
func dockerEssence(text string) (ts tokens, ok bool) {
	if strings.Contains(text, "<<") || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) && r != '\n' && !isBlank(r) }) {
		return nil, false
	}
	for _, line := range continuedLines(parseDockerfile(text).Text) {
		if strings.HasPrefix(line, "#") && strings.Contains(strings.ToLower(line), "escape") {
			return nil, false
		}
		if !dockerNote().MatchString(line) {
			ts = append(ts, mark(line))
		}
	}
	return ts, true
}
