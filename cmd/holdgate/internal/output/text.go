package output

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

// indent starts every line of a finding but its first.
const indent = "    "

func asText(result Result, colours palette) string {
	var text bytes.Buffer // It doubles, where a strings.Builder would copy a long report many times.
	if headline := layout.Headline(result.Report.Held(), detectors.Printable); headline != "" {
		text.WriteString(colours.paint(bold, headline) + "\n\n")
	}
	for _, section := range result.sections() {
		fmt.Fprintf(&text, "%s\n\n", colours.paint(bold, section.heading+":"))
		for _, row := range layout.Rows(section.findings) {
			writeRow(&text, row, colours)
			text.WriteByte('\n')
		}
	}
	if result.runsOnOpen() {
		text.WriteString(colours.paint(yellow, openWarning) + "\n\n")
	}
	verdict := colours.paint(verdictStyles[result.Verdict()], string(result.Verdict()))
	fmt.Fprintf(&text, "%s: %s (%s), %s\n", verdict, detectors.Printable(result.Subject), result.tally(), colours.paint(faint, "digest "+result.Report.Digest))
	return text.String()
}

func writeRow(text *bytes.Buffer, row layout.Row, colours palette) {
	f := row[0]
	about := ", " + f.Rule
	if f.AllowedBy > 0 {
		about += ", allowed by " + layout.Allowance(f)
	}
	if f.Path != "" {
		// Editors and terminals make a link of "path:line: ".
		text.WriteString(colours.paint(bold, detectors.Printable(layout.Place(f))+": "))
	}
	write := func(parts ...string) {
		for _, part := range parts {
			text.WriteString(part)
		}
	}
	write(f.Summary, "\n", indent, colours.paint(findingStyle(f), string(f.Severity)), colours.paint(faint, about), "\n")
	detail := func(label, value string) {
		if value != "" {
			write(indent, colours.paint(faint, label+": "), value, "\n")
		}
	}
	if gains := row.Gains(detectors.Printable); gains != "" {
		detail("new", colours.paint(findingStyle(f), gains))
	}
	detail("count", row.Others(detectors.Printable))
	detail("runs", row.Power(detectors.Printable))
	detail("via", detectors.Printable(strings.Join(f.Via, " → ")))
	if f.Bump != nil {
		detail("bump", bumpFacts(*f.Bump))
		detail("compare", detectors.Printable(f.Bump.CompareURL))
	}
	detail("evidence", row.Evidence())
	for _, line := range row.Diff() {
		write(indent, colours.paint(cmp.Or(diffStyles[line[0]], faint), line), "\n")
	}
}

// bumpFacts returns what was looked up about a bump, which may be nothing.
func bumpFacts(bump detectors.Bump) string {
	var facts []string
	for _, fact := range [][2]string{
		{"tag", bump.Tag},
		{"released", timestamp(bump.Released)},
		{"standing", string(bump.Standing)},
		{"origin", string(bump.Origin)},
		{"routine from", timestamp(bump.RoutineAt)},
	} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+" "+detectors.Printable(fact[1]))
		}
	}
	return strings.Join(facts, ", ")
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04 UTC")
}

// Count returns a number with its noun, such as "1 commit" or "2 commits".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// WriteFindings prints findings as a report does, with no verdict.
func WriteFindings(w io.Writer, findings []detectors.Finding) error {
	var text bytes.Buffer
	for _, row := range layout.Rows(findings) {
		writeRow(&text, row, paletteFor(w))
		text.WriteByte('\n')
	}
	return writeText(w, text.String())
}

// Brief returns a line for each of the first few rows of some findings, for a prompt.
func Brief(findings []detectors.Finding) (lines []string) {
	const shown = 5
	rows := layout.Rows(findings)
	for _, row := range rows[:min(len(rows), shown)] {
		f := row[0]
		lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s: %s (%s)", detectors.Printable(layout.Place(f)), f.Summary, f.Severity), ": "))
	}
	if len(rows) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(rows)-shown))
	}
	return lines
}
