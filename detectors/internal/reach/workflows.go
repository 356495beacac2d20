package reach

import (
	"iter"
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/actions"
	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Workflows models those of a tree. fetchers is as in actions.Source.
func (c *Cache) Workflows(t *files.Tree, fetchers iter.Seq2[string, string]) *actions.Model {
	return actions.New(t.Budget, &workflowSource{cache: c, tree: t, fetchers: fetchers})
}

// workflowSource implements actions.Source.
type workflowSource struct {
	cache    *Cache
	tree     *files.Tree
	fetchers iter.Seq2[string, string]
	// values counts those that the model keeps.
	values int
}

func (s *workflowSource) Workflows() iter.Seq2[string, *surface.Item] {
	return func(yield func(string, *surface.Item) bool) {
		var workflows []Located
		s.values = 0
		for _, top := range s.tree.List(s.tree.Root) {
			if !catalog.IsToolFolder(top.Name) || top.Name[0] != '.' {
				continue
			}
			folder := files.Join(top.Name, "workflows")
			if entry := s.tree.Resolve(folder).Entry; entry.Mode == files.Folder && len(catalog.Match(folder+"/ci.yml")) > 0 {
				for _, file := range s.tree.List(entry.ID) {
					if path := files.Join(folder, file.Name); slices.Contains(catalog.Match(path), catalog.Workflow) {
						workflows = append(workflows, Located{Path: path, Entry: s.tree.Resolve(path).Entry, Surfaces: []*surface.Surface{catalog.Workflow}})
					}
				}
			}
		}
		s.cache.Prepare(s.tree, workflows)
		for _, found := range workflows {
			if root, ok := s.read(catalog.Workflow, found.Path, found.Entry); (root != nil || !ok) && !yield(found.Path, root) {
				return
			}
		}
	}
}

// read returns nil for a file that says nothing, and reports false for one that cannot be read or kept.
func (s *workflowSource) read(sf *surface.Surface, path string, entry files.Entry) (*surface.Item, bool) {
	if !entry.IsFile() || s.values > limit.ModelValues.Max {
		return nil, !entry.IsFile()
	}
	root, err := s.cache.Read(s.tree, sf, path, entry)
	root.Value().Walk(func(*tree.Node) { s.values++ })
	if err != nil || s.values > limit.ModelValues.Max {
		return nil, false
	}
	return root, true
}

func (s *workflowSource) Action(folder string) (string, *surface.Item) {
	for _, name := range []string{"action.yml", "action.yaml"} {
		if place := s.tree.Resolve(files.Join(folder, name)); place.Entry.IsFile() {
			root, _ := s.read(catalog.LocalAction, place.Path, place.Entry)
			return place.Path, root
		}
	}
	return "", nil
}

func (s *workflowSource) Fetchers() iter.Seq2[string, string] { return s.fetchers }
