package command

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

var template = clue.Pattern(`^(?:\$\{\{[^}]*\}\}|\{\{[^}]*\}\}|<< *(?:parameters|pipeline)\.[\w.-]+ *>>|\$\((?:Build|System|Pipeline|Agent)\.\w+\)|\$[A-Z][a-z]\w*\$|\$[A-Z_]+_DIR\$|\$\{(?:path|var|local)\.[\w.-]+\}|\$\{(?:env|config|input|workspaceFolder|localEnv):[^}]*\})`)

// withoutTemplates turns what a tool fills in before the shell sees it, such as
// ${{ github.workspace }}, into a variable: ${github_workspace}.
func withoutTemplates(script string) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(script, "${<")
		if at < 0 {
			return out.String() + script
		}
		out.WriteString(script[:at])
		// The bound keeps a text of many openings from being searched to its end for each.
		const longestExpression = 1000
		expression := template().FindString(script[at:min(len(script), at+longestExpression)])
		if expression == "" {
			out.WriteByte(script[at])
		} else {
			out.WriteString(asVariable(expression))
		}
		script = script[at+max(1, len(expression)):]
	}
}

func asVariable(expression string) string {
	name := strings.Trim(expression, "${}<>(). -")
	name = strings.TrimPrefix(strings.TrimPrefix(name, "env."), "env:")
	return "${" + variableName(name) + "}"
}

func variableName(expression string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, expression)
	if !syntax.ValidName(name) {
		return "_" + name
	}
	return name
}
