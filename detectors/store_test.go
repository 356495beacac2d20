package detectors_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures"
)

type mapStore map[string][]byte

func (m mapStore) Load(_ context.Context, key string) []byte        { return m[key] }
func (m mapStore) Save(_ context.Context, key string, value []byte) { m[key] = value }

// A history is a repository with a Store. Each of its versions can read the objects of the others.
type history struct {
	store    mapStore
	versions []*fixtures.Snapshot
	reads    int
}

type versionIn struct {
	*history
	root string
}

func (v versionIn) Root() string { return v.root }

func (h *history) Tree(ctx context.Context, id string) (entries []detectors.Entry, err error) {
	for _, version := range slices.Backward(h.versions) {
		if entries, err = version.Tree(ctx, id); err == nil {
			break
		}
	}
	return entries, err
}

func (h *history) Blob(ctx context.Context, id string, limit int64) (blob []byte, err error) {
	h.reads++
	for _, version := range slices.Backward(h.versions) {
		if blob, err = version.Blob(ctx, id, limit); err == nil || !strings.HasPrefix(err.Error(), "no blob") {
			break
		}
	}
	return blob, err
}

func (h *history) change(base, head, target fixtures.Files) detectors.Change {
	version := func(files fixtures.Files) detectors.Snapshot {
		h.versions = append(h.versions, files.Snapshot())
		return versionIn{h, h.versions[len(h.versions)-1].Root()}
	}
	return detectors.Change{Bases: []detectors.Snapshot{version(base)}, Head: version(head), Target: version(target), Store: h.store}
}

// wantAsCold scans with the store and each cache, wants the report of a scan with neither, and returns how many blobs that took.
func (h *history) wantAsCold(t *testing.T, what string, c detectors.Change, caches ...*detectors.Cache) (reads int) {
	t.Helper()
	cold := c
	cold.Store = nil
	want := scan(t, cold)
	h.reads = 0
	for _, c.Cache = range caches {
		if got := scan(t, c); !reflect.DeepEqual(want, got) {
			t.Errorf("%s (-cold +got):\n%s", what, cmp.Diff(want, got))
		}
	}
	return h.reads
}

func withFiles(files fixtures.Files, pathsAndTexts ...string) fixtures.Files {
	result := fixtures.Files{}
	maps.Copy(result, files)
	maps.Copy(result, fixtures.Plain(pathsAndTexts...))
	return result
}

// primed has scanned a harmless change to the files.
func primed(t *testing.T, files fixtures.Files) *history {
	h := &history{store: mapStore{}}
	scan(t, h.change(files, withFiles(files, "first-note", ""), files))
	return h
}

func TestAStoreChangesNoFinding(t *testing.T) {
	t.Parallel()
	for _, sample := range samples(t) {
		t.Run(sample.Name, func(t *testing.T) {
			t.Parallel()
			base, head := sample.Base, sample.Head
			h, cache := primed(t, base), detectors.NewCache()
			before := maps.Clone(h.store)
			h.wantAsCold(t, "from storage, then warm", h.change(base, head, base), cache, cache)

			// The head becomes the target unseen, so its outline is carried over if it can be.
			for _, path := range slices.Sorted(maps.Keys(head)) {
				if file := head[path]; file == base[path] && file.Mode <= detectors.ModeExecutable && !detectors.IsSurface(path) {
					h.store = before
					h.wantAsCold(t, "a later edit to "+path, h.change(head, withFiles(head, path, file.Text+"\n./other\n"), head), detectors.NewCache())
					break
				}
			}
		})
	}
}

const builtBy = `{"name": "p", "version": "%s", "dependencies": {"q": "^%[1]s"}, "scripts": {"build": "%s"}}`

func project() fixtures.Files {
	files := fixtures.Plain(
		workflowPath, workflowRunning("npm run build; go generate ./...; for f in checks/*-test.sh; do sh $f; done"),
		".envrc", "node setup.js\n", "setup.js", "require('./parts/p0.js')\n",
		"package.json", fmt.Sprintf(builtBy, "1.0.0", "./build.sh"), "build.sh", "true\n",
		"go.mod", "module example.invalid/p\n", "src/a.go", "package a\n", "src/a.js", "", "checks/a-test.sh", "true\n", "idle.sh", "echo idle\n",
	)
	for i := range 101 {
		files[fmt.Sprintf("parts/p%d.js", i)] = fixtures.File{Text: fmt.Sprintln("//", i)}
	}
	return files
}

func TestOutlinesFollowTheTarget(t *testing.T) {
	t.Parallel()
	fewerParts := project()
	delete(fewerParts, "parts/p100.js")
	for name, test := range map[string]struct {
		target fixtures.Files
		// edit is what a pull request then changes. It is held if reads is 0.
		edit  string
		reads int
	}{
		"a source edit":        {withFiles(project(), "src/a.js", "a()\n"), "idle.sh", 2},
		"new and large":        {withFiles(project(), "docs/new/page.md", "", "parts/more.js", "", "checks/notes.sh", ""), "idle.sh", 2},
		"a version":            {withFiles(project(), "package.json", fmt.Sprintf(builtBy, "1.1.0-rc.1", "./build.sh")), "idle.sh", 4},
		"Go without directive": {withFiles(project(), "src/a.go", "package a\n\nvar A int\n"), "src/a.go", 4},
		"a script":             {withFiles(project(), "package.json", fmt.Sprintf(builtBy, "1.0.0", "./idle.sh")), "idle.sh", 0},
		"a reached file":       {withFiles(project(), "build.sh", "./idle.sh\n"), "idle.sh", 0},
		"a directive":          {withFiles(project(), "src/a.go", "package a\n//go:generate sh ../idle.sh\n"), "idle.sh", 0},
		"a new match":          {withFiles(project(), "checks/b-test.sh", "./idle.sh\n"), "idle.sh", 0},
		"a new surface":        {withFiles(project(), "src/.envrc", "../idle.sh\n"), "idle.sh", 0},
		"no longer product":    {fewerParts, "parts/p0.js", 0},
	} {
		h := primed(t, project())
		c := h.change(test.target, withFiles(test.target, test.edit, test.target[test.edit].Text+"other()\n"), test.target)
		if reads := h.wantAsCold(t, name, c, detectors.NewCache()); test.reads > 0 && reads > test.reads {
			t.Errorf("%s: %d reads", name, reads)
		}
		if verdict := scan(t, c).Verdict; verdict == detectors.Hold != (test.reads == 0) {
			t.Errorf("%s: %s", name, verdict)
		}
	}
}

func TestWhatIsStoredHasNoTextAndMayBeDamaged(t *testing.T) {
	t.Parallel()
	const word = "hunter2hunter2"
	base := fixtures.Plain(".envrc", "./"+word+"; sh "+word+"/*"+word+"; sh a.sh\n", "a.sh", "true\n")
	h := primed(t, base)
	whole := maps.Clone(h.store)
	other := primed(t, fixtures.Plain("a.sh", "true\n")).store
	if len(whole) == 0 {
		t.Fatal("nothing is stored")
	}
	for key, value := range whole {
		if bytes.Contains(value, []byte(word)) {
			t.Errorf("%s has %q", key, value)
		}
		flipped := slices.Clone(value)
		flipped[len(flipped)/2]++
		for _, damaged := range append(slices.Collect(maps.Values(other)), flipped, value[:len(value)-1], []byte{}) {
			h.store = maps.Clone(whole)
			h.store[key] = damaged
			h.wantAsCold(t, "damaged", h.change(base, withFiles(base, "a.sh", "./other\n"), base), detectors.NewCache())
		}
	}
}

func TestTheEngineVersionCoversAllOfItsSource(t *testing.T) {
	t.Parallel()
	err := filepath.WalkDir("internal", func(path string, _ fs.DirEntry, err error) error {
		if _, missing := fs.Stat(detectors.Sources, filepath.ToSlash(path)); missing != nil && !strings.Contains(path, "testdata") && filepath.Base(path) != "README.md" {
			t.Errorf("%s is not embedded", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// withEmptyFolder has one more entry at the top, which git would never write.
type withEmptyFolder struct {
	detectors.Snapshot
	name string
}

func (w withEmptyFolder) Root() string { return w.Snapshot.Root() + w.name }

func (w withEmptyFolder) Tree(ctx context.Context, id string) ([]detectors.Entry, error) {
	if id == "empty" {
		return nil, nil
	} else if id != w.Root() {
		return w.Snapshot.Tree(ctx, id)
	}
	entries, err := w.Snapshot.Tree(ctx, w.Snapshot.Root())
	return append(slices.Clip(entries), detectors.Entry{Name: w.name, Mode: detectors.ModeTree, ID: "empty"}), err
}

func TestAnEmptyFolderInOneChangeHidesNothingFromTheNext(t *testing.T) {
	t.Parallel()
	base := fixtures.Plain(".envrc", "sh Run.sh\n", "run.sh", "sh inner.sh\n", "inner.sh", "true\n", "notes", "")
	h, cache := &history{store: mapStore{}}, detectors.NewCache()
	first := h.change(base, withFiles(base, "notes", "More."), base)
	first.Head, first.Cache = withEmptyFolder{first.Head, "Run.sh"}, cache
	scan(t, first)
	next := h.change(base, withFiles(base, "inner.sh", "./other\n"), base)
	if h.wantAsCold(t, "the next", next, cache, detectors.NewCache()); scan(t, next).Verdict != detectors.Hold {
		t.Error("the script passed")
	}
}
