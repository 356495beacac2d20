package reach

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/actions"
	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A trail is where the walk is.
type trail struct {
	*node
	// file is the one being followed.
	file string
	// step is the id of the workflow step being followed.
	step string
	// mounts are the folders, besides the top, at which the repository is checked out.
	mounts []string
	// scripts has the scripts that started one another to get here.
	scripts *stack
	// env is that of the last of them.
	env *environment
	// copies has the copies of folders through which the name being followed has passed.
	copies *stack
}

// A stack is a list that shares its tail.
type stack struct {
	top   string
	below *stack
}

// A walker builds the Graph of one tree.
type walker struct {
	*Graph
	cache     *Cache
	tree      *files.Tree
	inventory []Located
	// queue makes the walk breadth first. again has what is to be followed once more.
	queue, again []func()
	visits       map[visit]*node
	readings     map[visit]located
	environments map[*node]*environment
	inherits     map[[2]*environment]bool
	efforts      map[string]*effort
	waiting      map[*node][]deferred
	workflows    *actions.Model
	written      map[job]map[string][]writing
	isWritten    map[writingAt]bool
	passed       map[job]map[string][]string
	// filtered is the file that a program such as sed last read, for a redirection in the same pipeline.
	filtered struct{ pipeline, file string }
	// longValue names the variable that is open since NAME<<END.
	longValue, longValueEnd string
	nesting                 int
	// behindLinks counts the paths seen through links, which multiply where links lead to each other.
	behindLinks int
	// linkedFolders has the folders that were listed through a link.
	linkedFolders []string
	// expectedIn has the ids of the folders that expectBeside has seen.
	expectedIn map[string]bool

	// What has been worked out of files and folders, so that each is read once.
	parses      command.Parses
	matches     map[string][]string
	listings    map[string][]listedFile
	libraries   map[string]*command.Library
	packages    map[string]*npmPackage
	workspaces  map[string]*workspace
	taskFiles   map[visit]*taskFile
	makers      map[string]*maker
	retained    map[*tree.Node]bool
	outputs     map[visit]string
	products    map[string]map[string]string
	counts      map[visit]int
	crates      *crateIndex
	entryPoints map[string][]entryPoint
}

// A visit is a file, or a part of one, in the circumstances that decide where it leads.
type visit struct {
	surface             *surface.Surface
	path, part, context string
}

// Graph follows every surface of a tree. The graph is cached by the tree's id.
func (c *Cache) Graph(t *files.Tree, withOutline bool) *Graph {
	if graph, ok := c.graphs.get(t.Root); ok {
		return graph
	}
	asked := newRecord(t)
	// Whether a repository is within the limit should not depend on how many of its versions a scan compares.
	defer t.ResetTo(limit.Steps, t.Spent(limit.Steps))
	textBefore := t.Spent(limit.ExpandedText)
	if withOutline {
		t = t.Version(t.Root)
		t.Watcher = asked
	}
	w := &walker{
		Graph: &Graph{uses: map[string][]opening{}, patterns: map[string][]patternOpening{}, parts: map[partKey]*node{}, blobs: map[string]bool{}, scripts: map[string]files.Entry{}}, cache: c, tree: t,
		waiting: map[*node][]deferred{}, visits: map[visit]*node{}, readings: map[visit]located{}, environments: map[*node]*environment{}, inherits: map[[2]*environment]bool{}, efforts: map[string]*effort{},
		matches: map[string][]string{}, listings: map[string][]listedFile{}, libraries: map[string]*command.Library{}, packages: map[string]*npmPackage{},
		workspaces: map[string]*workspace{}, taskFiles: map[visit]*taskFile{}, makers: map[string]*maker{}, outputs: map[visit]string{},
	}
	w.written, w.passed, w.products, w.counts = map[job]map[string][]writing{}, map[job]map[string][]string{}, map[string]map[string]string{}, map[visit]int{}
	w.stops, w.imported, w.stoppers = map[string]Stop{}, map[string]bool{}, map[string]bool{}
	w.inventory, w.expectedIn, w.retained, w.isWritten = c.Inventory(t), map[string]bool{}, map[*tree.Node]bool{}, map[writingAt]bool{}
	c.Prepare(t, leadingFurther(w.inventory))
	for _, found := range w.inventory {
		for _, s := range found.Surfaces {
			if LeadsFurther(s, found.Path) {
				c.Expect(t, s, found.Path, found.Entry)
			}
		}
	}
	for _, found := range w.inventory {
		if found.Entry.Mode == files.Symlink {
			w.throughLink(found.Path, nil)
			continue
		}
		for _, s := range found.Surfaces {
			if LeadsFurther(s, found.Path) && (s.Beside == "" || t.Has(files.Join(files.Dir(found.Path), s.Beside))) {
				w.followSurface(w.root(Origin{Rule: s.Rule, Path: found.Path}), s, found.Entry)
			}
		}
	}
	for len(w.queue)+len(w.again) > 0 && t.Err() == nil {
		queue := &w.queue
		if len(w.queue) == 0 {
			queue = &w.again
		}
		next := (*queue)[0]
		(*queue)[0], *queue = nil, (*queue)[1:]
		next()
	}
	if t.Err() == nil && withOutline {
		w.Outline = w.sketch(asked)
	}
	if t.Err() == nil {
		// What the walk has expanded ends with it, but for the names in the graph.
		t.ResetTo(limit.ExpandedText, textBefore+w.textSize())
		c.keep(t, w.Graph)
	}
	return w.Graph
}

func (c *Cache) keep(t *files.Tree, g *Graph) { c.graphs.put(t.Root, g, 32*(len(g.nodes)+64)) }

// Share gives each of two trees the cached graph of the other, if they differ only by edits to files that it has not read.
func (c *Cache) Share(before, after *files.Tree, deltas []files.Delta) {
	for _, pair := range [][2]*files.Tree{{before, after}, {after, before}} {
		if g, ok := c.graphs.get(pair[0].Root); ok && after.Err() == nil && !slices.ContainsFunc(deltas, func(d files.Delta) bool {
			return !d.Old.IsFile() || !d.New.IsFile() || g.HasRead(d.Old) || g.HasRead(d.New)
		}) && len(files.DiffWithFolders(before, after)) == len(deltas) { // An empty folder is no delta, yet a walk sees it.
			c.keep(pair[1], g)
		}
	}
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
// passed has the links on the way, each of which is followed once.
func (w *walker) throughLink(link string, passed []string) {
	load := func(path string) {
		for _, s := range catalog.Match(path) {
			w.load(w.root(Origin{Rule: s.Rule, Path: link}), path, s)
		}
	}
	place := w.tree.Resolve(link)
	if place.Entry.Mode != files.Folder {
		load(link)
		return
	}
	own := files.Join(w.tree.Resolve(files.Dir(link)).Path, catalog.BaseName(link))
	if slices.Contains(passed, own) {
		return
	}
	w.linkedFolders = append(w.linkedFolders, place.Path)
	w.tree.Walk(link, place.Entry.ID, func(path string, entry files.Entry) {
		if w.behindLinks++; !w.tree.Allows(limit.LinkedPaths, w.behindLinks) {
			return
		}
		if entry.Mode == files.Symlink && catalog.IsToolFolder(path) {
			w.throughLink(path, append(slices.Clip(passed), own))
		} else {
			load(path)
		}
	})
}

// root returns the trail from a file that a tool acts on by itself.
func (w *walker) root(origin Origin) trail {
	n := w.add(nil, origin.Path)
	n.origin, n.depth = &origin, w.depthOf(origin)
	return trail{node: n, file: origin.Path}
}

// add makes a node.
func (w *walker) add(from *node, label string) *node {
	w.tree.Spend(limit.GraphNodes, 1)
	n := &node{label: label, order: len(w.nodes)}
	if w.nodes = append(w.nodes, n); from != nil {
		n.from, n.origin, n.isBeyondSurface = []*node{from}, from.origin, from.isBeyondSurface || from.label != ""
		n.depth, from.next = from.depth, append(from.next, n)
	}
	return n
}

// link adds an edge to a node, which it makes if there is none.
func (w *walker) link(from, to *node) *node {
	if to == nil {
		return w.add(from, "")
	}
	if to.from[len(to.from)-1] != from && w.spend(1) {
		to.from, from.next = append(to.from, from), append(from.next, to)
		w.deepen(to, from.depth)
	}
	return to
}

// enter adds an edge to the node of a visit, and returns the trail from there and whether it is new.
func (w *walker) enter(from trail, v visit, label string) (_ trail, isNew bool) {
	if known := w.visits[v]; known != nil {
		from.node = w.link(from.node, known)
		return from, false
	}
	w.tree.Spend(limit.ExpandedText, len(v.part)+len(v.context))
	from.node = w.add(from.node, label)
	w.visits[v] = from.node
	return from, w.spend(1)
}

// once is enter that queues what follows from a new node.
func (w *walker) once(from trail, v visit, label string, follow func(trail)) {
	if next, isNew := w.enter(from, v, label); isNew {
		w.queue = append(w.queue, func() { follow(next) })
	}
}

// spend counts work, and reports whether the walk may go on.
func (w *walker) spend(steps int) bool { return w.tree.Spend(limit.Steps, steps) }

// read returns a file's values as a surface has them, or nil if it is absent or does not parse.
func (w *walker) read(s *surface.Surface, file string) *surface.Item {
	entry := w.tree.Resolve(file).Entry
	if !entry.IsFile() {
		return nil
	}
	return w.readEntry(s, file, entry)
}

// readEntry takes a file that does not parse to lead nowhere, as it does for its tool. One past a limit may lead anywhere.
func (w *walker) readEntry(s *surface.Surface, file string, entry files.Entry) *surface.Item {
	root, err := w.cache.Read(w.tree, s, file, entry)
	w.noteRead(file, entry, err)
	return root
}

func (w *walker) text(file string, entry files.Entry) string {
	text, err := w.cache.text(w.tree, file, entry)
	w.noteRead(file, entry, err)
	return text
}

func (w *walker) noteRead(file string, entry files.Entry, err error) {
	w.blobs[entry.ID] = true
	if key := (visit{path: file, part: "unfollowed"}); tree.IsLimit(err) && w.visits[key] == nil {
		w.visits[key], w.Unfollowed = &node{}, append(w.Unfollowed, Unfollowed{file, entry, err})
	}
}

// mapEntrySize is about what an entry takes in a map.
const mapEntrySize = 96
