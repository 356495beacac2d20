package output

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

// mostAnnotations is as many as GitHub shows for a job. The summary has every finding.
const mostAnnotations = 50

// writeForActions also adds the report to the file that GITHUB_STEP_SUMMARY names, if it names one.
func writeForActions(w io.Writer, result Result) error {
	err := writeText(w, asText(result, palette{}))
	// These are the only commands that holdgate gives a runner.
	if stream, ok := w.(*Stream); ok {
		w = stream.to
	}
	if err = cmp.Or(err, writeText(w, annotations(result))); err != nil || os.Getenv("GITHUB_STEP_SUMMARY") == "" {
		return err
	}
	summary, err := os.OpenFile(os.Getenv("GITHUB_STEP_SUMMARY"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return fmt.Errorf("write the job's summary: %w", err)
	}
	return cmp.Or(writeText(summary, asMarkdown(result)), summary.Close())
}

// annotations has a command for each hold: https://docs.github.com/en/actions/reference/workflows-and-actions/workflow-commands
func annotations(result Result) string {
	message := strings.NewReplacer("%", "%25", "\n", "%0A", "##", "#\\u0023")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "##", "#\\u0023")
	level, held := "error", result.Report.Held()
	if result.Observe {
		level = "warning"
	}
	var text strings.Builder
	for _, f := range held[:min(len(held), mostAnnotations)] {
		fmt.Fprintf(&text, "::%s title=%s", level, property.Replace(fmt.Sprintf("%s (%s)", f.Rule, f.Severity)))
		if f.Path != "" {
			fmt.Fprintf(&text, ",file=%s,line=%d", property.Replace(detectors.Printable(f.Path)), max(f.Line, 1))
		}
		sentence := f.Summary
		if gains := (layout.Row{f}).Gains(detectors.Printable); gains != "" {
			sentence += "\nNew: " + gains
		}
		fmt.Fprintf(&text, "::%s\n", message.Replace(sentence))
	}
	return text.String()
}
