package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const requestTimeout = time.Minute // to the last byte of the reply

// NewClient needs a transport that ends in a Meter.
func NewClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: timed(transport), CheckRedirect: checkRedirect}
}

// A Credential returns the Authorization header of a request, and what to call if GitHub does not accept it.
type Credential func(context.Context) (authorization string, refused func(), err error)

// With returns a transport that adds a credential to each request. While a limit lasts, none is asked for.
func (m *Meter) With(credential Credential) http.RoundTripper {
	return roundTripFunc(func(request *http.Request) (*http.Response, error) {
		if err := m.admit(request); err != nil {
			return nil, unsent(request, err)
		}
		authorization, refused, err := credential(request.Context())
		if err != nil {
			return nil, unsent(request, err)
		}
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", authorization)
		response, err := m.RoundTrip(request)
		if err == nil && response.StatusCode == http.StatusUnauthorized {
			refused()
		}
		return response, err
	})
}

// checkRedirect follows a repository that has moved, but refuses to turn a write into a read,
// whose answer would look like success.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case next.Method != via[0].Method:
		return fmt.Errorf("redirected from %s to %s", via[0].Method, next.Method)
	case len(via) > 5:
		return errors.New("too many redirects")
	}
	return nil
}

// timed ends a request after requestTimeout. http.Client's own time-out would keep a goroutine
// that long for each 304 and 404, since go-github does not close their bodies.
func timed(next http.RoundTripper) http.RoundTripper {
	return roundTripFunc(func(request *http.Request) (*http.Response, error) {
		ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
		response, err := next.RoundTrip(request.WithContext(ctx))
		if err != nil || response.StatusCode >= http.StatusMultipleChoices { // the wire has read it all
			cancel()
		} else {
			response.Body = timedBody{response.Body, cancel}
		}
		return response, err
	})
}

type timedBody struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (b timedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
