package output

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
)

func TestSARIFResults(t *testing.T) {
	t.Parallel()
	var log struct {
		Version string
		Runs    []struct{ Results []json.RawMessage }
	}
	if err := json.Unmarshal([]byte(render(t, SARIF,
		detectors.Finding{ID: "1", Hold: true, Rule: "a/b", Severity: detectors.High, When: "ci", Path: "x.sh", Line: 7, Summary: `runs [a](b) {0}\`, Evidence: "make", Via: []string{"ci.yml", "make build", "x.sh"}},
		detectors.Finding{ID: "2", Rule: "c/d", Severity: detectors.Critical, When: "ci", Path: "y", Summary: "is removed", AllowedBy: 3},
	)), &log); err != nil {
		t.Fatal(err)
	}
	if log.Version != "2.1.0" || len(log.Runs) != 1 {
		t.Fatalf("version %q with %d runs", log.Version, len(log.Runs))
	}
	got, err := json.Marshal(log.Runs[0].Results)
	if err != nil {
		t.Fatal(err)
	}
	var want bytes.Buffer
	if err := json.Compact(&want, []byte(`[{
		"ruleId": "a/b", "level": "error", "message": {"text": "runs \\[a\\](b) {{0}}\\\\\nEvidence: make"},
		"locations": [{"physicalLocation": {"artifactLocation": {"uri": "x.sh", "uriBaseId": "%SRCROOT%"}, "region": {"startLine": 7}}}],
		"partialFingerprints": {"holdgate/v1": "1"},
		"codeFlows": [{"threadFlows": [{"locations": [
			{"location": {"physicalLocation": {"artifactLocation": {"uri": "ci.yml", "uriBaseId": "%SRCROOT%"}}, "message": {"text": "ci.yml"}}},
			{"location": {"physicalLocation": {"artifactLocation": {"uri": "ci.yml", "uriBaseId": "%SRCROOT%"}}, "message": {"text": "make build"}}},
			{"location": {"physicalLocation": {"artifactLocation": {"uri": "x.sh", "uriBaseId": "%SRCROOT%"}, "region": {"startLine": 7}}, "message": {"text": "x.sh"}}}
		]}]}],
		"properties": {"hold": true, "severity": "high", "when": "ci"}
	}, {
		"ruleId": "c/d", "level": "note", "message": {"text": "is removed"},
		"locations": [{"physicalLocation": {"artifactLocation": {"uri": "y", "uriBaseId": "%SRCROOT%"}}}],
		"partialFingerprints": {"holdgate/v1": "2"},
		"suppressions": [{"kind": "external", "justification": "Allowed by line 3 of the policy."}],
		"properties": {"hold": false, "severity": "critical", "when": "ci"}
	}]`)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want.String(), string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestSARIFAddressesStayInTheRepository(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]string{
		"a b/c+#?%2F.é": "a%20b/c%2B%23%3F%252F.%C3%A9",
		"https:x":       "https%3Ax",
		`..\x`:          "..%5Cx",
		"../x":          ".",
		"/x":            ".",
		"":              ".",
	} {
		if got := newSARIFLocation(path, 1).PhysicalLocation.ArtifactLocation.URI; got != want {
			t.Errorf("%q has the URI %q, want %q", path, got, want)
		}
	}
}

func TestSARIFDescribesEveryRule(t *testing.T) {
	t.Parallel()
	described := asSARIF(holding()).Runs[0].Tool.Driver.Rules
	for i, rule := range detectors.Rules() {
		got := described[i]
		scored := got.Properties.SecuritySeverity != ""
		if got.ID != rule.ID || got.Help.Markdown != rule.Doc || got.DefaultConfiguration.Level == "" || scored == (rule.Severity == detectors.Info) {
			t.Errorf("%s is described as %+v", rule.ID, got)
		}
	}
}

func TestSARIFWithoutHolds(t *testing.T) {
	t.Parallel()
	// In SARIF, null results mean that the tool did not run.
	if !strings.Contains(render(t, SARIF), `"results": []`) {
		t.Error("no findings do not give an empty list")
	}
	observed := holding(heldAt(1))
	observed.Observe = true
	if run := asSARIF(observed).Runs[0]; run.Properties.Verdict != "pass" || run.Results[0].Level != "note" {
		t.Errorf("observe mode gives %s and %s", run.Properties.Verdict, run.Results[0].Level)
	}
}
