package github

import (
	"fmt"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// entriesOf returns each entry of a snapshot, by path.
func entriesOf(t *testing.T, s detectors.Snapshot, tree, prefix string, all map[string]detectors.Entry) map[string]detectors.Entry {
	for _, entry := range must(s.Tree(t.Context(), tree)) {
		if all[prefix+entry.Name] = entry; entry.Mode == detectors.ModeTree {
			entriesOf(t, s, entry.ID, prefix+entry.Name+"/", all)
		}
	}
	return all
}

func TestAHeadIsListedOnlyIfItsComparisonProvesTooLittle(t *testing.T) {
	t.Parallel()
	type edits = []githubtest.Edit
	many := githubtest.Files{}
	for i := range 301 {
		many[fmt.Sprint("many/", i)] = fmt.Sprint(i)
	}
	for name, c := range map[string]struct {
		edits    edits
		forgets  bool
		listings int
	}{
		"edits":                        {edits: edits{githubtest.Files{"a/b/c": "new", "a.txt": "new"}, githubtest.Entry{Path: "run", Mode: filemode.Executable, Content: "new"}}},
		"a new folder":                 {edits: edits{githubtest.Files{"a-b/c/d": "new", "a0": "other"}}},
		"the last file of a folder":    {edits: edits{githubtest.Removed("a/b/c")}},
		"a rename":                     {edits: edits{githubtest.Removed("a/e"), githubtest.Files{"z/e": "e"}}},
		"a file in place of a folder":  {edits: edits{githubtest.Removed("z/f"), githubtest.Files{"z": "new"}}},
		"a new mode":                   {edits: edits{githubtest.Entry{Path: "a/e", Mode: filemode.Executable, Content: "e"}}, listings: 1},
		"a link":                       {edits: edits{githubtest.Entry{Path: "link", Mode: filemode.Symlink, Content: "a/e"}}, listings: 1},
		"more files than GitHub lists": {edits: edits{many}, listings: 1},
		"a cache that has lost trees":  {edits: edits{githubtest.Files{"a.txt": "new"}}, forgets: true, listings: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hub, remote, repo := standIn(t, githubtest.Files{"a/b/c": "c", "a/e": "e", "a.txt": "a", "z/f": "f"})
			base := remote.Commit(remote.Tip("main"), githubtest.Entry{Path: "run", Mode: filemode.Executable, Content: "run"})
			head := remote.Commit(base, c.edits...)
			change := must(repo.Reader().Change(t.Context(), base, head))
			for _, entry := range entriesOf(t, change.Target, change.Target.Root(), "", map[string]detectors.Entry{}) {
				if c.forgets {
					repo.app.objects.trees.remove(objectKey{repo.ID, entry.ID})
				}
			}

			earlier := len(hub.Requests())
			change = must(repo.Reader().Change(t.Context(), base, head))
			got := entriesOf(t, change.Head, change.Head.Root(), "", map[string]detectors.Entry{})
			if calls := hub.Requests()[earlier:]; len(calls) != c.listings {
				t.Errorf("want %d listings, got %+v", c.listings, calls)
			}
			repo.app.objects = newObjectCache()
			listed := must(repo.Reader().Snapshot(t.Context(), head))
			if diff := cmp.Diff(entriesOf(t, listed, listed.Root(), "", map[string]detectors.Entry{}), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
