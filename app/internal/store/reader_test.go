package store

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

func TestReaderFilters(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		s := open(t, location)
		changes := func(severity detectors.Severity, path string, gains ...detectors.Gain) *detectors.Report {
			return &detectors.Report{Findings: []detectors.Finding{{Hold: true, Severity: severity, Path: path, Gains: gains}}}
		}
		long := strings.Repeat("folder/", 50) + "setup.sh"
		for _, e := range []Entry{
			{RepoID: 1, RepoName: "acme/old", Subject: "pull/1", Head: "a", ActorLogin: "maintainer", Action: "approve", BySelf: true, Digest: "1",
				Report: changes(detectors.High, ".github/workflows/CI.yml", detectors.Gain{Access: detectors.Access{Kind: "secret", Name: "NPM_TOKEN"}})},
			{RepoID: 1, RepoName: "acme/new", Subject: "pull/12", Head: "a", Approvers: []string{"Author", "maintainer"}, Digest: "1"},
			{RepoID: 1, RepoName: "acme/new", Subject: "group/b:1:main", Head: "b", Approvers: []string{"co-maintainer"}, Digest: "2", Report: changes(detectors.Low, long)},
			{RepoID: 1, RepoName: "acme/new", Head: "a"},
			{RepoID: 2, RepoName: "acme-labs/new", Head: "a", Digest: "1", Report: changes(detectors.Critical, "setup.sh")},
		} {
			check(t, s.Audit(t.Context(), e))
		}
		check(t, s.Close())
		r := openReader(t, location)
		named := func(name string) []int64 { return dbtest.Must(r.ReposNamed(t.Context(), name))(t) }
		for filter, want := range map[*Filter][]int64{
			{Repos: named("")}:         {1, 2, 3, 4, 5},
			{Repos: named("acme/old")}: {1, 2, 3, 4},
			{Repos: named("ACME")}:     {1, 2, 3, 4},
			{Repos: named("acme%")}:    nil,
			{Repos: []int64{2, 3}}:     {5},
			{PullRequest: 1}:           {1, 3, 4},
			{Person: "maintainer"}:     {1, 2},
			{Until: noon}:              nil,
			{Since: noon, Until: noon.Add(time.Second), Person: "author"}: {2},
			{Action: "approve"}:                      {1},
			{Self: true}:                             {1},
			{Severity: detectors.High}:               {1, 2, 5},
			{Severity: detectors.Low}:                {1, 2, 3, 5},
			{Gain: detectors.Access{Kind: "secret"}}: {1, 2},
			{Gain: detectors.Access{Kind: "secret", Name: "npm_token"}}: {1, 2},
			{Gain: detectors.Access{Kind: "secret", Name: "NPM"}}:       nil,
			{Gain: detectors.Access{Kind: "runner"}}:                    nil,
			{Path: ".github"}:                                           {1, 2},
			{Path: ".git"}:                                              nil,
			{Path: "**/ci.{yml,yaml}"}:                                  {1, 2},
			{Path: "**/*.sh"}:                                           {3, 5},
			{Path: "*.sh"}:                                              {5},
			{Path: long}:                                                {3},
			{Path: "setup.sh", Person: "'?"}:                            nil,
		} {
			var latest []int64
			for _, e := range slices.Backward(dbtest.Must(r.Latest(t.Context(), *filter, 0, 2))(t)) {
				latest = append(latest, e.Seq)
			}
			if !slices.Equal(latest, want[max(0, len(want)-2):]) {
				t.Errorf("%+v: the latest are %v of %v", filter, latest, want)
			}
			var got []int64
			check(t, r.Entries(t.Context(), *filter, func(e Entry) error {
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
