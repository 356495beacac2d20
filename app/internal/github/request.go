package github

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v62/github"
)

// api returns go-github's services, with the repository's credential and with ETags. Their errors need explain.
func (r *Repo) api() *gh.Client { return r.app.session(r.Installation).revalidating }

// get reads an address into a T, with ETags. It is for what go-github's services cannot read.
func get[T any](ctx context.Context, r *Repo, path string) (T, *gh.Response, error) {
	return exchange[T, struct{}](keepingOnly[T](ctx), r.api(), http.MethodGet, path, nil)
}

// send makes one request without ETags, with a body unless that is nil, and reads the reply into a T.
func send[T, Body any](ctx context.Context, r *Repo, method, path string, body *Body) (T, *gh.Response, error) {
	return exchange[T](ctx, r.app.client(r.Installation), method, path, body)
}

func exchange[T, Body any](ctx context.Context, client *gh.Client, method, path string, body *Body) (T, *gh.Response, error) {
	var none, reply T
	if err := checkNames(path); err != nil {
		return none, nil, err
	}
	var payload any // a nil *Body would be sent as "null"
	if body != nil {
		payload = body
	}
	request, err := client.NewRequest(method, path, payload)
	if err != nil {
		return none, nil, err
	}
	response, err := client.Do(ctx, request, &reply)
	if err != nil {
		return none, response, explain(err)
	}
	return reply, response, nil
}

// checkNames refuses "." and ".." as parts of a path. Nothing on GitHub has such a name, and go-github
// would resolve it into the address of another call.
func checkNames(names ...string) error {
	for _, name := range names {
		for segment := range strings.SplitSeq(name, "/") {
			if segment == "." || segment == ".." {
				return fmt.Errorf("%w: %q", ErrNotFound, name)
			}
		}
	}
	return nil
}

var errEmptyReply = errors.New("the reply is empty")

// nonEmpty is a transport that fails a read which is answered with nothing or with null. go-github sees no fault in either.
type nonEmpty struct{ next http.RoundTripper }

func (n nonEmpty) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := n.next.RoundTrip(request)
	if err != nil || request.Method != http.MethodGet || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	const enough = 64
	body := bufio.NewReaderSize(response.Body, enough)
	start, err := body.Peek(enough)
	if err == nil || errors.Is(err, io.EOF) {
		if start = bytes.TrimSpace(start); len(start) > 0 && start[0] != 'n' { // no other JSON starts as null does
			response.Body = peekedBody{body, response.Body}
			return response, nil
		}
		err = errEmptyReply
	}
	response.Body.Close()
	return nil, err
}

type peekedBody struct {
	io.Reader
	io.Closer
}
