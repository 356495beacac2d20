package detectors_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures"
)

const workflowPath = ".github/workflows/ci.yml"

func TestEveryMergeBaseIsJudged(t *testing.T) {
	t.Parallel()
	head := fixtures.Plain(".envrc", "echo hi\n")
	c := change(head, head)
	c.Bases = append(c.Bases, fixtures.Files{}.Snapshot())
	if report := scan(t, c); report.Verdict != detectors.Hold {
		t.Errorf("verdict = %s, want hold for what differs from the second base", report.Verdict)
	}
}

func TestPolicy(t *testing.T) {
	t.Parallel()
	head := fixtures.Plain("demo/.envrc", "echo hi\n", "infra/a.txt", "a\n", "b.txt", "b\n", policy.Path, "mode: observe\n")
	for text, want := range map[string][]string{
		"":                                  {policy.Path, "demo/.envrc"},
		"hold: ['infra/**']":                {policy.Path, "demo/.envrc", "infra/a.txt"},
		"allow: ['**']":                     {policy.Path},
		"profile: strict\nallow: [demo/**]": {policy.Path, policy.Path, "b.txt", "infra/a.txt"},
		"allow: [{paths: ['**'], rules: [vscode/*]}]": {policy.Path, "demo/.envrc"},
	} {
		c := change(nil, head)
		var err error
		if c.Policy, err = policy.Parse([]byte(text)); err != nil {
			t.Fatal(err)
		}
		var held []string
		for _, f := range scan(t, c).Held() {
			held = append(held, f.Path)
		}
		if diff := cmp.Diff(want, held); diff != "" {
			t.Errorf("policy %q holds (-want +got):\n%s", text, diff)
		}
	}
}

// failing is a snapshot whose blobs cannot be read.
type failing struct {
	detectors.Snapshot
	err error
}

func (f failing) Blob(context.Context, string, int64) ([]byte, error) { return nil, f.err }

func TestReadErrorIsNeverAPass(t *testing.T) {
	t.Parallel()
	c := change(nil, fixtures.Plain(".envrc", "# only a comment\n"))
	outage := errors.New("outage")
	c.Head = failing{c.Head, outage}
	if _, err := detectors.Scan(t.Context(), c); !errors.Is(err, outage) {
		t.Errorf("error = %v, want the outage", err)
	}
}

func TestEvidenceIsSafeToShow(t *testing.T) {
	t.Parallel()
	token := "ghp" + "_" + strings.Repeat("aB3dE6", 6)
	report := scan(t, change(nil, fixtures.Plain(".envrc", "echo '\x1b[2J\u202e' "+token+"\n")))
	for _, f := range report.Held() {
		if shown := f.Summary + f.Evidence; strings.ContainsAny(shown, "\x1b\u202e") || strings.Contains(shown, token[:20]) {
			t.Errorf("unsafe: %q", shown)
		}
	}
	if !strings.Contains(fmt.Sprint(report.Findings), `\x1b[2J\u202e' ghp_****`) {
		t.Errorf("the escapes and the masked token are not shown: %+v", report.Findings)
	}
}
