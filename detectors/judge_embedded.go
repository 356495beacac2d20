package detectors

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

var embeddedRule = surface.Rule{
	ID: "git/embedded-repository", Tool: "Git", When: surface.GitCommand, Grave: true,
	Doc: "A folder with `HEAD`, `objects` and `refs` is a repository, and git obeys its config and hooks whenever it " +
		"runs there, as editors and shell prompts make it do. A new one holds, as does a change to one beyond its objects and refs.",
}

// storageNames are the parts of a repository that hold history and configure nothing.
var storageNames = []string{"objects", "refs", "logs", "packed-refs", "index"}

// judgeEmbeddedRepositories looks at every folder above a changed file. A new repository holds
// once, and one that was there holds for each file.
func (c *comparison) judgeEmbeddedRepositories() {
	repositories, reported := map[string]bool{}, map[string]bool{}
	for _, delta := range c.deltas {
		for path := delta.Path; path != "" && delta.New.Exists(); path = files.Dir(path) {
			folder := files.Dir(path)
			is, known := repositories[folder]
			if !known {
				is = isRepository(c.head, folder)
				repositories[folder] = is
			}
			if !is {
				continue
			}
			existed := isRepository(c.base, folder)
			if existed && slices.Contains(storageNames, strings.TrimPrefix(path, folder+"/")) {
				continue
			}
			if existed {
				c.add(fileFinding(embeddedRule, delta, "the file changes within the embedded repository "+surface.Quote(folder)+", whose config and hooks apply "+embeddedRule.When.Words()+" there"))
			} else if !reported[folder] {
				reported[folder] = true
				c.addEmbeddedRepository(folder)
			}
		}
	}
}

func (c *comparison) addEmbeddedRepository(folder string) {
	at := c.head.Resolve(files.Join(folder, "config"))
	var evidence []string
	if at.Entry.IsFile() && len(at.Links) == 0 {
		root, _ := c.cache.Read(c.head, catalog.GitConfig, at.Path, at.Entry)
		root.Walk(func(item *surface.Item) {
			if item.Role.Acts() && len(item.Kids) == 0 {
				evidence = append(evidence, strings.Join(item.Keys(), ".")+" = "+item.Node.Text)
			}
		})
	} else {
		at.Path = files.Join(folder, "HEAD")
	}
	// Its config can include any file of the folder, so the approval covers them all.
	f := newFinding(embeddedRule, at.Path, "the folder becomes a git repository, whose config and hooks apply "+embeddedRule.When.Words()+" there", c.head.Resolve(folder).Entry.ID)
	f.Line, f.Evidence = 1, strings.Join(evidence, "; ")
	c.add(f)
}

// isRepository applies git's test. A commondir file stands in for objects and refs.
func isRepository(t *files.Tree, folder string) bool {
	entry := t.Resolve(folder).Entry
	if entry.Mode != files.Folder {
		return false
	}
	has := func(name string) bool {
		return slices.ContainsFunc(t.List(entry.ID), func(e files.Entry) bool { return files.Fold(e.Name) == name })
	}
	return has("head") && (has("objects") && has("refs") || has("commondir"))
}
