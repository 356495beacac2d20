package page

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
	"github.com/holdgate/holdgate/detectors/markdown"
)

// GitHub's limits. Sizes are in bytes, although its documentation speaks of characters.
const (
	maxText            = 65535
	maxAnnotations     = 50
	maxAnnotationTitle = 255
)

// Our own limits, which keep the summary far inside GitHub's.
const (
	maxHeadline   = 160
	maxWorst      = 8
	maxWorstBytes = 16 << 10
	maxMessage    = 2 << 10
)

// findings are a report's, in the order of the page. Each group keeps the report's order: worst first.
type findings struct {
	fresh    []detectors.Finding // holds that no earlier approval covered
	approved []detectors.Finding
	notices  []detectors.Finding
}

func sortFindings(v View) findings {
	before := map[string]bool{}
	if v.State == Held {
		for _, id := range v.ApprovedBefore {
			before[id] = true
		}
	}
	var found findings
	for _, f := range v.Report.Findings {
		switch {
		case !f.Hold:
			found.notices = append(found.notices, f)
		case before[f.ID]:
			found.approved = append(found.approved, f)
		default:
			found.fresh = append(found.fresh, f)
		}
	}
	return found
}

// list writes rows in order for as long as they fit, and says how many did not.
func list(v View, rows []layout.Row, limit int) (text string, left int) {
	var b strings.Builder
	for i, row := range rows {
		item := markdown.Row(row, v.RepositoryURL, v.Commit)
		if b.Len()+len(item) > limit {
			return b.String(), len(rows) - i
		}
		b.WriteString(item)
	}
	return b.String(), 0
}

type section struct {
	heading string
	rows    []layout.Row
}

// details gives each section the room that those before it have left. Diffs are the first to go, so that more rows fit.
func details(v View, sections []section) string {
	const frame = 256 // room for a section's heading and its count of what is left out
	room := maxText - frame*len(sections)
	var parts []string
	for _, s := range sections {
		if len(s.rows) == 0 {
			continue
		}
		items, left := list(v, s.rows, room)
		if left > 0 {
			items, left = list(v, withoutDiffs(s.rows), room)
		}
		room -= len(items)
		parts = append(parts, fmt.Sprintf("### %s (%d)", s.heading, len(s.rows)), items)
		if left > 0 {
			room = 0
			parts = append(parts, fmt.Sprintf("**%d left out** for lack of room. `holdgate scan` lists them all.", left))
		}
	}
	return paragraphs(parts...)
}

func withoutDiffs(rows []layout.Row) []layout.Row {
	brief := make([]layout.Row, len(rows))
	for i, row := range rows {
		brief[i] = slices.Clone(row)
		for j := range row {
			brief[i][j].Diff = nil
		}
	}
	return brief
}

func annotations(v View, found findings) []Annotation {
	var marks []Annotation
	mark := func(findings []detectors.Finding, level string) {
		for _, f := range findings {
			if len(marks) == maxAnnotations {
				return
			}
			// GitHub needs the path as it is, so one that is unsafe to show is on the page alone.
			if len(f.Path) > maxMessage || !fs.ValidPath(f.Path) || detectors.Printable(f.Path) != f.Path {
				continue
			}
			marks = append(marks, Annotation{
				Path:    f.Path,
				Line:    max(f.Line, 1),
				Level:   level,
				Title:   plain(fmt.Sprintf("%s (%s)", f.Rule, f.Severity), maxAnnotationTitle),
				Message: message(f),
			})
		}
	}
	if v.waits() {
		mark(found.fresh, "failure")
	} else {
		mark(found.fresh, "warning")
	}
	mark(found.approved, "warning")
	mark(found.notices, "notice")
	return marks
}

// message is never empty, which GitHub would refuse.
func message(f detectors.Finding) string {
	text := plain(cmp.Or(f.Summary, f.Rule, f.Path), maxMessage)
	row := layout.Row{f}
	for _, line := range [][2]string{{"New: ", row.Gains(detectors.Printable)}, {"Runs ", row.Power(detectors.Printable)}} {
		if line[1] != "" {
			text += "\n" + line[0] + plain(line[1], maxMessage)
		}
	}
	if f.Evidence != "" {
		text += "\nEvidence: " + plain(f.Evidence, maxMessage)
	}
	if len(f.Via) > 0 {
		text += "\nReached through: " + plain(strings.Join(f.Via, " → "), maxMessage)
	}
	return text
}
