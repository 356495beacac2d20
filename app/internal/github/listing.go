package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	gh "github.com/google/go-github/v62/github"
)

// A listing has at most maxPages of perPage items.
const (
	maxPages = 100
	perPage  = 100
)

var errCutShort = errors.New("the listing is cut short")

// A place is a page of a listing, by number or by cursor. The first page has the zero place.
type place struct {
	number        int
	after, cursor string
}

func (p place) numbered() gh.ListOptions { return gh.ListOptions{Page: p.number, PerPage: perPage} }

// A pager reads one page. It builds the address itself, so a Link can lead nowhere else.
type pager[Page any] = func(place) (Page, *gh.Response, error)

// pagesAt is the pager for a listing that go-github's services cannot read.
func pagesAt[Page any](ctx context.Context, r *Repo, path string, query url.Values) pager[Page] {
	query.Set("per_page", strconv.Itoa(perPage))
	return func(at place) (Page, *gh.Response, error) {
		switch {
		case at.after != "":
			query.Set("after", at.after)
		case at.cursor != "":
			query.Set("cursor", at.cursor)
		case at.number != 0:
			query.Set("page", strconv.Itoa(at.number))
		}
		return get[Page](ctx, r, path+"?"+query.Encode())
	}
}

// eachPage follows a listing for as long as visit returns true.
func eachPage[Page any](most int, read pager[Page], visit func(Page) bool) error {
	var at place
	for range most {
		page, response, err := read(at)
		if err != nil || !visit(page) {
			return explain(err)
		}
		if at = (place{response.NextPage, response.After, response.Cursor}); at == (place{}) {
			return nil
		}
	}
	return fmt.Errorf("%w: more than %d pages", errCutShort, most)
}

// list and listIn are collect and collectIn, for an address.
func list[T any](ctx context.Context, r *Repo, path string, query url.Values) ([]T, error) {
	return collect(pagesAt[[]T](ctx, r, path, query))
}

func listIn[T, Page any](ctx context.Context, r *Repo, path string, query url.Values, unwrap func(Page) (items []T, total *int)) ([]T, error) {
	return collectIn(pagesAt[Page](ctx, r, path, query), unwrap)
}

// collect reads the whole of a listing.
func collect[T any](read pager[[]T]) ([]T, error) {
	return collectIn(read, func(page []T) ([]T, *int) { return page, nil })
}

// counted is part of every page that wraps its items in an object.
type counted struct {
	Total *int `json:"total_count"`
}

// collectIn is collect, for pages that unwrap to their items and, if they state it, the total of the listing.
// With errCutShort it returns the items that it did get.
func collectIn[T, Page any](read pager[Page], unwrap func(Page) (items []T, total *int)) ([]T, error) {
	var all []T
	stated, absent := 0, false
	err := eachPage(maxPages, read, func(page Page) bool {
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
