package output

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/markdown"
)

func TestMarkdown(t *testing.T) {
	t.Parallel()
	held, notice := heldAt(1), detectors.Finding{Path: "y", Summary: "is removed"}
	held.When = "folder-open"
	result := holding(held, notice)
	result.Subject = "@maintainer <b>\n# x"
	want := "## holdgate: hold\n\nGives `KEY` to job `release`.\n\nJudged `@maintainer <b>\\n# x` (1 held, 1 notice), digest `0123`.\n\n> [!WARNING]\n> " + openWarning +
		"\n\n### Held\n\n" + markdown.Finding(held, "", "") + "\n### Notices\n\n" + markdown.Finding(notice, "", "")
	if diff := cmp.Diff(want, asMarkdown(result)); diff != "" {
		t.Error(diff)
	}
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	t.Parallel()
	f := heldAt(1)
	f.Summary = strings.Repeat("x", 600)
	got := render(t, Markdown, slices.Repeat([]detectors.Finding{f}, 2000)...)
	if len(got) > 1<<20 || !strings.HasSuffix(got, "more, which `--format json` lists.\n") {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-80:])
	}
}
