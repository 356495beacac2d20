package store

import (
	"database/sql"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyCommittedEntriesAreLogged(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		s, ctx := open(t, location), t.Context()
		var log strings.Builder
		s.echo.log = slog.New(slog.NewTextHandler(&log, nil))
		err := s.transact(ctx, func(tx *sql.Tx) error {
			check(t, s.audit(ctx, tx, Entry{Reason: "undone"}))
			return errors.New("on purpose")
		})
		if err == nil || log.Len() > 0 || len(s.echo.uncommitted) > 0 {
			t.Errorf("after a rollback: error %v, log %q, kept %v", err, log.String(), s.echo.uncommitted)
		}
		check(t, s.Audit(ctx, Entry{Reason: "two\nlines"}))
		if got := log.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, "at=2030-01-01T12:00:00.000Z") {
			t.Errorf("log = %q, want one line for the entry", got)
		}
	})
}

func TestReaderFilters(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		s := open(t, location)
		for _, e := range []Entry{
			{RepoID: 1, RepoName: "acme/old", Subject: "pull/1", Head: "a", ActorLogin: "maintainer"},
			{RepoID: 1, RepoName: "acme/new", Subject: "pull/12", Head: "a", Reason: "approved by author (button), maintainer (review)"},
			{RepoID: 1, RepoName: "acme/new", Subject: "group/b:1:main", Head: "b", Reason: "approved by co-maintainer (button)"},
			{RepoID: 1, RepoName: "acme/new", Head: "a"},
			{RepoID: 2, RepoName: "acme-labs/new", Head: "a"},
		} {
			check(t, s.Audit(t.Context(), e))
		}
		check(t, s.Close())
		r, err := OpenReader(t.Context(), location)
		check(t, err)
		defer r.Close()
		for filter, want := range map[Filter][]int64{
			{}:                     {1, 2, 3, 4, 5},
			{Repo: "acme/old"}:     {1, 2, 3, 4},
			{Repo: "ACME"}:         {1, 2, 3, 4},
			{Repo: "acme%"}:        nil,
			{PullRequest: 1}:       {1, 3, 4},
			{Person: "maintainer"}: {1, 2},
			{Until: noon}:          nil,
			{Since: noon, Until: noon.Add(time.Second), Person: "author"}: {2},
		} {
			var got []int64
			check(t, r.Entries(t.Context(), filter, func(e Entry) error {
				got = append(got, e.Seq)
				return nil
			}))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%+v (-want +got):\n%s", filter, diff)
			}
		}
		if _, err := r.db.ExecContext(t.Context(), `DELETE FROM heads`); err == nil {
			t.Error("a Reader can write")
		}
	})
}
