package tree

import (
	"path"
	"slices"
	"strings"
)

// Script is a program in whichever language its #! line or its extension names. With neither it
// is shell. A language we have no lexer for is Verbatim.
var Script = &Format{name: "a script", parse: parseScript}

func parseScript(name, text string) (*Node, error) {
	if IsShell(name, text) {
		return parseShell(name, text)
	}
	if isDockerfile(name) {
		return parseDockerfile(text), nil
	}
	if lang := languageOf(name, text); lang != nil {
		return lang.read(text), nil
	}
	return verbatim(text), nil
}

var shells = []string{"sh", "bash", "zsh", "dash", "ksh", "ash", "bats", "command", "nix-shell"}

// IsShell reports whether Script reads a file as shell.
func IsShell(name, text string) bool {
	tag := languageTag(name, text)
	return slices.Contains(shells, tag) || tag == ""
}

// languageTag returns the interpreter of a #! line without its version, or else the extension.
func languageTag(name, text string) string {
	if line, ok := strings.CutPrefix(text, "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		for word := range strings.FieldsSeq(line) {
			if word = path.Base(word); word != "env" && word[0] != '-' && !strings.Contains(word, "=") {
				return strings.TrimRight(word, "0123456789.")
			}
		}
	}
	if isDockerfile(name) {
		return "dockerfile"
	}
	if tag, ok := namedLanguages[name]; ok {
		return tag
	}
	return strings.TrimPrefix(path.Ext(strings.TrimPrefix(name, ".")), ".")
}

var namedLanguages = map[string]string{
	"jenkinsfile": "groovy", "gemfile": "rb", "rakefile": "rb", "dangerfile": "rb", "vagrantfile": "rb",
	"podfile": "rb", "brewfile": "rb", "fastfile": "rb", "tiltfile": "py",
	".vimrc": "vim", ".nvimrc": "vim", ".exrc": "vim", ".lvimrc": "vim",
}

func languageOf(name, text string) *Syntax {
	tag := languageTag(name, text)
	for _, lang := range languages {
		if slices.Contains(lang.tags, tag) {
			return lang
		}
	}
	return nil
}

// Language returns the format of one language, named by its extension, for files whose names do not tell.
func Language(extension string) *Format {
	return &Format{name: extension, parse: func(_, text string) (*Node, error) { return parseScript("file."+extension, text) }}
}
