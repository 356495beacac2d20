package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestUnchangedRepliesAreFreeAndChangesAreSeen(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, b bubble) {
		b.hub.LimitRate(githubtest.RateLimit{Calls: 5000, Window: time.Hour, Status: http.StatusForbidden})
		branches := 1
		// A full last page is the one that must be paid for again.
		for _, step := range []struct{ branches, cost int }{{99, 0}, {100, 1}, {101, 0}, {200, 1}, {201, 0}} {
			for ; branches < step.branches; branches++ {
				b.remote.Push(b.hub.User("author"), fmt.Sprintf("topic-%03d", branches), b.remote.Tip("main"))
			}
			first := must(b.BranchNames(t.Context()))
			before := b.app.Quotas()[b.Installation]
			again := must(b.BranchNames(t.Context()))
			if cost := before - b.app.Quotas()[b.Installation]; len(first) != branches || cost != step.cost || !cmp.Equal(first, again) {
				t.Errorf("%+v: listed %d, then %d for %d calls", step, len(first), len(again), cost)
			}
		}
	})
}

func TestKeptRepliesAreNeitherSharedNorServedUnasked(t *testing.T) {
	t.Parallel()
	type nameOnly struct{ Name string }
	inBubble(t, func(t *testing.T, b bubble) {
		for range 3 {
			branches, _, err := get[[]nameOnly](t.Context(), b.Repo, b.path("branches"))
			if err != nil || branches[0].Name != "main" {
				t.Fatalf("got %v, %v", branches, err)
			}
			branches[0].Name = "spoilt"
		}
		if tips, _, err := get[[]namedCommit](t.Context(), b.Repo, b.path("branches")); err != nil || tips[0].Commit.SHA == "" {
			t.Errorf("as another type: got %v, %v", tips, err)
		}
		b.hub.Fail(githubtest.Fault{Status: http.StatusBadGateway})
		if _, _, err := get[[]nameOnly](t.Context(), b.Repo, b.path("branches")); err == nil {
			t.Error("an outage was answered from the cache")
		}
	})
}

func TestConcurrentMissesFetchOnce(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, b bubble) {
		tip := must(b.Tip(t.Context(), "main"))
		earlier := len(b.hub.Requests())
		release := make(chan struct{})
		b.hub.OnRequest(func(githubtest.Request) { <-release })
		b.hub.Fail(githubtest.Fault{Status: http.StatusBadGateway, Times: 1})
		var jobs sync.WaitGroup
		for range 8 {
			jobs.Go(func() { _, _ = b.PolicyAt(t.Context(), tip, nil) })
		}
		synctest.Wait()
		close(release)
		jobs.Wait()
		var got []string
		for _, request := range b.hub.Requests()[earlier:] {
			got = append(got, fmt.Sprint(request.Operation, " ", request.Status))
		}
		if diff := cmp.Diff([]string{"git/get-commit 502", "git/get-commit 200", "git/get-tree 200"}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func decoded[T any](text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

// It is not parallel, since it weighs the whole heap.
func TestCachesCountWhatTheyAllocate(t *testing.T) {
	id := func(i int) string { return fmt.Sprintf("%040x", i) }
	repeat := func(item string, n int) string { return strings.Repeat(item+",", n) + item }
	for name, add := range map[string]func(a *App, i int) (used int){
		"trees": func(a *App, i int) int {
			entries := repeat(fmt.Sprintf(`{"path": "file.go", "mode": "100644", "sha": %q}`, id(i)), i%12)
			a.objects.trees.add(objectKey{1, id(i)}, must(decoded[treeListing](fmt.Sprintf(`{"sha": "t", "tree": [%s]}`, entries)).split("t"))["t"])
			return a.objects.trees.used
		},
		"blobs": func(a *App, i int) int {
			a.objects.blobs.add(objectKey{1, id(i)}, decoded[[]byte](`"`+strings.Repeat("AAAA", i%400)+`"`))
			return a.objects.blobs.used
		},
		"comparisons": func(a *App, i int) int {
			commits := repeat(fmt.Sprintf(`{"sha": %q, "parents": [{"sha": %[1]q}]}`, id(i)), i%3)
			files := repeat(fmt.Sprintf(`{"filename": "file.go", "sha": %q, "status": "added", "patch": "@@ -0,0 +1 @@"}`, id(i)), i%5)
			a.objects.comparisons.add(objectKey{1, id(i) + id(i)}, decoded[*comparison](fmt.Sprintf(`{"commits": [%s], "files": [%s]}`, commits, files)))
			return a.objects.comparisons.used
		},
		"replies": func(a *App, i int) int {
			a.replies.add(replyKey{path: id(i)}, keptReply{etag: id(i), value: must(json.Marshal(Pull{Number: i}))})
			return a.replies.used
		},
	} {
		heap := func() int {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // pools last for two
			runtime.ReadMemStats(&stats)
			return int(stats.HeapAlloc)
		}
		app := must(newApp("https://example.invalid"))
		before, counted := heap(), 0
		for i := range 2000 {
			counted = add(app, i)
		}
		held := heap() - before
		t.Logf("%s: counted %d bytes, holds %d", name, counted, held)
		if held > counted || held < counted/2 {
			t.Errorf("%s: the count is off", name)
		}
		runtime.KeepAlive(app)
	}
}
