package edge

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/holdgate/holdgate/webhook"
)

const (
	// patience leaves time to answer within the 10 s that GitHub waits.
	patience = 8 * time.Second
	// Nearly every delivery is far smaller than smallBody, and few that are larger are verified and decoded at once.
	smallBody   = 256 << 10
	largeBodies = 4
	// oversize is enough of a body for the handler to refuse it as too large.
	oversize = 25<<20 + 1
	// storing is how many verified deliveries may wait for the database.
	storing = 512
)

// Admit returns the handler with back-pressure: a delivery that cannot be stored in time is answered
// 503, and so is listed by GitHub as failed, to be asked for again.
//
// Anyone can send a body, and its signature can be checked only once it is whole. So an upload holds
// nothing that another must wait for until its last byte is here.
func Admit(handler webhook.Handler) http.Handler {
	decoding, waiting, accept := semaphore.NewWeighted(largeBodies), semaphore.NewWeighted(storing), handler.Accept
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
	var arriving uploads
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		u := &upload{among: &arriving}
		defer u.take()
		size, err := io.CopyBuffer(u, io.LimitReader(r.Body, oversize), make([]byte, pieceSize))
		if err == nil && size > smallBody {
			ctx, cancel := context.WithTimeout(r.Context(), patience)
			defer cancel()
			if decoding.Acquire(ctx, 1) != nil {
				http.Error(w, webhook.ErrBusy.Error(), http.StatusServiceUnavailable)
				return
			}
			defer decoding.Release(1)
		}
		pieces, kept := u.take()
		if !kept {
			http.Error(w, errDropped.Error(), http.StatusServiceUnavailable)
			return
		}
		r.Body = io.NopCloser(&pieces)
		if err != nil {
			r.Body = brokenBody{err}
		}
		handler.ServeHTTP(w, r)
	})
}

// A brokenBody passes on the error that cut an upload short, for the handler to answer and log.
type brokenBody struct{ err error }

func (b brokenBody) Read([]byte) (int, error) { return 0, b.err }

func (brokenBody) Close() error { return nil }
