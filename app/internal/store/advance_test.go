package store

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

func TestAClearedTipMovesOnlyFromWhereItIs(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s, repo := t.Context(), open(t, location), crossing.Repo
		for _, before := range []string{"a", "later"} {
			check(t, s.Accept(ctx, Delivery{Job: Job{Repo: repo}, Push: &Push{Branch: "main", Before: before}}))
		}
		check(t, s.Advance(ctx, repo, Advance{Branch: "main", To: "a"}))
		check(t, s.Watch(ctx, repo, "early", "main", "a"))
		check(t, s.Advance(ctx, repo, Advance{Branch: "main", From: "a", To: "b"}))
		check(t, s.Watch(ctx, repo, "late", "main", "a"))
		for _, from := range []string{"", "a"} {
			if err := s.Advance(ctx, repo, Advance{Branch: "main", From: from, To: "c"}); !errors.Is(err, ErrMoved) {
				t.Errorf("from %q: got %v", from, err)
			}
		}
		check(t, s.ForgetOrigin(ctx, repo.ID, "main"))

		branch, err := s.Branch(ctx, repo.ID, "main")
		check(t, err)
		if want := (Branch{Seen: true, Origin: "a", First: "a", Cleared: "b"}); branch != want {
			t.Errorf("got %+v, want %+v", branch, want)
		}
		for commit, want := range map[string]map[string]string{"a": {"main": ""}, "b": {"main": "a"}, "c": {}} {
			got, err := s.ClearedOn(ctx, repo.ID, commit)
			check(t, err)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %s", commit, diff)
			}
		}
		woken, err := sqldb.Column[string](ctx, s.db, `SELECT COALESCE(args ->> 'head', args ->> 'task') FROM river_job ORDER BY id`)
		check(t, err)
		if diff := cmp.Diff([]string{"sweep", "early", "late"}, woken); diff != "" {
			t.Error(diff)
		}
	})
}
