package store

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

func TestReaderFilters(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		s := open(t, location)
		for _, e := range []Entry{
			{RepoID: 1, RepoName: "acme/old", Subject: "pull/1", Head: "a", ActorLogin: "maintainer"},
			{RepoID: 1, RepoName: "acme/new", Subject: "pull/12", Head: "a", Approvers: []string{"Author", "maintainer"}},
			{RepoID: 1, RepoName: "acme/new", Subject: "group/b:1:main", Head: "b", Approvers: []string{"co-maintainer"}},
			{RepoID: 1, RepoName: "acme/new", Head: "a"},
			{RepoID: 2, RepoName: "acme-labs/new", Head: "a"},
		} {
			check(t, s.Audit(t.Context(), e))
		}
		check(t, s.Close())
		r := openReader(t, location)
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
		if _, err := sqldb.Column[string](t.Context(), r.db, `DELETE FROM heads RETURNING head`); err == nil {
			t.Error("a Reader can write")
		}
	})
}

func TestAReaderRefusesAnotherDatabase(t *testing.T) {
	t.Parallel()
	_, err := OpenReader(t.Context(), pgtest.New(t))
	dbtest.WantError(t, err, "is not a holdgate database")
}
