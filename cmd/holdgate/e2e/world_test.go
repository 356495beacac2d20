package e2e_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

type (
	files      = githubtest.Files
	pull       = githubtest.Pull
	user       = githubtest.User
	deliveries = githubtest.Deliveries
)

const (
	mainBranch = githubtest.DefaultBranch
	checkName  = "holdgate"
	tasksPath  = ".vscode/tasks.json"
)

var (
	clean = files{"docs/guide.md": "How to use a widget.\n"}
	held  = task("./setup.sh")
)

// task is a VS Code task that runs when the folder is opened. Its command is on line 7.
func task(command string) files {
	return files{tasksPath: fmt.Sprintf(`{
  "version": "2.0.0",
  "tasks": [
    {
      "label": "setup",
      "type": "shell",
      "command": %q,
      "runOptions": {"runOn": "folderOpen"}
    }
  ]
}
`, command)}
}

func policy(text string) files { return files{".github/holdgate.yml": text} }

// A world is one repository on its own GitHub, its people, and a server that guards it.
type world struct {
	*server
	github *githubtest.GitHub
	repo   *githubtest.Repo

	author, maintainer, colleague user // all can write
	reader                        user
}

// newWorld starts a server for a repository whose first commit has a README and the edits.
func newWorld(t *testing.T, edits ...githubtest.Edit) *world {
	t.Helper()
	return newWorldOn(t, defaultEngine(), edits...)
}

func newWorldOn(t testing.TB, e engine, edits ...githubtest.Edit) *world {
	t.Helper()
	w := newStoppedWorld(t, e, edits...)
	w.launch()
	return w
}

// launch is the first start. The App is installed, unannounced, only once the round of healing
// that begins then is over, so that all the server knows and does comes of the test's deliveries.
func (w *world) launch() {
	w.t.Helper()
	w.repo.Installation(w.maintainer, "deleted")
	w.start()
	w.awaitRound(1)
	w.repo.Installation(w.maintainer, "created")
}

// awaitRound returns when the nth round of healing has been done.
func (w *world) awaitRound(n int) {
	w.t.Helper()
	eventually(w.t, "a round of healing", func() bool { return w.calls("apps/list-installations", "") >= n })
	w.drain()
}

func newStoppedWorld(t testing.TB, e engine, edits ...githubtest.Edit) *world {
	t.Helper()
	db, secret := newDatabase(t, e), rand.Text()
	// The App gets what app.yml asks for and no more, which shows that to be enough.
	var manifest struct {
		Permissions map[string]string `yaml:"default_permissions"`
		Events      []string          `yaml:"default_events"`
	}
	text, err := os.ReadFile(filepath.Join(moduleRoot, "app.yml"))
	check(t, err)
	check(t, yaml.Unmarshal(text, &manifest))

	gh := githubtest.New(t, githubtest.App{Permissions: manifest.Permissions, Events: manifest.Events, WebhookSecret: secret})
	w := &world{
		server: newServer(db, gh.URL, secret),
		github: gh,
		repo:   gh.NewRepo("acme", "widgets", append(edits, files{"README.md": "Widgets\n"})...),
		author: gh.User("author"), maintainer: gh.User("maintainer"), colleague: gh.User("colleague"), reader: gh.User("reader"),
	}
	w.repo.Grant(w.author, githubtest.Write)
	w.repo.Grant(w.colleague, githubtest.Write)
	w.repo.Grant(w.maintainer, githubtest.Maintain)
	t.Cleanup(func() {
		for _, request := range gh.Requests() {
			if request.Status == http.StatusUnprocessableEntity {
				t.Errorf("GitHub refused %s %s as invalid", request.Operation, request.URI)
			}
		}
	})
	return w
}

// branch has the author push a branch with the edits on top of base.
func (w *world) branch(name, base string, edits ...githubtest.Edit) deliveries {
	return w.repo.Push(w.author, name, w.repo.Commit(w.repo.Tip(base), edits...))
}

// propose has the author push a branch and open a pull request, and delivers nothing.
func (w *world) propose(branch, base string, edits ...githubtest.Edit) (*pull, deliveries) {
	pushed := w.branch(branch, base, edits...)
	p, opened := w.repo.Open(w.author, branch, base)
	return p, append(pushed, opened...)
}

// open proposes the edits for the default branch and waits for the verdict.
func (w *world) open(edits ...githubtest.Edit) *pull {
	w.t.Helper()
	p, sent := w.propose("topic", mainBranch, edits...)
	w.deliver(sent)
	return p
}

// openFromFork is open for someone without write access.
func (w *world) openFromFork(by user, commit string) *pull {
	w.t.Helper()
	fork := w.repo.Fork(by)
	fork.Push(by, "topic", commit)
	p, opened := fork.Open(by, "topic", mainBranch)
	w.deliver(opened)
	return p
}

// proposal is the pull_request event alone of a new pull request for the default branch.
func (w *world) proposal(branch string, edits ...githubtest.Edit) (*pull, githubtest.Delivery) {
	p, sent := w.propose(branch, mainBranch, edits...)
	return p, sent[len(sent)-1]
}

// advanceMain puts the edits on the default branch and returns its new tip.
func (w *world) advanceMain(edits ...githubtest.Edit) string {
	w.t.Helper()
	tip := w.repo.Commit(w.repo.Tip(mainBranch), edits...)
	w.send(w.repo.Push(w.maintainer, mainBranch, tip))
	w.drain()
	return tip
}

// A method is one way in which a person releases a held pull request.
type method func(w *world, p *pull, by user) deliveries

var (
	methods      = map[string]method{"button": (*world).press, "review": (*world).review, "comment": (*world).approveByComment}
	tokenMethods = map[string]method{"review": (*world).review, "comment": (*world).approveByComment}
)

// forEach runs a parallel subtest for each case.
func forEach[T any](t *testing.T, cases map[string]T, test func(*testing.T, T)) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

func (w *world) press(p *pull, by user) deliveries {
	w.t.Helper()
	return w.repo.Press(by, w.wantHeld(p), "approve")
}

func (w *world) review(p *pull, by user) deliveries {
	_, sent := p.Review(by, githubtest.Approved, p.Head())
	return sent
}

func (w *world) approveByComment(p *pull, by user) deliveries {
	w.t.Helper()
	return comment(p, by, w.command(w.wantHeld(p)))
}

func comment(p *pull, by user, body string) deliveries {
	_, sent := p.Comment(by, body)
	return sent
}

var approveCommand = regexp.MustCompile(`/holdgate approve [0-9a-f]{32}\b`)

// command is the line that a held check tells people to post.
func (w *world) command(run githubtest.CheckRun) string {
	w.t.Helper()
	command := approveCommand.FindString(run.Output.Summary)
	if command == "" {
		w.t.Fatalf("the summary shows no approve command:\n%s", page(run))
	}
	return command
}

// page is all the Markdown of a check run.
func page(run githubtest.CheckRun) string { return run.Output.Summary + "\n\n" + run.Output.Text }

func (w *world) wantCheck(commit, name, conclusion string) githubtest.CheckRun {
	w.t.Helper()
	run, exists := w.repo.Check(commit, name)
	if !exists {
		w.t.Fatalf("no check %q on %s; want %s", name, commit, conclusion)
	}
	if run.Conclusion != conclusion {
		w.t.Fatalf("check %q is %s %q, want %s:\n%s\n%s", name, run.Status, run.Conclusion, conclusion, run.Output.Title, page(run))
	}
	return run
}

// wantHeld insists on a verdict: a check that reports an error shows no command.
func (w *world) wantHeld(p *pull) githubtest.CheckRun {
	w.t.Helper()
	run := w.wantCheck(p.Head(), checkName, "action_required")
	w.command(run)
	return run
}

func (w *world) wantSuccess(p *pull) githubtest.CheckRun {
	w.t.Helper()
	return w.wantCheck(p.Head(), checkName, "success")
}

// wantNeverPassed also catches a pass that lasted only a moment, which is long enough to merge.
func (w *world) wantNeverPassed(p *pull) {
	w.t.Helper()
	w.wantNoPassOn(p.Head())
}

func (w *world) wantNoPassOn(commit string) {
	w.t.Helper()
	for _, run := range w.repo.CheckHistory(commit) {
		if run.Name == checkName && run.Passes() {
			w.t.Fatalf("the check has passed:\n%s", page(run))
		}
	}
}

func (w *world) wantAlwaysHeld(p *pull) githubtest.CheckRun {
	w.t.Helper()
	w.wantNeverPassed(p)
	return w.wantHeld(p)
}

// wantRefused checks that an attempt released nothing, and was answered and recorded.
func (w *world) wantRefused(p *pull, who user) {
	w.t.Helper()
	text := page(w.wantAlwaysHeld(p))
	if !regexp.MustCompile(`(?i)refused.*` + regexp.QuoteMeta(who.Login)).MatchString(text) {
		w.t.Errorf("the check does not say that %s was refused:\n%s", who.Login, text)
	}
	if w.count("audit WHERE actor_id = $1 AND outcome = 'refused' AND reason <> ''", who.ID) == 0 {
		w.t.Errorf("the audit log has no refusal of %s", who.Login)
	}
}

func wantText(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
