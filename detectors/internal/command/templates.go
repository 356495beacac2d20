package command

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

var (
	template = clue.Pattern(`\$?\{\{[^{}]*\}\}|\$\{\{.*?\}\}`)
	macro    = clue.Pattern(`<< *(?:parameters|pipeline)\.[\w.-]+ *>>|\$\((?:Build|System|Pipeline|Agent)\.\w+\)|\$[A-Z][a-z]\w*\$|\$[A-Z_]+_DIR\$|` +
		`\$\{(?:path|var|local)\.[\w.-]+\}|\$\{(?:env|config|input|workspaceFolder|localEnv):[^{}]*\}`)
)

// withoutTemplates turns what a tool fills in before the shell sees it, such as
// ${{ github.workspace }}, into a variable: ${github_workspace}. A signal's id has this spelling.
func withoutTemplates(script string) string {
	if !strings.Contains(script, "{{") {
		return script
	}
	return template().ReplaceAllStringFunc(script, func(expression string) string {
		return "${" + variableName(strings.Trim(expression, "${} .-\n")) + "}" + strings.Repeat("\\\n", strings.Count(expression, "\n"))
	})
}

// WithoutMacros does the same for the spellings that editors and CI systems fill in within their
// own configs, and that mean something else in a script.
func WithoutMacros(command string) string {
	if !mayHaveMacro(command) {
		return command
	}
	return macro().ReplaceAllStringFunc(command, func(expression string) string {
		return "${" + variableName(strings.TrimPrefix(strings.Trim(expression, "${}<>(). -"), "env:")) + "}"
	})
}

func mayHaveMacro(command string) bool {
	for rest, more := command, true; more; {
		_, rest, more = strings.Cut(rest, "$")
		name := strings.TrimLeft(rest, "({")
		if end := strings.IndexFunc(name, isNotInName); more && end > 0 && (name[end] == '$' || len(name) < len(rest) && (name[end] == '.' || name[end] == ':')) {
			return true
		}
	}
	return strings.Contains(command, "<<") && clue.HasAny(command, "parameters. pipeline.")
}

func isNotInName(r rune) bool { return r > 'z' || !clue.IsWordByte(byte(r)) }

// variableName has one underscore for each run of characters that no name can have.
func variableName(expression string) string {
	name := expression
	if strings.ContainsFunc(expression, isNotInName) {
		// The marks keep a run at either end.
		name = strings.Join(strings.FieldsFunc("_"+expression+"_", isNotInName), "_")
		name = name[1 : len(name)-1]
	}
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}
