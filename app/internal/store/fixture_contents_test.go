package store

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

var fixtureRepo = gate.Repo{ID: 1, Installation: 1, Name: "acme/widgets", DefaultBranch: "main", URL: "https://example.invalid/acme/widgets"}

// fill gives every table a row for a repository, and queues a job of every shape.
// Later versions read old fixtures by these keys: add to them, and change none.
func fill(t *testing.T, s *Store, repo gate.Repo) {
	ctx, author := t.Context(), gate.Person{ID: 1, Login: "author", Human: true}
	pull := gate.Crossing{Repo: repo, Subject: "pull/1", Head: "head", Source: gate.NewSource(repo.ID, "topic"), Target: "main"}
	runID := fmt.Sprint("run-", repo.ID)

	// A job that has met a rate limit, which is over.
	check(t, s.Enqueue(ctx, Job{Repo: repo, Head: "limited"}))
	_, err := s.Step(ctx, func(n int) int { return n - 1 }, func(context.Context, Job) error {
		return Wait{Until: time.Now(), Installation: true, Cause: errors.New("rate limit")}
	})
	check(t, err)

	review := gate.Act{Verb: gate.Approve, Method: policy.MethodReview, Ref: "7", Claim: "head", Base: "main", Actor: approver, At: noon}
	for _, d := range []Delivery{
		{Job: Job{Subject: "push/topic", Head: "head"}, Push: &Push{Source: pull.Source, Pusher: author, Branch: "topic", Before: "before"}},
		{Job: Job{Subject: "pull/1", Head: "head"}, Act: &review},
		{Job: Job{Subject: "pull/2", Head: "other", Republish: true}, Act: &gate.Act{Verb: gate.Revoke, Method: policy.MethodComment, Ref: "8", Actor: approver}},
		{Job: Job{Head: "ran", Runs: true}},
		{Job: Job{Run: 94}, Deploy: &DeployRequest{Environment: "production", Event: "event"}},
	} {
		d.Job.Delivery, d.Job.Repo, d.Job.Received = "delivery", repo, noon
		check(t, s.Accept(ctx, d))
	}
	history, err := s.History(ctx, repo.ID, pull.Subject)
	check(t, err)
	review.Seq, review.Outcome, review.Target, review.Digest, review.Findings = history[0].Seq, gate.Accepted, "main", "digest", []string{"a", "b"}
	check(t, errors.Join(
		settle(ctx, s, pull, review),
		addRun(ctx, s, repo, Run{
			Shown:      gate.Shown{State: gate.Held, Target: "main", Digest: "digest", Mark: review.Seq},
			ExternalID: runID, Head: "head", Name: "holdgate", Subject: pull.Subject, Fingerprint: "fingerprint",
		}, "approved by maintainer (review)", "maintainer"),
		s.ConfirmRun(ctx, repo.ID, runID, 71),
		s.SavePolicy(ctx, repo.ID, *dbtest.Must(policy.Parse([]byte(everySetting)))(t)),
		s.Advance(ctx, repo, Advance{Branch: "main", To: "first"}),
		s.Advance(ctx, repo, Advance{Branch: "main", From: "first", To: "merged", Grounds: Entry{Reason: "nothing is held"}}),
		s.SaveSweep(ctx, repo.ID, "main", Sweep{Tip: "merged", Cleared: "first"}),
		s.Watch(ctx, repo, "watching", "main", "merged"),
		s.SaveRelease(ctx, repo, Release{Subject: pull.Subject, Head: "head", Target: "main", Mark: review.Seq, Findings: review.Findings}),
		s.AddMerge(ctx, repo, Merge{Subject: "pull/3", Branch: "main", Commit: "merged", Author: author, Approved: []string{"c"}},
			&Entry{RepoID: repo.ID, RepoName: repo.Name, Subject: "pull/3", Action: "merge", Outcome: "bypassed", ActorID: approver.ID, ActorLogin: approver.Login}),
		s.TieDeploys(ctx, repo.ID, 94, "head", pull.Source, []string{"production", "staging"}),
		s.SaveCancellation(ctx, repo, "head", Cancellation{Run: 95, Attempt: 1, Stage: Cancelled}),
		s.DraftComment(ctx, Job{Task: TaskComment, Repo: repo, Subject: pull.Subject}, Comment{Head: "head", Text: "It's held:\n\\ “café” 🔒", Needed: true}),
		s.ConfirmComment(ctx, repo.ID, pull.Subject, 72, "An earlier text"),
		s.Enqueue(ctx, Job{Task: TaskInstall, Repo: gate.Repo{Installation: repo.Installation}}),
		s.Enqueue(ctx, Job{Task: TaskSurvey, Repo: repo}),
		s.EnqueueAt(ctx, Job{Repo: repo, Head: "later"}, noon.AddDate(100, 0, 0)),
		s.Pace(ctx, repo.Installation, 1, []Job{{Repo: repo, Subject: "pull/4"}}),
		s.Enqueue(ctx, Job{Task: TaskRedeliver}),
		s.Enqueue(ctx, Job{Repo: repo, Head: "strayed", Stray: 70, Check: "holdgate"}),
		s.SaveRepo(ctx, repo),
		s.SaveBasis(ctx, repo.ID, Basis{Subject: pull.Subject, Head: "head", Route: "route", FloorHash: "floor"}),
		s.SaveRedelivery(ctx, "guid", Redelivery{Asks: 2, AskedAt: noon, GivenUp: true}),
		s.SettleDeliveries(ctx, noon, noon),
		s.db.Exec(ctx, `INSERT INTO crashes (likeness, server, head, found_at) VALUES ($1, 'server', 'head', 0)`, runID),
		s.BeginScan(ctx, Scan{Repo: repo.ID, Head: "head", Engine: "engine"}),
	))
	fillRollout(t, s, repo)
	s.Derived(repo.ID).Save(ctx, "key", []byte("\x00\xff"))
	dbtest.Must(s.ClaimRound(ctx, Job{Task: TaskHeal}, noon, time.Minute))(t)
}

// fillRollout adds what version 1 does not have.
func fillRollout(t *testing.T, s *Store, repo gate.Repo) {
	ctx, key := t.Context(), fmt.Sprint("key-", repo.ID)
	pull := gate.Crossing{Repo: repo, Subject: "pull/5", Head: "rejected", Target: "main", Author: gate.Person{Login: "author"}}
	report := &detectors.Report{Verdict: detectors.Hold, Digest: "refused", Findings: []detectors.Finding{{
		ID: "d", Hold: true, Severity: detectors.High, Path: ".envrc", Gains: []detectors.Gain{{Access: detectors.Access{Kind: "secret", Name: "TOKEN"}}},
	}}}
	no := gate.Act{Verb: gate.Reject, Method: policy.MethodComment, Ref: "9", Actor: approver, At: noon, Note: "not this"}
	check(t, s.Accept(ctx, Delivery{Job: Job{Repo: repo, Subject: pull.Subject}, Act: &no}))
	no.Seq, no.Outcome, no.Digest = dbtest.Must(s.LastAct(ctx, repo.ID))(t), gate.Accepted, report.Digest
	entry := ActEntry(pull, no)
	entry.Report, entry.BySelf = report, true
	passkey := Passkey{ID: key, Fingerprint: key, Owner: approver, Label: "laptop", Credential: "{}", State: Enrolled}
	check(t, errors.Join(
		s.Settle(ctx, Settlement{Crossing: pull, Act: no, Entry: entry, Rejects: []gate.Rejection{{Act: no, ForPolicy: true, Barred: []int64{1}}}}),
		s.SaveHold(ctx, repo.ID, HoldDetails{
			Subject: "pull/1", Head: "head", Target: "main", Digest: "digest", Check: "holdgate", Title: "A title", Author: "author", Severity: detectors.High,
			Headline: "A headline", People: []string{"author"}, Needs: []HoldNeed{{OfFloor: true, Rules: policy.Default().Approval, Given: []string{"maintainer"}}},
			Rejections: []HoldRejection{{Login: "maintainer", Note: "not this", IsEarlier: true}},
		}),
		s.StartSession(ctx, Session{ID: key, Person: approver, Ends: noon.Add(time.Hour)}),
		s.AddChallenge(ctx, Challenge{ID: key, Session: key, Purpose: "{}", Ends: noon}),
		s.Enrol(ctx, passkey),
		s.MovePasskey(ctx, passkey, Confirmed, "the operator"),
	))
}

// contents is what the store says of a database that fill has filled.
type contents struct {
	Repos         []KnownRepo
	Bases         map[gate.Subject][]Basis
	Redelivery    Redelivery
	Delivered     time.Time
	Settled       gate.History
	Pending       gate.History
	Pushers       []gate.Person
	Subjects      []gate.Subject
	Runs          map[string]Run
	Policy        *policy.Policy
	Main, Topic   Branch
	Cleared       map[string]string
	Sweep         Sweep
	Releases      []Release
	Merges        []Merge
	Deploys       []fixtureDeploy
	Cancellations []Cancellation
	Comment       Comment
	Holds         []Hold
	WaitingRuns   []WaitingRun
	Audit         []Entry
	Jobs          []string
	Rejections    []gate.Rejection
	Report        []detectors.Finding
	Session       Session
	Passkeys      []Passkey
}

// A fixtureDeploy also has the field by which version 1 knew the Insistence.
type fixtureDeploy struct {
	Deploy
	Doubt string
}

// readContents leaves Jobs empty. It wakes the watchers, which then show as jobs.
func readContents(t *testing.T, s *Store, location string) contents {
	ctx, repo := t.Context(), fixtureRepo.ID
	r := openReader(t, location)
	all := contents{
		Repos:         dbtest.Must(s.ReposOf(ctx, fixtureRepo.Installation))(t),
		Bases:         dbtest.Must(s.Bases(ctx, repo))(t),
		Redelivery:    dbtest.Must(s.Redelivery(ctx, "guid"))(t),
		Delivered:     dbtest.Must(s.DeliveriesSettled(ctx))(t),
		Settled:       dbtest.Must(s.History(ctx, repo, "pull/1"))(t),
		Pending:       dbtest.Must(s.History(ctx, repo, "pull/2"))(t),
		Pushers:       dbtest.Must(s.Pushers(ctx, repo, gate.NewSource(repo, "topic")))(t),
		Runs:          dbtest.Must(s.LatestRuns(ctx, repo, "head"))(t),
		Policy:        dbtest.Must(s.LastValidPolicy(ctx, repo, policy.Default()))(t),
		Main:          dbtest.Must(s.Branch(ctx, repo, "main"))(t),
		Topic:         dbtest.Must(s.Branch(ctx, repo, "topic"))(t),
		Cleared:       dbtest.Must(s.ClearedOn(ctx, repo, "merged"))(t),
		Sweep:         dbtest.Must(s.LastSweep(ctx, repo, "main"))(t),
		Releases:      dbtest.Must(s.Releases(ctx, repo, "head"))(t),
		Merges:        dbtest.Must(s.MergesAs(ctx, repo, "main", "merged"))(t),
		Cancellations: dbtest.Must(s.Cancellations(ctx, repo, "head"))(t),
		Comment:       dbtest.Must(s.Comment(ctx, repo, "pull/1"))(t),
		Holds:         dbtest.Must(r.holds(ctx, nil))(t),
		WaitingRuns:   dbtest.Must(r.waitingRuns(ctx, nil))(t),
		Audit:         auditLog(t, s, repo),
		Rejections:    dbtest.Must(s.Rejections(ctx, repo))(t),
		Report:        dbtest.Must(r.Report(ctx, repo, "refused"))(t),
		Passkeys:      dbtest.Must(r.Passkeys(ctx, 0))(t),
	}
	var err error
	all.Session, _, err = s.Session(ctx, "key-1")
	check(t, err)
	for _, head := range dbtest.Must(s.HeadsAt(ctx, repo, "head"))(t) {
		all.Subjects = append(all.Subjects, head.Subject)
	}
	for _, d := range dbtest.Must(s.Deploys(ctx, repo, "head"))(t) {
		all.Deploys = append(all.Deploys, fixtureDeploy{d, d.Insistence.About})
	}
	check(t, s.Accept(ctx, Delivery{Job: Job{Repo: fixtureRepo}, Wakes: "main"}))
	return all
}

// everySetting is a policy in which nothing has its default.
const everySetting = `
mode: observe
profile: strict
strict_for: [bots]
hold: ["infra/**"]
allow: [{paths: ["docs/**"], rules: [agent/instructions], reason: prose}]
routine: {action_bumps: 7d}
approval: {by: ["@maintainer", "@acme/security"], count: 2, methods: [review], self: never}
branches: ["release/*"]
comment: false
ci: {cancel: false, approve_forks: true}
deploy: {always: [production]}
`
