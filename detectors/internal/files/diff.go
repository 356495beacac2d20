package files

import (
	"maps"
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
func Diff(before, after *Tree) []Delta {
	d := differ{before: before, after: after}
	d.folders("", before.Root, after.Root, 0, false)
	if after.Err() != nil {
		return nil
	}
	return d.deltas
}

type differ struct {
	before, after *Tree
	deltas        []Delta
	opened        int
}

type versions struct{ before, after []Entry }

func (d *differ) folders(folder, beforeID, afterID string, depth int, malformed bool) {
	if beforeID == afterID {
		return
	}
	d.after.Descend(depth, &d.opened)
	before, after := d.before.List(beforeID), d.after.List(afterID)
	byName := make(map[string]versions, len(after))
	for _, entry := range before {
		v := byName[entry.Name]
		v.before = append(v.before, entry)
		byName[entry.Name] = v
	}
	for _, entry := range after {
		v := byName[entry.Name]
		v.after = append(v.after, entry)
		byName[entry.Name] = v
	}
	maps.DeleteFunc(byName, func(_ string, v versions) bool { return slices.Equal(v.before, v.after) })
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		v := byName[name]
		bad := malformed || len(v.after) > 1 || name == "" || strings.Contains(name, "/")
		if len(v.before) == 1 && len(v.after) == 1 {
			d.entries(Join(folder, name), v.before[0], v.after[0], depth, bad)
			continue
		}
		for _, entry := range v.before {
			d.entries(Join(folder, name), entry, Entry{}, depth, bad)
		}
		for _, entry := range v.after {
			d.entries(Join(folder, name), Entry{}, entry, depth, bad)
		}
	}
}

func (d *differ) entries(path string, before, after Entry, depth int, malformed bool) {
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
