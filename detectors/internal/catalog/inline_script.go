package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// sameScript returns an Ignores for commands that differ in comments and layout alone. isPOSIX says
// whether the shell is known, and templates finds what the tool fills in before the shell sees the text.
func sameScript(isPOSIX func(*surface.Item) bool, templates func() *regexp.Regexp) func(*surface.Change) bool {
	return func(c *surface.Change) bool {
		if c.Old == nil || c.New == nil || c.Old.Role != c.New.Role || !isPOSIX(c.Old) || !isPOSIX(c.New) {
			return false
		}
		return slices.EqualFunc(c.Old.Node.Items(), c.New.Node.Items(), func(a, b *tree.Node) bool {
			if a.Kind != tree.String || b.Kind != tree.String {
				return false
			}
			if a.Text == b.Text {
				return true
			}
			before, known := scriptMeaning(a.Text, templates())
			after, alsoKnown := scriptMeaning(b.Text, templates())
			return known && alsoKnown && before == after
		})
	}
}

// scriptMeaning returns a script without its comments and layout, if that is safe to compare by.
// It is not where a comment has a template, whose value may end the comment.
func scriptMeaning(text string, templates *regexp.Regexp) (string, bool) {
	const placeholder = "holdgate_template"
	if strings.Contains(text, placeholder) || strings.ContainsAny(text, "\r\uFEFF") || !tree.IsShell("", text) {
		return "", false
	}
	filled := templates.FindAllString(text, -1)
	for i, template := range filled {
		filled[i] = expression.Parse(template).Meaning(nil)
	}
	script, err := tree.Shell.Parse("", []byte(templates.ReplaceAllLiteralString(text, "${"+placeholder+"}")))
	if err != nil || strings.Count(script.Text, placeholder) != len(filled) {
		return "", false
	}
	return fmt.Sprintf("%q %q", script.Text, filled), true
}

// pipelineTemplate finds the templates of any CI system. Several fill in plain variables too.
var pipelineTemplate = clue.Pattern(`(?s)\$?\{\{.*?\}\}|\$\[\[.*?\]\]|<<[#/^ ]*(?:parameters|pipeline|matrix|include)\b.*?>>|\$\([\w.-]+\)|\$\{[^{}]*\}|\$\w+`)

var (
	posixShellLine = clue.Pattern(`^(/usr/bin/env |/usr/bin/|/bin/)?(ba|da|z)?sh( +(--[a-z]+|[-+][aelouvx]+|pipefail))*( +\{0\})?$`)
	otherShellHint = clue.Pattern(`(?i)windows|\bwin(\b|\d|_)|pwsh|powershell|visual studio|\bvs20\d\d|servercore|nanoserver`)
)

type onlyPOSIX bool

// isPOSIXPipeline reports whether nothing in an item's file points to Windows or to another shell.
func isPOSIXPipeline(it *surface.Item) bool {
	return bool(surface.Derive(it, func(root *tree.Node) onlyPOSIX {
		posix := true
		root.Walk(func(n *tree.Node) {
			posix = posix && !otherShellHint().MatchString(n.Key+" "+n.Text) &&
				(n.Key != "shell" && n.Key != "interpreter" || posixShellLine().MatchString(n.Text))
		})
		return onlyPOSIX(posix)
	}))
}

// pipelineScript is the key for commands that a pipeline gives to its default shell.
func pipelineScript(match string) key {
	return key{Match: match, Role: command, Ignores: sameScript(isPOSIXPipeline, pipelineTemplate)}
}
