package output

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
)

func render(t *testing.T, format Format, findings ...detectors.Finding) string {
	t.Helper()
	var text strings.Builder
	report := &detectors.Report{Schema: 1, Verdict: detectors.Hold, Digest: "0123", Findings: findings}
	if err := Write(&text, format, Result{Report: report, Subject: "HEAD against main"}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestText(t *testing.T) {
	t.Parallel()
	got := render(t, "text",
		detectors.Finding{Hold: true, Rule: "a/b", Severity: detectors.High, Path: "x.sh", Line: 7, Summary: "runs", Evidence: "make", Via: []string{"ci.yml", "x.sh"}},
		detectors.Finding{Rule: "c/d", Severity: detectors.Low, Path: "y", Summary: "is removed", AllowedBy: 3},
	)
	want := `Has changes that need a look

Held:

x.sh:7: runs
    high, a/b
    via: ci.yml → x.sh
    evidence: make

Notices:

y: is removed
    low, c/d, allowed by line 3 of the policy

hold: HEAD against main (1 held, 1 notice), digest 0123
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPathsCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	const dangerous = "\x1b\r\x7f\u009b\u202e\U000e0041"
	finding := detectors.Finding{Hold: true, Path: "é" + dangerous, Via: []string{dangerous}}
	for _, format := range []Format{Text, JSON, SARIF, Markdown} {
		if got := render(t, format, finding); strings.ContainsAny(got, dangerous) {
			t.Errorf("%s: %q", format, got)
		}
	}
	var decoded detectors.Report
	if err := json.Unmarshal([]byte(render(t, "json", finding)), &decoded); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]detectors.Finding{finding}, decoded.Findings); diff != "" {
		t.Errorf("escaping changed the JSON's value: %s", diff)
	}
}
