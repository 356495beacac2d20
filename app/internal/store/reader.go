package store

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Reader answers people's questions from a database that a server may be using. It cannot write.
type Reader struct{ db *sqldb.Reader }

// OpenReader opens the database at location, as Open does, but never creates or upgrades it.
func OpenReader(ctx context.Context, location string) (*Reader, error) {
	db, err := sqldb.OpenReader(ctx, location, selectAudit+`LIMIT 0`)
	if err != nil {
		return nil, err
	}
	return &Reader{db}, nil
}

// Close closes the database.
func (r *Reader) Close() error { return r.db.Close() }

// A Filter selects the entries that meet all of its fields which are set. app.AuditFilter says how.
type Filter struct {
	Repo         string
	PullRequest  int
	Person       string
	Since, Until time.Time
}

// ofRepo is true of a row whose repository has or had the name or owner in $1, or if that is empty.
const ofRepo = `($1 = '' OR repo_id IN (
	SELECT repo_id FROM (SELECT repo_id, name FROM repos UNION SELECT repo_id, repo_name FROM audit) names
	WHERE substr(lower(name || '/'), 1, length($1) + 1) = lower($1 || '/')))`

// Entries calls each for the selected entries, oldest first, and stops at its first error.
func (r *Reader) Entries(ctx context.Context, f Filter, each func(Entry) error) error {
	until := int64(math.MaxInt64)
	if !f.Until.IsZero() {
		until = f.Until.UnixMilli()
	}
	entries := sqldb.Rows(ctx, r.db, (*Entry).fields, selectAudit+`WHERE `+ofRepo+`
		AND ($2 = '0' OR subject = 'pull/' || $2 OR subject LIKE 'group/%:' || $2 || ':%'
			OR subject NOT LIKE 'pull/%' AND (repo_id, head) IN (SELECT repo_id, head FROM audit WHERE subject = 'pull/' || $2))
		AND ($3 = '' OR lower(actor_login) = lower($3) OR seq IN (SELECT seq FROM audit_tags WHERE kind = 'approver' AND value = lower($3)))
		AND recorded_at >= $4 AND recorded_at < $5 ORDER BY seq`,
		f.Repo, strconv.Itoa(f.PullRequest), f.Person, f.Since.UnixMilli(), until)
	for e, err := range entries {
		if err != nil {
			return sqldb.Wrap("read audit log", err)
		}
		if err := each(e); err != nil {
			return err
		}
	}
	return nil
}
