package queue

import (
	"context"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A lane is how soon a job gets a worker. It is chosen when the job is queued, by how much its
// installation and repository have outstanding. The numbers are stored data.
type lane int

const (
	// lanePrompt has workers of its own and takes no more jobs than that, so that neither a long queue nor slow jobs delay it.
	lanePrompt lane = iota
	// The next three share their workers, and are served in this order.
	laneQuiet
	laneBusyInstallation
	laneBusyRepo
	// laneBackground has a few workers of its own, so that no overload stops healing.
	laneBackground
)

const (
	promptQueue, promptWorkers         = "prompt", 8
	sharedQueue, sharedWorkers         = "default", 16
	backgroundQueue, backgroundWorkers = "background", 4
	// suspectQueue has the jobs that were running when a server died, whatever their lane.
	suspectQueue = "suspect"

	// An installation can have promptPerInstallation jobs in the prompt lane. A repository
	// gets no more there while it has promptPerRepo in any lane but the last.
	promptPerInstallation = 4
	promptPerRepo         = 2
	// busyAt is the number of outstanding jobs that makes an installation or a repository busy.
	busyAt = 64
)

var workersOf = map[string]int{promptQueue: promptWorkers, sharedQueue: sharedWorkers, backgroundQueue: backgroundWorkers, suspectQueue: 1}

func (t ticket) queue() string {
	switch {
	case t.suspect:
		return suspectQueue
	case t.lane == lanePrompt:
		return promptQueue
	case t.lane == laneBackground:
		return backgroundQueue
	}
	return sharedQueue
}

// priority orders the jobs of one queue. In the background, one that was set for a time goes before paced ones.
func (t ticket) priority() int {
	if t.lane == laneBackground && !t.job.Paced {
		return int(laneQuiet)
	}
	return int(max(t.lane, laneQuiet))
}

// A load is what a new job's place depends on.
type load struct {
	// prompt counts the jobs in that lane, and ownPrompt those of the job's installation.
	prompt, ownPrompt int
	// installation and repo count outstanding jobs, background ones aside, up to busyAt.
	installation, repo int
	// acted is true if someone has approved the job's subject, or taken that back, and has had no answer.
	acted       bool
	pausedUntil time.Time
	// like is the id of a like job that has not started, or 0. crashed is true if a server has died while it ran one.
	like    int64
	crashed bool
}

func loadFor(ctx context.Context, tx *sqldb.Tx, job Job, likeness string) (l load, err error) {
	var pause int64
	// An order, and a limit that it cannot see, keep PostgreSQL to the index while its statistics lag behind a burst.
	err = tx.QueryRow(ctx, `SELECT
		(SELECT COUNT(*) FROM queued WHERE lane = 0),
		(SELECT COUNT(*) FROM queued WHERE lane = 0 AND installation = $1),
		(SELECT COUNT(*) FROM (SELECT 1 FROM queued WHERE lane IN (0, 1, 2, 3) AND installation = $1
			ORDER BY lane LIMIT (SELECT CAST($3 AS INTEGER))) AS few),
		(SELECT COUNT(*) FROM (SELECT 1 FROM queued WHERE lane IN (0, 1, 2, 3) AND installation = $1 AND repo_id = $2
			ORDER BY lane LIMIT (SELECT CAST($3 AS INTEGER))) AS few),
		EXISTS (SELECT 1 FROM acts WHERE repo_id = $2 AND subject = $4 AND kind IN ($5, $6, $7) AND outcome = $8),
		COALESCE((SELECT ends_at FROM pauses WHERE installation = $1), 0),
		COALESCE((SELECT job_id FROM queued WHERE likeness = $9 AND NOT started LIMIT 1), 0),
		EXISTS (SELECT 1 FROM crashes WHERE likeness = $9)`,
		job.Repo.Installation, job.Repo.ID, busyAt, job.Subject, gate.Approve, gate.Revoke, gate.Dismiss, gate.Pending, likeness,
	).Scan(&l.prompt, &l.ownPrompt, &l.installation, &l.repo, &l.acted, &pause, &l.like, &l.crashed)
	l.pausedUntil = time.UnixMilli(pause)
	return l, err
}

func (l load) laneOf(t ticket) lane {
	startsSoon := t.behind != 0 || !t.due.After(time.Now())
	switch {
	case t.job.Paced || !t.job.Due.IsZero():
		return laneBackground
	case startsSoon && l.prompt < promptWorkers && l.ownPrompt < promptPerInstallation && (l.repo < promptPerRepo || l.acted):
		return lanePrompt
	case l.installation < busyAt:
		return laneQuiet
	case l.repo < busyAt || l.acted:
		return laneBusyInstallation
	}
	return laneBusyRepo
}
