package secret

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Each line of the file is a shape's first hint and its tag. A line is only ever added.
func TestReleasedTagsStand(t *testing.T) {
	t.Parallel()
	released, err := os.ReadFile("testdata/released-tags.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(released)) {
		hint, tag, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if !slices.ContainsFunc(shapes, func(s shape) bool { return string(s.tag) == tag && slices.Contains(strings.Fields(s.hints), hint) }) {
			t.Errorf("no shape for %s has the tag %q, so its approvals are void; to reword a shape, set its name", hint, tag)
		}
	}
	if pinned := strings.Count(string(released), "\n"); pinned != len(shapes) {
		t.Errorf("%d shapes, of which %d are pinned", len(shapes), pinned)
	}
}
