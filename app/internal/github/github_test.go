package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func standIn(t *testing.T, files githubtest.Files) (*githubtest.GitHub, *githubtest.Repo, *Repo) {
	t.Helper()
	hub := githubtest.New(t, githubtest.App{Permissions: map[string]string{"contents": "read", "metadata": "read"}})
	remote := hub.NewRepo("acme", "widgets", files)
	app := must(NewApp(hub.URL, githubtest.AppID, githubtest.PrivateKey()))
	return hub, remote, app.Repo(gate.Repo{ID: remote.ID, Installation: remote.InstallationID(), Name: remote.FullName()})
}

// walk returns the id of each file, by path.
func walk(t *testing.T, s detectors.Snapshot, tree, prefix string, ids map[string]string) map[string]string {
	for _, entry := range must(s.Tree(t.Context(), tree)) {
		if entry.Mode == detectors.ModeTree {
			walk(t, s, entry.ID, prefix+entry.Name+"/", ids)
		} else {
			ids[prefix+entry.Name] = entry.ID
		}
	}
	return ids
}

func TestSnapshotReadsEveryFile(t *testing.T) {
	t.Parallel()
	want := githubtest.Files{"empty": "", "a/b/c": "deep\r\n", "a/b/d": "\x00\xff", "a/e": "e", "same/b/c": "deep\r\n", "z": "z"}
	for _, truncateAt := range []int{100, 4} {
		hub, remote, repo := standIn(t, want)
		hub.TruncateTrees(truncateAt)
		read := func() (githubtest.Files, int) {
			reader := repo.Reader()
			s := must(reader.Snapshot(t.Context(), remote.Tip("main")))
			files := githubtest.Files{}
			for path, id := range walk(t, s, s.Root(), "", map[string]string{}) {
				files[path] = string(must(s.Blob(t.Context(), id, 100)))
			}
			return files, reader.calls
		}
		if got, _ := read(); !cmp.Equal(want, got) {
			t.Errorf("truncated at %d:\n%s", truncateAt, cmp.Diff(want, got))
		}
		if _, calls := read(); calls != 0 {
			t.Errorf("truncated at %d: a second reading made %d calls", truncateAt, calls)
		}
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	const size = 100_000
	_, remote, repo := standIn(t, githubtest.Files{"big": strings.Repeat("x", size), "small": "x"})
	reader := repo.Reader()
	s := must(reader.Snapshot(t.Context(), remote.Tip("main")))
	ids := walk(t, s, s.Root(), "", map[string]string{})
	for _, limit := range []int64{10, size - 1, size, 10} {
		if _, err := s.Blob(t.Context(), ids["big"], limit); errors.Is(err, detectors.ErrTooLarge) != (limit < size) {
			t.Errorf("limit %d: got %v", limit, err)
		}
	}
	reader.calls = callsPerScan
	if _, err := s.Blob(t.Context(), ids["small"], 10); !errors.Is(err, detectors.ErrLimit) {
		t.Errorf("past the budget: got %v", err)
	}
}

func TestChangeHasEveryMergeBase(t *testing.T) {
	t.Parallel()
	_, remote, repo := standIn(t, githubtest.Files{"README.md": ""})
	start := remote.Tip("main")
	left, right := remote.Commit(start, githubtest.Files{"left": ""}), remote.Commit(start, githubtest.Files{"right": ""})
	for name, test := range map[string]struct {
		target, head string
		want         []string
	}{
		"forked":           {left, right, []string{start}},
		"target merged in": {remote.Commit(left, githubtest.Files{"later": ""}), remote.MergeCommit(right, left), []string{left}},
		"criss-cross":      {remote.MergeCommit(left, right), remote.MergeCommit(right, left), []string{left, right}},
	} {
		var got, want []string
		for _, base := range must(repo.Reader().Change(t.Context(), test.target, test.head)).Bases {
			got = append(got, base.Root())
		}
		for _, commit := range test.want {
			want = append(want, must(repo.Reader().Snapshot(t.Context(), commit)).Root())
		}
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestHunk(t *testing.T) {
	t.Parallel()
	whole := comparedFile{Name: "f", SHA: "id", Status: "modified", Additions: 2, Deletions: 1,
		Patch: "@@ -1,2 +1,2 @@ heading\n kept\n-a\n+b\r\n@@ -9 +9,2 @@\n kept\n+last\n\\ No newline at end of file"}
	want := detectors.Hunk{Removed: []detectors.Line{{Number: 2, Text: "a"}}, Added: []detectors.Line{{Number: 2, Text: "b\r"}, {Number: 10, Text: "last"}}}
	got, ok, _ := (&comparison{Files: []comparedFile{whole}}).Hunk(t.Context(), "f", "id")
	if diff := cmp.Diff(want, got); !ok || diff != "" {
		t.Errorf("ok is %t\n%s", ok, diff)
	}
	for name, spoil := range map[string]func(*comparedFile){
		"another blob":  func(f *comparedFile) { f.SHA = "other" },
		"no patch":      func(f *comparedFile) { f.Patch, f.Additions, f.Deletions = "", 0, 0 },
		"part missing":  func(f *comparedFile) { f.Additions++ },
		"cut short":     func(f *comparedFile) { f.Patch = strings.Replace(f.Patch, "+9,2", "+9,3", 1) },
		"like a header": func(f *comparedFile) { f.Patch = strings.Replace(f.Patch, "-a\n+b", "--- a\n+++ b", 1) },
		"renamed":       func(f *comparedFile) { f.Status = "renamed" },
	} {
		file := whole
		spoil(&file)
		if _, ok, _ := (&comparison{Files: []comparedFile{file}}).Hunk(t.Context(), "f", "id"); ok {
			t.Errorf("%s: the hunk was trusted", name)
		}
	}
}

func TestBranchNamesAreEscaped(t *testing.T) {
	t.Parallel()
	hub, remote, repo := standIn(t, githubtest.Files{"README.md": ""})
	const branch = "main#50%/é"
	commit := remote.Commit(remote.Tip("main"), githubtest.Files{"a": ""})
	remote.Push(hub.User("author"), branch, commit)
	if got := must(repo.Tip(t.Context(), branch)); got != commit {
		t.Errorf("got tip %s, want %s", got, commit)
	}
	if got := must(repo.Pushers(t.Context(), branch)); !slices.Equal(got, []gate.Person{{ID: hub.User("author").ID, Login: "author", Human: true}}) {
		t.Errorf("got pushers %v", got)
	}
}

func TestOddRepliesAreErrors(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request left the configured host") }))
	defer elsewhere.Close()
	for name, reply := range map[string]http.HandlerFunc{
		"empty":          func(http.ResponseWriter, *http.Request) {},
		"other host":     http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP,
		"write now read": http.RedirectHandler("/moved", http.StatusMovedPermanently).ServeHTTP,
	} {
		mux := http.NewServeMux()
		mux.Handle("/", reply)
		mux.HandleFunc("/moved", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"id": 1}`) })
		mux.HandleFunc("/app/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"token": "t"}`) })
		server := httptest.NewServer(mux)
		repo := must(NewApp(server.URL, 1, githubtest.PrivateKey())).Repo(gate.Repo{Name: "acme/widgets"})
		ctx, id := t.Context(), strings.Repeat("a", 40)
		errs := map[string]error{}
		_, errs["pull"] = repo.Pull(ctx, 1)
		_, errs["tip"] = repo.Tip(ctx, "main")
		_, errs["permission"] = repo.Access(ctx, gate.Person{Login: "maintainer"})
		_, errs["check run"] = repo.CreateCheckRun(ctx, CheckRun{Head: id})
		_, errs["commit"] = repo.Reader().Snapshot(ctx, id)
		_, errs["compare"] = repo.Reader().compare(ctx, id, id)
		_, errs["tree"] = snapshot{Reader: repo.Reader()}.Tree(ctx, id)
		_, errs["blob"] = snapshot{Reader: repo.Reader()}.Blob(ctx, id, 10)
		for call, err := range errs {
			if err == nil {
				t.Errorf("%s: %s succeeded", name, call)
			}
		}
		server.Close()
	}
}

func TestCacheIsBoundedAndScoped(t *testing.T) {
	t.Parallel()
	c := byObject(3000, func(size int) int { return size })
	for _, id := range []string{"a", "b", "b", "c"} {
		c.add(objectKey{1, id}, 1000)
	}
	c.add(objectKey{1, "huge"}, 2900)
	for key, want := range map[objectKey]bool{{1, "a"}: false, {1, "b"}: true, {1, "c"}: true, {2, "c"}: false, {1, "huge"}: false} {
		if _, got := c.get(key); got != want {
			t.Errorf("%v: cached is %t", key, got)
		}
	}
}
