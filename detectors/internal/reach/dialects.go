package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
)

var (
	batchSpelling      = clue.Pattern(`%\w+%[\\/]|%~dp0|\bcd /d\b|(?:^|&)\s*@?(?:call|set "?\w+=)`)
	powerShellSpelling = clue.Pattern(`\$env:|\b(?:(?:join|split|resolve)-path|(?:set|push)-location) |\$psscriptroot|^\$\w+\s*=`)
	posixEnd           = clue.Pattern(`^(?:fi|done|esac)\b`)
	// inertComment is a block comment of PowerShell that runs nothing even within a string, which it cannot end. A POSIX shell stops at it.
	inertComment = clue.Pattern(`(?m)^[ \t]*<#(?:[^"'\x60$‘-„]|\$[\w{])*?#>`)
)

// spelledDialects returns the Windows shells that some line of a script is spelled for.
func spelledDialects(script string) (dialects []command.Dialect) {
	for line := range strings.Lines(strings.ToLower(script)) {
		line = strings.TrimLeft(line, " \t")
		if !slices.Contains(dialects, command.PowerShell) && (strings.HasPrefix(line, "$") || clue.HasAny(line, "$env: -path -location $psscriptroot")) && powerShellSpelling().MatchString(line) {
			dialects = append(dialects, command.PowerShell)
		}
		mayBeBatch := strings.Contains(line, "%") || strings.Contains(line, "cd /d") || strings.Contains(line, "call") || strings.Contains(line, "set ") && strings.Contains(line, "=")
		if mayBeBatch && !slices.Contains(dialects, command.Batch) && batchSpelling().MatchString(line) {
			dialects = append(dialects, command.Batch)
		}
	}
	return dialects
}

// hasPOSIXSpelling reports whether a script has what no Windows shell reads.
func hasPOSIXSpelling(script string) bool {
	for line := range strings.Lines(script) {
		if strings.Contains(line, "<<") || posixEnd().MatchString(strings.TrimSpace(line)) {
			return true
		}
	}
	return false
}
