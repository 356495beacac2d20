package detectors

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// repository implements surface.Repository: it answers a surface's questions about other files.
type repository struct{ *comparison }

func (r repository) Documents(ruleID string) []*surface.Item {
	if documents, ok := r.documents[ruleID]; ok {
		return documents
	}
	var documents []*surface.Item
	for _, t := range []*files.Tree{r.target, r.head} {
		for _, found := range r.cache.Inventory(t) {
			for _, sf := range found.Surfaces {
				if sf.ID != ruleID || !found.Entry.IsFile() {
					continue
				}
				if root, _ := r.cache.Read(t, sf, found.Path, found.Entry); root != nil {
					documents = append(documents, root)
				}
			}
		}
	}
	r.documents[ruleID] = documents
	return documents
}

// An originSearch reads a base for the registries that it uses, and goes no further than it must.
type originSearch struct {
	known  map[string]bool
	unread []originFile
}

type originFile struct {
	path    string
	entry   files.Entry
	surface *surface.Surface
}

func (r repository) BaseUses(origin string) bool {
	if r.origins == nil {
		r.origins = &originSearch{known: map[string]bool{}, unread: r.originFiles()}
	}
	search := r.origins
	for ; !search.known[origin] && len(search.unread) > 0; search.unread = search.unread[1:] {
		file := search.unread[0]
		// A file that cannot be read vouches for nothing.
		if root, _ := r.cache.Read(r.base, file.surface, file.path, file.entry); root != nil {
			for _, used := range file.surface.Origins(root) {
				search.known[used] = true
			}
		}
	}
	return search.known[origin]
}

func (r repository) Budget() *limit.Budget { return r.session.Budget }

// originFiles lists the base's files that name registries. Those near the top are likeliest to
// answer, and of two in one folder a setting is smaller than a lockfile.
func (r repository) originFiles() []originFile {
	var all []originFile
	for _, found := range r.cache.Inventory(r.base) {
		for _, sf := range found.Surfaces {
			if sf.Origins != nil && found.Entry.IsFile() {
				all = append(all, originFile{found.Path, found.Entry, sf})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b originFile) int {
		return cmp.Or(strings.Count(a.path, "/")-strings.Count(b.path, "/"), cmp.Compare(a.surface.Limit, b.surface.Limit))
	})
	return all
}

// baseDocuments returns what matters in each file of the base under the rules of a family, with its rule.
func (c *comparison) baseDocuments(family string) iter.Seq2[string, *surface.Item] {
	return func(yield func(string, *surface.Item) bool) {
		for _, found := range c.cache.Inventory(c.base) {
			for _, sf := range found.Surfaces {
				if !strings.HasPrefix(sf.ID, family+"/") || !found.Entry.IsFile() || sf.Default != surface.Controls || sf.Format == tree.Prose {
					continue
				}
				if root, _ := c.cache.Read(c.base, sf, found.Path, found.Entry); root != nil && !yield(sf.ID, root) {
					return
				}
			}
		}
	}
}
