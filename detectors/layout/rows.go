// Package layout arranges findings for a reviewer: a headline that says what is new, and a row for each change.
// The check, Markdown and the terminal all use it, and differ only in how they mark text up.
package layout

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A Quote marks up a name that comes from the change. detectors.Printable does for plain text.
type Quote func(string) string

// A Row is findings that are read as one, the worst first. It is never empty.
type Row []detectors.Finding

// Rows groups findings, and keeps their order.
func Rows(findings []detectors.Finding) (rows []Row) {
	type key struct {
		group     string
		hold      bool
		allowedBy string
	}
	places := map[key]int{}
	for _, f := range findings {
		k := key{f.Group, f.Hold, Allowance(f)}
		if _, known := places[k]; !known || f.Group == "" {
			places[k], rows = len(rows), append(rows, nil)
		}
		rows[places[k]] = append(rows[places[k]], f)
	}
	for _, row := range rows {
		// Of one change in many places, that with the most at stake stands for all.
		if at := slices.IndexFunc(row, func(f detectors.Finding) bool { return f.Severity == row[0].Severity && hasSecret(f) }); at > 0 && row.isRepeated() {
			row[0], row[at] = row[at], row[0]
		}
	}
	return rows
}

func hasSecret(f detectors.Finding) bool {
	return len(f.PowerFrom) > 0 && f.PowerFrom[0].Kind == string(surface.Secret)
}

// Allowance says which line of which file has turned a hold into a notice, or returns "".
func Allowance(f detectors.Finding) string {
	switch {
	case f.AllowedBy == 0:
		return ""
	case f.FromDefaults:
		return fmt.Sprintf("line %d of the operator's defaults", f.AllowedBy)
	}
	return fmt.Sprintf("line %d of the policy", f.AllowedBy)
}

// Place returns "path:line", or less of it if the finding has less.
func Place(f detectors.Finding) string {
	if f.Line == 0 {
		return f.Path
	}
	return fmt.Sprintf("%s:%d", f.Path, f.Line)
}

// isRepeated tells one change in several places from the parts of an addition, a move or a removal.
func (r Row) isRepeated() bool {
	return !slices.ContainsFunc(r, func(f detectors.Finding) bool { return f.Evidence != r[0].Evidence || f.Line == 0 })
}

// Others says what else the row has besides its first finding, or returns "".
func (r Row) Others(quote Quote) string {
	if len(r) == 1 {
		return ""
	}
	var paths []string
	counts := map[string]int{}
	for _, f := range r {
		if counts[f.Path]++; counts[f.Path] == 1 {
			paths = append(paths, f.Path)
		}
	}
	what := "%d parts of one change, in %s"
	if r.isRepeated() {
		what = "the same in %d places, in %s"
	}
	if len(paths) == 1 {
		return fmt.Sprintf(what, len(r), "this file")
	}
	return fmt.Sprintf(what, len(r), some(paths, limit.ChainInBrief.Max, func(path string) string {
		name := quote(strings.TrimPrefix(path, ".github/workflows/"))
		if counts[path] == 1 {
			return name
		}
		return fmt.Sprintf("%s (%d)", name, counts[path])
	}))
}

// Diff returns the changed lines of all the row's findings, each hunk once and without the margin that all share.
func (r Row) Diff() (lines []string) {
	parts := r[:1]
	if !r.isRepeated() {
		parts = slices.SortedStableFunc(slices.Values(r), func(a, b detectors.Finding) int { return cmp.Compare(a.Line, b.Line) })
	}
	last, lastAt := hunk{}, -1
	for _, f := range slices.CompactFunc(parts, func(a, b detectors.Finding) bool { return slices.Equal(a.Diff, b.Diff) }) {
		for _, line := range f.Diff {
			if line = detectors.Printable(line); strings.IndexAny(line, "+-@ ") != 0 {
				line = " " + line
			}
			if len(parts) == 1 {
				lines = append(lines, line)
				continue
			}
			switch next, isHeader := hunkOf(line); {
			case !isHeader:
				lines = append(lines, line)
			case lastAt >= 0 && last.absorbs(next):
				lines[lastAt] = last.String()
			default:
				last, lastAt, lines = next, len(lines), append(lines, line)
			}
		}
	}
	if shown := limit.RowLines.Max; len(lines) > shown {
		lines = append(lines[:shown-1], fmt.Sprintf("@@ and %d more …", len(lines)-shown+1))
	}
	margin := limit.DiffWidth.Max
	for _, line := range lines {
		if bare := strings.TrimLeft(line[1:], " "); line[0] != '@' && bare != "" {
			margin = min(margin, len(line)-1-len(bare))
		}
	}
	for i, line := range lines {
		if line[0] != '@' {
			lines[i] = line[:1] + " " + line[min(1+margin, len(line)):]
		}
	}
	return lines
}

// Evidence returns that of the first finding, unless the diff shows all of it.
func (r Row) Evidence() string {
	isCut := func(line string) bool {
		return strings.HasSuffix(line, "…") && (line[0] != '@' || len(r[0].Gains) > 0)
	}
	if len(r[0].Diff) > 0 && !slices.ContainsFunc(r[0].Diff, isCut) {
		return ""
	}
	return detectors.Printable(r[0].Evidence)
}

// some writes "a, b and 3 more".
func some[Item any](items []Item, most int, show func(Item) string) string {
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, show(item))
	}
	if len(items) > most {
		shown = append(shown, fmt.Sprint(len(items)-most, " more"))
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " and " + shown[last]
	}
	return strings.Join(shown, "")
}

// Link returns the address of a finding on GitHub. It is "" for a path that would lead elsewhere, as one with ".." does,
// or would show what Printable hides.
func Link(f detectors.Finding, repositoryURL, commit string) string {
	if repositoryURL == "" || commit == "" || len(f.Path) > limit.CodeSpan.Max || !fs.ValidPath(f.Path) || detectors.Printable(f.Path) != f.Path {
		return ""
	}
	file := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(commit + "/" + f.Path))
	repositoryURL = strings.TrimSuffix(repositoryURL, "/")
	if f.Line == 0 {
		// It may be a submodule or a removed file, which has a history but no content.
		return repositoryURL + "/commits/" + file
	}
	// Without plain=1, GitHub renders Markdown, which hides comments and has no lines.
	return fmt.Sprintf("%s/blob/%s?plain=1#L%d", repositoryURL, file, f.Line)
}
