package files

import (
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
	// With this much room, the lists stay off the heap.
	const usualDepth = 8
	names, trail := make([]string, 0, usualDepth), append(make([]Entry, 0, usualDepth), Entry{Mode: Folder, ID: t.Root})
	for rest := appendNames(make([]string, 0, usualDepth), path); len(rest) > 0; {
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
		steps := appendNames(nil, target)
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

// At returns what a path leads to. Most that are asked for are absent, which it sees at the first name that is.
func (t *Tree) At(path string) Entry {
	if strings.Contains(path, "..") || strings.Contains(path, `\`) {
		return t.Resolve(path).Entry
	}
	entry := Entry{Mode: Folder, ID: t.Root}
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		if entry = t.child(entry, name); entry.Mode == Symlink {
			return t.Resolve(path).Entry
		} else if !entry.Exists() {
			break
		}
	}
	return entry
}

// Has reports whether a path leads to anything.
func (t *Tree) Has(path string) bool { return t.At(path).Exists() }

// appendNames adds the names in a path, but for "" and ".".
func appendNames(names []string, path string) []string {
	start := 0
	for end := range len(path) + 1 {
		if end < len(path) && path[end] != '/' && path[end] != '\\' {
			continue
		}
		if name := path[start:end]; name != "" && name != "." {
			names = append(names, name)
		}
		start = end + 1
	}
	return names
}

func isAbsolute(target string) bool {
	return target == "" || strings.ContainsAny(target[:1], `/\~`) || len(target) > 1 && target[1] == ':' || strings.Contains(target, "\x00")
}
