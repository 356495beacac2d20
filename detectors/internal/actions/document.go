// Package actions models the GitHub workflows of one tree: their jobs, what each job has, and what passes
// between them. It says which jobs are proven contained, and what a change newly gives to any.
package actions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A document is what one workflow or local action says by itself. Scans share it, so it is never modified.
type document struct {
	root   *surface.Item
	bodies []*body
	// references has those of each value with an expression.
	references map[*surface.Item][]expression.Reference
	// shared and permissions are what the workflow's own keys give to its jobs.
	shared, permissions []grant
}

// A body is a job, or all of a local action.
type body struct {
	// id is "" for an action.
	id    string
	item  *surface.Item
	steps []*surface.Item
	// grants leaves out the permissions, which are nil if the job has no block of its own.
	grants, permissions []grant
	// outputsRead names the jobs whose outputs it reads, or has expression.Any.
	outputsRead      []string
	actions, uploads []string
	downloads        []download
}

// A grant is access, with the value that gives it. That is nil for what a missing value gives.
type grant struct {
	surface.Access
	item *surface.Item
}

func newGrant(kind surface.AccessKind, name string, item *surface.Item) grant {
	return grant{surface.Access{Kind: kind, Name: name}, item}
}

// Any other key proves nothing: `snapshot`, for one, makes the image that other jobs run on.
const (
	workflowKeys = "name run-name on env defaults concurrency permissions jobs"
	jobKeys      = "name needs permissions if runs-on environment concurrency outputs env defaults steps timeout-minutes " +
		"strategy continue-on-error container services uses with secrets"
)

func documentOf(root *surface.Item, isAction bool) *document {
	return surface.Derive(root, func(*tree.Node) *document {
		d := &document{root: root, references: map[*surface.Item][]expression.Reference{}}
		if isAction {
			d.bodies = []*body{d.read("", root)}
			return d
		}
		d.shared = unknownKeys(root, workflowKeys)
		for _, kid := range root.Kids {
			if kid.Node.Key != "jobs" {
				d.shared = append(d.shared, d.read("", kid).grants...)
			}
		}
		d.permissions = permissionsOf(root.Kid("permissions"))
		for _, job := range root.Kid("jobs").Members() {
			b := d.read(job.Node.Key, job)
			b.grants = slices.Concat(b.grants, standingGrants(job), unknownKeys(job, jobKeys))
			b.permissions = permissionsOf(job.Kid("permissions"))
			if catalog.LocalActionFolder(job.Text("uses")) == "" {
				b.suspectDownload(job)
			}
			d.bodies = append(d.bodies, b)
		}
		return d
	})
}

// unknownKeys also finds a repeated key, since readers differ on which one counts.
func unknownKeys(owner *surface.Item, known string) (grants []grant) {
	seen := map[string]bool{}
	for _, kid := range owner.Kids {
		if key := kid.Node.Key; seen[key] || !clue.Among(key, known) {
			grants = append(grants, newGrant(surface.Unproven, key, kid))
		}
		seen[kid.Node.Key] = true
	}
	return grants
}

// read collects the steps and the expressions under an item.
func (d *document) read(id string, item *surface.Item) *body {
	b := &body{id: id, item: item}
	item.Walk(func(it *surface.Item) {
		if it.Unit() == "step" {
			b.steps = append(b.steps, it)
		}
		// A key may have an expression too.
		for _, text := range []expression.Text{textOf(it), expressionsIn(it.Node.Key)} {
			if text.IsBroken() {
				b.grants = append(b.grants, newGrant(surface.Unproven, cmp.Or(it.Node.Key, it.Parent.Value().Key), it))
			}
			for _, reference := range text.References() {
				d.references[it] = append(d.references[it], reference)
				b.refer(it, strings.Split(reference.Path, "."))
			}
		}
	})
	for _, step := range b.steps {
		b.readArtifacts(step)
	}
	return b
}

func textOf(it *surface.Item) expression.Text {
	if catalog.IsCondition(it) {
		return expression.Condition(it.Node.Text)
	}
	return expressionsIn(it.Node.Text)
}

func expressionsIn(value string) expression.Text {
	if !strings.Contains(value, "${{") {
		return nil
	}
	return expression.Parse(value)
}

func (b *body) refer(it *surface.Item, path []string) {
	path = append(path, expression.Any, expression.Any)
	switch context, name := path[0], path[1]; {
	case context == "secrets" && name != "github_token":
		b.grants = append(b.grants, newGrant(surface.Secret, strings.ToUpper(name), it))
	case context == "needs" && path[2] != "result":
		b.outputsRead = append(b.outputsRead, name)
	}
}

// standingGrants returns what a job's own keys give it.
func standingGrants(job *surface.Item) (grants []grant) {
	if secrets := job.Kid("secrets"); secrets != nil && secrets.Node.Kind != tree.Map {
		grants = append(grants, newGrant(surface.Secret, surface.EverySecret, secrets))
	}
	if environment := job.Kid("environment"); environment != nil {
		named := cmp.Or(environment.Kid("name"), environment)
		for _, name := range spelledOut(job, named) {
			grants = append(grants, newGrant(surface.Environment, name, named))
		}
	}
	if job.Kid("uses") != nil {
		return grants
	}
	runsOn := job.Kid("runs-on")
	if runsOn == nil {
		return append(grants, newGrant(surface.Unproven, "runs-on", nil))
	}
	// Only a runner of one's own can have several labels.
	hasSeveral := len(cmp.Or(runsOn.Kid("labels"), runsOn).Kids) > 1
	runsOn.Walk(func(label *surface.Item) {
		if len(label.Kids) > 0 {
			return
		}
		for _, name := range spelledOut(job, label) {
			if hasSeveral || label.Node.Key == "group" || !clue.Among(strings.ToLower(name), standardRunners) {
				grants = append(grants, newGrant(surface.Runner, name, label), newGrant(surface.Runner, name, job.Kid("strategy")))
			}
		}
	})
	return grants
}

// standardRunners are the labels of the machines that GitHub makes anew for each job, now or formerly.
const standardRunners = `ubuntu-latest ubuntu-slim ubuntu-18.04 ubuntu-20.04 ubuntu-22.04 ubuntu-24.04 ubuntu-26.04
	ubuntu-22.04-arm ubuntu-24.04-arm ubuntu-26.04-arm windows-latest windows-2019 windows-2022 windows-2025 windows-2025-vs2026
	windows-11-arm macos-latest macos-11 macos-12 macos-13 macos-14 macos-15 macos-26 macos-15-intel macos-26-intel`

// spelledOut returns each text that a value may come to in a job. One that is computed at run time stands as it is written.
func spelledOut(job, value *surface.Item) []string {
	return asWritten(valuesIn(job, value.Node.Text), value)
}

func asWritten(values []string, value *surface.Item) []string {
	for i, text := range values {
		if strings.Contains(text, expression.Any) {
			values[i] = strings.Join(strings.Fields(value.Node.Text), " ")
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

type matrix map[string][]string

// valuesIn expands the matrix that a job writes out, and leaves expression.Any for all else.
func valuesIn(job *surface.Item, text string) []string {
	return expression.Parse(text).Values(func(path string) []string {
		if !strings.HasPrefix(path, "matrix.") {
			return nil
		}
		written := surface.DeriveFrom(job, job.Node, func(node *tree.Node) matrix {
			folded := matrix{}
			for name, values := range catalog.MatrixValues(node) {
				name = strings.ToLower(name)
				folded[name] = append(folded[name], values...)
				// A map, such as a runner's group and labels, is no text.
				for end := strings.LastIndexByte(name, '.'); end > len("matrix"); end = strings.LastIndexByte(name[:end], '.') {
					folded[name[:end]] = append(folded[name[:end]], expression.Any)
				}
			}
			return folded
		})
		// An axis or an include that is itself an expression may add any value.
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') {
			if slices.ContainsFunc(written[path[:end]], func(value string) bool { return strings.Contains(value, "${{") }) {
				return nil
			}
		}
		return written[path]
	})
}

// permissionsOf returns nil if no block is declared. `contents: read` is no grant.
func permissionsOf(block *surface.Item) []grant {
	if block == nil || block.Node.Kind == tree.Null {
		return nil
	}
	if block.Node.Kind != tree.Map {
		return []grant{newGrant(surface.Permission, block.Node.Text, block)}
	}
	grants := []grant{}
	for _, scope := range block.Node.Kids {
		if name := scope.Key + ": " + scope.Text; scope.Text != "none" && name != "contents: read" {
			grants = append(grants, newGrant(surface.Permission, name, block))
		}
	}
	return grants
}

func onlyReads(a surface.Access) bool {
	return a.Kind == surface.Permission && (a.Name == "read-all" || strings.HasSuffix(a.Name, ": read"))
}

// actionOf returns the name of what a step or a job uses, in lower case and without its ref.
func actionOf(owner *surface.Item) string {
	name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(owner.Text("uses"))), "@")
	return name
}

// field returns the entry of a map whose keys GitHub reads in any letter case, as it does inputs and variables.
func field(table *surface.Item, name string) *surface.Item {
	if table == nil {
		return nil
	}
	return surface.DeriveFrom(table, table.Node, func(*tree.Node) fields {
		index := fields{}
		for _, kid := range table.Kids {
			index[strings.ToLower(kid.Node.Key)] = kid
		}
		return index
	})[strings.ToLower(name)]
}

type fields map[string]*surface.Item

func input(step *surface.Item, name string) string { return field(step.Kid("with"), name).Text() }
