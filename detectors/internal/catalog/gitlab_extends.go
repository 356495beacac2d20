package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// inheritance merges the jobs of one file of GitLab's with those that they extend.
type inheritance struct {
	written map[string]*tree.Node
	known   map[string]heir
	// brought counts the values that jobs have taken from others. A long one counts for several.
	brought int
}

// An heir is a job with what it takes from those that it extends.
type heir struct {
	*tree.Node
	// lacksParent is set if one of those is in another file, or past a cap.
	lacksParent bool
}

// inUnknownJob stands for a job of another file.
var inUnknownJob = &tree.Node{Kind: tree.Map, Kids: []*tree.Node{{Kind: tree.List, Key: "before_script", Kids: []*tree.Node{inAnyFolder}}}}

func newInheritance(root *tree.Node) *inheritance {
	in := &inheritance{written: map[string]*tree.Node{}, known: map[string]heir{}}
	for _, job := range root.Fields() {
		in.written[job.Key] = job
	}
	return in
}

// merged returns a job as GitLab runs it. Of several parents, the last wins.
func (in *inheritance) merged(name string) heir { return in.mergedAt(name, 0) }

func (in *inheritance) mergedAt(name string, depth int) heir {
	job := in.written[name]
	if whole, ok := in.known[name]; ok {
		return whole
	} else if job == nil || depth > limit.ReferenceNesting.Max {
		return heir{lacksParent: true}
	}
	// This ends a circle.
	in.known[name] = heir{Node: job}
	var whole heir
	for _, name := range job.Get("extends").Strings() {
		parent := heir{lacksParent: true}
		if in.brought < limit.ReferencedValues.Max {
			parent = in.mergedAt(name, depth+1)
		}
		const valueSize = 32
		parent.Walk(func(n *tree.Node) { in.brought += 1 + len(n.Text)/valueSize })
		whole = heir{in.laidOver(whole.Node, parent.Node), whole.lacksParent || parent.lacksParent}
	}
	whole.Node = in.laidOver(whole.Node, job)
	in.known[name] = whole
	return whole
}

// laidOver merges maps at every depth. Any other value replaces the one under it.
func (in *inheritance) laidOver(under, over *tree.Node) *tree.Node {
	if over == nil {
		return under
	} else if under == nil || under.Kind != tree.Map || over.Kind != tree.Map {
		return over
	}
	in.brought += len(under.Kids)
	merged, places := &tree.Node{Kind: tree.Map, Key: over.Key, Line: over.Line}, map[string]int{}
	for _, field := range under.Kids {
		places[field.Key], merged.Kids = len(merged.Kids), append(merged.Kids, field)
	}
	for _, field := range over.Kids {
		if at, ok := places[field.Key]; ok {
			merged.Kids[at] = in.laidOver(merged.Kids[at], field)
		} else {
			merged.Kids = append(merged.Kids, field)
		}
	}
	return merged
}
