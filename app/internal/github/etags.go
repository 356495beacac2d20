package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
)

// A revalidator is a transport that sends each read with the ETag of the last reply, and answers a 304 with that reply.
// So GitHub is always asked, but what has not changed costs no quota. GitHub ties an ETag to the token that
// fetched it, and so each read is paid for once more after the hourly renewal.
type revalidator struct {
	next         http.RoundTripper
	replies      *cache[replyKey, keptReply]
	installation int64
}

type replyKey struct {
	installation int64
	path         string
	shape        reflect.Type
}

type keptReply struct {
	etag, link string
	value      []byte
}

type shapeKey struct{}

// keepingOnly has the reply to a read cut down to the fields of a T. Whole, a few lists of pull requests would fill the cache.
func keepingOnly[T any](ctx context.Context) context.Context {
	return context.WithValue(ctx, shapeKey{}, reflect.TypeFor[T]())
}

func (v revalidator) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return v.next.RoundTrip(request)
	}
	key := replyKey{v.installation, request.URL.RequestURI(), reflect.TypeFor[json.RawMessage]()}
	if shape, given := request.Context().Value(shapeKey{}).(reflect.Type); given {
		key.shape = shape
	}
	kept, known := v.replies.get(key)
	if known {
		request = request.Clone(request.Context())
		request.Header.Set("If-None-Match", kept.etag)
	}
	response, err := v.next.RoundTrip(request)
	switch {
	case err != nil:
		return nil, err
	case known && response.StatusCode == http.StatusNotModified:
		response.StatusCode = http.StatusOK
		response.Header.Set("Link", cmp.Or(response.Header.Get("Link"), kept.link))
	case response.StatusCode == http.StatusOK:
		if kept, err = v.keep(key, request, response); err != nil {
			return nil, err
		}
	default:
		return response, nil
	}
	response.Body = io.NopCloser(bytes.NewReader(kept.value))
	return response, nil
}

// keep reads a reply, and stores it if its ETag will show every change.
func (v revalidator) keep(key replyKey, request *http.Request, response *http.Response) (kept keptReply, err error) {
	defer response.Body.Close()
	value := reflect.New(key.shape).Interface()
	if err := json.NewDecoder(response.Body).Decode(value); err != nil {
		return kept, err
	}
	kept = keptReply{etag: response.Header.Get("ETag"), link: response.Header.Get("Link")}
	if kept.value, err = json.Marshal(value); err != nil {
		return kept, err
	}
	// A full last page keeps its ETag when another appears behind it, so it is read afresh each time.
	isLast := !strings.Contains(kept.link, `rel="next"`)
	if kept.etag == "" || isLast && isFullPage(request, kept.value) {
		v.replies.remove(key)
	} else {
		v.replies.add(key, kept)
	}
	return kept, nil
}

// isFullPage looks at bare lists alone: one that is wrapped comes with its total, which the ETag covers.
func isFullPage(request *http.Request, reply []byte) bool {
	const defaultPerPage = 30
	asked, _ := strconv.Atoi(request.URL.Query().Get("per_page"))
	var items []struct{}
	return reply[0] == '[' && json.Unmarshal(reply, &items) == nil && len(items) >= cmp.Or(asked, defaultPerPage)
}

func replySize(key replyKey, kept keptReply) int {
	return allocated(key.path, kept.etag, kept.link) + cap(kept.value)
}
