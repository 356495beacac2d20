package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	gh "github.com/google/go-github/v62/github"
)

// maxPages bounds a listing, at a hundred items a page.
const maxPages = 100

var errCutShort = errors.New("the listing is cut short")

// A nextPage is where a listing goes on. It is zero on the last page.
type nextPage struct {
	number        int
	after, cursor string
}

func nextOf(response *gh.Response) nextPage {
	return nextPage{response.NextPage, response.After, response.Cursor}
}

// eachPage follows a listing, whether GitHub pages it by number or by cursor, for as long as visit returns true.
// It builds each address itself, so a Link can lead nowhere else.
func eachPage[Page any](path string, query url.Values, most int, read func(address string) (Page, *gh.Response, error), visit func(Page) bool) error {
	query.Set("per_page", "100")
	for range most {
		page, response, err := read(path + "?" + query.Encode())
		if err != nil || !visit(page) {
			return err
		}
		switch next := nextOf(response); {
		case next.after != "":
			query.Set("after", next.after)
		case next.cursor != "":
			query.Set("cursor", next.cursor)
		case next.number != 0:
			query.Set("page", strconv.Itoa(next.number))
		default:
			return nil
		}
	}
	return fmt.Errorf("%w: more than %d pages", errCutShort, most)
}

// repoPages and appPages are the two ways for eachPage to read.
func repoPages[Page any](ctx context.Context, r *Repo) func(string) (Page, *gh.Response, error) {
	return func(address string) (Page, *gh.Response, error) { return get[Page](ctx, r, address) }
}

func appPages[Page any](ctx context.Context, a *App) func(string) (Page, *gh.Response, error) {
	return func(address string) (Page, *gh.Response, error) { return asApp[Page](ctx, a, http.MethodGet, address) }
}

// list reads the whole of a listing.
func list[T any](ctx context.Context, r *Repo, path string, query url.Values) ([]T, error) {
	return listIn(ctx, r, path, query, func(page []T) ([]T, *int) { return page, nil })
}

// counted is part of every page that wraps its items in an object.
type counted struct {
	Total *int `json:"total_count"`
}

// listIn is list, for pages that unwrap to their items and, if they state it, the total of the listing.
// With errCutShort it returns the items that it did get.
func listIn[T, Page any](ctx context.Context, r *Repo, path string, query url.Values, unwrap func(Page) (items []T, total *int)) ([]T, error) {
	var all []T
	stated, absent := 0, false
	err := eachPage(path, query, maxPages, repoPages[Page](ctx, r), func(page Page) bool {
		items, total := unwrap(page)
		if all = append(all, items...); total != nil {
			stated = max(stated, *total) // a page beyond one of GitHub's caps may say 0
		}
		absent = items == nil && total == nil
		return !absent
	})
	switch {
	case errors.Is(err, errCutShort):
		return all, err
	case err != nil:
		return nil, err
	case absent:
		return nil, errEmptyReply
	case len(all) < stated:
		return all, fmt.Errorf("%w: %d of %d", errCutShort, len(all), stated)
	}
	return all, nil
}

type named struct {
	Name string `json:"name"`
}

func namesOf(items []named) []string {
	var names []string
	for _, item := range items {
		names = append(names, item.Name)
	}
	return names
}
