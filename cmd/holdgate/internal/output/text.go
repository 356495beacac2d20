package output

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/holdgate/holdgate/detectors"
)

// indent starts every line of a finding but its first.
const indent = "    "

func asText(ctx context.Context, result Result, colours palette) string {
	var text strings.Builder
	source := newSource(result)
	for _, section := range result.sections() {
		fmt.Fprintf(&text, "%s\n\n", colours.paint(bold, section.heading+":"))
		for _, f := range section.findings {
			text.WriteString(findingText(f, source.excerpt(ctx, f), colours) + "\n")
		}
	}
	if result.runsOnOpen() {
		text.WriteString(colours.paint(yellow, openWarning) + "\n\n")
	}
	verdict := colours.paint(verdictStyles[result.Verdict()], string(result.Verdict()))
	fmt.Fprintf(&text, "%s: %s (%s), %s\n", verdict, detectors.Printable(result.Subject), result.tally(), colours.paint(faint, "digest "+result.Report.Digest))
	return text.String()
}

func findingText(f detectors.Finding, lines excerpt, colours palette) string {
	var text strings.Builder
	accent := findingStyle(f)
	about := ", " + f.Rule
	if f.AllowedBy > 0 {
		about += fmt.Sprintf(", allowed by line %d of the policy", f.AllowedBy)
	}
	text.WriteString(colours.paint(bold, location(f)) + f.Summary + "\n")
	text.WriteString(indent + colours.paint(accent, string(f.Severity)) + colours.paint(faint, about) + "\n")
	text.WriteString(lines.text(f.Line, colours, accent))
	detail := func(label, value string) {
		if value != "" {
			text.WriteString(indent + colours.paint(faint, label+": ") + value + "\n")
		}
	}
	if !lines.shows(f.Evidence) {
		detail("evidence", f.Evidence)
	}
	detail("via", detectors.Printable(strings.Join(f.Via, " → ")))
	if f.Bump != nil {
		detail("bump", bumpFacts(*f.Bump))
		detail("compare", detectors.Printable(f.Bump.CompareURL))
	}
	return text.String()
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

// location returns the "path:line: " that editors and terminals make a link of.
func location(f detectors.Finding) string {
	switch {
	case f.Path == "":
		return ""
	case f.Line == 0:
		return detectors.Printable(f.Path) + ": "
	}
	return fmt.Sprintf("%s:%d: ", detectors.Printable(f.Path), f.Line)
}

// Count returns a number with its noun, such as "1 commit" or "2 commits".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
