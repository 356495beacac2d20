package queue

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

const (
	// giveUpAtCrashes leaves a job a few runs in which it knows of its crashes, and can avoid the next.
	giveUpAtCrashes = 5
	// dropAtCrashes is for a job that cannot even say so.
	dropAtCrashes = giveUpAtCrashes + 2
	// crashesKeptFor is how long a job that was given up stays so, however often it is asked for.
	crashesKeptFor = 24 * time.Hour

	// aloneFor is the longest that a suspect waits for other jobs to end, and then the longest that they wait for it.
	aloneFor  = 10 * time.Second
	wholeRoom = math.MaxInt32
)

// blame records that a server died while it ran a job. Crashes count for a likeness, so merges and retries keep them.
func blame(ctx context.Context, tx *sqldb.Tx, job Job, server string) error {
	likeness, err := likenessOf(job)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, `INSERT INTO crashes (likeness, server, head, found_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		likeness, server, job.Head, time.Now().UnixMilli())
}

// acquit forgets the crashes of a job that has now run to its end.
func acquit(ctx context.Context, tx *sqldb.Tx, job Job) error {
	likeness, err := likenessOf(job)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, `DELETE FROM crashes WHERE likeness = $1`, likeness)
}

// denyDeath takes back what was blamed on jobs while this server was only cut off, which others cannot tell from dead.
func (q *Queue) denyDeath(ctx context.Context) error {
	const mine = `FROM crashes WHERE server = $1`
	if found, err := sqldb.Exists(ctx, q.db, mine, q.db.ServerName()); err != nil || !found {
		return err
	}
	return q.db.Exec(ctx, `DELETE `+mine, q.db.ServerName())
}

// crashesOf counts a job's crashes, and says whether to give it up. A commit that it has not yet crashed on gets a run.
func (q *Queue) crashesOf(ctx context.Context, job Job) (crashes int, hopeless bool, err error) {
	likeness, err := likenessOf(job)
	if err != nil {
		return 0, false, err
	}
	var atHead int
	err = q.db.QueryRow(ctx, `
		SELECT COUNT(*), COUNT(*) FILTER (WHERE $3 IN (head, '')) FROM crashes WHERE likeness = $1 AND server <> $2`,
		likeness, q.db.ServerName(), job.Head).Scan(&crashes, &atHead)
	return crashes, crashes >= giveUpAtCrashes && atHead > 0, err
}

// enterRoom returns when a job may run. A suspect runs alone, so that its next crash is blamed on no other job.
// It does so once in a server's life, or its retries would keep stopping the others. Suspects have one worker, so no two run together.
func (q *Queue) enterRoom(ctx context.Context, job *river.Job[Job]) (leave func(), err error) {
	wantsRoom := job.Queue == suspectQueue
	if wantsRoom {
		likeness, err := likenessOf(job.Args)
		if err != nil {
			return nil, err
		}
		_, hasHadIt := q.ranAlone.LoadOrStore(likeness, true)
		wantsRoom = !hasHadIt
	}
	if !wantsRoom {
		return func() { q.room.Release(1) }, q.room.Acquire(ctx, 1)
	}
	patient, cancel := context.WithTimeout(ctx, aloneFor)
	defer cancel()
	if alone := q.room.Acquire(patient, wholeRoom) == nil; !alone {
		return func() {}, ctx.Err()
	}
	leave = sync.OnceFunc(func() { q.room.Release(wholeRoom) })
	time.AfterFunc(aloneFor, leave)
	return leave, nil
}
