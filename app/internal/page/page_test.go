package page

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

var update = flag.Bool("update", false, "rewrite the pages under testdata")

const (
	repository = "https://example.invalid/org/repo"
	digest     = "00112233445566778899aabbccddeeff"
)

var (
	task = detectors.Finding{
		ID: "task", Rule: "vscode/task", Hold: true, Severity: detectors.Critical, Path: ".vscode/tasks.json", Line: 7,
		Tool: "VS Code", When: "folder-open", Summary: `task "setup" runs "./x.sh" when the folder is opened`, Evidence: `"command": "./x.sh"`,
		Power: detectors.Workstation, Gains: []detectors.Gain{{Access: detectors.Access{Kind: "auto-run", Name: "./x.sh"}}},
		Diff: []string{"@@ -0,0 +7,1 @@", `+    {"label": "setup", "command": "./x.sh"},`},
	}
	script = detectors.Finding{
		ID: "script", Rule: "reach/script", Hold: true, Severity: detectors.Low, Power: detectors.Contained, Path: "scripts/release notes.sh", Line: 3,
		Summary: "the script changed", Evidence: "echo `date` @maintainer <b>", Via: []string{".github/workflows/ci.yml", "Makefile"},
	}
	example = detectors.Finding{
		ID: "example", Rule: "shell/direnv", Severity: detectors.Low, Path: "examples/.envrc", Summary: "the file is removed", AllowedBy: 4,
	}
)

func view(state State, findings ...detectors.Finding) View {
	return View{
		State: state, Report: &detectors.Report{Digest: digest, Findings: findings},
		RepositoryURL: repository, Commit: strings.Repeat("c0ffee12", 5), Target: "main", PullRequest: 1,
		Rules: policy.Default().Approval, Authors: []string{"author"},
	}
}

func with(v View, change func(*View)) View {
	change(&v)
	return v
}

func TestGolden(t *testing.T) {
	t.Parallel()
	noon := time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	approvals := []Approval{{Login: "maintainer", Method: policy.MethodReview, At: noon}}
	for name, v := range map[string]View{
		"passed":   view(Passed),
		"allowed":  view(Passed, example),
		"held":     view(Held, task, script, example),
		"observe":  with(view(Held, task), func(v *View) { v.Observe = true }),
		"released": with(view(Released, task), func(v *View) { v.Approvals = approvals }),
		"failed":   with(view(Failed), func(v *View) { v.Error = "read tree: 502 <html>" }),
		"held-again": with(view(Held, task, script), func(v *View) {
			v.ApprovedBefore, v.Approvals, v.SharedWith = []string{task.ID}, approvals, []int{2, 3}
			v.Rules = policy.Approval{
				By:    []policy.Approver{{Account: "maintainer"}, {Account: "org", Team: "security"}},
				Count: 2, Methods: []policy.Method{policy.MethodReview}, Self: policy.SelfNever,
			}
			v.Refusals = []Refusal{
				{Login: "reader", Method: policy.MethodReview, Reason: "approving needs write access", At: noon},
				{Login: "author", Method: policy.MethodComment, Reason: "the branch #2 has moved"},
			}
		}),
	} {
		got, file := show(Render(v)), "testdata/"+name+".golden"
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got; -update accepts):\n%s", file, diff)
		}
	}
}

func show(p Page) string {
	text := fmt.Sprintf("-- title --\n%s\n-- summary --\n%s\n", p.Title, p.Summary)
	if p.Text != "" {
		text += "-- text --\n" + p.Text + "\n"
	}
	for _, a := range p.Annotations {
		text += fmt.Sprintf("-- %s at %s:%d --\n%s\n%s\n", a.Level, a.Path, a.Line, a.Title, a.Message)
	}
	for _, b := range p.Buttons {
		text += fmt.Sprintf("-- button %s --\n%s: %s\n", b.Identifier, b.Label, b.Description)
	}
	return text
}

func TestWarnsOnlyOfWhatRunsOnOpen(t *testing.T) {
	t.Parallel()
	allowedTask := task
	allowedTask.Hold = false
	const warning = "Do not open this branch in an editor"
	if summary := Render(view(Held, script, task)).Summary; !strings.Contains(summary, warning) {
		t.Errorf("no warning in:\n%s", summary)
	}
	if summary := Render(view(Held, script, allowedTask)).Summary; strings.Contains(summary, warning) {
		t.Errorf("a warning in:\n%s", summary)
	}
}

func TestViewWithoutReportClaimsNothing(t *testing.T) {
	t.Parallel()
	for _, state := range []State{Failed, Passed, Held, Released} {
		if p := Render(View{State: state}); p.Title != "Could not judge this change" || p.Buttons != nil {
			t.Errorf("state %d: %+v", state, p)
		}
	}
}

func manyFindings(padding int) View {
	v := view(Held)
	for i := range 5000 {
		f := script
		f.ID, f.Path, f.Hold = strconv.Itoa(i), fmt.Sprintf("dir%d/%s.sh", i, strings.Repeat("é", padding)), i < 4000
		f.Evidence += strings.Repeat("€", padding)
		v.Report.Findings = append(v.Report.Findings, f)
		if i < 1000 {
			v.ApprovedBefore = append(v.ApprovedBefore, f.ID)
		}
	}
	return v
}

func TestEveryFindingIsShownOrCounted(t *testing.T) {
	t.Parallel()
	for _, padding := range []int{1, 400} {
		p := Render(manyFindings(padding))
		checkLimits(t, p)
		total := strings.Count(p.Summary+p.Text, "  - What: ")
		for _, match := range regexp.MustCompile(`(\d+) left out`).FindAllStringSubmatch(p.Text, -1) {
			left, _ := strconv.Atoi(match[1])
			total += left
		}
		if total != 5000 {
			t.Errorf("%d findings are shown or counted, want 5000", total)
		}
		if !strings.Contains(p.Summary, "\n/holdgate approve "+digest+"\n") {
			t.Error("the summary lacks the line that approves")
		}
		if len(p.Annotations) != 50 || !strings.HasPrefix(p.Annotations[0].Path, "dir1000/") || !strings.Contains(p.Summary, "dir1000/") {
			t.Error("the first new finding does not lead the summary and 50 annotations")
		}
	}
}

func BenchmarkRender5000Findings(b *testing.B) {
	v := manyFindings(10)
	for b.Loop() {
		Render(v)
	}
}
