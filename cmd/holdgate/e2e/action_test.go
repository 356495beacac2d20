package e2e_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v4"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// runAction does what a runner does with action.yml, and returns the log, the job's summary and whether every step succeeded.
func (w *world) runAction(temp string, p *pull, head string) (log, summary string, succeeded bool) {
	w.t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	root, err := filepath.Abs(moduleRoot)
	check(w.t, err)
	text, err := os.ReadFile(filepath.Join(root, "action.yml"))
	check(w.t, cmp.Or(err, yaml.Unmarshal(text, &action)))
	expressions := strings.NewReplacer(
		"${{ inputs.token }}", w.github.Token(w.reader), "${{ inputs.power }}", action.Inputs["power"].Default,
		"${{ github.api_url }}", strings.TrimSuffix(w.github.URL, "/"),
		"${{ github.event.pull_request.number }}", strconv.Itoa(p.Number), "${{ github.event.pull_request.head.sha }}", head)
	summaryFile := filepath.Join(w.t.TempDir(), "summary")
	for _, step := range action.Runs.Steps {
		command := exec.CommandContext(w.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		command.Dir, command.Env = w.t.TempDir(), append(os.Environ(), "HOLDGATE_GITHUB_URL=http://127.0.0.1:1",
			"GITHUB_ACTION_PATH="+root, "RUNNER_TEMP="+temp, "GITHUB_REPOSITORY="+w.repo.FullName(), "GITHUB_STEP_SUMMARY="+summaryFile)
		for name, value := range step.Env {
			command.Env = append(command.Env, name+"="+expressions.Replace(value))
		}
		output, err := command.CombinedOutput()
		if log, succeeded = log+string(output), err == nil; !succeeded {
			break
		}
	}
	text, _ = os.ReadFile(summaryFile) // a step that fails early leaves none
	return log, string(text), succeeded
}

func TestActionNeedsNoServer(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("no bash on PATH")
	}
	w, temp := newStoppedWorld(t, sqlite), t.TempDir()
	p, _ := w.propose("topic", mainBranch, clean)
	passed := p.Head()
	if log, summary, succeeded := w.runAction(temp, p, passed); !succeeded || !strings.Contains(summary, "holdgate: pass") {
		t.Errorf("a clean change:\n%s\n%s", log, summary)
	}

	const hostile = "a,line=9::b\n::add-mask::c/.envrc"
	p.Push(w.author, held, policy("allow: ['**']"), files{hostile: "echo '%0A::error::d ##[group]e'\n"})
	log, summary, succeeded := w.runAction(temp, p, p.Head())
	wantText(t, summary, "## holdgate: hold", tasksPath)
	wantText(t, log, "\n::error title=vscode/task (critical),file="+tasksPath+",line=", `file=a%2Cline=9%3A%3Ab\n%3A%3Aadd-mask%3A%3Ac/.envrc`, "%250A")
	if succeeded || strings.Contains(log, "##[") || strings.Count(log, "\n::") != strings.Count(log, "\n::error title=") {
		t.Errorf("a held change succeeds, or gives the runner a command:\n%s", log)
	}

	// A run's result goes on its own commit, so it must not be that of another.
	p.Push(w.author, githubtest.Removed(tasksPath), githubtest.Removed(hostile), githubtest.Removed(".github/holdgate.yml"))
	if log, _, succeeded := w.runAction(temp, p, passed); succeeded || !strings.Contains(log, "not at "+passed) {
		t.Errorf("a run that has been overtaken:\n%s", log)
	}
}

func TestActionsWorkflowIsSound(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(moduleRoot, "docs/action.md"))
	check(t, err)
	workflow := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)[1]
	linter, err := actionlint.NewLinter(t.Output(), &actionlint.LinterOptions{})
	check(t, err)
	if faults, err := linter.Lint("<stdin>", workflow, nil); err != nil || len(faults) > 0 || bytes.Contains(workflow, []byte("checkout")) {
		t.Errorf("actionlint finds %v, %v", faults, err)
	}

	if _, err := exec.LookPath("zizmor"); err != nil {
		t.Skip("no zizmor on PATH")
	}
	file := filepath.Join(t.TempDir(), "holdgate.yml")
	check(t, os.WriteFile(file, workflow, 0o600))
	output, _ := exec.CommandContext(t.Context(), "zizmor", "--offline", "--format=json", file, filepath.Join(moduleRoot, "action.yml")).Output() // it fails on any finding
	var findings []struct{ Ident string }
	if check(t, json.Unmarshal(output, &findings)); len(findings) != 1 || findings[0].Ident != "dangerous-triggers" {
		t.Errorf("zizmor finds %v, want only the trigger", findings)
	}
}
