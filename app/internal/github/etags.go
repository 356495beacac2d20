package github

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"reflect"
	"strconv"

	gh "github.com/google/go-github/v62/github"
)

type replyKey struct {
	installation int64
	path         string
	decodedAs    reflect.Type
}

// A keptReply holds only the fields that we read. They are encoded again, so that callers share nothing.
type keptReply struct {
	etag  string
	value []byte
	next  nextPage
}

// get reads one reply into a T. It always asks GitHub, but if nothing has changed that costs no quota.
func get[T any](ctx context.Context, r *Repo, path string) (T, *gh.Response, error) {
	key := replyKey{r.Installation, path, reflect.TypeFor[T]()}
	kept, known := r.app.replies.get(key)
	reply, response, err := send[T, struct{}](ctx, r, http.MethodGet, path, nil, func(request *http.Request) {
		if known {
			request.Header.Set("If-None-Match", kept.etag)
		}
	})
	if known && hasStatus(err, http.StatusNotModified) {
		if nextOf(response) == (nextPage{}) {
			response.NextPage, response.After, response.Cursor = kept.next.number, kept.next.after, kept.next.cursor
		}
		err = json.Unmarshal(kept.value, &reply)
		return reply, response, err
	} else if err != nil {
		return reply, response, err
	}
	kept = keptReply{etag: response.Header.Get("ETag"), next: nextOf(response)}
	// A full last page keeps its ETag when another appears behind it, so it is read afresh each time.
	if kept.etag == "" || kept.next == (nextPage{}) && isFullPage(path, reflect.ValueOf(reply)) {
		r.app.replies.remove(key)
	} else if kept.value, err = json.Marshal(reply); err == nil {
		r.app.replies.add(key, kept)
	}
	return reply, response, err
}

// isFullPage looks at bare lists alone: one that is wrapped comes with its total, which the ETag covers.
func isFullPage(path string, reply reflect.Value) bool {
	const defaultPerPage = 30
	address, err := url.Parse(path)
	if err != nil || reply.Kind() != reflect.Slice {
		return false
	}
	perPage, _ := strconv.Atoi(address.Query().Get("per_page"))
	return reply.Len() >= cmp.Or(perPage, defaultPerPage)
}

func replySize(key replyKey, kept keptReply) int {
	return allocated(key.path, kept.etag, kept.next.after, kept.next.cursor) + cap(kept.value)
}
