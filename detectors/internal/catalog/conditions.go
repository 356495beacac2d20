package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
	"github.com/holdgate/holdgate/detectors/internal/unknown"
)

// Shared values for a key's If.

func isString(it *surface.Item) bool { return it.Node.Kind == tree.String }

func isList(it *surface.Item) bool { return it.Node.Kind == tree.List }

func isMap(it *surface.Item) bool { return it.Node.Kind == tree.Map }

func isNotMap(it *surface.Item) bool { return it.Node.Kind != tree.Map }

func hasText(it *surface.Item) bool { return it.Node.Kind == tree.String && it.Node.Text != "" }

func namesURL(it *surface.Item) bool { return strings.Contains(it.Node.Text, "://") }

// isOneOf returns a test for a key's single value, in any letter case.
func isOneOf(words ...string) func(*surface.Item) bool {
	return func(it *surface.Item) bool {
		return it.Node.Key != "" && len(it.Node.Kids) == 0 && slices.Contains(words, strings.ToLower(it.Node.Text))
	}
}

// hasFieldOf returns a test for a map with one of the given keys.
func hasFieldOf(keys ...string) func(*surface.Item) bool {
	return func(it *surface.Item) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return it.Node.Get(key) != nil })
	}
}

// isFieldOfElement tells a step's own key from one of the same name among its variables or inputs.
func isFieldOfElement(it *surface.Item) bool {
	return it.Parent.Parent != nil && it.Parent.Parent.Node.Kind == tree.List
}

// isCommand is an If for keys that no declaration foresees.
func isCommand(it *surface.Item) bool { return unknown.IsCommand(it.Keys(), it.Node) }
