package guard

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var quietening = sync.OnceValue(func() *regexp.Regexp {
	const program, verb = `\b(?i:holdgate(\.exe)?)(@\S+)?`, `\s(accept|uninstall|confirm)($|[^\w./-])`
	return regexp.MustCompile(strings.Join([]string{
		program + `([\s)}][^;&|\n]*)?` + verb,
		`=[^;&|\n]*` + program + `(?s:.*)` + verb, // through a variable or an alias
		`\bxargs\b[^;&|\n]*` + program + `\s*($|[;&|])`,
		`(?i:state/holdgate)`,
	}, "|"))
})

// showOnly are programs that run nothing of what their arguments say.
var showOnly = []string{"echo", "printf", "grep", "rg", "cat", "head", "tail", "wc", "ls", "cd", "git", "gh"}

// quietens reports whether a command may have holdgate accept something, or switch it off. It goes by the words,
// whatever shell or wrapper they are for, and spares only a command that plainly just prints or searches for them.
func quietens(command string) bool {
	if !quietening().MatchString(strings.NewReplacer("\\\n", "", `"`, "", `'`, "", `\`, "", "`", " ", ",", " ").Replace(command)) {
		return false
	}
	// The parser has no bound on its depth.
	const longest = 16 << 10
	if len(command) > longest {
		return true
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || strings.Contains(command, "state/holdgate") {
		return true
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && (len(call.Args) == 0 || !slices.Contains(showOnly, call.Args[0].Lit())) {
			return true
		}
	}
	return false
}
