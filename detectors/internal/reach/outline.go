package reach

import (
	"crypto/sha256"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// An Outline is enough of a Graph to show that a file is not reached, and that another tree has the same graph.
// Every name in it is a hash, since a name can be any text of a file. Names that collide only make it show less.
// Its fields are exported to be encoded, and never change once it is made.
type Outline struct {
	// Paths is by folded path.
	Paths map[hash]pathFacts
	// Blobs has the ids of those in which any edit may matter.
	Blobs map[hash]bool
	// Patterns is by patternKey.
	Patterns map[hash][]hashedPattern
	// Counts has what countLike found, by countKey.
	Counts map[[sha256.Size]byte]int
}

type hash uint64

func hashOf(text string) hash {
	sum := sha256.Sum256([]byte(text))
	return hash(binary.BigEndian.Uint64(sum[:]))
}

func countKey(folder, extension string) [sha256.Size]byte {
	return sha256.Sum256([]byte(folder + "/" + extension))
}

type pathFacts struct {
	// Asked is set if it matters to the walk whether anything is there.
	Asked bool
	// Imported is as Graph.Imports. Stopped is set for a file that is not, because another makes it product.
	Imported, Stopped bool
	ReachedAs, ReadAs surfaceSet
}

// A surfaceSet has a bit for each of the nameable surfaces of a path.
type surfaceSet uint32

// unnamed stands for any other surface.
const unnamed surfaceSet = 1 << 31

// nameable lists the surfaces that an outline can tell apart at a folded path. Those that need no path come first.
func nameable(folded string) []*surface.Surface {
	all := []*surface.Surface{catalog.NpmScripts, catalog.GoDirectives, workspaceJSON, projectName}
	if folded != "" {
		all = append(append(all, catalog.Loaded(folded)), catalog.Match(folded)...)
	}
	return all
}

func setOf(s *surface.Surface, folded string) surfaceSet {
	if at := slices.Index(nameable(folded), s); at >= 0 && at < 31 && s != catalog.Script {
		return 1 << at
	}
	return unnamed
}

func (set surfaceSet) at(folded string) (surfaces []*surface.Surface) {
	if set == 0 {
		return nil
	}
	for i, s := range nameable(folded) {
		if set&(1<<i) != 0 {
			surfaces = append(surfaces, s)
		}
	}
	return surfaces
}

// A hashedPattern is a pattern without the text between its slashes and stars.
type hashedPattern struct {
	// Shape has an underscore for each byte of that text, and Pieces the hash of each stretch.
	Shape  string
	Pieces []hash
	// ReachedAs is empty for a pattern whose matches the walk listed.
	ReachedAs surfaceSet
	IsScript  bool
}

var patternPiece = clue.Pattern(`[^*/]+`)

func (o *Outline) addPattern(folded string, p hashedPattern) {
	p.Shape = patternPiece().ReplaceAllStringFunc(folded, func(piece string) string {
		p.Pieces = append(p.Pieces, hashOf(piece))
		return strings.Repeat("_", len(piece))
	})
	key := hashOf(patternKey(folded))
	o.Patterns[key] = append(o.Patterns[key], p)
}

// matches takes the missing text from the path, which has every piece if it matches.
func (p hashedPattern) matches(folded string) bool {
	pieces, hasAll := p.Pieces, true
	pattern := patternPiece().ReplaceAllStringFunc(p.Shape, func(blank string) string {
		for at := 0; hasAll && at+len(blank) <= len(folded); at++ {
			if piece := folded[at : at+len(blank)]; hashOf(piece) == pieces[0] {
				pieces = pieces[1:]
				return piece
			}
		}
		hasAll = false
		return ""
	})
	opening := patternOpening{&reading{}, strings.Split(pattern, "/")}
	if p.IsScript {
		opening.surface = catalog.Script
	}
	return hasAll && opening.pattern.Match(strings.Split(folded, "/")) && opening.mayMean(folded)
}

// about returns what is known of a folded path, by its name and by patterns. Past the budget, anything may be so.
func (o *Outline) about(budget *limit.Budget, folded string) pathFacts {
	facts := o.Paths[hashOf(folded)]
	for _, key := range patternKeys(folded) {
		for _, p := range o.Patterns[hashOf(key)] {
			if !budget.Spend(limit.Steps, 1+len(folded)*len(p.Pieces)/matchesPerStep) {
				return pathFacts{Asked: true, ReachedAs: unnamed, ReadAs: unnamed}
			}
			if p.matches(folded) {
				facts.Asked, facts.ReachedAs = facts.Asked || p.ReachedAs == 0, facts.ReachedAs|p.ReachedAs
			}
		}
	}
	return facts
}

// ReachedAs returns the surfaces of the graph's uses of a file. It reports false if only the graph can tell.
func (o *Outline) ReachedAs(budget *limit.Budget, file string) (_ []*surface.Surface, isKnown bool) {
	folded := files.Fold(file)
	set := o.about(budget, folded).ReachedAs
	return set.at(folded), set&unnamed == 0
}

// StopsShortOf reports whether the walk may have stopped at a file that the other imports.
func (o *Outline) StopsShortOf(other *Outline) bool {
	for key, facts := range o.Paths {
		if facts.Stopped && other.Paths[key].Imported {
			return true
		}
	}
	return false
}

// A record notes what a walk asks of its tree. It implements files.Watcher.
// It sees every look-up and read by itself. Whatever lists a folder must be added to sketch.
type record struct {
	Outline
	// unwatched is the tree, at no cost to the scan's limits.
	unwatched *files.Tree
	// asked has the names that were looked up, by the id of their folder. size is what they count towards outlinedNames.
	asked map[string]map[string]bool
	size  int
}

// outlinedNames bounds the paths and patterns of an outline.
const outlinedNames = 100_000

func newRecord(t *files.Tree) *record {
	return &record{unwatched: t.In(t.Aside()), asked: map[string]map[string]bool{}, Outline: Outline{
		Paths: map[hash]pathFacts{}, Blobs: map[hash]bool{}, Patterns: map[hash][]hashedPattern{}, Counts: map[[sha256.Size]byte]int{},
	}}
}

func (r *record) note(file string, edit func(*pathFacts)) {
	if len(r.Paths) < outlinedNames {
		key := hashOf(files.Fold(file))
		facts := r.Paths[key]
		edit(&facts)
		r.Paths[key] = facts
	}
}

// Asked implements files.Watcher.
func (r *record) Asked(folderID, name string) {
	if r.size >= outlinedNames || r.asked[folderID][name] {
		return
	}
	if r.asked[folderID] == nil {
		r.asked[folderID] = map[string]bool{}
	}
	r.asked[folderID][strings.Clone(name)] = true
	r.size += 1 + len(name)/bytesPerStep
}

// noteAsked gives paths to the names that were looked up in a folder, and below it.
func (r *record) noteAsked(folder, id string, seen map[string]bool) {
	for name := range r.asked[id] {
		if r.size++; r.size >= outlinedNames {
			return
		}
		file := files.Join(folder, name)
		r.note(file, func(f *pathFacts) { f.Asked = true })
		if place := r.unwatched.Resolve(file); place.Entry.Mode == files.Folder && !seen[place.Path] {
			seen[place.Path] = true
			r.noteAsked(place.Path, place.Entry.ID, seen)
		}
	}
}

// noteOpened records that a file is read as a surface, or with nil as text, if a walk is being recorded.
func noteOpened(t *files.Tree, s *surface.Surface, file string, entry files.Entry) {
	r, isRecorded := t.Watcher.(*record)
	if !isRecorded {
		return
	}
	if s != nil {
		set := setOf(s, files.Fold(file))
		if place := r.unwatched.Resolve(file); set != unnamed && place.Path == file && place.Entry == entry {
			r.note(file, func(f *pathFacts) { f.ReadAs |= set })
			return
		}
	}
	r.Blobs[hashOf(entry.ID)] = true
}

// sketch returns the outline of a finished walk, or nil if it is too large or holds every change.
func (w *walker) sketch(r *record) *Outline {
	r.noteAsked("", r.unwatched.Root, map[string]bool{"": true})
	for folded, openings := range w.uses {
		for _, o := range openings {
			set := unnamed
			if files.Fold(o.seenAs) == folded {
				set = setOf(o.surface, folded)
			}
			r.note(folded, func(f *pathFacts) { f.ReachedAs |= set })
		}
	}
	for file := range w.imported {
		r.note(file, func(f *pathFacts) { f.Imported = true })
	}
	for file, stop := range w.stops {
		if stop.By != "" && !w.imported[file] {
			r.note(file, func(f *pathFacts) { f.Stopped = true })
		}
	}
	names := max(r.size, len(r.Paths)) + len(w.matches) + len(w.linkedFolders)
	for _, openings := range w.patterns {
		names += len(openings)
	}
	if names >= outlinedNames || len(w.Unfollowed) > 0 {
		return nil
	}
	for _, openings := range w.patterns {
		for _, o := range openings {
			r.addPattern(strings.Join(o.pattern, "/"), hashedPattern{ReachedAs: setOf(o.surface, ""), IsScript: o.surface == catalog.Script})
		}
	}
	for pattern := range w.matches {
		if folded := files.Fold(pattern); isPattern(folded) {
			r.addPattern(folded, hashedPattern{})
		} else {
			r.note(pattern, func(f *pathFacts) { f.Asked = true })
		}
	}
	for _, folder := range w.linkedFolders {
		r.addPattern(path.Join(files.Fold(folder), "**"), hashedPattern{})
	}
	for key, count := range w.counts {
		place := r.unwatched.Resolve(key.path)
		if place.Path != key.path {
			// It is counted under another name.
			r.addPattern(path.Join(files.Fold(place.Path), "**"), hashedPattern{})
		}
		r.Counts[countKey(key.path, key.part)] = count
	}
	if r.unwatched.Err() != nil {
		return nil
	}
	outline := r.Outline // without the tree
	return &outline
}
