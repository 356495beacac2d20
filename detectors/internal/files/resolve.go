package files

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A Place is where a path leads.
type Place struct {
	// Path is spelled as in the tree as far as the tree has it.
	Path  string
	Entry Entry
	// Outside is set if the path leaves the tree, or its links loop or cannot be read.
	Outside bool
	// Links are the symlinks passed on the way.
	Links []string
}

// Target returns the text of a symlink.
func (t *Tree) Target(path string, link Entry) (string, error) {
	data, err := t.Read(path, link, int64(limit.LinkLength.Max))
	return string(data), err
}

// Resolve follows a path from the top of the tree through any symlinks, as a file system would.
func (t *Tree) Resolve(path string) Place {
	var place Place
	var names []string
	trail := []Entry{{Mode: Folder, ID: t.Root}}
	for rest := splitPath(path); len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		if name == ".." {
			if len(names) == 0 {
				place.Outside = true
				return place
			}
			names, trail = names[:len(names)-1], trail[:len(trail)-1]
			continue
		}
		entry := t.child(trail[len(trail)-1], name)
		if entry.Exists() {
			name = entry.Name
		}
		if entry.Mode != Symlink {
			names, trail = append(names, name), append(trail, entry)
			continue
		}
		link := Join(strings.Join(names, "/"), name)
		place.Links = append(place.Links, link)
		target, err := t.Target(link, entry)
		steps := splitPath(target)
		// Each hop copies the way so far and the way ahead.
		t.Spend(limit.LinkSteps, len(names)+len(steps)+len(rest))
		if err != nil || isAbsolute(target) || len(place.Links) > limit.LinkHops.Max {
			place.Outside = true
			return place
		}
		rest = append(steps, rest...)
	}
	place.Path, place.Entry = strings.Join(names, "/"), trail[len(trail)-1]
	return place
}

// Has reports whether a path leads to anything.
func (t *Tree) Has(path string) bool { return t.Resolve(path).Entry.Exists() }

func splitPath(path string) []string {
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	return slices.DeleteFunc(names, func(name string) bool { return name == "." })
}

func isAbsolute(target string) bool {
	return target == "" || strings.ContainsAny(target[:1], `/\~`) || len(target) > 1 && target[1] == ':' || strings.Contains(target, "\x00")
}
