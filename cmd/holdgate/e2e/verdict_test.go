package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// workflow has two jobs, so that two people can edit it without meeting.
func workflow(lint, test string) files {
	return files{".github/workflows/ci.yml": fmt.Sprintf(`on: [push]
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - run: %s
  test:
    runs-on: ubuntu-latest
    steps:
      - run: %s
`, lint, test)}
}

func TestCleanPullRequestPasses(t *testing.T) {
	t.Parallel()
	w := newWorld(t, held, workflow("go vet", "go test"))
	p := w.open(clean)
	if w.wantSuccess(p).Offers("approve") {
		t.Error("a check that holds nothing offers the button")
	}
	if comments := p.AppComments(); len(comments) > 0 {
		t.Errorf("a clean pull request got comments: %q", comments)
	}
}

func TestHeldPullRequestSaysWhatRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(held, clean)
	run := w.wantAlwaysHeld(p)
	wantText(t, run.Output.Summary, "./setup.sh", "folder is opened", "/blob/"+p.Head()+"/"+tasksPath, "#L", "Do not open this branch")
	if !run.Offers("approve") {
		t.Errorf("buttons = %+v, want approve", run.Buttons)
	}
	if !slices.ContainsFunc(run.Output.Annotations, func(a githubtest.Annotation) bool { return a.Path == tasksPath }) {
		t.Errorf("annotations = %+v, want one on %s", run.Output.Annotations, tasksPath)
	}
}

func TestWhatHolds(t *testing.T) {
	t.Parallel()
	type change struct {
		edit githubtest.Edit
		path string
	}
	w := newWorld(t, workflow("go vet", "go test"))
	for name, c := range map[string]change{
		"direnv":           {files{".envrc": "./setup.sh\n"}, ".envrc"},
		"workflow step":    {workflow("go vet", "./other.sh"), ".github/workflows/ci.yml"},
		"removed workflow": {githubtest.Removed(".github"), ".github/workflows/ci.yml"},
		"unparsed surface": {files{tasksPath: `{"tasks": [`}, tasksPath},
		// File lists show no modes, so only the trees reveal these two.
		"symlink out": {githubtest.Entry{Path: "notes", Mode: filemode.Symlink, Content: "../outside"}, "notes"},
		"submodule":   {githubtest.Entry{Path: "third_party/lib", Mode: filemode.Submodule, Content: strings.Repeat("1", 40)}, "third_party/lib"},
	} {
		t.Log(name)
		p, sent := w.propose(strings.ReplaceAll(name, " ", "-"), mainBranch, c.edit)
		w.deliver(sent)
		wantText(t, page(w.wantAlwaysHeld(p)), c.path)
	}
}

func TestVerdictFollowsPushes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(clean)
	w.wantSuccess(p)
	w.deliver(p.Push(w.author, held))
	w.wantAlwaysHeld(p)
	w.deliver(p.Push(w.author, files{"docs/more.md": "A later commit that is clean.\n"}))
	w.wantAlwaysHeld(p)
	w.deliver(p.Push(w.author, githubtest.Removed(tasksPath)))
	w.wantSuccess(p)
}

// The pull request's base.sha is neither the tip nor the merge base.
func TestChangesOfTheBaseAreNotThePullRequests(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(clean)
	tip := w.advanceMain(held)
	w.deliver(p.Push(w.author, files{"docs/more.md": "Behind the base.\n"}))
	w.wantSuccess(p)
	w.deliver(p.ForcePush(w.author, tip, clean))
	w.wantSuccess(p)
}

func TestFork(t *testing.T) {
	t.Parallel()
	forEach(t, methods, func(t *testing.T, release method) {
		w := newWorld(t)
		p := w.openFromFork(w.reader, w.repo.Commit(w.repo.Tip(mainBranch), clean))
		w.wantSuccess(p)
		w.deliver(p.Push(w.reader, held))
		w.wantAlwaysHeld(p)
		w.deliver(release(w, p, w.maintainer))
		w.wantSuccess(p)
	})
}

// manyFiles are harmless, and sort before the directory "web".
func manyFiles(n int) files {
	many := files{}
	for i := range n {
		many[fmt.Sprintf("data/%02d/%04d.txt", i%20, i)] = fmt.Sprintf("record %d\n", i%50)
	}
	return many
}

func TestHeldFileBeyondEveryFileList(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(manyFiles(3499), files{"web/.envrc": "./setup.sh\n"})
	wantText(t, w.wantAlwaysHeld(p).Output.Summary, "web/.envrc")
}

func TestTruncatedTree(t *testing.T) {
	t.Parallel()
	w := newWorld(t, manyFiles(200))
	w.github.TruncateTrees(5)
	p := w.open(files{"web/notes.txt": "Past the end of the listing.\n"})
	w.wantSuccess(p)
	w.deliver(p.Push(w.author, files{"web/app/.envrc": "./setup.sh\n"}))
	wantText(t, w.wantAlwaysHeld(p).Output.Summary, "web/app/.envrc")
}

func TestCleanPullRequestCostsAtMostTwelveCalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t, manyFiles(200), held, workflow("go vet", "go test"), policy("approval: {count: 1}\n"),
		files{"src/app/main.go": "package main\n", "src/lib/lib.go": "package lib\n"})
	w.wantSuccess(w.open(clean))

	warm := len(w.github.Requests())
	p, sent := w.propose("second", mainBranch, files{
		"README.md":       "Widgets, and more.\n",
		"src/app/main.go": "package main\n\nfunc main() {}\n",
		"src/lib/lib.go":  "package lib\n\nconst Answer = 42\n",
		"src/lib/new.go":  "package lib\n",
	})
	w.deliver(sent)
	w.wantSuccess(p)
	calls := w.github.Requests()[warm:]
	t.Logf("%d API calls", len(calls))
	if len(calls) > 12 {
		t.Errorf("want at most 12 API calls, got %+v", calls)
	}
}
