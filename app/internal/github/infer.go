package github

import (
	"cmp"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/holdgate/holdgate/detectors"
)

// A head mostly differs from its merge base by the few files that the comparison lists. That list may be cut short, and has no
// modes. But if the trees that it leads to have the head's id, they are the head's, and its whole listing need not be fetched.

// An edit gives a path below some tree a blob, or with no id, removes it.
type edit struct{ path, id string }

// An inference makes a head's new trees out of its base's.
type inference struct {
	// known returns a tree of the base, if that takes no call.
	known func(id string) ([]detectors.Entry, bool)
	made  map[string][]detectors.Entry
}

// inferTrees returns, by id, the trees that head has and base lacks, or nil unless files prove to be all of the difference.
func inferTrees(base, head string, files []comparedFile, known func(id string) ([]detectors.Entry, bool)) map[string][]detectors.Entry {
	if len(files) == 0 {
		return nil
	}
	var edits []edit
	for _, file := range files {
		if file.Status == "removed" {
			file.SHA = ""
		} else if !IsObjectID(file.SHA) || strings.Contains(file.Name, "\x00") { // A NUL would let one entry spell two.
			return nil
		}
		if edits = append(edits, edit{path: file.Name, id: file.SHA}); file.Status == "renamed" {
			edits = append([]edit{{path: file.OldName}}, edits...)
		}
	}
	in := inference{known, map[string][]detectors.Entry{}}
	if root, ok := in.apply(base, edits); !ok || root != head {
		return nil
	}
	return in.made
}

// apply returns the id of a tree once it is edited. "" is a tree with nothing in it.
func (in inference) apply(id string, edits []edit) (edited string, ok bool) {
	old, ok := in.known(id)
	if !ok && id != "" {
		return "", false
	}
	entries, below := map[string]detectors.Entry{}, map[string][]edit{}
	for _, entry := range old {
		entries[sortKey(entry)] = entry
	}
	for _, e := range edits {
		if name, rest, isDeeper := strings.Cut(e.path, "/"); isDeeper {
			below[name] = append(below[name], edit{path: rest, id: e.id})
		} else {
			entries[name] = detectors.Entry{Name: name, Mode: cmp.Or(entries[name].Mode, detectors.ModeFile), ID: e.id}
		}
	}
	for name, edits := range below {
		folder := detectors.Entry{Name: name, Mode: detectors.ModeTree}
		if folder.ID, ok = in.apply(entries[sortKey(folder)].ID, edits); !ok {
			return "", false
		}
		entries[sortKey(folder)] = folder
	}
	tree := make([]detectors.Entry, 0, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if entries[key].ID != "" {
			tree = append(tree, entries[key])
		}
	}
	if len(tree) > 0 {
		edited = treeID(tree)
		in.made[edited] = tree
	}
	return edited, true
}

// sortKey orders the entries of a tree as git does.
func sortKey(entry detectors.Entry) string {
	if entry.Mode == detectors.ModeTree {
		return entry.Name + "/"
	}
	return entry.Name
}

func treeID(entries []detectors.Entry) string {
	var content []byte
	for _, entry := range entries {
		content = append(append(append(strconv.AppendUint(content, uint64(entry.Mode), 8), ' '), entry.Name...), 0)
		content, _ = hex.AppendDecode(content, []byte(entry.ID)) // Each id has been checked.
	}
	return plumbing.ComputeHash(plumbing.TreeObject, content).String()
}
