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
	// One series of looks at a subject finds whichever head comes.
	if job.Looks > 0 {
		job.Head, job.Seen, job.Looks, job.Due = "", "", 1, time.Time{}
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

// merge takes a like job that has not started, and returns one ticket for both. A job that has started
// may have read all that it will, so it stands for nothing that comes after.
func (q *Queue) merge(ctx context.Context, tx *sqldb.Tx, id int64, t ticket) (ticket, error) {
	like, err := q.take(ctx, tx, id)
	if err != nil || like == nil {
		return t, err
	}
	like.job, like.lane, like.asked = mergeJobs(like.job, t.job), min(like.lane, t.lane), later(like.asked, t.asked)
	if like.behind == 0 && t.due.Before(like.due) {
		like.due, like.behind = t.due, t.behind
	}
	return *like, nil
}

// mergeJobs describes the work as the later delivery does, and dates it from the earlier.
func mergeJobs(earlier, latest Job) Job {
	if latest.Received.Before(earlier.Received) {
		earlier, latest = latest, earlier
	}
	if latest.Looks == 0 {
		latest.Head = cmp.Or(latest.Head, earlier.Head)
	} else if latest.Head != earlier.Head {
		latest.Head = ""
	}
	if latest.Looks = min(latest.Looks, earlier.Looks); latest.Seen != earlier.Seen {
		latest.Seen = ""
	}
	latest.Received = cmp.Or(earlier.Received, latest.Received)
	if earlier.Due.Before(latest.Due) {
		latest.Due = earlier.Due
	}
	return latest
}
