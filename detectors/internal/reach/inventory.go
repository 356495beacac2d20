package reach

import (
	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// Located is a file that is a surface, or a symlink that stands where one may be.
type Located struct {
	Path     string
	Entry    files.Entry
	Surfaces []*surface.Surface
}

// Inventory lists the surfaces in a tree, without following links.
func (c *Cache) Inventory(t *files.Tree) []Located {
	folders := 0
	var list func(folder, id string, depth int) []Located
	list = func(folder, id string, depth int) []Located {
		if found, ok := c.inventories.get(inventoryKey{folder, id}); ok {
			return found
		}
		t.Descend(depth, &folders)
		var found []Located
		for _, entry := range t.List(id) {
			path := files.Join(folder, entry.Name)
			if entry.Mode == files.Folder {
				found = append(found, list(path, entry.ID, depth+1)...)
			} else if surfaces := catalog.Match(path); len(surfaces) > 0 && entry.Mode != files.Submodule || entry.Mode == files.Symlink && catalog.IsToolFolder(path) {
				found = append(found, Located{path, entry, surfaces})
			}
		}
		if t.Allows(limit.Surfaces, len(found)) {
			c.inventories.put(inventoryKey{folder, id}, found, 8*len(found))
		}
		return found
	}
	return list("", t.Root, 0)
}
