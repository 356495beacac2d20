package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// IsCondition reports whether an item of a workflow or an action is the `if` of a job or a step.
func IsCondition(it *surface.Item) bool {
	return it.Node.Key == "if" && len(it.Kids) == 0 && (it.Parent.Unit() == "job" || it.Parent.Unit() == "step")
}

// sameExpressions is an Ignores for values that differ only in how their expressions are laid out.
func sameExpressions(c *surface.Change) bool {
	if c.Old == nil || c.New == nil || c.Relocation != 0 || c.Old.Role != c.New.Role {
		return false
	}
	if !IsCondition(c.New) {
		return meanTheSame(c.Old.Node, c.New.Node)
	}
	before, after := expression.Condition(c.Old.Node.Text), expression.Condition(c.New.Node.Text)
	return before.IsTest() && after.IsTest() && before.Meaning(nil) == after.Meaning(nil)
}

func meanTheSame(a, b *tree.Node) bool {
	return a.Kind == b.Kind && a.Key == b.Key && slices.EqualFunc(a.Kids, b.Kids, meanTheSame) &&
		(a.Text == b.Text || strings.Contains(a.Text, "${{") && expression.Parse(a.Text).Meaning(nil) == expression.Parse(b.Text).Meaning(nil))
}

// namesSecret matches a display name that hands the job a secret, which any of its steps can then read from memory.
func namesSecret(it *surface.Item) bool {
	return strings.Contains(it.Node.Text, "${{") && slices.ContainsFunc(expression.Parse(it.Node.Text).References(), func(r expression.Reference) bool {
		return strings.HasPrefix(r.Path+".", "secrets.")
	})
}
