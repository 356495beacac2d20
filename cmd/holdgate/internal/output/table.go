package output

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// table aligns rows whose cells are separated by tabs.
func table(rows []string) string {
	var text strings.Builder
	aligned := newTable(&text)
	fmt.Fprintln(aligned, strings.Join(rows, "\n"))
	_ = aligned.Flush()
	return text.String()
}
