package edge

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/holdgate/holdgate/webhook"
)

const (
	// patience leaves time to answer within the 10 s that GitHub waits.
	patience = 8 * time.Second
	// Nearly every delivery is far smaller than smallBody, and few that are larger are read at once.
	smallBody   = 256 << 10
	largeBodies = 4
	// storing is how many verified deliveries may wait for the database.
	storing = 512
)

// Admit returns the handler with back-pressure: a delivery that cannot be stored in time is answered
// 503, and so is listed by GitHub as failed, to be asked for again.
//
// Anyone can send a body, so only large ones share a limit before their signature is checked.
// A stranger's slow uploads then cannot keep ordinary deliveries out.
func Admit(handler webhook.Handler) http.Handler {
	reading, waiting, accept := semaphore.NewWeighted(largeBodies), semaphore.NewWeighted(storing), handler.Accept
	handler.Accept = func(ctx context.Context, delivery webhook.Delivery) error {
		if !waiting.TryAcquire(1) {
			return fmt.Errorf("%w: %d deliveries are waiting for the database", webhook.ErrBusy, storing)
		}
		defer waiting.Release(1)
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err := accept(ctx, delivery)
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("%w: %w", webhook.ErrBusy, err)
		}
		return err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength < 0 || r.ContentLength > smallBody {
			ctx, cancel := context.WithTimeout(r.Context(), patience)
			defer cancel()
			if reading.Acquire(ctx, 1) != nil {
				http.Error(w, webhook.ErrBusy.Error(), http.StatusServiceUnavailable)
				return
			}
			defer reading.Release(1)
		}
		handler.ServeHTTP(w, r)
	})
}
