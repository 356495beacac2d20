package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A Graph has every route from the surfaces of a tree to the files that they lead to, whether or not those exist.
type Graph struct {
	// Unfollowed lists the files that may lead further but are past a limit.
	Unfollowed []Unfollowed
	// Outline is nil unless one was asked for and could be made.
	Outline *Outline

	uses map[string][]opening // by folded path
	// patterns is by the folded name that a pattern ends in, or else by the folder that it starts in and "/".
	patterns map[string][]patternOpening
	parts    map[partKey]*node
	// blobs has the id of each file that was read.
	blobs map[string]bool
	nodes []*node
	// scripts has the files that are run or loaded by name.
	scripts map[string]files.Entry
	// stops and imported have what code imports: the product, and the rest.
	stops    map[string]Stop
	imported map[string]bool
	// stoppers has the By of each stop.
	stoppers map[string]bool
}

// HasRead reports whether the graph depends on what is in a file.
func (g *Graph) HasRead(entry files.Entry) bool { return g.blobs[entry.ID] }

func (g *Graph) textSize() (size int) {
	for _, n := range g.nodes {
		size += len(n.label)
	}
	for part := range g.parts {
		size += len(part.path)
	}
	return size
}

// Unfollowed is a file that could not be read. Err completes the sentence "the file ...".
type Unfollowed struct {
	Path  string
	Entry files.Entry
	Err   error
}

// A node is something that runs or is loaded: a surface, a job, a script, a target, a part of a file.
type node struct {
	// label is how a chain names it. Most nodes have none.
	label string
	// from has all that starts or loads it, and is empty for a root.
	from []*node
	// next has all that it starts or loads.
	next []*node
	// depth is the greatest of any route to it.
	depth depth
	// origin is where the first route to it starts, with the occasion as it is here.
	origin *Origin
	// changesWhen is set if it has an occasion of its own, whichever route leads to it.
	changesWhen bool
	// isBeyondSurface is set once a route has left the file that it starts in.
	isBeyondSurface bool
	// order counts the nodes made before it.
	order int
}

// An Origin is what runs by itself, at the start of a route.
type Origin struct {
	surface.Rule
	Path string
	// Job is the id of a job in that file, or "" for what stands outside any.
	Job string
}

// A reading is a file, or the files of one run of make, as one surface.
type reading struct {
	surface *surface.Surface
	// whole reads all of it, and started does that without an interpreter. Either may be nil.
	whole, started *node
	// wild has the parts with wildcards.
	wild []wildPart
}

type wildPart struct {
	pattern string
	*node
}

// A partKey is a key path, such as "scripts/test", or with below set, all the parts under one.
type partKey struct {
	*reading
	path  string
	below bool
}

// An opening is a reading under the path that the tool opens, which a symlink can make differ from the file's own.
type opening struct {
	*reading
	seenAs, path string
}

// A patternOpening is of every file that a name with wildcards, or with unknown parts, may mean.
type patternOpening struct {
	*reading
	pattern glob.Pattern
}

// mayMean rules out the matches that nobody runs: a Go test, which only the test runner builds,
// and the prose and data beside a script whose name is unknown.
func (p patternOpening) mayMean(path string) bool {
	anyName := strings.HasSuffix(p.pattern[len(p.pattern)-1], "*")
	return p.surface != catalog.Script ||
		!strings.HasSuffix(path, "_test.go") && (!anyName || !clue.Among(extensionOf(path), ".md .rst .txt .json .lock .yml .yaml .toml .xml .png .svg"))
}

// patternKey returns where Graph.patterns keeps a folded pattern.
func patternKey(pattern string) string {
	if name := path.Base(pattern); !isPattern(name) {
		return name
	}
	return files.Dir(pattern[:strings.IndexByte(pattern, '*')]) + "/"
}

// patternKeys returns the keys of the patterns that may match a folded path.
func patternKeys(folded string) []string {
	keys := []string{path.Base(folded)}
	for folder := folded; folder != ""; keys = append(keys, folder+"/") {
		folder = files.Dir(folder)
	}
	return keys
}

// Uses returns the ways in which a path is reached. Those that name it exactly come first.
func (g *Graph) Uses(budget *limit.Budget, name string) []Use {
	folded := files.Fold(name)
	var uses []Use
	for _, o := range g.uses[folded] {
		uses = append(uses, Use{Surface: o.surface, SeenAs: o.seenAs, graph: g, reading: o.reading, path: o.path})
	}
	if len(g.patterns) == 0 {
		return uses
	}
	names := strings.Split(folded, "/")
	for _, key := range patternKeys(folded) {
		budget.Spend(limit.Steps, len(g.patterns[key])/matchesPerStep)
		for _, p := range g.patterns[key] {
			if p.pattern.Match(names) && p.mayMean(folded) {
				uses = append(uses, Use{Surface: p.surface, SeenAs: name, graph: g, reading: p.reading, path: name})
			}
		}
	}
	return uses
}

// What matching a name and reading text cost, against following a command.
const matchesPerStep, bytesPerStep = 16, 64

// A Use is a way in which a tool comes to act on a file.
type Use struct {
	Surface *surface.Surface
	// SeenAs is the path that the tool opens, which a symlink can make differ from the file's own.
	SeenAs string

	// These are zero for a file that is a surface by its own path.
	graph   *Graph
	reading *reading
	path    string
}

// Routes is all the routes to a file, or to a part of one.
type Routes struct {
	graph *Graph
	ends  []*node
	path  string
}

// Covering returns the routes to the value at the given keys, and whether it is reached at all.
func (u Use) Covering(keys []string) (Routes, bool) {
	if u.graph == nil {
		return Routes{}, true
	}
	path := strings.Join(keys, "/")
	ends := []*node{u.reading.whole, u.graph.parts[partKey{u.reading, path, true}]}
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		ends = append(ends, u.graph.parts[partKey{u.reading, path[:end], false}])
	}
	for _, part := range u.reading.wild {
		if glob.Name(part.pattern, path) {
			ends = append(ends, part.node)
		}
	}
	return u.routesTo(ends...)
}

// Starting returns the routes that start the file itself, so that its executable bit counts.
func (u Use) Starting() (Routes, bool) {
	if u.graph == nil {
		return Routes{}, true
	}
	return u.routesTo(u.reading.started)
}

func (u Use) routesTo(ends ...*node) (Routes, bool) {
	ends = slices.DeleteFunc(ends, func(n *node) bool { return n == nil })
	slices.SortFunc(ends, func(a, b *node) int { return a.order - b.order })
	return Routes{u.graph, ends, u.path}, len(ends) > 0
}
