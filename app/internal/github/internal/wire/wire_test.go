package wire

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestLimitedUntilSeesThroughJoins(t *testing.T) {
	t.Parallel()
	now := time.Now()
	soon, later, own := &limitError{now, true}, &limitError{now.Add(time.Minute), true}, &limitError{now.Add(time.Hour), false}
	err := fmt.Errorf("judge: %w", errors.Join(io.EOF, own, soon, fmt.Errorf("read: %w", later), own))
	if until, installation, ok := LimitedUntil(err); !ok || !installation || !until.Equal(later.until) {
		t.Errorf("got %s, %t, %t", until, installation, ok)
	}
	for _, err := range []error{nil, errors.Join(io.EOF)} {
		if _, _, ok := LimitedUntil(err); ok {
			t.Errorf("found a limit in %v", err)
		}
	}
}

func TestRepliesAreBoundedInSize(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusOK, http.StatusBadGateway} {
		host := NewHost(&url.URL{Scheme: "https", Host: "example.invalid"})
		host.Transport = roundTripFunc(func(*http.Request) (*http.Response, error) {
			body := strings.NewReader(strings.Repeat(" ", 4*largestRefusal))
			return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(body)}, nil
		})
		request := &http.Request{Method: http.MethodGet, URL: host.Base}
		response, err := NewClient(host.NewMeter()).Do(request.WithContext(WithReplyLimit(t.Context(), largestRefusal)))
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if len(body) > largestRefusal || status == http.StatusOK && !errors.As(err, new(*http.MaxBytesError)) {
			t.Errorf("%d: got %d bytes and %v", status, len(body), err)
		}
	}
}
