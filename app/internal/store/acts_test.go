package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors/policy"
)

func TestAnActIsStoredSettledAndAuditedOnce(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		act := gate.Act{Verb: gate.Approve, Method: policy.MethodReview, Ref: "7", Claim: "commit", Base: "main", Actor: approver, At: noon}
		check(t, s.Accept(ctx, Delivery{Job: job, Act: &act}))
		act.Seq, act.Outcome, act.Target, act.Digest, act.Findings = 1, gate.Accepted, "main", "digest", []string{"a", "b"}
		check(t, settle(ctx, s, crossing, act))

		replay := act
		replay.Outcome = gate.Pending
		check(t, s.Accept(ctx, Delivery{Job: job, Act: &replay}))
		replay.Outcome = gate.Refused
		if settle(ctx, s, crossing, replay) == nil {
			t.Error("an act was settled twice")
		}
		history, err := s.History(ctx, 1, crossing.Subject)
		check(t, err)
		if diff := cmp.Diff(gate.History{act}, history); diff != "" {
			t.Error(diff)
		}

		another := `REPLACE INTO audit SELECT * FROM audit`
		if IsURL(location) {
			another = `TRUNCATE audit`
		}
		for _, statement := range []string{`UPDATE audit SET reason = 'x'`, `DELETE FROM audit`, another} {
			dbtest.WantError(t, s.db.Exec(ctx, statement), "append-only")
		}
		want := ActEntry(crossing, act)
		want.Seq, want.At = 1, noon
		log := auditLog(t, s, 1)
		if diff := cmp.Diff([]Entry{want}, log); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAPushRevisitsThePushersApprovals(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		check(t, s.Accept(ctx, Delivery{Job: job, Act: &gate.Act{Verb: gate.Approve, Actor: approver}}))
		for _, pusher := range []gate.Person{{ID: 1, Login: "author"}, {ID: approver.ID, Login: approver.Login}} {
			check(t, s.Accept(ctx, Delivery{Job: Job{Repo: job.Repo}, Push: &Push{Source: crossing.Source, Pusher: pusher}}))
		}
		queued, err := sqldb.Column[string](ctx, s.db, `SELECT args ->> 'subject' FROM river_job ORDER BY id`)
		check(t, err)
		if diff := cmp.Diff([]string{"pull/1", "pull/1"}, queued); diff != "" {
			t.Errorf("want a job for the approval and one for the approver's push:\n%s", diff)
		}
	})
}

func TestAReplayedPressDoesNotReturnToTheBranch(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		const branch = gate.Subject("push/topic")
		ctx, s, repo := t.Context(), open(t, location), crossing.Repo
		press := Delivery{
			Job: Job{Repo: repo, Subject: branch},
			Act: &gate.Act{Verb: gate.Approve, Method: policy.MethodButton, Ref: "1", Claim: "run", Actor: approver},
		}
		check(t, s.Accept(ctx, press))
		check(t, s.HandOver(ctx, repo.ID, branch, crossing.Subject, "main"))
		check(t, s.Accept(ctx, press))
		for subject, want := range map[gate.Subject]int{branch: 0, crossing.Subject: 1} {
			history, err := s.History(ctx, repo.ID, subject)
			check(t, err)
			if len(history) != want {
				t.Errorf("%s: got %+v", subject, history)
			}
		}
	})
}
