package detectors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures"
)

func TestSpellingsOfACondition(t *testing.T) {
	t.Parallel()
	places := [][2]string{
		{workflowPath, "jobs: {a: {if: %s}}"},
		{workflowPath, "jobs: {a: {steps: [{run: echo, if: %s}]}}"},
		{workflowPath, "jobs: {a: {steps: [{parallel: [{run: echo, if: %s}]}]}}"},
		{".github/actions/a/action.yml", "runs: {steps: [{run: echo, if: %s}]}"},
	}
	for _, c := range []struct {
		one, other string
		want       detectors.Verdict
	}{
		{`a == 'b'`, `"${{ a == 'b' }}"`, detectors.Pass},
		{`"${{a}}"`, `"${{  a  }}"`, detectors.Pass},
		{`false`, `"${{ false }}"`, detectors.Pass},
		{`"a &&\n  b\n"`, `"${{ a && b }}"`, detectors.Pass},
		{`"format('{{0}}', a)"`, `"${{ format('{{0}}', a) }}"`, detectors.Pass},
		{`a`, `"${{ b }}"`, detectors.Hold},
		{`a && b`, `"${{ a }} && b"`, detectors.Hold},
		{`"${{ a && b }}"`, `"${{ a }} && ${{ b }}"`, detectors.Hold},
		{`a`, `"${{ a }}\n"`, detectors.Hold},
		{`"${{ a }}"`, `" ${{ a }}"`, detectors.Hold},
		{`"${{ a }}"`, `"${{ a }} "`, detectors.Hold},
		{`a == 'b c'`, `"${{ a == 'b  c' }}"`, detectors.Hold},
		{`"'false'"`, `"${{ 'false' }}"`, detectors.Hold},
		{`""`, `"${{ }}"`, detectors.Hold},
		{`!a b`, `"${{ !a b }}"`, detectors.Hold},
	} {
		for _, place := range places {
			one, other := fixtures.Plain(place[0], fmt.Sprintf(place[1], c.one)), fixtures.Plain(place[0], fmt.Sprintf(place[1], c.other))
			if forth, back := scan(t, change(one, other)).Verdict, scan(t, change(other, one)).Verdict; forth != c.want || back != c.want {
				t.Errorf("%s and %s in %s: %s and %s, want %s", c.one, c.other, place[1], forth, back, c.want)
			}
		}
	}
}

func TestBumpAmongParallelSteps(t *testing.T) {
	t.Parallel()
	at := func(ref string) fixtures.Files {
		return fixtures.Plain(workflowPath, "jobs: {a: {steps: [{parallel: [{uses: x/y@"+ref+"}]}]}}")
	}
	held := scan(t, change(at("v1"), at("v2"))).Held()
	if len(held) != 1 || held[0].Bump == nil || held[0].Bump.To != "v2" {
		t.Errorf("want one bump to v2, got %+v", held)
	}
}

// The digests are those of the release that knew nothing of these keys.
func TestOverlaysKeepReleasedIDs(t *testing.T) {
	t.Parallel()
	released := map[string]string{
		"parallel/edited":                            "7e7656207800d0e4bd4a02a25d570fc4",
		"parallel/new-group":                         "b823f3fc3b52d9e93793846c4204d0f0",
		"sentences/code-and-prose-as-inputs":         "83be12f47e5af4c54bbfebd1f5fcb9be",
		"sentences/code-in-a-lint-config":            "6cf60d50384df0c80f7f721f7689108e",
		"sentences/git-switches":                     "1c522db894c4b219ab4d405615d77fca",
		"sentences/words-that-switch-a-command-off":  "892b9c6eb35a886f46dc00cc9bbfb2d9",
		"sentences/broken-manifests":                 "d1c76275559737ae57a04ad41c027d17",
		"sentences/new-job-under-no-permissions":     "f66f5fd9e81a5fd0c4af71387c16792a",
		"sentences/permissions-of-a-called-workflow": "d5351f3772c931ca98750277ff309dab",
	}
	all := samples(t)
	for name, want := range released {
		sample := all[slices.IndexFunc(all, func(c fixtures.Change) bool { return c.Name == name })]
		if got := scan(t, change(sample.Base, sample.Head)).Digest; got != want {
			t.Errorf("%s: digest %s, want %s", name, got, want)
		}
	}
}

func BenchmarkLongPipelines(b *testing.B) {
	for _, kind := range []struct{ name, path, top, each string }{
		{"steps", workflowPath, "on: push\njobs:\n a:\n  runs-on: ubuntu-latest\n  steps:\n", "  - run: echo WORD%d\n"},
		{"jobs", workflowPath, "on: push\njobs:\n", " j%d: {runs-on: ubuntu-latest, steps: [{run: echo WORD}]}\n"},
		{"gitlab", ".gitlab-ci.yml", ".a: {s: [echo]}\n", "j%d: {script: [!reference [.a, s], echo WORD]}\n"},
	} {
		for _, count := range []int{5000, 20_000} {
			version := func(word string) fixtures.Files {
				return fixtures.Plain(kind.path, kind.top+numberedLines(strings.ReplaceAll(kind.each, "WORD", word), count), "README.md", word)
			}
			b.Run(fmt.Sprint(kind.name, "/added/", count), func(b *testing.B) { benchScan(b, change(fixtures.Files{}, version("a")), detectors.Hold) })
			b.Run(fmt.Sprint(kind.name, "/edited/", count), func(b *testing.B) { benchScan(b, change(version("a"), version("b")), detectors.Hold) })
		}
	}
}
