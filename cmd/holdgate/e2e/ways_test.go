package e2e_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// uses counts the matches of a pattern in each Go file under a folder of the module, among its tests or else its other files.
func uses(t *testing.T, folder string, inTests bool, pattern string) map[string]int {
	t.Helper()
	module, matcher, counts := os.DirFS(moduleRoot), regexp.MustCompile(pattern), map[string]int{}
	check(t, fs.WalkDir(module, folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") != inTests {
			return err
		}
		text, err := fs.ReadFile(module, path)
		for _, match := range matcher.FindAllString(string(text), -1) {
			counts[filepath.Base(path)+": "+match]++
		}
		return err
	}))
	return counts
}

func TestThreatModelNamesRealTests(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(moduleRoot, "docs/threat-model.md"))
	check(t, err)
	defined := map[string]bool{}
	for use := range uses(t, "cmd/holdgate/e2e", true, `func Test\w+`) {
		_, name, _ := strings.Cut(use, "func ")
		defined[name] = true
	}
	named := regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(string(text), -1)
	if len(named) == 0 {
		t.Error("the threat model names no test")
	}
	for _, name := range named {
		if !defined[name] {
			t.Errorf("the threat model names %s, which does not exist", name)
		}
	}
}

// These are the calls that let something through, and the assignments that make a verdict clear without an approval of its own.
func TestThreatModelKnowsEveryWayToARelease(t *testing.T) {
	t.Parallel()
	const releasing = `\.(CreateCheckRun|AnswerDeployment|Rerun|ApproveRun|SaveRelease|Adopt)\(|store\.Advance\{|` +
		`\.Covered(, \w+)? = |= (gate\.)?(Passed|Released|Observed)\n|= github\.Approve\n|Verdict: detectors\.Pass`
	got := map[string]int{}
	for use, n := range uses(t, "app", false, releasing) {
		got[strings.TrimSpace(use)] = n
	}
	want := map[string]int{
		"cleared.go: store.Advance{":            4,
		"decide.go: = Observed":                 1,
		"decide.go: = Passed":                   1,
		"decide.go: = Released":                 1,
		"deploy_answers.go: .AnswerDeployment(": 2,
		"deploy_answers.go: = github.Approve":   1,
		"kind_deploy.go: .Covered =":            1,
		"kind_deploy.go: .Covered, err =":       1,
		"kind_group.go: .Covered =":             1,
		"kind_pull.go: .Adopt(":                 1,
		"kind_push.go: .Covered =":              1,
		"kind_push.go: store.Advance{":          1,
		"publish.go: .CreateCheckRun(":          1,
		"releases.go: .SaveRelease(":            1,
		"runs.go: = gate.Passed":                1,
		"runs_steering.go: .ApproveRun(":        1,
		"runs_steering.go: .Rerun(":             1,
		"scan.go: Verdict: detectors.Pass":      1,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("give each new way a test and a row in docs/threat-model.md, then list it here (-want +got):\n%s", diff)
	}
}
