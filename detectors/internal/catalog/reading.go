package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Shared values for Format and Prepare, which turn a file into the tree that keys match.

// withoutCommentLines is a format for code whose comments are sure only as whole lines. A file that
// may have a here-document keeps them.
func withoutCommentLines(name string, isComment func(line string) bool) *tree.Format {
	return tree.NewFormat(name, func(text string) (*tree.Node, error) {
		code := &tree.Node{Kind: tree.Code, Line: 1, Text: text}
		hereDocument := strings.Contains(text, "<<")
		var kept []string
		for i, line := range strings.Split(text, "\n") {
			if line = strings.TrimLeft(line, " \t"); line != "" && (hereDocument || !isComment(line)) {
				kept = append(kept, line)
				code.Kids = append(code.Kids, &tree.Node{Kind: tree.String, Line: i + 1, Text: line})
			}
		}
		if !hereDocument {
			code.Text = strings.Join(kept, "\n")
		}
		return code, nil
	})
}

// underKey returns a Prepare that gives a whole file a key, so that a Match can name it.
func underKey(name string) func(*tree.Node) *tree.Node {
	return func(root *tree.Node) *tree.Node {
		return &tree.Node{Kind: tree.Map, Line: 1, Kids: []*tree.Node{root.Named(name)}}
	}
}

// editEveryMap returns a copy of a tree in which edit has changed each map, innermost first.
// edit is given a copy that it may modify.
func editEveryMap(n *tree.Node, edit func(*tree.Node)) *tree.Node {
	if len(n.Kids) == 0 {
		return n
	}
	edited := *n
	edited.Kids = make([]*tree.Node, len(n.Kids))
	for i, kid := range n.Kids {
		edited.Kids[i] = editEveryMap(kid, edit)
	}
	if n.Kind == tree.Map {
		edit(&edited)
	}
	return &edited
}

// joinArguments is a Prepare for tools that keep a program's arguments under another key than
// "args". It makes one list of the two.
func joinArguments(argumentsKey string, programKeys ...string) func(*tree.Node) *tree.Node {
	return func(root *tree.Node) *tree.Node {
		return editEveryMap(root, func(n *tree.Node) {
			arguments := n.Get(argumentsKey)
			for _, key := range programKeys {
				if name := n.Get(key); name != nil && name.Kind == tree.String && arguments != nil {
					n.Kids = slices.DeleteFunc(n.Kids, func(kid *tree.Node) bool { return kid == name || kid == arguments })
					words := slices.Concat([]*tree.Node{name.Named("")}, arguments.Items())
					n.Kids = append(n.Kids, &tree.Node{Kind: tree.List, Line: name.Line, Key: key, Kids: words})
					return
				}
			}
		})
	}
}

// embeddedSurface returns the surface that files at paths hold under keys.
func embeddedSurface(s *surface.Surface, paths string, keys ...string) *surface.Surface {
	return &surface.Surface{
		Rule: s.Rule, Paths: paths, Format: s.Format, Default: s.Default, Keys: s.Keys, WhenOf: s.WhenOf, Refine: s.Refine, Dir: s.Dir, Vars: s.Vars,
		Prepare: func(root *tree.Node) *tree.Node {
			embedded := cmp.Or(root.Get(keys...), &tree.Node{}).Named("")
			if s.Prepare != nil {
				return s.Prepare(embedded)
			}
			return embedded
		},
	}
}
