package output

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/backtest"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

// pathsShown is how many of a rule's paths the text names for one commit. JSON has them all.
const pathsShown = 5

// WriteBacktest prints a replay of the history of a revision.
func WriteBacktest(w io.Writer, format Format, revision string, result *backtest.Result) error {
	if format == JSON {
		return writeJSON(w, result)
	}
	var text strings.Builder
	writeCommits(&text, "Held", result.Commits, detectors.Hold)
	writeCommits(&text, "Not judged", result.Commits, backtest.Unjudged)
	if len(result.Rules) > 0 {
		rows := []string{"RULE\tHELD\tSHARE\tALONE"}
		for _, t := range result.Rules {
			rows = append(rows, fmt.Sprintf("%s\t%d\t%s\t%d", t.Rule, t.Held, share(t.Held, result.Judged), t.Alone))
		}
		text.WriteString(table(rows) + "\n")
		rows, orWorse := []string{"WORST HOLD\tHELD\tSHARE\tOR WORSE"}, 0
		for _, severity := range worstFirst {
			held := result.Severities[severity]
			orWorse += held
			rows = append(rows, fmt.Sprintf("%s\t%d\t%s\t%s", severity, held, share(held, result.Judged), share(orWorse, result.Judged)))
		}
		text.WriteString(table(rows) + "\n")
	}
	if result.Boundary != nil {
		fmt.Fprintf(&text, "Not counted: %s.\n", DescribeBoundary(*result.Boundary))
	}
	fmt.Fprintf(&text, "%s: %d of %s held", detectors.Printable(revision), result.Held, Count(result.Judged, "commit"))
	if result.Judged > 0 {
		fmt.Fprintf(&text, " (%s)", share(result.Held, result.Judged))
	}
	if result.Errors > 0 {
		fmt.Fprintf(&text, ", and %d more not judged", result.Errors)
	}
	return writeText(w, text.String()+"\n")
}

// DescribeBoundary says where a history ends, and why.
func DescribeBoundary(b backtest.Boundary) string {
	if b.Kind == backtest.Shallow {
		return fmt.Sprintf("%.12s has no parent in this shallow clone (`git fetch --unshallow` brings the rest)", b.Commit)
	}
	return fmt.Sprintf("%.12s is the root commit, with no parent to compare with", b.Commit)
}

func writeCommits(text *strings.Builder, heading string, commits []backtest.Commit, verdict detectors.Verdict) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(c backtest.Commit) bool { return c.Verdict != verdict })
	if len(commits) == 0 {
		return
	}
	fmt.Fprintf(text, "%s:\n\n", heading)
	for _, commit := range commits {
		fmt.Fprintf(text, "%.12s %.100s\n", commit.ID, commit.Subject)
		if commit.Error != "" {
			fmt.Fprintf(text, "    %s\n", commit.Error)
		}
		if held := (&detectors.Report{Findings: commit.Findings}).Held(); len(held) > 0 {
			fmt.Fprintf(text, "    %s: %s\n", commit.Severity, layout.Headline(held, detectors.Printable))
		}
		held := commit.HeldPaths()
		for _, rule := range slices.Sorted(maps.Keys(held)) {
			fmt.Fprintf(text, "    %s\n", strings.TrimSuffix(rule+": "+somePaths(held[rule]), ": "))
		}
	}
	text.WriteString("\n")
}

func somePaths(paths []string) string {
	list := detectors.Printable(strings.Join(paths[:min(len(paths), pathsShown)], ", "))
	if len(paths) > pathsShown {
		list += fmt.Sprintf(" and %d more", len(paths)-pathsShown)
	}
	return list
}

// BacktestProgress returns a function that shows how far a replay is. On a terminal it keeps one
// line current and erases it at the end; elsewhere it writes a line for each 50 commits.
// A negative count of held commits is left out.
func BacktestProgress(w io.Writer) func(done, total, held int) {
	return backtestProgress(w, isTerminal(w))
}

func backtestProgress(w io.Writer, terminal bool) func(done, total, held int) {
	const commitsPerLine, eraseLine = 50, "\x1b[K"
	return func(done, total, held int) {
		line := fmt.Sprintf("replayed %d of %s", done, Count(total, "commit"))
		if held >= 0 {
			line += fmt.Sprintf(", %d held", held)
		}
		switch {
		case terminal && done == total:
			fmt.Fprint(w, eraseLine)
		case terminal:
			fmt.Fprint(w, eraseLine, line, "\r")
		case done%commitsPerLine == 0:
			fmt.Fprintln(w, line)
		}
	}
}
