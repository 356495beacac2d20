package queue

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

// BenchmarkQueue shows that what is done for each delivery and job costs the same however many wait.
func BenchmarkQueue(b *testing.B) {
	for _, waiting := range []int{1000, 100_000} {
		for _, dialect := range dbtest.Dialects {
			b.Run(fmt.Sprint(dialect, "/", waiting), func(b *testing.B) { benchmarkQueue(b, dbtest.New(b, dialect), waiting) })
		}
	}
}

func benchmarkQueue(b *testing.B, location string, waiting int) {
	q := newRig(b, location)
	check(b, q.Enqueue(b.Context(), pullEvent(10, 0, "")))
	for _, copies := range []string{
		fmt.Sprintf(`WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < %d)
			INSERT INTO river_job (args, kind, max_attempts, priority, scheduled_at) SELECT args, kind, max_attempts, 3, scheduled_at FROM river_job, copies`, waiting),
		`INSERT INTO queued (job_id, installation, repo_id, head, likeness, lane, behind, asked, due)
			SELECT id, 1, 10, '', 'job ' || id, 3, 0, 0, 0 FROM river_job WHERE id > 1`,
	} {
		if sqldb.IsURL(location) {
			pgtest.Exec(b, location, copies) // on a connection that has no time limit
		} else {
			q.exec(copies)
		}
	}
	b.Run("enqueue", func(b *testing.B) {
		for pull := waiting; b.Loop(); pull++ {
			check(b, q.Enqueue(b.Context(), pullEvent(10, pull, "")))
		}
	})
	b.Run("merge", func(b *testing.B) {
		for b.Loop() {
			check(b, q.Enqueue(b.Context(), pullEvent(10, 0, "")))
		}
	})
	b.Run("backlog", func(b *testing.B) {
		for b.Loop() {
			_, err := q.Backlog(b.Context())
			check(b, err)
		}
	})

	ctx, stop := context.WithCancel(b.Context())
	busy, newcomer := make(chan struct{}), make(chan struct{})
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	working.Go(func() {
		_ = q.Work(ctx, func(_ context.Context, job Job) error {
			started := busy
			if job.Repo.ID != 10 {
				started = newcomer
			}
			select {
			case started <- struct{}{}:
			case <-ctx.Done():
			}
			return nil
		})
	})
	b.Run("newcomer", func(b *testing.B) {
		for pull := 0; b.Loop(); pull++ {
			b.StopTimer()
			time.Sleep(20 * time.Millisecond) // past the cooldown of the last fetch
			b.StartTimer()
			check(b, q.Enqueue(b.Context(), pullEvent(20, pull, "")))
			<-newcomer
		}
	})
	b.Run("drain", func(b *testing.B) {
		for left := waiting; b.Loop(); left-- {
			if left <= 0 {
				b.Skip("the queue is empty; run with -benchtime=300x")
			}
			<-busy
		}
	})
}
