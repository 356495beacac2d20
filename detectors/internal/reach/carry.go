package reach

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Past comparedFiles, a walk is about as cheap as reading both versions of each.
const comparedFiles = 64

// Carry returns the outline of the tree to, given that of from, or nil unless a walk would get the same answers from both.
// Nothing that it meets fails the scan.
func (c *Cache) Carry(o *Outline, from, to *files.Tree) *Outline {
	session := to.Aside()
	from, to = from.In(session), to.In(session)
	carried := *o
	carried.Counts = maps.Clone(o.Counts)
	var opened []files.Delta
	for _, d := range files.DiffWithFolders(from, to) {
		folded := files.Fold(d.Path)
		if d.Malformed || d.Old.Mode == files.Symlink || d.New.Mode == files.Symlink || folded != strings.ToLower(d.Path) {
			return nil
		}
		switch {
		case d.Old.Mode == files.Submodule && d.New.Mode == files.Submodule:
		case !d.Old.IsFile() || !d.New.IsFile():
			if o.about(session.Budget, folded).Asked || len(catalog.Match(d.Path)) > 0 {
				return nil
			}
			carried.recount(d)
		case o.Blobs[hashOf(d.Old.ID)]:
			return nil
		case o.Paths[hashOf(folded)].ReadAs != 0:
			opened = append(opened, d)
		}
	}
	for key, count := range carried.Counts {
		if count > largeFolder != (o.Counts[key] > largeFolder) {
			return nil
		}
	}
	if len(opened) > comparedFiles || !c.readAlike(o, from, to, opened) || session.Err() != nil {
		return nil
	}
	return &carried
}

// recount counts a file that comes or goes in each folder above it.
func (o *Outline) recount(d files.Delta) {
	counts := func(e files.Entry) int {
		if e.Exists() && e.Mode != files.Folder {
			return 1
		}
		return 0
	}
	for folder := files.Dir(d.Path); folder != ""; folder = files.Dir(folder) {
		key := countKey(folder, path.Ext(d.Path))
		if _, isCounted := o.Counts[key]; isCounted {
			o.Counts[key] += counts(d.New) - counts(d.Old)
		}
	}
}

// readAlike reports whether both versions of each file are the same to every surface that the walk read it as.
func (c *Cache) readAlike(o *Outline, from, to *files.Tree, edits []files.Delta) bool {
	for _, d := range edits {
		from.Expect(d.Old)
		to.Expect(d.New)
	}
	for _, d := range edits {
		folded := files.Fold(d.Path)
		for _, s := range o.Paths[hashOf(folded)].ReadAs.at(folded) {
			before, oldErr := c.Read(from, s, d.Path, d.Old)
			after, err := c.Read(to, s, d.Path, d.New)
			if oldErr != nil || err != nil || !sameButVersions(before.Value(), after.Value(), versionKeys[path.Base(folded)], nil) {
				return false
			}
		}
	}
	return true
}

// versionKeys says where each manifest has versions, of itself and of what it depends on. No walk follows those.
var versionKeys = map[string][]glob.Pattern{
	"package.json":        glob.Compile("version *dependencies/*"),
	"pnpm-workspace.yaml": glob.Compile("catalog/* catalogs/*/*"),
	"composer.json":       glob.Compile("version require{,-dev}/*"),
	"cargo.toml":          glob.Compile("{,workspace/}package/version **/*dependencies/*{,/version}"),
	"pyproject.toml": glob.Compile("{project,tool/poetry}/version project/dependencies project/optional-dependencies/* dependency-groups/* " +
		"tool/poetry/**/dependencies/*"),
}

var versionNumber = clue.Pattern(`\d+(\.\d+)+(-?(alpha|beta|rc|dev|next|canary|pre|a|b)\.?\d+)?`)

func sameButVersions(a, b *tree.Node, versions []glob.Pattern, keys []string) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Kind != b.Kind || a.Key != b.Key {
		return false
	}
	if a.Key != "" {
		keys = append(slices.Clip(keys), strings.ToLower(a.Key))
	}
	if a.Text != b.Text && (!glob.Any(versions, keys) || strings.ContainsAny(a.Text, `/\`) ||
		versionNumber().ReplaceAllString(a.Text, "0") != versionNumber().ReplaceAllString(b.Text, "0")) {
		return false
	}
	return slices.EqualFunc(a.Kids, b.Kids, func(a, b *tree.Node) bool { return sameButVersions(a, b, versions, keys) })
}
