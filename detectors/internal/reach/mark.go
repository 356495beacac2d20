package reach

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// located is a path or a pattern that a tool opens, with the file that is there.
type located struct {
	*reading
	path  string
	entry files.Entry
	// isShell is set if a shell is given the file, whatever its name.
	isShell bool
}

// mark records that a tool opens a path or a pattern as a surface. part is the key path of all
// that it reads there, and may have wildcards. Empty means the whole file.
func (w *walker) mark(from trail, path string, as *surface.Surface, part string) located {
	key := visit{surface: as, path: path}
	file, known := w.readings[key]
	if !known {
		file = located{reading: &reading{surface: as}, path: path}
		file.entry = w.register(file.reading, path)
		w.readings[key] = file
	}
	if !known && file.entry.IsFile() && LeadsFurther(as, path) && (as != catalog.Script || from.depth >= intoCode || imports.OfFile(path) == nil) {
		w.cache.Expect(w.tree, as, path, file.entry)
	}
	w.markPart(from, file.reading, part)
	return file
}

// register makes a reading one of the uses of a path, of the links on the way to it, or of every
// file that a pattern matches, now or after any change. It returns what is at the path.
func (w *walker) register(r *reading, path string) files.Entry {
	w.spend(2 + len(path)/matchesPerStep)
	w.tree.Spend(limit.GraphNodes, 1)
	if isPattern(path) {
		folded := files.Fold(path)
		if isPattern(folded) {
			key := patternKey(folded)
			w.patterns[key] = append(w.patterns[key], patternOpening{r, strings.Split(folded, "/")})
		}
		return files.Entry{}
	}
	place := w.tree.Resolve(path)
	passed := place.Links
	if !place.Outside {
		passed = append(passed, place.Path)
	}
	for _, name := range passed {
		folded := files.Fold(name)
		w.uses[folded] = append(w.uses[folded], opening{r, path, place.Path})
	}
	if place.Entry.IsFile() && r.surface != catalog.Prompt && r.surface != catalog.LocalAction && !strings.HasPrefix(path, ".github/workflows/") {
		w.scripts[place.Path] = place.Entry
	}
	return place.Entry
}

func (w *walker) markPart(from trail, r *reading, part string) {
	if part == "" {
		r.whole = w.link(from.node, r.whole)
		return
	}
	key := partKey{r, part, false}
	known := w.parts[key]
	n := w.link(from.node, known)
	if known != nil {
		return
	}
	if w.parts[key] = n; isPattern(part) {
		r.wild = append(r.wild, wildPart{part, n})
	}
	// A change to a map, or to the file, is a change to each part under it.
	for known == nil && key.path != "" {
		key = partKey{r, files.Dir(key.path), true}
		known = w.parts[key]
		n = w.link(n, known)
		w.parts[key] = n
	}
}

// markEach marks a path or a pattern as a whole, and returns the files that may lead further.
func (w *walker) markEach(from trail, name string, as *surface.Surface) []located {
	named := w.mark(from, name, as, "")
	if named.entry.IsFile() {
		return []located{named}
	}
	var found []located
	for _, match := range w.matching(name) {
		if w.spend(1) && LeadsFurther(as, match) {
			if file := w.mark(from, match, as, ""); file.entry.IsFile() {
				found = append(found, file)
			}
		}
	}
	return found
}
