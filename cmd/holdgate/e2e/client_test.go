package e2e_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// A shell runs commands as the repository's admin, with the variables in env.
type shell struct {
	t   testing.TB
	env []string
}

func (w *world) shell() shell {
	owner := w.github.User("owner")
	w.repo.Grant(owner, githubtest.Admin)
	w.github.Join("acme/on-call", owner, githubtest.Active)
	return shell{w.t, []string{"HOLDGATE_GITHUB_URL=" + w.github.Settings(owner).URL, "GITHUB_TOKEN=" + w.github.Token(owner)}}
}

func (s shell) with(variable string) shell { return shell{s.t, append(slices.Clone(s.env), variable)} }

func (s shell) exits(status int, arguments string, wanted ...string) {
	s.t.Helper()
	command := exec.CommandContext(s.t.Context(), binary, strings.Fields(arguments)...)
	command.Env = s.env
	output, err := command.CombinedOutput()
	s.t.Logf("holdgate %s\n%s", arguments, output)
	if command.ProcessState.ExitCode() != status {
		s.t.Errorf("holdgate %s: %v, want exit status %d", arguments, err, status)
	}
	wantText(s.t, string(output), wanted...)
}

func waitFor(commit string) string {
	return "wait acme/widgets " + commit + " --app-id 4242 --timeout 0"
}

func TestWaitFollowsTheVerdict(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sh := w.shell()
	p, sent := w.propose("topic", mainBranch, files{".envrc": "./setup.sh\n"})
	sh.exits(2, waitFor(p.Head()), "no verdict")
	w.deliver(sent)
	sh.exits(1, waitFor(p.Head()), `hold: "holdgate" needs approval at https://`)
	w.deliver(w.press(p, w.maintainer))
	sh.exits(0, waitFor(p.Head()), "pass:")
}

func TestWaitTrustsOnlyProtectedBases(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{".github/holdgate.yml": `branches: ["release/*"]`})
	sh := w.shell()
	w.deliver(w.branch("release/1", mainBranch), w.branch("scratch", mainBranch, files{".envrc": "./setup.sh\n"}))
	fix, sent := w.propose("fix", "release/1", files{"notes.txt": "fix\n"})
	w.deliver(sent)
	sh.exits(0, waitFor(fix.Head())+" --branch release/*")
	sh.exits(0, waitFor(fix.Head())+" --branch release/1")

	fork := w.repo.Fork(w.reader)
	fork.Push(w.reader, "clean", w.repo.Commit(w.repo.Tip("scratch"), files{"notes.txt": "clean\n"}))
	clean, sent := fork.Open(w.reader, "clean", "scratch")
	w.deliver(sent)
	w.wantCheck(clean.Head(), "holdgate (scratch)", "success")
	sh.exits(2, waitFor(clean.Head()), "no verdict")
	sh.exits(2, waitFor(clean.Head())+" --branch scratch", "not under `branches`")
}

func TestProtectMendsWhatDoctorFinds(t *testing.T) {
	t.Parallel()
	sh := newWorld(t).shell()
	sh.exits(1, "doctor acme/widgets", "FAIL", "holdgate protect acme/widgets")
	sh.exits(0, "protect acme", "Nothing was changed")
	sh.exits(0, "protect acme/widgets --apply --bypass-team on-call", "1 done")
	sh.exits(0, "doctor acme")
}

func TestClientMistakesAreErrors(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sh, tip := w.shell(), w.repo.Tip(mainBranch)
	sh.exits(2, "protect acme/ --apply --bypass-team on-call", "neither OWNER nor OWNER/REPO")
	sh.exits(2, "doctor https://example.invalid/acme/widgets", "neither OWNER nor OWNER/REPO")
	sh.exits(2, "wait acme/widgets "+tip, "--app-id")
	sh.exits(2, waitFor(mainBranch), "full commit id")
	sh.exits(2, "wait acme/gadgets "+tip+" --app-id 4242", "acme/gadgets: 404")
	sh.with("GITHUB_TOKEN=").exits(2, "doctor acme", "set GH_TOKEN or GITHUB_TOKEN")
	sh.with("GH_TOKEN=expired").exits(2, "doctor acme", "does not accept the token")
}
