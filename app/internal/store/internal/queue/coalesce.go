package queue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// likenessOf returns what jobs share if one run can stand for them all. A field counts unless it is cleared here.
func likenessOf(job Job) (string, error) {
	// A delivery's head is stored with its subject, and a subject's job visits every head that it has.
	if !job.Received.IsZero() && job.Subject != "" && job.Task == "" && !job.Republish && !job.Runs && job.Run == 0 {
		job.Head = ""
	}
	if job.Paced {
		job.Due = time.Time{}
	}
	job.Delivery, job.Received = "", time.Time{}
	job.Repo = gate.Repo{ID: job.Repo.ID, Installation: job.Repo.Installation}
	text, err := json.Marshal(job)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16]), err
}

// merge folds a ticket into a like one that has not started, if there is one. A job that has started
// may have read all that it will, so it stands for nothing that comes after.
func (q *Queue) merge(ctx context.Context, tx *sqldb.Tx, likeness string, t ticket) (merged bool, err error) {
	// The write locks the row, which keeps the job from starting before tx has committed what it is to read.
	var like ticket
	err = tx.QueryRow(ctx, `
		UPDATE river_job SET attempt = attempt WHERE `+notStarted+` AND id = (
			SELECT job_id FROM queued JOIN river_job ON id = job_id WHERE likeness = $1 AND `+notStarted+` LIMIT 1)
		RETURNING id`, likeness).Scan(&like.id)
	if err != nil {
		return false, sqldb.Optional(err)
	}
	row, err := q.jobRow(ctx, tx, like.id)
	if err != nil {
		return false, err
	}
	var asked, due int64
	err = tx.QueryRow(ctx, `SELECT lane, behind, asked, due FROM queued WHERE job_id = $1`, like.id).Scan(&like.lane, &like.behind, &asked, &due)
	if err != nil {
		return false, err
	}
	heads := []string{row.Args.Head, t.job.Head}
	like.job, like.lane = mergeJobs(row.Args, t.job), min(like.lane, t.lane)
	like.asked, like.due = later(time.UnixMilli(asked), t.asked), time.UnixMilli(due)
	if like.behind == 0 && t.due.Before(like.due) {
		like.due, like.behind = t.due, t.behind
	}
	if err := rewrite(ctx, tx, like); err != nil {
		return false, err
	}
	err = tx.Exec(ctx, `UPDATE queued SET head = $2, lane = $3, behind = $4, asked = $5, due = $6 WHERE job_id = $1`,
		like.id, like.job.Head, like.lane, like.behind, like.asked.UnixMilli(), like.due.UnixMilli())
	for _, head := range heads {
		// A job looks for stray workflow runs only on the commit that it names.
		if err == nil && head != "" && head != like.job.Head {
			err = q.EnqueueIn(ctx, tx, Job{Delivery: like.job.Delivery, Repo: like.job.Repo, Head: head, Runs: true})
		}
	}
	if err != nil {
		return false, err
	}
	return true, q.wakeWorkers(ctx, tx, like.lane)
}

// mergeJobs describes the work as the later delivery does, and dates it from the earlier.
func mergeJobs(earlier, latest Job) Job {
	if latest.Received.Before(earlier.Received) {
		earlier, latest = latest, earlier
	}
	latest.Head = cmp.Or(latest.Head, earlier.Head)
	latest.Received = cmp.Or(earlier.Received, latest.Received)
	if earlier.Due.Before(latest.Due) {
		latest.Due = earlier.Due
	}
	return latest
}
