package catalog

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// GoDirectives is Go source as go generate reads it: only its directives count.
var GoDirectives = &surface.Surface{
	Rule: Script.Rule, Format: tree.NewFormat("Go", parseGoDirectives), Limit: 32 << 20,
	Keys: []key{{Match: "go:generate", Role: command}},
	Dir:  func(file string, _ *surface.Item) []string { return []string{path.Dir(file)} },
}

func parseGoDirectives(text string) (*tree.Node, error) {
	directives, number := &tree.Node{Kind: tree.List, Line: 1, Key: "go:generate"}, 0
	for line := range strings.Lines(text) {
		number++
		if rest, ok := strings.CutPrefix(line, "//go:generate"); ok && strings.IndexAny(rest, " \t") == 0 {
			directives.Kids = append(directives.Kids, &tree.Node{Kind: tree.String, Line: number, Text: strings.TrimSpace(rest)})
		}
	}
	return &tree.Node{Kind: tree.Map, Line: 1, Kids: []*tree.Node{directives}}, nil
}
