package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors"
)

// A Gist is what the audit log keeps with an entry of the changes that it is about.
type Gist struct {
	// Severity is the worst.
	Severity detectors.Severity `json:"severity"`
	Gains    []detectors.Access `json:"gains"`
	Paths    []string           `json:"paths"`
}

func gistOf(held []detectors.Finding) (g Gist) {
	for _, f := range held {
		g.Severity, g.Paths = cmp.Or(g.Severity, f.Severity), append(g.Paths, f.Path)
		for _, gain := range f.Gains {
			g.Gains = append(g.Gains, gain.Access)
		}
	}
	slices.Sort(g.Paths)
	slices.SortFunc(g.Gains, func(a, b detectors.Access) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	g.Paths, g.Gains = slices.DeleteFunc(slices.Compact(g.Paths), func(path string) bool { return path == "" }), slices.Compact(g.Gains)
	return g
}

// masked returns the findings that hold, with no credential even in the fields that a report leaves as they are in the tree.
func masked(report *detectors.Report) []detectors.Finding {
	held := report.Held()
	for i := range held {
		f := &held[i]
		f.Path, f.Via = detectors.Printable(f.Path), slices.Clone(f.Via)
		for j := range f.Via {
			f.Via[j] = detectors.Printable(f.Via[j])
		}
		f.Bump = nil // Summary and Diff tell of it
	}
	return held
}

// saveReport keeps what a digest stands for, in one row. The latest scan wins, since a change's power can differ with its target.
// With no report, it only returns the gist that is kept.
func saveReport(ctx context.Context, tx *sqldb.Tx, repo int64, digest string, report *detectors.Report) (g Gist, err error) {
	if report == nil {
		return g, sqldb.Optional(tx.QueryRow(ctx, `SELECT gist FROM reports WHERE repo_id = $1 AND digest = $2`, repo, digest).Scan(asJSON(&g)))
	}
	held := masked(report)
	if g = gistOf(held); len(held) == 0 {
		return g, nil
	}
	return g, tx.Exec(ctx, `
		INSERT INTO reports (repo_id, digest, gist, findings) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repo_id, digest) DO UPDATE SET gist = $3, findings = $4 WHERE reports.findings <> $4`, repo, digest, asJSON(&g), asJSON(&held))
}

// Report returns the held findings that a digest stands for, or none if it is from before they were kept.
func (r *Reader) Report(ctx context.Context, repo int64, digest string) (held []detectors.Finding, err error) {
	err = r.db.QueryRow(ctx, `SELECT findings FROM reports WHERE repo_id = $1 AND digest = $2`, repo, digest).Scan(asJSON(&held))
	return held, sqldb.Wrap("read report", sqldb.Optional(err))
}
