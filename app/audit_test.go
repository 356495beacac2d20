package app

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/storetest"
	"github.com/holdgate/holdgate/detectors"
)

func TestEntriesCanBeComparedAndDecoded(t *testing.T) {
	t.Parallel()
	for _, entry := range []AuditEntry{{}, {Paths: listOf([]string{"a", "<b>"}), Gains: listOf([]detectors.Access{{Kind: "secret", Name: "TOKEN"}})}} {
		text, err := json.Marshal(entry)
		check(t, err)
		var decoded AuditEntry
		if check(t, json.Unmarshal(text, &decoded)); decoded != entry || !strings.Contains(string(text), `"approvers":[]`) {
			t.Errorf("%s decodes to %+v", text, decoded)
		}
	}
}

// BenchmarkMillionEntries asks what `log` and `pending` ask. Each question opens the database anew.
func BenchmarkMillionEntries(b *testing.B) {
	storetest.EachYear(b, func(b *testing.B, location string) {
		ctx, month := b.Context(), time.Now().AddDate(0, -1, 0)
		ask := func(name string, question func() (int, error)) {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					rows, err := question()
					if err != nil || rows == 0 {
						b.Fatal(rows, err)
					}
					b.ReportMetric(float64(rows), "rows")
				}
			})
		}
		for name, filter := range map[string]AuditFilter{
			"day":               {Since: time.Now().AddDate(0, 0, -1)},
			"repo":              {Repo: "acme/repo-7"},
			"pull":              {PullRequest: 7},
			"person":            {Person: "person-7"},
			"severity":          {Severity: detectors.Critical},
			"gain":              {Gain: detectors.Access{Kind: "secret"}},
			"path":              {Path: "**/job-7.yml"},
			"self":              {Self: true},
			"secret-last-month": {Since: month, Action: "approve", Gain: detectors.Access{Kind: "secret"}},
			"everything":        {},
		} {
			ask(name, func() (rows int, err error) {
				err = ReadAudit(ctx, location, filter, func(AuditEntry) error { rows++; return nil })
				return rows, err
			})
		}
		for name, filter := range map[string]AuditFilter{"summary-month": {Since: month}, "summary-year": {}} {
			ask(name, func() (int, error) {
				rows, err := ReadSummary(ctx, location, filter)
				return len(rows), err
			})
		}
		ask("pending", func() (int, error) {
			rows, err := ReadPending(ctx, location, "")
			return len(rows), err
		})
	})
}
