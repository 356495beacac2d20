package enforce

import (
	"fmt"
	"io"
	"strings"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors"
)

// A mark opens a line of a report.
type mark string

const (
	fine    mark = "ok"
	noted   mark = "note"
	failed  mark = "FAIL"
	unknown mark = "UNKNOWN"
	planned mark = "to do"
	done    mark = "done"
)

// A report prints its lines as they come, since an organisation takes a while.
type report struct {
	out    io.Writer
	counts map[mark]int
	// err is the first error from out.
	err error
}

func (r *report) print(line string) {
	if r.err == nil {
		_, r.err = fmt.Fprintln(r.out, detectors.Printable(line))
	}
}

func (r *report) say(m mark, text, fix string) {
	if r.counts == nil {
		r.counts = map[mark]int{}
	}
	r.counts[m]++
	r.print(fmt.Sprintf("  %-8s %s", m, text))
	if fix != "" {
		r.print(fmt.Sprintf("  %-8s Fix: %s", "", fix))
	}
}

// hidden says that the token may not read something, if that is what err means. It returns any other error.
func (r *report) hidden(err error, what, permission string) error {
	if !github.IsRefusal(err) {
		return err
	}
	r.say(unknown, fmt.Sprintf("The token cannot read %s (%s).", what, github.Reason(err)),
		fmt.Sprintf("Use an admin's token with the scope repo, or with the permission %s: read.", permission))
	return nil
}

// finish prints the tally, and reports whether nothing failed or stayed unknown.
func (r *report) finish(advice string) (bool, error) {
	var tally []string
	for _, m := range []mark{done, planned, fine, failed, unknown} {
		if r.counts[m] > 0 {
			tally = append(tally, fmt.Sprint(r.counts[m], " ", m))
		}
	}
	r.print(strings.TrimSpace(strings.Join(tally, ", ") + ". " + advice))
	if r.err != nil {
		return false, fmt.Errorf("print the report: %w", r.err)
	}
	return r.counts[failed]+r.counts[unknown] == 0, nil
}
