package store

import (
	"context"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors"
)

// An Episode is the time for which one set of changes was held in one crossing, or would have been but for observe mode.
type Episode struct {
	RepoID   int64
	Subject  gate.Subject
	Severity detectors.Severity
	// Paths are left out unless they are asked for.
	Paths []string
	// Released is zero if it never was.
	Held, Released time.Time
}

// Episodes returns those that the selected entries show, oldest first.
func (r *Reader) Episodes(ctx context.Context, f Filter, withPaths bool) (all []Episode, err error) {
	where, paths := f.inOrder(), `''`
	if withPaths {
		paths = `paths`
	}
	fields := func(e *Entry) []any {
		return []any{&e.RepoID, &e.Subject, &e.Digest, &e.Outcome, (*instant)(&e.At), &e.Severity, asJSON(&e.Paths)}
	}
	type key struct {
		repo    int64
		subject gate.Subject
		digest  string
	}
	places := map[key]int{}
	for e, err := range sqldb.Rows(ctx, r.db, fields, `SELECT repo_id, subject, digest, outcome, recorded_at, severity, `+paths+` FROM audit
		WHERE action = 'decide' AND outcome IN ('held', 'observed', 'released') AND `+where.String()+` ORDER BY seq`, where.args...) {
		if err != nil {
			return nil, sqldb.Wrap("read audit log", err)
		}
		k := key{e.RepoID, e.Subject, e.Digest}
		switch at, known := places[k]; {
		case !known && e.Outcome != string(gate.Released):
			places[k], all = len(all), append(all, Episode{RepoID: e.RepoID, Subject: e.Subject, Severity: e.Severity, Paths: e.Paths, Held: e.At})
		case known && e.Outcome == string(gate.Released) && all[at].Released.IsZero():
			all[at].Released = e.At
		}
	}
	return all, nil
}

// MedianWait returns that of the episodes which were released, and false if none was.
func MedianWait(episodes []Episode) (time.Duration, bool) {
	var waits []time.Duration
	for _, e := range episodes {
		if !e.Released.IsZero() {
			waits = append(waits, e.Released.Sub(e.Held))
		}
	}
	if slices.Sort(waits); len(waits) == 0 {
		return 0, false
	}
	return (waits[(len(waits)-1)/2] + waits[len(waits)/2]) / 2, true
}

// A PullCount says how many of a repository's pull requests have had a verdict.
type PullCount struct {
	RepoID   int64
	RepoName string
	Judged   int
}

// PullCounts counts within the selected entries, and leaves out the repositories that have none.
func (r *Reader) PullCounts(ctx context.Context, f Filter) ([]PullCount, error) {
	where := f.conditions()
	counts, err := sqldb.All(ctx, r.db, func(c *PullCount) []any { return []any{&c.RepoID, &c.RepoName, &c.Judged} }, `
		SELECT repo_id, COALESCE((SELECT name FROM repos WHERE repo_id = c.repo_id), (SELECT MAX(name) FROM audit_names WHERE repo_id = c.repo_id)), judged
		FROM (
			SELECT repo_id, COUNT(*) AS judged FROM (SELECT repo_id, subject FROM audit WHERE action = 'decide' AND `+where.String()+` GROUP BY repo_id, subject) s
			WHERE subject LIKE 'pull/%' GROUP BY repo_id
		) c ORDER BY 2, 1`, where.args...)
	return counts, sqldb.Wrap("read audit log", err)
}
