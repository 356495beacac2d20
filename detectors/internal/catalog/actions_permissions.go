package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// tokenScopes maps each scope of a token to none, read or write. otherScopes covers the rest.
type tokenScopes map[string]string

const (
	otherScopes = "every other scope"
	// repositoryDefault is a setting that we cannot see: read or write.
	repositoryDefault = "the repository's default"
)

func (t tokenScopes) level(scope string) string { return cmp.Or(t[scope], t[otherScopes]) }

// scopesOf returns the permissions in force at a block, or where it would stand in owner.
func scopesOf(block, owner *surface.Item) tokenScopes {
	node := block.Value()
	if node == nil && owner != nil {
		node = owner.Root().Get("permissions")
	}
	if node == nil {
		return tokenScopes{otherScopes: repositoryDefault}
	}
	if node.Kind != tree.Map {
		return tokenScopes{otherScopes: strings.TrimSuffix(cmp.Or(node.Text, repositoryDefault), "-all")}
	}
	scopes := tokenScopes{otherScopes: "none"}
	for _, scope := range node.Kids {
		scopes[scope.Key] = cmp.Or(scope.Text, "an unreadable level")
	}
	return scopes
}

// scopeChanges calls visit for each scope whose level differs.
func scopeChanges(before, after tokenScopes, visit func(scope, before, after string, wider bool)) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	delete(all, otherScopes)
	for _, scope := range append(slices.Sorted(maps.Keys(all)), otherScopes) {
		from, to := before.level(scope), after.level(scope)
		if from != to {
			narrower := to == "none" || to == "read" && (from == "write" || from == repositoryDefault)
			visit(scope, from, to, !narrower)
		}
	}
}

func narrowsPermissions(c *surface.Change) bool {
	// Dropping a block hands its jobs to another, which a later change could widen unseen.
	narrows := c.New != nil
	// A new job holds by itself, so its block adds a hold only for more than reading.
	scopeChanges(scopesOf(c.Old, c.OldParent), scopesOf(c.New, c.NewParent), func(_, _, _ string, wider bool) { narrows = narrows && !wider })
	return narrows
}

func describePermissions(c *surface.Change) {
	var wide, narrow []string
	owner := c.OldParent
	if owner == nil && c.Item().In("job") != nil {
		// A new job would otherwise have the workflow's.
		owner = c.NewParent
	}
	scopeChanges(scopesOf(c.Old, owner), scopesOf(c.New, c.NewParent), func(scope, before, after string, wider bool) {
		text := fmt.Sprintf("%s from %s to %s", scope, before, after)
		if !wider {
			narrow = append(narrow, text)
			return
		}
		wide = append(wide, text)
	})
	if c.New == nil && c.NewParent == nil {
		return
	}
	if len(wide) == 0 {
		wide = narrow
	}
	if len(wide) > 0 {
		changes := strings.Join(wide, ", ")
		if triggers := c.Item().Root().Get("on").Fields(); len(triggers) == 1 && triggers[0].Key == "workflow_call" {
			changes = strings.ReplaceAll(changes, repositoryDefault, "the caller's")
		}
		c.Action = c.Subject() + " change " + surface.Shorten(changes, limit.Enumeration.Max) + ","
		c.Occasion = "for runs " + cmp.Or(c.Occasion, c.When.Words())
	}
}
