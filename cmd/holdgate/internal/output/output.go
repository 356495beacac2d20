// Package output prints what the commands report, as text, JSON, SARIF or Markdown. Nothing
// in a change can reach the terminal as a control sequence.
package output

import (
	"fmt"
	"io"
	"slices"

	"github.com/holdgate/holdgate/detectors"
)

// A Result is a report with the circumstances of its scan.
type Result struct {
	Report *detectors.Report
	// Subject says what was judged, such as "HEAD against main".
	Subject string
	// Observe means that the policy only reports: what Report holds does not hold.
	Observe bool
	// Version is the version of holdgate, which SARIF records.
	Version string
}

// Verdict is the report's verdict, once the policy's mode is taken into account.
func (r Result) Verdict() detectors.Verdict {
	if r.Observe {
		return detectors.Pass
	}
	return r.Report.Verdict
}

// inForce returns the report as the policy's mode leaves it.
func (r Result) inForce() detectors.Report {
	report := *r.Report
	report.Verdict = r.Verdict()
	report.Findings = slices.Clone(report.Findings)
	for i := range report.Findings {
		report.Findings[i].Hold = report.Findings[i].Hold && !r.Observe
	}
	return report
}

// A section is some findings under a heading.
type section struct {
	heading  string
	findings []detectors.Finding
}

// sections returns the holds and then the notices, leaving out either if there are none.
func (r Result) sections() []section {
	heading := "Held"
	if r.Observe {
		heading = "Would be held, but the policy is in observe mode"
	}
	notices := slices.DeleteFunc(slices.Clone(r.Report.Findings), func(f detectors.Finding) bool { return f.Hold })
	all := []section{{heading, r.Report.Held()}, {"Notices", notices}}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.findings) == 0 })
}

// tally counts the findings, as in "2 held, 1 notice".
func (r Result) tally() string {
	held := len(r.Report.Held())
	tally := fmt.Sprintf("%d held", held)
	if r.Observe {
		tally = fmt.Sprintf("observe mode, %d would be held", held)
	}
	if notices := len(r.Report.Findings) - held; notices > 0 {
		tally += ", " + Count(notices, "notice")
	}
	return tally
}

const openWarning = "Do not open this change in an editor, an agent or a shell until you have read it."

func (r Result) runsOnOpen() bool {
	return slices.ContainsFunc(r.Report.Held(), detectors.Finding.RunsOnOpen)
}

// A Format is a value of --format.
type Format string

// The formats.
const (
	Text      Format = "text"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
	SARIF     Format = "sarif"
	Markdown  Format = "markdown"
	// GitHub is for a step of GitHub Actions: text, annotations, and the job's summary.
	GitHub Format = "github"
)

// Write prints a result. Text is in colour if w is a terminal that wants it.
func Write(w io.Writer, format Format, result Result) error {
	switch format {
	case Text:
		return writeText(w, asText(result, paletteFor(w)))
	case JSON:
		return writeJSON(w, result.inForce())
	case SARIF:
		return writeJSON(w, asSARIF(result))
	case GitHub:
		return writeForActions(w, result)
	case Markdown:
		return writeText(w, asMarkdown(result))
	}
	return fmt.Errorf("unknown format %q", format)
}

func writeText(w io.Writer, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return fmt.Errorf("print the report: %w", err)
	}
	return nil
}
