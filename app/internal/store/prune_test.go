package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
)

func TestPrune(t *testing.T) {
	t.Parallel()
	eachDatabase(t, func(t *testing.T, location string) {
		ctx, q, start := t.Context(), newQueueRig(t, location), time.Now()
		repo, event := crossing.Repo, Job{Repo: crossing.Repo, Subject: "pull/1", Head: "a"}
		check(t, q.Accept(ctx, Delivery{
			Job: event, Act: &gate.Act{Kind: gate.Approve, Actor: approver},
			Push: &Push{Source: crossing.Source, Pusher: approver, Branch: "topic"}, Deploy: &DeployRequest{Environment: "live", Event: "hash"},
		}))
		check(t, q.AddRun(ctx, repo, Run{ExternalID: "run", Head: "a"}, ""))
		check(t, q.Advance(ctx, repo, Advance{Branch: "main", To: "tip"}))
		check(t, q.Watch(ctx, repo, "a", "main", "tip"))
		check(t, q.SaveRelease(ctx, repo.ID, Release{Subject: "pull/1", Head: "a"}))
		check(t, q.AddMerge(ctx, repo, Merge{Subject: "pull/2", Branch: "main"}, nil))
		check(t, q.SavePolicy(ctx, repo.ID, needing(1)))
		check(t, q.SaveCancellation(ctx, repo, "a", Cancellation{Run: 1, Stage: Cancelled}))
		check(t, q.Pace(ctx, 1, burstCalls, []Job{event}))
		_, err := q.pause(ctx, 1, start)
		check(t, err)
		q.exec(
			`INSERT INTO queued VALUES (1000, 1, 1, '', 'of a job that is gone', 1, 0, 0, `+fmt.Sprint(start.UnixMilli())+`)`,
			// The first is open, the second will be reopened, and the closed ones fill more than a batch.
			fmt.Sprintf(`WITH RECURSIVE pulls (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM pulls WHERE n < %d)
				INSERT INTO comments (repo_id, subject, head, text, needed) SELECT 1, 'pull/' || n, '', '', TRUE FROM pulls`, batchRows+3))
		audit, err := q.AuditLog(ctx, repo.ID)
		check(t, err)

		counts := func() map[string]int {
			rows := map[string]int{}
			for _, table := range []string{
				"acts", "pushers", "heads", "runs", "policies", "repos", "branches", "cleared", "watchers", "releases", "merges", "deploys",
				"audit", "river_job", "queued", "paced", "pauses", "cancellations", "comments",
			} {
				rows[table] = q.count(table)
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
			check(t, q.Prune(ctx, start.Add(age)))
			if diff := cmp.Diff(want, counts()); diff != "" {
				t.Errorf("after %s:\n%s", age, diff)
			}
		}
		pruneAfter(time.Minute)
		want["paced"], want["pauses"], want["queued"] = 0, 0, want["river_job"]
		pruneAfter(2 * time.Hour)
		check(t, q.AddHead(ctx, repo.ID, "b", "pull/2"))
		want["heads"]++
		pruneAfter(29 * day)
		want["comments"] = 2
		pruneAfter(31 * day)
		pruneAfter(89 * day)
		want["cancellations"] = 0
		pruneAfter(91 * day)
		pruneAfter(36500 * day)

		kept, err := q.AuditLog(ctx, repo.ID)
		check(t, err)
		if diff := cmp.Diff(audit, kept); diff != "" {
			t.Error(diff)
		}
	})
}
