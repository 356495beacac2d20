package reach

import (
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A trail is how the walk came to where it is.
type trail struct {
	origin surface.Rule
	via    []string
	// file is the one being followed.
	file string
	// interpreted is set while following the arguments of a program.
	interpreted bool
	// mounts are the folders, besides the top, at which the repository is checked out.
	mounts []string
}

// then returns the trail one step further on.
func (t trail) then(step string) trail {
	t.via = append(slices.Clip(t.via), step)
	return t
}

// A walker builds the Graph of one tree.
type walker struct {
	*Graph
	cache *Cache
	tree  *files.Tree
	// queue makes the walk breadth first.
	queue    []func()
	followed map[visit]bool
	recorded map[visit]bool
	reached  map[string]bool
	// outputs has what each of make's $(shell) commands prints.
	outputs   map[visit]string
	libraries map[string]*command.Library // by path
	// argumentSets counts how often each script has been started.
	argumentSets   map[string]int
	steps, nesting int
	// behindLinks counts the paths seen through links, which multiply where links lead to each other.
	behindLinks int
}

// A visit is a file, or a part of one, in the circumstances that decide where it leads.
type visit struct {
	surface             *surface.Surface
	path, part, context string
}

// Graph follows every surface of a tree. The graph is cached by the tree's id.
func (c *Cache) Graph(t *files.Tree) *Graph {
	if graph, ok := c.graphs.get(t.Root); ok {
		return graph
	}
	w := walker{
		Graph: &Graph{uses: map[string][]Use{}}, cache: c, tree: t,
		followed: map[visit]bool{}, recorded: map[visit]bool{}, reached: map[string]bool{}, argumentSets: map[string]int{},
		libraries: map[string]*command.Library{}, outputs: map[visit]string{},
	}
	inventory := c.Inventory(t)
	c.Prepare(t, leadingFurther(inventory))
	for _, found := range inventory {
		if found.Entry.Mode == files.Symlink {
			w.throughLink(found.Path, 0)
			continue
		}
		for _, s := range found.Surfaces {
			if s.Beside == "" || t.Has(files.Join(files.Dir(found.Path), s.Beside)) {
				w.followSurface(trail{origin: s.Rule, via: []string{found.Path}, file: found.Path}, s, found.Entry)
			}
		}
	}
	for ; len(w.queue) > 0 && t.Err() == nil; w.queue = w.queue[1:] {
		w.queue[0]()
	}
	if t.Err() == nil {
		c.graphs.put(t.Root, w.Graph, 32*(len(w.recorded)+64))
	}
	return w.Graph
}

// leadingFurther keeps the surfaces whose parsed values the walk will need.
func leadingFurther(inventory []Located) []Located {
	var kept []Located
	for _, found := range inventory {
		found.Surfaces = slices.DeleteFunc(slices.Clone(found.Surfaces), func(s *surface.Surface) bool {
			return !LeadsFurther(s, found.Path) || s.Mentions != nil || s.Format == tree.Shell || s.Format == tree.Script
		})
		if len(found.Surfaces) > 0 {
			kept = append(kept, found)
		}
	}
	return kept
}

// throughLink treats what lies behind a symlink as the surfaces that it appears to be.
func (w *walker) throughLink(link string, depth int) {
	const maxLinksInPath = 4
	load := func(path string) {
		for _, s := range catalog.Match(path) {
			w.load(trail{origin: s.Rule, via: []string{link}, file: link}, path, s)
		}
	}
	place := w.tree.Resolve(link)
	if place.Entry.Mode != files.Folder {
		load(link)
		return
	}
	w.tree.Walk(link, place.Entry.ID, func(path string, entry files.Entry) {
		w.behindLinks++
		w.tree.Allows(limit.LinkedPaths, w.behindLinks)
		if entry.Mode == files.Symlink && depth < maxLinksInPath && catalog.IsToolFolder(path) {
			w.throughLink(path, depth+1)
		} else {
			load(path)
		}
	})
}

// mark records that a tool opens path as a surface, or a part of it, and returns the file if there is one.
func (w *walker) mark(from trail, path string, as *surface.Surface, part string) (files.Entry, bool) {
	place := w.tree.Resolve(path)
	paths := place.Links
	if !place.Outside {
		paths = append(paths, place.Path)
	}
	for _, passed := range paths {
		folded := files.Fold(passed)
		if key := (visit{as, folded, part, strconv.FormatBool(from.interpreted)}); !w.recorded[key] {
			w.recorded[key] = true
			w.uses[folded] = append(w.uses[folded], Use{as, path, part, from.origin, from.then(place.Path).via, from.interpreted})
		}
	}
	if place.Entry.IsFile() {
		w.reached[place.Path] = true
		w.tree.Allows(limit.ReachedFiles, len(w.reached))
	}
	return place.Entry, place.Entry.IsFile()
}

// markAll is mark for every file that a pattern matches, now or after any change.
func (w *walker) markAll(from trail, pattern string, as *surface.Surface, part string) {
	if key := (visit{as, pattern, part, "pattern"}); !w.recorded[key] {
		w.recorded[key] = true
		w.patterns = append(w.patterns, patternUse{strings.Split(files.Fold(pattern), "/"), Use{Surface: as, Part: part, Origin: from.origin, Via: from.via}})
	}
}

// once queues a step unless the same visit has been queued before.
func (w *walker) once(v visit, step func()) {
	if !w.followed[v] && w.step() {
		w.followed[v] = true
		w.queue = append(w.queue, step)
	}
}

// step counts one piece of work, and reports whether the walk may go on.
func (w *walker) step() bool {
	w.steps++
	return w.tree.Allows(limit.Steps, w.steps)
}

// read returns a file's values as a surface has them, or nil if it is absent or does not parse.
func (w *walker) read(s *surface.Surface, file string) *tree.Node {
	entry := w.tree.Resolve(file).Entry
	if !entry.IsFile() {
		return nil
	}
	root, _ := w.cache.Read(w.tree, s, file, entry)
	return root.Value()
}
