package github

import (
	"errors"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"
)

// WithToken returns an App that makes every request with a token of the user's. Its repositories must name no installation.
func WithToken(baseURL, token string) (*App, error) {
	a, err := newApp(baseURL)
	if err != nil {
		return nil, err
	}
	a.signIn = func(_ int64, m *meter) http.RoundTripper {
		return roundTripFunc(func(request *http.Request) (*http.Response, error) {
			return m.RoundTrip(authorized(request, "Bearer "+token))
		})
	}
	return a, nil
}

// IsUnauthorized reports whether GitHub does not accept the token at all.
func IsUnauthorized(err error) bool { return hasStatus(err, http.StatusUnauthorized) }

// IsRefusal reports whether GitHub turned a request down for the caller's rights, the plan or its content.
// It answers 404 for much that a token may not see.
func IsRefusal(err error) bool {
	return !isLimited(err) &&
		(hasStatus(err, http.StatusForbidden) || hasStatus(err, http.StatusNotFound) || hasStatus(err, http.StatusUnprocessableEntity))
}

// Reason returns GitHub's own words for an error, if it gave any.
func Reason(err error) string {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return err.Error()
	}
	reason := fmt.Sprint(refusal.Response.StatusCode, " ", refusal.Message)
	for _, detail := range refusal.Errors {
		reason += "; " + detail.Message
	}
	return reason
}
