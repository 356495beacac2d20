package output

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app"
)

// A Listing is how one kind of row from the server's database is shown.
type Listing[Row any] struct {
	headings []string
	cells    func(Row) []string
	// none stands for a table without rows.
	none string
}

// AuditLog lists what has happened.
var AuditLog = Listing[app.AuditEntry]{
	headings: []string{"TIME (UTC)", "REPOSITORY", "SUBJECT", "COMMIT", "TARGET", "ACTION", "OUTCOME", "SEVERITY", "DETAIL"},
	cells: func(e app.AuditEntry) []string {
		return []string{timeCell(e.At), e.Repo, subjectCell(e.Subject), commitCell(e.Head), e.Target, e.Action, e.Outcome, string(e.Severity), entryDetail(e)}
	},
	none: "No entries match.",
}

// Pending lists what waits for a person.
var Pending = Listing[app.Pending]{
	headings: []string{"SINCE (UTC)", "REPOSITORY", "SUBJECT", "COMMIT", "TARGET", "STATE", "SEVERITY", "AUTHOR", "APPROVERS", "TITLE", "LINK"},
	cells: func(p app.Pending) []string {
		if rejecters := p.RejectedBy.Items(); len(rejecters) > 0 {
			p.State = "rejected by " + strings.Join(rejecters, ", ")
		}
		return []string{
			timeCell(p.Since), p.Repo, subjectCell(p.Subject), commitCell(p.Head), p.Target, p.State,
			string(p.Severity), p.Author, strings.Join(p.Approvers.Items(), ", "), fmt.Sprintf("%.50s", p.Title), p.URL,
		}
	},
	none: "Nothing waits.",
}

// Passkeys lists those that people have enrolled.
var Passkeys = Listing[app.Passkey]{
	headings: []string{"FINGERPRINT", "OWNER", "STATE", "ENROLLED (UTC)", "LAST USED (UTC)", "NAME"},
	cells: func(p app.Passkey) []string {
		return []string{p.Fingerprint, p.Owner, p.State, timeCell(p.Enrolled), timeCell(p.Used), p.Label}
	},
	none: "Nobody has enrolled a passkey. People do that in the inbox, which HOLDGATE_INBOX switches on.",
}

// WriteAll is Write for rows that are at hand.
func (l Listing[Row]) WriteAll(w, remarks io.Writer, format Format, rows []Row) error {
	return l.Write(w, remarks, format, func(each func(Row) error) error {
		for _, row := range rows {
			if err := each(row); err != nil {
				return err
			}
		}
		return nil
	})
}

// Write prints the rows that read gives it, as JSON Lines or as a table. That a table is empty is said to remarks.
func (l Listing[Row]) Write(w, remarks io.Writer, format Format, read func(each func(Row) error) error) error {
	if format == JSONLines {
		encoder := json.NewEncoder(w)
		return read(func(row Row) error { return encoder.Encode(row) })
	}
	aligned := newTable(w)
	line := func(cells []string) error {
		for i := range cells {
			cells[i] = cmp.Or(cells[i], "-")
		}
		_, err := fmt.Fprintln(aligned, strings.Join(cells, "\t"))
		return err
	}
	empty := true
	err := read(func(row Row) error {
		if empty {
			empty = false
			if err := line(l.headings); err != nil {
				return err
			}
		}
		return line(l.cells(row))
	})
	if err != nil {
		return err
	}
	if empty {
		fmt.Fprintln(remarks, l.none)
	}
	return aligned.Flush()
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.DateTime)
}

func commitCell(id string) string { return fmt.Sprintf("%.7s", id) }

// subjectCell leaves out the key of a merge group or a deploy, which repeats the commit and the target.
func subjectCell(subject string) string {
	if kind, _, _ := strings.Cut(subject, "/"); kind == "group" || kind == "deploy" {
		return kind
	}
	return subject
}

// entryDetail says who acted, how, why it ended as it did, and what was at stake.
func entryDetail(e app.AuditEntry) string {
	detail := e.Reason
	if e.Actor != "" {
		detail = "by " + e.Actor
		if e.Method != "" {
			detail += " (" + e.Method + ")"
		}
		if e.Reason != "" {
			detail += ": " + e.Reason
		}
	}
	parts := []string{detail}
	if e.Self {
		parts = append(parts, "their own change")
	} else if e.Author != "" && (e.Actor != "" || e.Approvers != "") {
		parts = append(parts, "a change by "+e.Author)
	}
	var gains []string
	for _, gain := range e.Gains.Items() {
		gains = append(gains, gain.Kind+" "+gain.Name)
	}
	if len(gains) > 0 {
		parts = append(parts, "new: "+somePaths(gains))
	}
	return strings.TrimPrefix(strings.Join(parts, "; "), "; ")
}
