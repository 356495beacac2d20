package scans

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/app/internal/store/storetest"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a repository, and a server that can be started again on its database.
type rig struct {
	*testing.T
	hub      *githubtest.GitHub
	remote   *githubtest.Repo
	location string
	scanner  *Scanner
	repo     *github.Repo
}

func newRig(t *testing.T, files githubtest.Files) *rig {
	hub := githubtest.New(t, githubtest.App{Permissions: map[string]string{"contents": "read"}})
	r := &rig{T: t, hub: hub, remote: hub.NewRepo("acme", "widgets", files), location: storetest.NewFile(t)}
	r.restart()
	return r
}

func (r *rig) restart() {
	db := must(store.Open(r.Context(), r.location, slog.New(slog.DiscardHandler), time.Now))
	r.Cleanup(func() { _ = db.Close() })
	app := must(github.NewApp(r.hub.URL, githubtest.AppID, githubtest.PrivateKey()))
	r.scanner, r.repo = New(db), app.Repo(gate.Repo{ID: r.remote.ID, Installation: r.remote.InstallationID(), Name: r.remote.FullName()})
}

func (r *rig) scan(ctx context.Context, target, head string, crashes int) (*detectors.Report, error) {
	return r.scanner.Scan(ctx, r.repo, Request{Rules: gate.Rules{Policy: policy.Default()}, Against: Baseline{Commit: target}, Head: head, Crashes: crashes})
}

func TestARestartAndAMovedTargetCostFewCalls(t *testing.T) {
	t.Parallel()
	manifest := `{"name": "p%d", "version": "1.0.%d", "scripts": {"prepare": "sh build.sh"}}`
	files := githubtest.Files{"src/a.js": "", "packages/p0/build.sh": "true\n"}
	for i := range 40 {
		files[fmt.Sprintf("packages/p%d/package.json", i)] = fmt.Sprintf(manifest, i, 0)
	}
	r := newRig(t, files)
	target := r.remote.Tip("main")
	must(r.scan(t.Context(), target, r.remote.Commit(target, githubtest.Files{"README.md": "First.\n"}), 0))

	target = r.remote.Commit(target, githubtest.Files{"src/b.js": "", "packages/p1/package.json": fmt.Sprintf(manifest, 1, 1)})
	r.restart()
	earlier := len(r.hub.Requests())
	report := must(r.scan(t.Context(), target, r.remote.Commit(target, githubtest.Files{"src/a.js": "a()\n"}), 0))
	// A token, a comparison, three trees and the two versions of the manifest.
	if calls := r.hub.Requests()[earlier:]; report.Verdict != detectors.Pass || len(calls) > 7 {
		t.Errorf("got %s after %+v", report.Verdict, calls)
	}
	if must(r.scan(t.Context(), target, r.remote.Commit(target, githubtest.Files{"packages/p0/build.sh": "./other\n"}), 0)).Verdict != detectors.Hold {
		t.Error("a reached script passed")
	}
}

func TestOnlyAScanThatStoppedAServerHolds(t *testing.T) {
	t.Parallel()
	r := newRig(t, githubtest.Files{"README.md": ""})
	target := r.remote.Tip("main")
	commit := func(text string) string { return r.remote.Commit(target, githubtest.Files{"README.md": text}) }
	culprit, unsuspected, ended, interrupted := commit("a"), commit("b"), commit("c"), commit("d")

	must(r.scan(t.Context(), target, ended, 1))
	ctx, interrupt := context.WithCancel(t.Context())
	r.hub.OnRequest(func(githubtest.Request) { interrupt() })
	if _, err := r.scan(ctx, target, interrupted, 1); err == nil {
		t.Fatal("the scan was not interrupted")
	}
	// A closed database is all that the next server sees of a crash.
	for head, crashes := range map[string]int{culprit: 1, unsuspected: 0} {
		r.restart()
		db := r.scanner.store
		r.hub.OnRequest(func(githubtest.Request) { _ = db.Close() })
		_, _ = r.scan(t.Context(), target, head, crashes)
	}
	r.hub.OnRequest(nil)

	r.restart()
	for _, head := range []string{unsuspected, ended, interrupted} {
		if report := must(r.scan(t.Context(), target, head, 2)); report.Verdict != detectors.Pass {
			t.Errorf("a bystander has %+v", report.Findings)
		}
	}
	held := must(r.scan(t.Context(), target, culprit, 2))
	if f := held.Held(); len(f) != 1 || f[0].Rule != "holdgate/limit" || !strings.Contains(f[0].Summary, "scanning it stopped the server") {
		t.Fatalf("the culprit has %+v", held.Findings)
	}
	r.restart()
	earlier := len(r.hub.Requests())
	if again := must(r.scan(t.Context(), commit("moved"), culprit, 0)); again.Digest != held.Digest {
		t.Errorf("another job got %+v", again)
	}
	for _, call := range r.hub.Requests()[earlier:] {
		if call.Operation != "git/get-commit" && !strings.HasPrefix(call.Operation, "apps/") {
			t.Errorf("it was tried again, with %s", call.URI)
		}
	}
}
