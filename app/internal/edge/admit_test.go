package edge

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/webhook"
)

const secret = "shared with the tests"

func admit(accept func(context.Context, webhook.Delivery) error) http.Handler {
	return Admit(webhook.Handler{Secret: secret, Accept: accept, Log: slog.New(slog.DiscardHandler)})
}

func ping(ctx context.Context) *http.Request {
	body := []byte(`{"zen": "z"}`)
	return githubtest.Delivery{Event: "ping", Body: body, Signature: githubtest.Sign(secret, body)}.Request(ctx, "/webhook")
}

func wantStatus(t *testing.T, handler http.Handler, r *http.Request, want int) {
	t.Helper()
	reply := httptest.NewRecorder()
	if handler.ServeHTTP(reply, r); reply.Code != want {
		t.Errorf("got %d %s, want %d", reply.Code, reply.Body, want)
	}
}

func TestStuckDatabaseShedsLoadAndRecovers(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		stuck := true
		handler := admit(func(ctx context.Context, _ webhook.Delivery) error {
			if stuck {
				<-ctx.Done()
			}
			return ctx.Err()
		})
		var waiting sync.WaitGroup
		for range storing {
			waiting.Go(func() { wantStatus(t, handler, ping(t.Context()), http.StatusServiceUnavailable) })
		}
		synctest.Wait()
		stuck = false
		wantStatus(t, handler, ping(t.Context()), http.StatusServiceUnavailable)
		waiting.Wait()
		wantStatus(t, handler, ping(t.Context()), http.StatusAccepted)
	})
}

func TestSlowUploadsKeepOnlyLargeBodiesWaiting(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		handler := admit(func(context.Context, webhook.Delivery) error { return nil })
		body, sender := io.Pipe()
		var uploads sync.WaitGroup
		for range largeBodies {
			uploads.Go(func() {
				wantStatus(t, handler, httptest.NewRequest(http.MethodPost, "/webhook", body), http.StatusUnauthorized)
			})
		}
		synctest.Wait()
		unsized := ping(t.Context())
		unsized.ContentLength = -1
		wantStatus(t, handler, ping(t.Context()), http.StatusAccepted)
		wantStatus(t, handler, unsized, http.StatusServiceUnavailable)
		if err := sender.Close(); err != nil {
			t.Fatal(err)
		}
		uploads.Wait()
		wantStatus(t, handler, unsized, http.StatusAccepted)
	})
}
