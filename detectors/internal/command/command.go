// Package command works out which programs a shell script may start, without running it.
//
// It follows variables, functions and changes of folder as far as the text tells. Where a branch
// leaves several possibilities it keeps them all.
package command

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Marks within a word. No script that parses as text has them.
const (
	// Top is the absolute path of the repository.
	Top = "/\x01"
	// Unknown stands for text that is known only when the script runs.
	Unknown = "\x02"
	// contentMark encloses the path of a file whose content stands there, as after $(cat FILE).
	contentMark = "\x03"
)

// A Call is a program that a script may start.
type Call struct {
	Words []string
	// Dir is the working folder: under Top, or starting with Unknown.
	Dir string
	// Input is the text on standard input, if the script tells.
	Input string
	// Env has the variables that matter to the program.
	Env map[string][]string
}

// loaderVariables decide where a program, or code for it, is found.
var loaderVariables = []string{"PATH", "PYTHONPATH", "NODE_OPTIONS", "BASH_ENV"}

// Folders returns the known folders in a variable such as PATH.
func (c Call) Folders(variable string) []string {
	var folders []string
	for _, value := range c.Env[variable] {
		folders = append(folders, strings.Split(value, ":")...)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" || folder == Unknown })
}

// A Start is what a script starts with.
type Start struct {
	Dir string
	// Self is the path of the script, if it is a file.
	Self string
	Args []string
	// Vars gives the values that variables, and template expressions such as "matrix.os", may have.
	Vars map[string][]string
	// Source, if set, returns a file that the script sources, or nil.
	Source func(dir, name string) *Library
}

// Calls returns what a script may start. A script that does not parse, such as one for
// PowerShell or cmd, is taken line by line.
func Calls(script string, start Start) []Call {
	s := newShell(start)
	if file, err := tree.ParseShell(withoutTemplates(script)); err == nil {
		s.statements(file.Stmts)
		return *s.calls
	}
	return LineCalls(script, start)
}

// LineCalls is Calls for a script in another shell's syntax.
func LineCalls(script string, start Start) []Call {
	s := newShell(start)
	for line := range strings.Lines(withoutTemplates(script)) {
		line = strings.TrimLeft(windowsSpellings.Replace(line), " \t@&")
		if file, err := tree.ParseShell(line); err == nil {
			s.statements(file.Stmts)
			continue
		}
		for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|(){}", r) }) {
			if words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(part)); len(words) > 0 && words[0] != "$" {
				s.call(words)
			}
		}
	}
	return *s.calls
}

var windowsSpellings = strings.NewReplacer(`\`, "/", "%~dp0", "$PSScriptRoot/", "$env:", "$", "`\n", "\n")

// Expand returns what a value, such as a path in a config, may be once its variables are filled in.
func Expand(value string, start Start) []string { return newShell(start).expand(value) }

func (s *shell) expand(value string) []string {
	value = withoutTemplates(value)
	if !strings.Contains(value, "$") {
		return []string{value}
	}
	file, err := tree.ParseShell(`: "` + strings.NewReplacer(`"`, `\"`, `\`, "/").Replace(value) + `"`)
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 2 {
		return nil
	}
	return s.word(call.Args[1])
}

// Absolute returns a path as seen from a folder.
func Absolute(dir, name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, Unknown+"/") || name == Unknown {
		return name
	}
	if rest, ok := strings.CutPrefix(dir, Unknown); ok {
		return Unknown + path.Join("/", rest, name)
	}
	return path.Join(dir, name)
}

// ContentOf returns the files whose content stands in a word.
func ContentOf(word string) []string {
	var names []string
	for i, part := range strings.Split(word, contentMark) {
		if i%2 == 1 {
			names = append(names, part)
		}
	}
	return slices.Compact(names)
}

// Quote joins words into a script that starts them as one command.
func Quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = `"` + strings.NewReplacer(`"`, `\"`, `\`, "/", "`", "\\`").Replace(word) + `"`
	}
	return strings.Join(quoted, " ")
}
