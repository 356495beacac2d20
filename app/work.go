package app

import (
	"context"
	"sync"

	"github.com/holdgate/holdgate/app/internal/reconcile"
	"github.com/holdgate/holdgate/app/internal/store"
)

// work runs jobs, and makes up for lost events, until ctx ends.
func work(ctx context.Context, db *store.Store, reconciler *reconcile.Reconciler) error {
	var tending sync.WaitGroup
	defer tending.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	tending.Go(func() { reconciler.Tend(ctx) })
	return db.Work(ctx, reconciler.Run)
}
