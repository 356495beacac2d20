package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

var errEmptyReply = errors.New("the reply is empty")

// send makes one request for a repository, with a body unless that is nil, and reads the reply into a T.
func send[T, Body any](ctx context.Context, r *Repo, method, path string, body *Body, options ...gh.RequestOption) (T, *gh.Response, error) {
	return exchange[T](ctx, r.app.client(r.Installation), method, path, body, options...)
}

// asApp makes one request as the App itself.
func asApp[T any](ctx context.Context, a *App, method, path string) (T, *gh.Response, error) {
	return exchange[T, struct{}](ctx, a.newClient(a.signer), method, path, nil)
}

// exchange lets only a write be answered with nothing.
func exchange[T, Body any](ctx context.Context, client *gh.Client, method, path string, body *Body, options ...gh.RequestOption) (T, *gh.Response, error) {
	var none T
	if slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool { return segment == "." || segment == ".." }) {
		// Nothing on GitHub has such a name, and the path would lead to another call.
		return none, nil, fmt.Errorf("%w: %q", ErrNotFound, path)
	}
	var payload any // a nil *Body would be sent as "null"
	if body != nil {
		payload = body
	}
	request, err := client.NewRequest(method, path, payload, options...)
	if err != nil {
		return none, nil, err
	}
	var reply *T // stays nil for an empty body and for null, in which go-github sees no fault
	response, err := client.Do(ctx, request, &reply)
	switch {
	case err != nil:
		return none, response, explain(err)
	case reply != nil:
		return *reply, response, nil
	case method == http.MethodGet:
		return none, response, errEmptyReply
	}
	return none, response, nil
}
