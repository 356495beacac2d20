package files

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A Delta is a path whose file, link or submodule differs between two trees.
type Delta struct {
	Path     string
	Old, New Entry
	// Malformed is set under a name that git would never write: one that a folder has twice, an
	// empty one, or one with a slash.
	Malformed bool
}

// Diff lists what differs, in path order. It opens only the folders whose ids differ.
// After a failed read or at a limit it lists nothing, since no finding could be recorded.
func Diff(before, after *Tree) []Delta { return (&differ{before: before, after: after}).list() }

// DiffWithFolders also lists each folder that only one of the trees has, even an empty one.
func DiffWithFolders(before, after *Tree) []Delta {
	return (&differ{before: before, after: after, withFolders: true}).list()
}

func (d *differ) list() []Delta {
	d.folders("", d.before.Root, d.after.Root, 0, false)
	if d.after.Err() != nil {
		return nil
	}
	return d.deltas
}

type differ struct {
	before, after *Tree
	withFolders   bool
	deltas        []Delta
	// What has been met so far: folders, their entries, and the bytes of paths.
	opened, listed, spelled int
}

func (d *differ) folders(folder, beforeID, afterID string, depth int, malformed bool) {
	if beforeID == afterID {
		return
	}
	d.after.Descend(depth, &d.opened)
	before, after := byName(d.before.List(beforeID)), byName(d.after.List(afterID))
	d.listed += len(before) + len(after)
	for len(before)+len(after) > 0 && d.after.Allows(limit.Entries, d.listed) {
		var name string
		if len(after) == 0 || len(before) > 0 && before[0].Name < after[0].Name {
			name = before[0].Name
		} else {
			name = after[0].Name
		}
		old, current := cutNamed(&before, name), cutNamed(&after, name)
		if slices.Equal(old, current) {
			continue
		}
		path := Join(folder, name)
		d.spelled += len(path)
		d.after.Allows(limit.PathBytes, d.spelled)
		bad := malformed || len(current) > 1 || name == "" || strings.Contains(name, "/")
		if len(old) == 1 && len(current) == 1 {
			d.entries(path, old[0], current[0], depth, bad)
			continue
		}
		for _, entry := range old {
			d.entries(path, entry, Entry{}, depth, bad)
		}
		for _, entry := range current {
			d.entries(path, Entry{}, entry, depth, bad)
		}
	}
}

// byName returns entries in the order of their names, which is nearly git's order.
func byName(entries []Entry) []Entry {
	compare := func(a, b Entry) int { return strings.Compare(a.Name, b.Name) }
	if !slices.IsSortedFunc(entries, compare) {
		entries = slices.Clone(entries)
		slices.SortStableFunc(entries, compare)
	}
	return entries
}

// cutNamed takes the entries of one name off the front.
func cutNamed(entries *[]Entry, name string) (named []Entry) {
	count := 0
	for count < len(*entries) && (*entries)[count].Name == name {
		count++
	}
	named, *entries = (*entries)[:count], (*entries)[count:]
	return named
}

func (d *differ) entries(path string, before, after Entry, depth int, malformed bool) {
	if d.withFolders && (before.Mode == Folder) != (after.Mode == Folder) {
		folder := Delta{Path: path, Old: before, Malformed: malformed}
		if after.Mode == Folder {
			folder.Old, folder.New = Entry{}, after
		}
		d.deltas = append(d.deltas, folder)
	}
	var beforeFolder, afterFolder string
	if before.Mode == Folder {
		beforeFolder, before = before.ID, Entry{}
	}
	if after.Mode == Folder {
		afterFolder, after = after.ID, Entry{}
	}
	if before != after && d.after.Err() == nil {
		d.deltas = append(d.deltas, Delta{path, before, after, malformed})
		d.after.Allows(limit.ChangedFiles, len(d.deltas))
	}
	d.folders(path, beforeFolder, afterFolder, depth+1, malformed)
}
