package judge_test

import (
	"crypto/rand"
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// challenge returns what a passkey would be asked to sign for a subject now, and a function that delivers its signature.
func challenge(w *reconciletest.World, subject gate.Subject, head, check string) (sign func(githubtest.User)) {
	w.Helper()
	runs, err := w.Store.LatestRuns(w.Context(), w.Repo.ID, head)
	w.Must(err)
	shown := runs[check].Shown
	shown.Mark, err = w.Store.LastAct(w.Context(), w.Repo.ID)
	w.Must(err)
	return func(user githubtest.User) {
		act := gate.PasskeyAct(rand.Text(), gate.Person{ID: user.ID, Login: user.Login, Human: true}, shown)
		w.Must(w.Store.Accept(w.Context(), store.Delivery{Job: store.Job{Repo: w.KnownAs(w.Repo.FullName()), Subject: subject, Head: head}, Act: &act}))
		w.Drain()
	}
}

func TestAPasskeyGoesThroughTheGate(t *testing.T) {
	t.Parallel()
	const passkeyOnly = "approval: {methods: [passkey]}"
	for name, test := range map[string]struct {
		policy    string
		meanwhile func(*reconciletest.World, *githubtest.Pull)
		want      string
	}{
		"the author's own":  {passkeyOnly, nil, success},
		"not listed":        {"", nil, held},
		"self never":        {"approval: {methods: [passkey], self: never}", nil, held},
		"one of two":        {"approval: {methods: [passkey], count: 2}", nil, held},
		"for someone else":  {"approval: {methods: [passkey], by: ['@maintainer']}", nil, held},
		"revoked meanwhile": {passkeyOnly, func(w *reconciletest.World, p *githubtest.Pull) { w.Settle(w.Comment(p, "/holdgate revoke")) }, held},
		"rejected":          {passkeyOnly, func(w *reconciletest.World, p *githubtest.Pull) { w.Settle(w.Comment(p, "/holdgate reject")) }, held},
		"access lost":       {passkeyOnly, func(w *reconciletest.World, _ *githubtest.Pull) { w.Repo.Grant(w.Author, githubtest.Read) }, held},
		"other changes": {passkeyOnly, func(w *reconciletest.World, p *githubtest.Pull) {
			w.Settle(p.Push(w.Author, githubtest.Files{".envrc": "./other.sh\n"}))
		}, held},
	} {
		t.Run(name, func(t *testing.T) {
			w := reconciletest.NewFullWorld(t, test.policy)
			pull := w.Open("topic", reconciletest.HeldChange)
			w.Drain()
			sign := challenge(w, gate.PullSubject(pull.Number), pull.Head(), "holdgate")
			if test.meanwhile != nil {
				test.meanwhile(w, pull)
			}
			sign(w.Author)
			w.Shows(pull.Head(), "holdgate", test.want)
		})
	}
}

func TestAPushThatNeedsAPasskeyOffersNoButton(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "approval: {methods: [passkey, review]}")
	w.PagesURL = "https://holdgate.example.invalid"
	w.Restart()
	head := w.Repo.Commit(w.Repo.Tip("main"), reconciletest.HeldChange)
	w.Settle(w.Repo.Push(w.Author, "main", head))
	check := w.Shows(head, gate.PushCheck, held)
	if wantText(w, check, "for a passkey", "(https://holdgate.example.invalid/inbox/hold/"); check.Offers("approve") {
		t.Error("the check has a button")
	}
	challenge(w, gate.PushSubject("main"), head, gate.PushCheck)(w.Maintainer)
	w.Shows(head, gate.PushCheck, success)
}
