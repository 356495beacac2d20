package output

import (
	"fmt"
	"strings"

	"github.com/holdgate/holdgate/detectors/layout"
	"github.com/holdgate/holdgate/detectors/markdown"
)

// maxMarkdown leaves room under the 1 MiB past which GitHub Actions drops a step's whole summary.
const maxMarkdown = 900 << 10

func asMarkdown(result Result) string {
	var text strings.Builder
	fmt.Fprintf(&text, "## holdgate: %s\n\n", result.Verdict())
	if headline := layout.Headline(result.Report.Held(), markdown.Code); headline != "" {
		text.WriteString(headline + ".\n\n")
	}
	fmt.Fprintf(&text, "Judged %s (%s), digest %s.\n", markdown.Code(result.Subject), result.tally(), markdown.Code(result.Report.Digest))
	if result.runsOnOpen() {
		text.WriteString("\n> [!WARNING]\n> " + openWarning + "\n")
	}
	for _, section := range result.sections() {
		fmt.Fprintf(&text, "\n### %s\n\n", section.heading)
		rows := layout.Rows(section.findings)
		for i, row := range rows {
			if text.Len() > maxMarkdown {
				fmt.Fprintf(&text, "- And %d more, which `--format json` lists.\n", len(rows)-i)
				break
			}
			text.WriteString(markdown.Row(row, "", ""))
		}
	}
	return text.String()
}
