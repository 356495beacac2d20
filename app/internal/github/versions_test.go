package github

import (
	"net/http"
	"testing"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func TestLookupOfAnAction(t *testing.T) {
	t.Parallel()
	hub, _, repo := standIn(t, githubtest.Files{"a": "a"})
	action, maintainer := hub.NewAction("tools", "setup"), hub.User("maintainer")
	published := time.Date(2026, time.February, 1, 0, 0, 0, 0, time.UTC)
	first := action.Tip(githubtest.DefaultBranch)
	commit := func(name string) string { return action.Commit(first, githubtest.Files{"name": name}) }
	second, onBranch, onFork, retagged := commit("second"), commit("branch"), commit("fork"), commit("retagged")
	action.Release(first, githubtest.Release{Tag: "v1.9.0", Published: published})
	action.Release(second, githubtest.Release{Tag: "v1.10.0", Published: published})
	action.Tag(maintainer, "v1", second)
	action.Release(commit("draft"), githubtest.Release{Tag: "v2.0.0"})
	action.Release(commit("preview"), githubtest.Release{Tag: "v2.1.0", Published: published, Prerelease: true})
	action.Release(commit("moved"), githubtest.Release{Tag: "v2.2.0", Published: published.AddDate(-1, 0, 0)})
	action.Release(retagged, githubtest.Release{Tag: "v3.0.0", Published: published})
	action.Release(retagged, githubtest.Release{Tag: "v3.0.1", Published: published.Add(time.Hour)})
	action.Push(maintainer, "next", onBranch)
	action.Fork(hub.User("outsider")).Push(maintainer, "next", onFork)

	const own = detectors.OriginRepository
	for _, c := range []struct {
		from, to string
		standing detectors.Standing
		tag      string
		origin   detectors.Origin
	}{
		{"v1.9.0", "v1.10.0", detectors.StandingRelease, "v1.10.0", own},
		{first, second, detectors.StandingRelease, "v1.10.0", own},
		{"v1.9.0", "v1", detectors.StandingRelease, "v1.10.0", own},
		{"v1", second, detectors.StandingRelease, "v1.10.0", own},
		{"v1", "v3.0.0", detectors.StandingRelease, "v3.0.1", own},
		{"v1", "v1.9.0", detectors.StandingDowngrade, "v1.9.0", own},
		{"next", first, detectors.StandingDowngrade, "v1.9.0", own},
		{"next", second, detectors.StandingUnordered, "v1.10.0", own},
		{"gone", second, detectors.StandingUnordered, "v1.10.0", own},
		{"v1", "v2.0.0", detectors.StandingUnreleased, "v2.0.0", own},
		{"v1", "v2.1.0", detectors.StandingUnreleased, "v2.1.0", own},
		{"v1", "v2.2.0", detectors.StandingMoved, "v2.2.0", own},
		{"v1", onBranch, detectors.StandingUnreleased, "", own},
		{"v1", onFork, detectors.StandingUnreleased, "", detectors.OriginOutside},
		{"v1", "next", detectors.StandingBranch, "", ""},
		{"v1", second[:7], detectors.StandingUnknown, "", ""},
	} {
		got := must(repo.ActionVersions().Lookup(t.Context(), "tools/setup/go", c.from, c.to))
		if got.Standing != c.standing || got.Tag != c.tag || got.Origin != c.origin {
			t.Errorf("%s to %s = %+v, want %+v", c.from, c.to, got, c)
		}
	}
}

func TestLookupKeepsRefusalsAndRetriesOutages(t *testing.T) {
	t.Parallel()
	for status, final := range map[int]bool{http.StatusNotFound: true, http.StatusForbidden: true, http.StatusBadGateway: false} {
		hub, _, repo := standIn(t, githubtest.Files{"a": "a"})
		hub.NewAction("tools", "setup")
		hub.Fail(githubtest.Fault{Operation: "repos/list-tags", Status: status})
		got, err := repo.ActionVersions().Lookup(t.Context(), "tools/setup", "v1", "v2")
		if (err == nil) != final || final && got.Standing != detectors.StandingUnknown {
			t.Errorf("after %d: %+v, %v", status, got, err)
		}
		before := len(hub.Requests())
		_, _ = repo.ActionVersions().Lookup(t.Context(), "tools/setup", "v1", "v2")
		if kept := len(hub.Requests()) == before; kept != final {
			t.Errorf("after %d: answer kept = %t, want %t", status, kept, final)
		}
	}
}

func TestARepositoryCannotVouchForItsOwnRelease(t *testing.T) {
	t.Parallel()
	_, own, repo := standIn(t, githubtest.Files{"a": "a"})
	first := own.Tip(githubtest.DefaultBranch)
	published := time.Date(2026, time.February, 1, 0, 0, 0, 0, time.UTC)
	own.Release(first, githubtest.Release{Tag: "v1", Published: published})
	own.Release(own.Commit(first, githubtest.Files{"a": "b"}), githubtest.Release{Tag: "v2", Published: published})
	got := must(repo.ActionVersions().Lookup(t.Context(), own.FullName()+"/.github/workflows/a.yml", first, "v2"))
	if got.Standing != detectors.StandingOwn || got.Tag != "v2" {
		t.Errorf("got %+v, want the repository's own v2", got)
	}
}
