package output

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
)

func heldAt(line int) detectors.Finding {
	return detectors.Finding{
		ID: "f1", Hold: true, Rule: "a/b", Severity: detectors.High, Path: "dir/file", Line: line, Summary: "runs", Evidence: "+ make",
		Power: detectors.Privileged, PowerFrom: []detectors.Access{{Kind: "secret", Name: "KEY"}, {Kind: "permission", Name: "id-token: write"}},
		Gains: []detectors.Gain{{Access: detectors.Access{Kind: "secret", Name: "KEY"}, Jobs: []string{"release"}}},
		Diff:  []string{"@@ -2,1 +2,1 @@", "-    test", "+    make\x1b[2J"},
	}
}

func holding(findings ...detectors.Finding) Result {
	return Result{Subject: "HEAD against main", Report: &detectors.Report{Verdict: detectors.Hold, Digest: "0123", Findings: findings}}
}

func TestTextOfARow(t *testing.T) {
	t.Parallel()
	first, second := heldAt(2), heldAt(9)
	first.Group, second.Group = "g", "g"
	const want = `Gives KEY to job release

Held:

dir/file:2: runs
    high, a/b
    new: gives KEY to job release
    count: the same in 2 places, in this file
    runs: in a privileged job, with KEY and id-token: write
    @@ -2,1 +2,1 @@
    - test
    + make\x1b[2J

hold: HEAD against main (2 held), digest 0123
`
	if diff := cmp.Diff(want, asText(holding(first, second), palette{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestColourAddsNothingButColour(t *testing.T) {
	t.Parallel()
	result := holding(heldAt(2))
	coloured := asText(result, palette{enabled: true})
	if !strings.Contains(coloured, "\x1b[1;31mhigh\x1b[0m") {
		t.Errorf("high is not red in %q", coloured)
	}
	if diff := cmp.Diff(asText(result, palette{}), regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, "")); diff != "" {
		t.Error(diff)
	}
}

func TestWhenColourIsWanted(t *testing.T) {
	for _, c := range []struct {
		noColor, term string
		want          bool
	}{{"1", "xterm", false}, {"", "dumb", false}, {"", "xterm", true}} {
		t.Setenv("NO_COLOR", c.noColor)
		t.Setenv("TERM", c.term)
		if got := wantsColour(); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "report"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if paletteFor(file).enabled {
		t.Error("a file gets colour")
	}
}

func TestTextTellsOfABump(t *testing.T) {
	t.Parallel()
	f := heldAt(1)
	f.Bump = &detectors.Bump{Version: detectors.Version{
		Tag: "v5\x1b", Released: time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC),
		Standing: detectors.StandingRelease, Origin: detectors.OriginOutside, CompareURL: "https://example.invalid/compare",
	}}
	const want = "    bump: tag v5\\x1b, released 2026-01-02 03:04 UTC, standing release, origin outside\n    compare: https://example.invalid/compare\n"
	if got := render(t, Text, f); !strings.Contains(got, want) {
		t.Errorf("got:\n%s\nwant it to have:\n%s", got, want)
	}
}
