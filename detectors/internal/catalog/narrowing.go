package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Shared values for a key's Narrows and Ignores.

// switchedTo returns a Narrows for a switch that is safest at one value.
func switchedTo(safe string) func(*surface.Change) bool {
	return func(c *surface.Change) bool { return c.New != nil && c.New.Node.Text == safe }
}

func isRemoved(c *surface.Change) bool { return c.New == nil }

// isTurnedOff is for a switch that is off unless something turns it on.
func isTurnedOff(c *surface.Change) bool {
	return switchedTo("false")(c) || c.New == nil && c.Old.Node.Text == "true"
}

// ladder returns a Narrows for a mode. steps are its values from the strictest on, with "-" for
// absence. A value that is not among them never narrows.
func ladder(steps string) func(*surface.Change) bool {
	rank := func(it *surface.Item) int {
		if it == nil {
			return slices.Index(strings.Fields(steps), "-")
		} else if it.Node.Text == "-" {
			return -1
		}
		return slices.Index(strings.Fields(steps), it.Node.Text)
	}
	return func(c *surface.Change) bool { return rank(c.New) >= 0 && rank(c.New) <= rank(c.Old) }
}

// restrictsFurther is for a list that allows everything while it is absent, or to some agents empty.
func restrictsFurther(c *surface.Change) bool {
	return c.Old == nil && len(c.New.Kids) > 0 || keepsFewer(c)
}

// keepsFewer is for a list that takes the place of a default, which may be wider or narrower.
func keepsFewer(c *surface.Change) bool {
	had := map[string]bool{}
	for _, entry := range c.Old.Value().Strings() {
		had[entry] = true
	}
	has := c.New.Value().Strings()
	return len(has) > 0 && !slices.ContainsFunc(has, func(entry string) bool { return !had[entry] })
}

// onlyFollowed is an Ignores for a value that matters only for the files that it leads to.
func onlyFollowed(*surface.Change) bool { return true }

// isUnreferenced returns an Ignores for a name that no file of the given rules starts anything by,
// in its old or its new spelling. references finds the names that one file uses.
func isUnreferenced[Names ~map[string]bool](references func(root *tree.Node) Names, ruleIDs ...string) func(*surface.Change) bool {
	return func(c *surface.Change) bool {
		var files []*surface.Item
		for _, id := range ruleIDs {
			files = append(files, c.Others.Documents(id)...)
		}
		return !slices.ContainsFunc(files, func(file *surface.Item) bool {
			names := surface.Derive(file, references)
			return names[c.Old.Value().Value()] || names[c.New.Value().Value()]
		})
	}
}
