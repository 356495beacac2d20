package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
)

// listingFlags are shared by the commands that list from the server's database.
type listingFlags struct {
	Database string   `env:"HOLDGATE_DATABASE" placeholder:"FILE|URL" help:"The server's database, which is only read. Default: holdgate.db"`
	Format   string   `enum:"table,jsonl" default:"table" help:"One of ${enum}."`
	Repo     optional `placeholder:"OWNER[/REPO]" help:"Only this repository, or this account's."`
}

func (f listingFlags) database() string { return cmp.Or(f.Database, "holdgate.db") }

// A listing is how one kind of row is shown.
type listing[Row any] struct {
	headings []string
	cells    func(Row) []string
	// none stands for a table without rows. It goes to standard error.
	none string
}

// print writes the rows that read gives it, as JSON Lines or as a table.
func (l listing[Row]) print(format string, read func(each func(Row) error) error) error {
	if format == "jsonl" {
		encoder := json.NewEncoder(os.Stdout)
		return read(func(row Row) error { return encoder.Encode(row) })
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	line := func(cells []string) error {
		for i := range cells {
			cells[i] = cmp.Or(cells[i], "-")
		}
		_, err := fmt.Fprintln(table, strings.Join(cells, "\t"))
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
		fmt.Fprintln(os.Stderr, l.none)
	}
	return table.Flush()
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
