package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
)

// A Reader answers people's questions from a database that a server may be using. It cannot write.
type Reader struct{ db *sql.DB }

// OpenReader opens the database at location, as Open does, but never creates or upgrades it.
func OpenReader(ctx context.Context, location string) (*Reader, error) {
	d, err := dialectOf(location)
	if err != nil {
		return nil, wrap("open database", err)
	}
	db, err := d.openReader(location)
	if err != nil {
		return nil, err
	}
	if _, err := db.ExecContext(ctx, selectAudit+`LIMIT 0`); err != nil {
		return nil, errors.Join(d.explainUnreadable(Describe(location), err), db.Close())
	}
	return &Reader{db}, nil
}

// errForeign says that a database, as described, lacks our tables.
func errForeign(database string) error { return fmt.Errorf("%s is not a holdgate database", database) }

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
	// A release has no actor: its reason lists the approvers, each as "login (method)".
	rows, err := r.db.QueryContext(ctx, selectAudit+`WHERE `+ofRepo+`
		AND ($2 = '0' OR subject = 'pull/' || $2 OR subject LIKE 'group/%:' || $2 || ':%'
			OR subject NOT LIKE 'pull/%' AND (repo_id, head) IN (SELECT repo_id, head FROM audit WHERE subject = 'pull/' || $2))
		AND ($3 = '' OR lower(actor_login) = lower($3) OR actor_login = '' AND replace(lower(reason), ' ' || lower($3) || ' (', '') <> lower(reason))
		AND recorded_at >= $4 AND recorded_at < $5 ORDER BY seq`,
		f.Repo, strconv.Itoa(f.PullRequest), f.Person, f.Since.UnixMilli(), until)
	if err != nil {
		return wrap("read audit log", err)
	}
	defer rows.Close()
	for rows.Next() {
		var e Entry
		if err := e.scan(rows); err != nil {
			return wrap("read audit log", err)
		}
		if err := each(e); err != nil {
			return err
		}
	}
	return wrap("read audit log", rows.Err())
}

// A Hold is a crossing that its check still blocks.
type Hold struct {
	RepoName, RepoURL string
	Subject           gate.Subject
	// Target is empty if the check shows only the verdict of another pull request at the same commit.
	Head, Target string
	State        gate.State
	// CheckRun is GitHub's id, or 0 if GitHub has yet to confirm the run.
	CheckRun int64
	// Since is when the verdict was reached. It is zero if the audit log does not say.
	Since time.Time
}

// blocked joins each subject p that its check blocks to the run that says why, own, and the run that the check shows.
// Subjects can share a check, so a subject's own last run may not be the one that is shown, and a pull
// request whose check has only ever shown another's verdict goes by that.
const blocked = ` heads p
	JOIN runs own ON own.seq = (
			SELECT COALESCE(MAX(seq) FILTER (WHERE subject = p.subject),
				MAX(seq) FILTER (WHERE p.subject LIKE 'pull/%' AND subject LIKE 'pull/%' AND name <> '` + gate.PushCheck + `'))
			FROM runs WHERE repo_id = p.repo_id AND head = p.head)
		AND own.state IN ('held', 'failed') AND p.subject NOT LIKE 'deploy/%'
	JOIN runs shown ON shown.seq = (SELECT MAX(seq) FROM runs WHERE repo_id = p.repo_id AND head = p.head AND name = own.name)
		AND shown.state IN ('held', 'failed') `

// CountHolds returns how many crossings Reader.Holds would list. Its cost grows with the open subjects, not with history.
func (s *Store) CountHolds(ctx context.Context) (count int, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM`+blocked+`JOIN repos ON repos.repo_id = p.repo_id`).Scan(&count)
	return count, wrap("count holds", err)
}

// Holds returns the held and failed crossings whose subjects have not left their commits, oldest first.
// repo is as in a Filter.
func (r *Reader) Holds(ctx context.Context, repo string) ([]Hold, error) {
	rows, err := r.db.QueryContext(ctx, `
		SELECT repo.name, url, p.subject, p.head, CASE WHEN own.subject = p.subject THEN own.target ELSE '' END,
			own.state, shown.github_id, decided.at
		FROM`+blocked+`
		JOIN (SELECT * FROM repos WHERE `+ofRepo+`) repo ON repo.repo_id = p.repo_id
		LEFT JOIN (
			SELECT repo_id, head, subject, MAX(recorded_at) AS at FROM audit
			WHERE action = 'decide' AND outcome IN ('held', 'failed') GROUP BY repo_id, head, subject
		) decided ON decided.repo_id = p.repo_id AND decided.head = p.head AND decided.subject = own.subject
		ORDER BY decided.at NULLS FIRST, own.seq, p.subject`, repo)
	if err != nil {
		return nil, wrap("read holds", err)
	}
	holds, err := collect(rows, func(h *Hold) error {
		var since sql.NullInt64
		err := rows.Scan(&h.RepoName, &h.RepoURL, &h.Subject, &h.Head, &h.Target, &h.State, &h.CheckRun, &since)
		if since.Valid {
			h.Since = time.UnixMilli(since.Int64).UTC()
		}
		return err
	})
	return holds, wrap("read holds", err)
}

// A WaitingRun is a workflow run with jobs that wait to enter an environment.
type WaitingRun struct {
	RepoName, RepoURL string
	Run               int64
	// Head is empty until the run has been read.
	Head, Environment string
}

// WaitingRuns returns the deploys that wait, oldest first. repo is as in a Filter.
func (r *Reader) WaitingRuns(ctx context.Context, repo string) ([]WaitingRun, error) {
	rows, err := r.db.QueryContext(ctx, `
		SELECT name, url, run_id, MAX(head), environment FROM deploys JOIN repos USING (repo_id)
		WHERE outcome = '' AND `+ofRepo+` GROUP BY name, url, run_id, environment ORDER BY MIN(seq)`, repo)
	if err != nil {
		return nil, wrap("read deploys", err)
	}
	runs, err := collect(rows, func(w *WaitingRun) error { return rows.Scan(&w.RepoName, &w.RepoURL, &w.Run, &w.Head, &w.Environment) })
	return runs, wrap("read deploys", err)
}
