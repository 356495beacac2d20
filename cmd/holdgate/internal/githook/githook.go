// Package githook knows the one line that holdgate adds to a git hook.
package githook

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The hooks. Git has none for a fetch, but runs one whenever refs change.
const (
	AfterRefs     = "reference-transaction"
	AfterCheckout = "post-checkout"
	AfterMerge    = "post-merge"
)

// Names are all of them.
var Names = []string{AfterRefs, AfterCheckout, AfterMerge}

const (
	shebang = "#!/bin/sh\n"
	mark    = " || true # holdgate\n"
)

// Program returns the word by which a shell runs this holdgate. That is the one on PATH if it is the same, since a package manager keeps that path.
func Program() string {
	own, _ := os.Executable() // it is known wherever holdgate runs
	if onPath, err := exec.LookPath("holdgate"); err == nil {
		a, _ := os.Stat(own)
		if b, _ := os.Stat(onPath); os.SameFile(a, b) {
			own = onPath
		}
	}
	quoted, _ := syntax.Quote(filepath.ToSlash(own), syntax.LangBash) // a path has no NUL
	return quoted
}

// line leaves the hook's input to the rest of the script, and cannot make it fail.
func line(hook string) string {
	call := Program() + " hook git " + hook + ` "$@" </dev/null` + mark
	if hook == AfterRefs {
		return `[ "$1" != committed ] || ` + call
	}
	return call
}

// Without returns a script without the line that this very holdgate would add.
func Without(script, hook string) string {
	first, rest, _ := strings.Cut(script, "\n")
	if rest, hasLine := strings.CutPrefix(rest, line(hook)); hasLine && slices.Contains(Names, hook) {
		return first + "\n" + rest
	}
	return script
}

// IsBlank reports whether a script is as Add makes one, but for the line.
func IsBlank(script string) bool { return script == shebang }

// Add puts the line first in a shell script, which may be empty, in place of that of any other holdgate.
func Add(script, hook string) (string, error) {
	first, rest, _ := strings.Cut(cmp.Or(Remove(script), shebang), "\n")
	if !regexp.MustCompile(`^#!\s*\S*/(env\s+)?(ba|da|z|k)?sh(\s|$)`).MatchString(first) {
		return "", fmt.Errorf("it is not a shell script, so add this to it yourself: %s", strings.TrimSpace(line(hook)))
	}
	return first + "\n" + line(hook) + rest, nil
}

// Remove takes out the line of any holdgate, and returns "" if the script had nothing else.
func Remove(script string) string {
	var kept strings.Builder
	for text := range strings.Lines(script) {
		if !strings.HasSuffix(text, mark) {
			kept.WriteString(text)
		}
	}
	if IsBlank(kept.String()) && kept.String() != script {
		return ""
	}
	return kept.String()
}
