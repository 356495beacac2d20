package edge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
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

// padded is a signed delivery of the given size.
func padded(ctx context.Context, size int) *http.Request {
	body := fmt.Appendf(nil, `{"zen": "z"}%s`, strings.Repeat(" ", size-len(`{"zen": "z"}`)))
	return githubtest.Delivery{Event: "ping", Body: body, Signature: githubtest.Sign(secret, body)}.Request(ctx, "/webhook")
}

func TestStalledUploadsKeepNoDeliveryOut(t *testing.T) {
	t.Parallel()
	const stalled = 16
	for name, sent := range map[string]int{"at the start": 0, "with the budget spent": uploadBudget / stalled} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				handler := admit(func(context.Context, webhook.Delivery) error { return nil })
				rest, sender := io.Pipe()
				start, statuses := make([]byte, sent), make(chan int, stalled)
				for range stalled {
					go func() {
						reply := httptest.NewRecorder()
						handler.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/webhook", io.MultiReader(bytes.NewReader(start), rest)))
						statuses <- reply.Code
					}()
					synctest.Wait()
				}
				unsized := ping(t.Context())
				unsized.ContentLength = -1
				for _, delivery := range []*http.Request{ping(t.Context()), unsized, padded(t.Context(), 5<<20)} {
					wantStatus(t, handler, delivery, http.StatusAccepted)
				}
				sender.CloseWithError(io.ErrUnexpectedEOF)
				got, want := map[int]int{}, map[int]int{http.StatusRequestTimeout: stalled}
				for range stalled {
					got[<-statuses]++
				}
				if sent > 0 { // the large delivery needed the room of two
					want = map[int]int{http.StatusRequestTimeout: stalled - 2, http.StatusServiceUnavailable: 2}
				}
				if !maps.Equal(got, want) {
					t.Errorf("the stalled uploads were answered %v, want %v", got, want)
				}
			})
		})
	}
}

func TestTheLargestBodyPassesAndNoLarger(t *testing.T) {
	t.Parallel()
	handler := admit(func(context.Context, webhook.Delivery) error { return nil })
	wantStatus(t, handler, padded(t.Context(), oversize-1), http.StatusAccepted)
	wantStatus(t, handler, padded(t.Context(), oversize+1), http.StatusRequestEntityTooLarge)
}

func TestUploadsStayWithinTheirBudget(t *testing.T) {
	t.Parallel()
	var all uploads
	piece, senders := make([]byte, 1<<20), make([]upload, 10)
	for i := range 200 {
		u := &senders[i%len(senders)]
		u.among = &all
		if _, err := u.Write(piece); err != nil && !u.dropped {
			t.Fatal(err)
		}
		held := 0
		for _, u := range senders {
			held += len(u.pieces) * len(piece)
		}
		if held > uploadBudget {
			t.Fatalf("%d bytes are held", held)
		}
	}
	for i := range senders {
		senders[i].take()
	}
	if all.charged != 0 || len(all.holding) != 0 {
		t.Errorf("%d bytes of %d uploads are still charged", all.charged, len(all.holding))
	}
}
