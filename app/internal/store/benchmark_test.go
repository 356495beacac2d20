package store

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func BenchmarkAcceptToStart(b *testing.B) {
	s := open(b, dbtest.New(b, "sqlite"))
	ctx, stop := context.WithCancel(b.Context())
	started, stopped := make(chan struct{}), make(chan error)
	go func() {
		stopped <- s.Work(ctx, func(context.Context, Job) error {
			started <- struct{}{}
			return nil
		})
	}()
	for b.Loop() {
		check(b, s.Accept(ctx, Delivery{Job: job}))
		<-started
	}
	stop()
	check(b, <-stopped)
}

// BenchmarkAccept stores deliveries side by side, while their jobs make the writes of a real one.
func BenchmarkAccept(b *testing.B) {
	for _, dialect := range dbtest.Dialects {
		b.Run(dialect, func(b *testing.B) {
			s := open(b, dbtest.New(b, dialect))
			ctx, stop := context.WithCancel(b.Context())
			var working, accepting errgroup.Group
			var jobs sync.WaitGroup
			working.Go(func() error {
				return s.Work(ctx, func(ctx context.Context, job Job) error {
					defer jobs.Done()
					held, unlock, err := s.Lock(ctx, job.Head)
					if err != nil {
						return err
					}
					defer unlock()
					return errors.Join(s.AddHead(held, job.Repo.ID, job.Head, job.Subject),
						addRun(held, s, job.Repo, Run{ExternalID: job.Head, Head: job.Head}, ""), s.ConfirmRun(held, job.Repo.ID, job.Head, 1))
				})
			})
			accepting.SetLimit(8)
			b.ResetTimer()
			for i := range b.N {
				key := strconv.Itoa(i)
				jobs.Add(1)
				accepting.Go(func() error {
					return s.Accept(ctx, Delivery{Job: Job{Repo: gate.Repo{ID: int64(1 + i%10)}, Subject: gate.NewSubject(gate.PullKind, key), Head: key}})
				})
			}
			check(b, accepting.Wait())
			jobs.Wait()
			b.StopTimer()
			stop()
			check(b, working.Wait())
		})
	}
}
