package gain

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// toolInputs are those by which an action gives an agent its tools.
const toolInputs = "claude_args allowed_tools disallowed_tools"

// toolWord matches a comment, an expression, a flag, or a tool with what it may do.
var toolWord = clue.Pattern(`(?:^|\s)#.*|\$\{\{.*?\}\}|--?[\w-]+|\w[\w*-]*(?:\([^()]*\))?`)

// findAgentTools compares all those inputs of a step at once, since a list may move between them.
func findAgentTools(f File, c *surface.Change) {
	if !strings.HasPrefix(f.ID, "actions/") {
		return
	}
	before, after := c.Old, c.New
	switch item := c.Item(); {
	case item.Unit() == "step":
		before, after = before.Kid("with"), after.Kid("with")
	case clue.Among(item.Node.Key, toolInputs):
		before, after = c.OldParent, c.NewParent
	case item.Node.Key != "with":
		return
	}
	gain := func(kind surface.AccessKind, tools, covering []string) {
		isSearched := len(tools)*len(covering) <= limit.Pairings.Max
		for _, tool := range tools {
			if !isSearched || !slices.ContainsFunc(covering, func(rule string) bool { return catalog.RuleCovers(rule, tool) }) {
				c.Gain(surface.Gain{Access: surface.Access{Kind: kind, Name: tool}})
			}
		}
	}
	gain(surface.Permission, toolsIn(after, "allowedtools"), toolsIn(before, "allowedtools"))
	if c.New != nil || c.Old.Unit() == "" {
		gain(surface.GuardRemoved, toolsIn(before, "disallowedtools"), toolsIn(after, "disallowedtools"))
	}
}

var withoutSeparators = strings.NewReplacer("-", "", "_", "")

// toolsIn returns a list that is an input of its own, or follows a flag among the agent's arguments.
func toolsIn(inputs *surface.Item, list string) (tools []string) {
	isList := func(name string) bool { return strings.EqualFold(withoutSeparators.Replace(name), list) }
	for name := range strings.FieldsSeq(toolInputs) {
		inList := isList(name)
		for _, word := range toolWord().FindAllString(inputs.Text(name), -1) {
			if word[0] == '-' {
				inList = isList(word)
			} else if inList && clue.IsWordByte(word[0]) {
				tools = append(tools, word)
			}
		}
	}
	return tools
}
