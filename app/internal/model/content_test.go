package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// heldPaths are the only files that hold. They and their versions are few, so that histories often come back to the same content.
var heldPaths = [...]string{apiFile: "api/.envrc", webFile: "web/.envrc", policyFile: policy.Path}

const (
	apiFile = iota
	webFile
	policyFile
)

const versions = 3

// A tree has the version of each held file. Version 0 is its absence, but for the policy, which is always there.
type tree [len(heldPaths)]int

// An edit takes one held file from a version to another. It is zero for a file that is left alone.
type edit struct{ from, to int }

// A change is held content: what the product names by a digest. The zero change is clean.
type change [len(heldPaths)]edit

func diff(before, after tree) (c change) {
	for file := range c {
		if before[file] != after[file] {
			c[file] = edit{before[file], after[file]}
		}
	}
	return c
}

// leadsTo reports whether each file that a change edits ends up as it is in t.
func (c change) leadsTo(t tree) bool {
	for file, e := range c {
		if e != (edit{}) && e.to != t[file] {
			return false
		}
	}
	return true
}

// within reports whether each edit of a change is part of one of the others.
func (c change) within(others []change) bool {
	for file, e := range c {
		if e != (edit{}) && !slices.ContainsFunc(others, func(other change) bool { return other[file] == e }) {
			return false
		}
	}
	return true
}

func (c change) sharesAnEdit(other change) bool {
	for file, e := range c {
		if e != (edit{}) && e == other[file] {
			return true
		}
	}
	return false
}

// applyTo reports false for a merge conflict.
func (c change) applyTo(t tree) (tree, bool) {
	for file, e := range c {
		if e == (edit{}) {
			continue
		}
		if t[file] != e.from && t[file] != e.to {
			return t, false
		}
		t[file] = e.to
	}
	return t, true
}

// isNamedIn reports whether a text names the files of a held change, and no others. Where a policy allows a file, in force or
// in the change, the text may also name both.
func (c change) isNamedIn(text string, own *rules) bool {
	allowing := own.allows[webFile] || c[policyFile] != edit{}
	for file, e := range c {
		named, optional := strings.Contains(text, heldPaths[file]), allowing && file != apiFile
		if e != (edit{}) && !named || e == (edit{}) && named && !optional {
			return false
		}
	}
	return true
}

func (w *world) edits(c change) (edits []githubtest.Edit) {
	for file, e := range c {
		switch {
		case e == edit{}:
		case file == policyFile:
			edits = append(edits, w.policyText(e.to))
		case e.to == 0:
			edits = append(edits, githubtest.Removed(heldPaths[file]))
		default:
			edits = append(edits, githubtest.Files{heldPaths[file]: fmt.Sprintf("echo version %d\n", e.to)})
		}
	}
	return edits
}

// policyText has each version hold a path of its own, which no commit has, since only a change of meaning holds.
func (w *world) policyText(version int) githubtest.Files {
	return githubtest.Files{policy.Path: fmt.Sprintf("{%v, hold: unused-%d}\n", w.policies[version], version)}
}

func (c change) String() string {
	var parts []string
	for file, e := range c {
		if e != (edit{}) {
			parts = append(parts, fmt.Sprintf("%s %d→%d", heldPaths[file], e.from, e.to))
		}
	}
	if parts == nil {
		return "nothing held"
	}
	return strings.Join(parts, ", ")
}

// A commit is one that the history made, and so knows the content of.
type commit struct {
	id      string
	number  int // above those of its ancestors
	parents []*commit
	tree    tree
}

func (c *commit) String() string { return fmt.Sprintf("c%d", c.number) }

func (c *commit) contains(other *commit) bool {
	return c == other || c.number > other.number && slices.ContainsFunc(c.parents, func(p *commit) bool { return p.contains(other) })
}

// mergeBase returns the youngest common ancestor. Since only the default branch and its queue merge, a branch has no other best one.
func (c *commit) mergeBase(tip *commit) (base *commit) {
	if tip.contains(c) {
		return c
	}
	for _, parent := range c.parents {
		if found := parent.mergeBase(tip); base == nil || found.number > base.number {
			base = found
		}
	}
	return base
}

// mergeBases returns all the best common ancestors. A merge group has several once its pull request has been merged in another way.
func (c *commit) mergeBases(tip *commit, all []*commit) (best []*commit) {
	for _, candidate := range slices.Backward(all) {
		if c.contains(candidate) && tip.contains(candidate) && !slices.ContainsFunc(best, func(b *commit) bool { return b.contains(candidate) }) {
			best = append(best, candidate)
		}
	}
	return best
}

// changeFor returns what a commit would bring to a branch with the given tip.
func (c *commit) changeFor(tip *commit) change { return diff(c.mergeBase(tip).tree, c.tree) }
