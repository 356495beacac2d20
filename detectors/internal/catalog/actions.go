package catalog

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const workflowRuleID = "actions/workflow"

// Workflow and LocalAction are the files of GitHub Actions.
var (
	Workflow = &surface.Surface{
		Rule: rule{
			ID: workflowRuleID, Tool: "GitHub Actions", When: surface.CI,
			Doc: "A workflow runs with the repository's token and secrets, often before anyone has read it. Every key holds " +
				"except display names, descriptions, and comments within a script for a POSIX shell. Token permissions that only narrow and a removed `secrets: inherit` are a notice, " +
				"and the layout of an expression does not count.",
		},
		Paths: "{.github,.gitea,.forgejo}/workflows/*.{yml,yaml}", Format: tree.YAML, Default: controls,
		Prepare: spellOutWorkflow, Ignores: sameExpressions, Refine: refineWorkflow, Dir: stepDir, Vars: stepVars, Mounts: checkoutFolders,
		Keys: slices.Concat([]key{
			{Match: "run-name jobs/*/name on/*/{inputs,outputs,secrets}/*/description", Role: harmless},
			{Match: "name", Role: controls, Narrows: isUnwatchedName},
			{Match: "on/*", Role: controls, Unit: "trigger"},
			{Match: "on/*/types jobs/*/needs", Role: controls, Set: true},
			{Match: "permissions jobs/*/permissions", Role: controls, Unit: "permissions", Whole: true, Narrows: narrowsPermissions},
			{Match: "jobs/*", Role: controls, Unit: "job"},
			{Match: "jobs/*/secrets", Role: controls, Overlay: true, If: isOneOf("inherit"), Narrows: isRemoved},
			// A local reusable workflow is a surface in its own right.
			{Match: "jobs/*/uses", Role: loads},
		}, stepKeys("jobs/*/steps", LocalAction), inputKeys("jobs/*/with/")),
	}
	localActionRule = rule{
		ID: "actions/local-action", Tool: "GitHub Actions", When: surface.CI,
		Doc: "A local action runs within the job that uses it. It counts under `.github/actions`, and wherever a " +
			"workflow names it. Its name, description, author and branding do not hold.",
	}
	LocalAction = &surface.Surface{
		Rule: localActionRule, Paths: ".github/actions/**/action.{yml,yaml}", Format: tree.YAML, Default: controls,
		Ignores: sameExpressions, Dir: stepDir, Vars: stepVars,
		Keys: append([]key{
			{Match: "name description author branding {inputs,outputs}/*/{description,deprecationMessage}", Role: harmless},
			{Match: "runs/{main,pre,post,image,*entrypoint}", Role: loads, As: actionCode, Names: besideFile},
		}, stepKeys("runs/steps", surface.SameKind)...),
	}
	actionCode    = &surface.Surface{Rule: localActionRule, Format: tree.Script, Default: command}
	githubActions = []*surface.Surface{Workflow, LocalAction, actionCode}
)

// LocalActionFolder returns the folder that `uses` names, or "" if it is not in the repository.
func LocalActionFolder(uses string) string {
	if !strings.HasPrefix(uses, "./") && !strings.HasPrefix(uses, "$/") && !strings.HasPrefix(uses, `.\`) {
		return ""
	}
	return path.Clean(strings.ReplaceAll(uses[2:], `\`, "/"))
}

func localActionFiles(_ string, uses *surface.Item) []string {
	folder := LocalActionFolder(uses.Node.Text)
	if folder == "" {
		return nil
	}
	return []string{path.Join(folder, "action.yml"), path.Join(folder, "action.yaml")}
}

// spellOutWorkflow writes `on: push` and `on: [push]` as `on: {push: {}}`.
func spellOutWorkflow(root *tree.Node) *tree.Node {
	return root.Rewrite("on", func(on *tree.Node) *tree.Node {
		triggers := &tree.Node{Kind: tree.Map, Line: on.Line}
		for _, item := range on.Items() {
			events := item.Fields()
			if item.Kind != tree.Map {
				events = []*tree.Node{{Key: item.Text, Line: item.Line}}
			}
			for _, event := range events {
				if event.Kind == tree.Null {
					event = &tree.Node{Kind: tree.Map, Key: event.Key, Line: event.Line}
				}
				triggers.Kids = append(triggers.Kids, event)
			}
		}
		return triggers
	})
}

// isUnwatchedName reports whether a workflow's name is only for display: no workflow_run trigger
// could be waiting for it, and no job reads it.
func isUnwatchedName(c *surface.Change) bool {
	names := []string{strings.ToLower(c.Old.Value().Value()), strings.ToLower(c.New.Value().Value())}
	watched := bool(surface.Derive(c.Item(), readsOwnName))
	for _, other := range c.Others.Documents(workflowRuleID) {
		for _, name := range other.Get("on", "workflow_run", "workflows").Strings() {
			watched = watched || strings.ContainsAny(name, "*?[") || slices.Contains(names, strings.ToLower(name))
		}
	}
	return !watched
}

type nameIsRead bool

var workflowName = clue.Pattern(`(?i)github(\s*\.\s*|\s*\[\s*'|_)workflow\b`)

var workflowHint = sync.OnceValue(func() *clue.Hints { return clue.NewHints("workflow") })

func namesWorkflow(text string) bool {
	const around = 24
	for at := range workflowHint().All(text) {
		if workflowName().MatchString(text[max(0, at-around):min(len(text), at+around)]) {
			return true
		}
	}
	return false
}

// readsOwnName leaves out what only labels or queues a run.
func readsOwnName(n *tree.Node) nameIsRead {
	if n.Key == "concurrency" || n.Key == "run-name" || n.Key == "name" {
		return false
	}
	return nameIsRead(namesWorkflow(n.Text) || slices.ContainsFunc(n.Kids, func(kid *tree.Node) bool { return bool(readsOwnName(kid)) }))
}

// triggerClause is the occasion of a whole workflow, and empty if it has no trigger.
type triggerClause string

func describeTriggers(root *tree.Node) triggerClause {
	var triggers []string
	for _, trigger := range root.Get("on").Fields() {
		triggers = append(triggers, trigger.Key)
	}
	if len(triggers) == 0 {
		return ""
	}
	return triggerClause("on " + surface.Shorten(strings.Join(triggers, ", "), limit.Triggers.Max))
}

func refineWorkflow(c *surface.Change) {
	item := c.Item()
	c.Occasion = string(surface.Derive(item, describeTriggers))
	switch item.Unit() {
	case "permissions":
		describePermissions(c)
	case "trigger":
		name := item.Node.Key
		if c.New == nil {
			c.Action, c.Occasion = "the workflow no longer runs", "on "+name
		} else if c.Old == nil {
			c.Action, c.Occasion = "the workflow now runs", "on "+name
		}
	}
}
