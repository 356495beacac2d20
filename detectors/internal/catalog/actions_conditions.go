package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// conditionKey is the key for the `if` of a job or a step.
func conditionKey(owner string) key {
	return key{Match: owner + "/if", Role: controls, Overlay: true, Ignores: sameCondition}
}

func sameCondition(c *surface.Change) bool {
	if c.Old == nil || c.New == nil || c.New.Node.Key != "if" {
		return false
	}
	before := bareCondition(c.Old.Node)
	return before != "" && before == bareCondition(c.New.Node)
}

// bareCondition returns a condition without its layout and the ${{ }} around it, or "" if it is not one expression.
// Any text beside the braces, even a line feed, makes the whole a string, which is always true.
func bareCondition(n *tree.Node) string {
	text, wrapped := strings.CutPrefix(n.Text, "${{")
	text, closed := strings.CutSuffix(text, "}}")
	// The odd parts are within quotes.
	parts := strings.Split(text, "'")
	if wrapped != closed || strings.Contains(text, "${{") || len(parts)%2 == 0 {
		return ""
	}
	onlyString := true
	for i := 0; i < len(parts); i += 2 {
		if strings.Contains(parts[i], "}}") {
			return ""
		}
		words := strings.FieldsFunc("."+parts[i]+".", func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' })
		spaced := strings.Join(words, " ")
		parts[i] = spaced[1 : len(spaced)-1]
		onlyString = onlyString && strings.TrimSpace(parts[i]) == ""
	}
	// GitHub unwraps a lone string in braces, and then reads its content as the condition.
	if onlyString {
		return ""
	}
	return strings.Trim(strings.Join(parts, "'"), " ")
}
