package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"
)

// These are returned wrapped.
var (
	// ErrNotFound is for something that GitHub says does not exist, as it also does of what it will not show.
	ErrNotFound = errors.New("not found")
	// ErrNoPermission is for a call that needs a permission that was not granted. A rate limit, which is a 403 too, is not that.
	ErrNoPermission = errors.New("permission missing")
	// ErrShutOut is for an installation that has been suspended or deleted.
	ErrShutOut = errors.New("suspended or uninstalled")
	// ErrSecretTeam is for a team that GitHub lets bypass no rule.
	ErrSecretTeam = errors.New("the team is secret")
	// ErrNameReused is for a reply that shows a repository's name to have passed to another.
	ErrNameReused = errors.New("the name now belongs to another repository")
)

// explain marks the errors that callers act on, once.
func explain(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok && isLimited(err) {
		return failure.Err // which call met it is of no interest
	}
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok || errors.Is(err, ErrNotFound) || errors.Is(err, ErrNoPermission) {
		return err
	}
	status, isRead := refusal.Response.StatusCode, refusal.Response.Request.Method == http.MethodGet
	// GitHub also gives 422 for a diff that takes too long, and to a caller that it finds too busy.
	unknownCommit := status == http.StatusUnprocessableEntity && strings.Contains(refusal.Message, "No commit found")
	switch {
	case isRead && (status == http.StatusNotFound || unknownCommit):
		return fmt.Errorf("%w: %w", ErrNotFound, err)
	case status == http.StatusForbidden && strings.Contains(refusal.Message, "not accessible by"):
		return fmt.Errorf("%w: %w", ErrNoPermission, err)
	}
	return err
}

// IsFinal reports whether trying again will not help: the thing is not there, or the caller has no right to it.
func IsFinal(err error) bool {
	return !isLimited(err) && (errors.Is(err, ErrNotFound) || hasStatus(err, http.StatusNotFound, http.StatusForbidden))
}

// IsRefusal is IsFinal, or GitHub's objection to what was asked. It is for commands, which tell a person instead of trying again.
func IsRefusal(err error) bool {
	return IsFinal(err) || !isLimited(err) && hasStatus(err, http.StatusUnprocessableEntity)
}

// IsUnavailable is IsFinal, or a call that this GitHub does not implement. It is for work that can be done without.
func IsUnavailable(err error) bool {
	return IsFinal(err) || hasStatus(err, http.StatusNotImplemented, http.StatusMethodNotAllowed)
}

// MayMeanLoss is IsFinal, or another error that a repository gives once it has moved, or the App has lost it.
func MayMeanLoss(err error) bool {
	status := signInStatus(err)
	return IsFinal(err) || IsUnauthorized(err) || errors.Is(err, ErrNameReused) || status == http.StatusNotFound || status == http.StatusForbidden
}

// IsUnauthorized reports whether GitHub does not accept the credential at all.
func IsUnauthorized(err error) bool { return hasStatus(err, http.StatusUnauthorized) }

// IsFineGrainedRefusal reports whether a fine-grained personal token lacks the permission for a call.
func IsFineGrainedRefusal(err error) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && strings.Contains(refusal.Message, "not accessible by personal access token")
}

// IsEmptyRepository reports whether a read failed because the repository has no commit.
func IsEmptyRepository(err error) bool { return hasStatus(err, http.StatusConflict) }

// Reason returns GitHub's own words for an error, if it gave any.
func Reason(err error) string {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return err.Error()
	}
	reason := fmt.Sprint(refusal.Response.StatusCode, " ", cmp.Or(refusal.Message, http.StatusText(refusal.Response.StatusCode)))
	for _, detail := range refusal.Errors {
		reason += "; " + detail.Message
	}
	return reason
}

func isLimited(err error) bool {
	_, _, limited := LimitedUntil(err)
	return limited
}

// isAccepted is true of a 202 too, which go-github returns as an error.
func isAccepted(err error) bool { return err == nil || errors.As(err, new(*gh.AcceptedError)) }

// hasStatus reports whether GitHub refused a request with one of some HTTP statuses.
func hasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && slices.Contains(statuses, refusal.Response.StatusCode)
}

// hasErrorCode reports whether GitHub gave code as a reason for refusing a request.
func hasErrorCode(err error, code string) bool {
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	return ok && slices.ContainsFunc(refusal.Errors, func(e gh.Error) bool { return e.Code == code })
}

// signInStatus returns the status with which GitHub refused an installation its token, or 0.
func signInStatus(err error) int {
	if signIn, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && signIn.Response != nil && !isLimited(err) {
		return signIn.Response.StatusCode
	}
	return 0
}
