package output

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/backtest"
	"github.com/holdgate/holdgate/detectors"
)

func TestBacktestShowsPathsAsText(t *testing.T) {
	t.Parallel()
	const hostile = "a\x1b[2J\u202e\n"
	result := &backtest.Result{Judged: 1, Held: 1, Commits: []backtest.Commit{{
		Verdict: detectors.Hold, Findings: []detectors.Finding{{Rule: "git/hook", Hold: true, Path: hostile}},
	}}}
	for format, want := range map[Format]string{Text: `a\x1b[2J\u202e\n`, JSON: `a\u001b[2J\u202e\n`} {
		var out strings.Builder
		if err := WriteBacktest(&out, format, hostile, result); err != nil {
			t.Fatal(err)
		}
		if strings.ContainsAny(out.String(), "\x1b\u202e") || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %q, want the path as %s", format, out.String(), want)
		}
	}
}

func TestBacktestProgress(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		terminal bool
		total    int
		want     string
	}{
		{true, 2, "\x1b[Kreplayed 1 of 2 commits, 0 held\r\x1b[K"},
		{false, 120, "replayed 50 of 120 commits, 0 held\nreplayed 100 of 120 commits, 0 held\n"},
	} {
		var out strings.Builder
		progress := backtestProgress(&out, c.terminal)
		for i := range c.total {
			progress(i+1, c.total, 0)
		}
		if diff := cmp.Diff(c.want, out.String()); diff != "" {
			t.Errorf("terminal=%t (-want +got):\n%s", c.terminal, diff)
		}
	}
}
