package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors/policy"
)

func TestPrune(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s, start := t.Context(), open(t, location), time.Now()
		s.now = time.Now
		repo, event := crossing.Repo, Job{Repo: crossing.Repo, Subject: "pull/1", Head: "a"}
		check(t, s.Accept(ctx, Delivery{
			Job: event, Act: &gate.Act{Verb: gate.Approve, Actor: approver},
			Push: &Push{Source: crossing.Source, Pusher: approver, Branch: "topic"}, Deploy: &DeployRequest{Environment: "live", Event: "hash"},
		}))
		check(t, addRun(ctx, s, repo, Run{ExternalID: "run", Head: "a"}, ""))
		check(t, s.Advance(ctx, repo, Advance{Branch: "main", To: "tip"}))
		check(t, s.Watch(ctx, repo, "a", "main", "tip"))
		check(t, s.SaveRelease(ctx, repo, Release{Subject: "pull/1", Head: "a"}))
		check(t, s.AddMerge(ctx, repo, Merge{Subject: "pull/2", Branch: "main"}, nil))
		check(t, s.SavePolicy(ctx, repo.ID, *policy.Default()))
		check(t, s.SaveCancellation(ctx, repo, "a", Cancellation{Run: 1, Stage: Cancelled}))
		check(t, s.Pace(ctx, 1, 600, []Job{event}))
		dbtest.Exec(t, s.db,
			fmt.Sprintf(`INSERT INTO pauses VALUES (1, %d)`, start.UnixMilli()),
			`INSERT INTO queued (job_id, installation, repo_id, head, likeness, lane, behind, asked, due)
				VALUES (1000, 1, 1, '', 'of a job that is gone', 1, 0, 0, `+fmt.Sprint(start.UnixMilli())+`)`,
			// The first is open, the second will be reopened, and the closed ones fill more than a batch.
			fmt.Sprintf(`WITH RECURSIVE pulls (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM pulls WHERE n < %d)
				INSERT INTO comments (repo_id, subject, head, text, needed) SELECT 1, 'pull/' || n, '', '', TRUE FROM pulls`, sqldb.BatchRows+3))
		audit := auditLog(t, s, repo.ID)

		counts := func() map[string]int {
			rows := map[string]int{}
			for _, table := range []string{
				"acts", "pushers", "heads", "runs", "policies", "repos", "branches", "cleared", "watchers", "releases", "merges", "deploys",
				"audit", "river_job", "queued", "paced", "pauses", "cancellations", "comments",
			} {
				rows[table] = dbtest.Count(t, s.db, table)
			}
			return rows
		}
		want := counts()
		for table, rows := range want {
			if rows == 0 {
				t.Errorf("%s is empty, so the test shows nothing of it", table)
			}
		}
		pruneAfter := func(age time.Duration) {
			t.Helper()
			check(t, s.Prune(ctx, start.Add(age)))
			if diff := cmp.Diff(want, counts()); diff != "" {
				t.Errorf("after %s:\n%s", age, diff)
			}
		}
		pruneAfter(time.Minute)
		want["paced"], want["pauses"], want["queued"] = 0, 0, want["river_job"]
		pruneAfter(2 * time.Hour)
		check(t, s.AddHead(ctx, repo.ID, "b", "pull/2"))
		want["heads"]++
		pruneAfter(29 * day)
		want["comments"] = 2
		pruneAfter(31 * day)
		pruneAfter(89 * day)
		want["cancellations"] = 0
		pruneAfter(91 * day)
		pruneAfter(36500 * day)

		kept := auditLog(t, s, repo.ID)
		if diff := cmp.Diff(audit, kept); diff != "" {
			t.Error(diff)
		}
	})
}
