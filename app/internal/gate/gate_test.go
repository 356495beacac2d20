package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

var (
	author     = Person{ID: 1, Login: "author", Human: true}
	maintainer = Person{ID: 2, Login: "maintainer", Human: true}
	second     = Person{ID: 3, Login: "second", Human: true}
)

func heldCase(t *testing.T, policyText string, history ...Act) Case {
	t.Helper()
	rules, err := policy.Parse([]byte(policyText))
	if err != nil {
		t.Fatal(err)
	}
	for i := range history {
		history[i].Seq = int64(i + 1)
	}
	return Case{
		Crossing: Crossing{Open: true, Author: author, Base: "main", Target: "main"},
		Rules:    Rules{Policy: rules},
		Report:   &detectors.Report{Verdict: detectors.Hold, Digest: "now", Findings: []detectors.Finding{{ID: "f", Hold: true}}},
		History:  history,
	}
}

// accepted returns an act made at the given second.
func accepted(verb Verb, method policy.Method, by Person, ref string, second int64) Act {
	return Act{Verb: verb, Method: method, Actor: by, Ref: ref, At: time.Unix(second, 0), Outcome: Accepted, Target: "main", Digest: "now"}
}

func TestSettle(t *testing.T) {
	t.Parallel()
	const button, review, comment = policy.MethodButton, policy.MethodReview, policy.MethodComment
	tests := []struct {
		name    string
		method  policy.Method
		policy  string
		change  func(*Case, *Act, *Facts)
		refusal string
	}{
		{name: "button", method: button},
		{name: "review", method: review},
		{name: "comment", method: comment},
		{"author's button", button, "", func(_ *Case, a *Act, _ *Facts) { a.Actor = author }, ""},
		{"author's review", review, "", func(_ *Case, a *Act, _ *Facts) { a.Actor = author }, "only with the Approve button"},
		{"author under a new login", comment, "", func(_ *Case, a *Act, _ *Facts) { a.Actor.ID = author.ID }, "only with the Approve button"},
		{"pusher's comment", comment, "", func(_ *Case, _ *Act, f *Facts) { f.Pushed = true }, "only with the Approve button"},
		{"self never", button, "approval: {self: never}", func(_ *Case, _ *Act, f *Facts) { f.Pushed = true }, "does not let the author"},
		{"method not allowed", review, "approval: {methods: [button]}", nil, "approval by review"},
		{"bot", button, "", func(_ *Case, a *Act, _ *Facts) { a.Actor.Human = false }, "only a person"},
		{"reader", button, "", func(_ *Case, _ *Act, f *Facts) { f.CanWrite = false }, "write access"},
		{"not listed", button, "", func(_ *Case, _ *Act, f *Facts) { f.Listed = false }, "does not list"},
		{"reader's revocation", comment, "", func(_ *Case, a *Act, f *Facts) { a.Verb, f.CanWrite = Revoke, false }, "write access"},
		{"closed", button, "", func(c *Case, _ *Act, _ *Facts) { c.Open, c.Report, c.Policy = false, nil, nil }, "closed"},
		{"observed", comment, "mode: observe", nil, "nothing is held"},
		{"stale digest", comment, "", func(_ *Case, a *Act, _ *Facts) { a.Claim = "old" }, "stale"},
		{"no digest", comment, "", func(_ *Case, a *Act, _ *Facts) { a.Claim = "" }, "needs the whole digest"},
		{"stale review", review, "", func(_ *Case, _ *Act, f *Facts) { f.Reviewed = "old" }, "stale"},
		{"review for another base", review, "", func(_ *Case, a *Act, _ *Facts) { a.Base = "scratch" }, "another base"},
		{"stale button", button, "", func(_ *Case, _ *Act, f *Facts) { f.Shown.Digest = "old" }, "stale"},
		{"button for another base", button, "", func(_ *Case, _ *Act, f *Facts) { f.Shown.Target = "scratch" }, "another base"},
		{"unknown button", button, "", func(_ *Case, _ *Act, f *Facts) { f.Shown = Shown{} }, "not one that this server offered"},
		{"button from before a revocation", button, "", func(c *Case, _ *Act, _ *Facts) {
			c.History = History{{Seq: 1, Verb: Revoke, Outcome: Accepted}}
		}, "revoked"},
		{"button from after a revocation", button, "", func(c *Case, _ *Act, f *Facts) {
			c.History, f.Shown.Mark = History{{Seq: 1, Verb: Revoke, Outcome: Accepted}}, 1
		}, ""},
		{"review after its dismissal", review, "", func(c *Case, _ *Act, _ *Facts) {
			c.History = History{{Seq: 1, Verb: Dismiss, Ref: "7"}}
		}, "dismissed"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			c := heldCase(t, test.policy)
			act := Act{Seq: 9, Verb: Approve, Method: test.method, Actor: maintainer, Ref: "7", Claim: "now"}
			facts := Facts{Role: Role{Listed: true}, CanWrite: true, Reviewed: "now", Shown: Shown{State: Held, Target: "main", Digest: "now"}}
			if test.change != nil {
				test.change(&c, &act, &facts)
			}
			want := Refused
			if test.refusal == "" {
				want = Accepted
			}
			if got := c.Settle(act, facts); got.Outcome != want || !strings.Contains(got.Reason, test.refusal) {
				t.Errorf("got %s %q, want %s %q", got.Outcome, got.Reason, want, test.refusal)
			}
		})
	}
}

func TestReviewOfACleanChangeIsNoAttempt(t *testing.T) {
	t.Parallel()
	c := heldCase(t, "")
	c.Report = &detectors.Report{Verdict: detectors.Pass}
	act := Act{Verb: Approve, Method: policy.MethodReview, Actor: maintainer}
	if got := c.Settle(act, Facts{}).Outcome; got != Ignored || c.NeedsFacts(act) {
		t.Errorf("got %s, needs facts %t; want it ignored without a look-up", got, c.NeedsFacts(act))
	}
}

func TestDecide(t *testing.T) {
	t.Parallel()
	review := func(by Person, at int64) Act { return accepted(Approve, policy.MethodReview, by, "7", at) }
	comment := func(verb Verb, id string, at int64) Act {
		return accepted(verb, policy.MethodComment, maintainer, id, at)
	}
	event := func(verb Verb, at int64) Act { return accepted(verb, "", author, "7", at) }
	with := func(act Act, change func(*Act)) Act { change(&act); return act }
	tests := []struct {
		name, policy string
		history      []Act
		want         State
	}{
		{"no approval", "", nil, Held},
		{"observe", "mode: observe", nil, Observed},
		{"approved", "", []Act{review(maintainer, 1)}, Released},
		{"refused", "", []Act{with(review(maintainer, 1), func(a *Act) { a.Outcome = Refused })}, Held},
		{"another digest", "", []Act{with(review(maintainer, 1), func(a *Act) { a.Digest = "old" })}, Held},
		{"another target", "", []Act{with(review(maintainer, 1), func(a *Act) { a.Target = "scratch" })}, Held},
		{"one person twice", "approval: {count: 2}", []Act{review(maintainer, 1), comment(Approve, "8", 2)}, Held},
		{"two people", "approval: {count: 2}", []Act{review(maintainer, 1), review(second, 2)}, Released},
		{"method since dropped", "approval: {methods: [button]}", []Act{review(maintainer, 1)}, Held},
		{"dismissed", "", []Act{review(maintainer, 1), event(Dismiss, 2)}, Held},
		{"dismissal spares a comment of the same id", "", []Act{comment(Approve, "7", 1), event(Dismiss, 2)}, Released},
		{"revoked", "", []Act{review(second, 1), comment(Revoke, "8", 2)}, Held},
		{"refused revocation", "", []Act{review(second, 1), with(comment(Revoke, "8", 2), func(a *Act) { a.Outcome = Refused })}, Released},
		{"approved after a revocation", "", []Act{comment(Revoke, "9", 1), comment(Approve, "10", 1)}, Released},
		{"delivered after its revocation", "", []Act{comment(Revoke, "8", 2), review(second, 1)}, Held},
		{"delivered after its revocation of the same second", "", []Act{comment(Revoke, "10", 1), comment(Approve, "9", 1)}, Held},
		{"closed and reopened", "", []Act{review(second, 1), event(Close, 1), event(Reopen, 1)}, Held},
		{"closing lost", "", []Act{review(second, 1), event(Reopen, 1)}, Held},
		{"delivered after the reopening", "", []Act{event(Close, 2), event(Reopen, 3), review(second, 1)}, Held},
		{"made while closed", "", []Act{event(Close, 1), event(Reopen, 3), review(second, 2)}, Held},
		{"pressed between two closings, of which one is lost", "", []Act{
			event(Close, 1), with(review(second, 3), func(a *Act) { a.Method, a.At = policy.MethodButton, time.Time{} }), event(Reopen, 5),
		}, Held},
		{"reopening delivered late", "", []Act{event(Close, 1), review(second, 3), event(Reopen, 2)}, Released},
	}
	roles := map[int64]Role{maintainer.ID: {Listed: true}, second.ID: {Listed: true}}
	for _, test := range tests {
		if got := heldCase(t, test.policy, test.history...).Decide(roles).State; got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestDecideExplainsItself(t *testing.T) {
	t.Parallel()
	old := accepted(Approve, policy.MethodButton, second, "1", 1)
	old.Digest, old.Findings = "old", []string{"seen"}
	c := heldCase(t, "", old, accepted(Approve, policy.MethodReview, maintainer, "2", 2))
	got := c.Decide(map[int64]Role{maintainer.ID: {Listed: true, Pushed: true}})
	if got.State != Held || len(got.Refusals) != 1 || !strings.Contains(got.Refusals[0].Reason, "pushed") {
		t.Errorf("an approver who turns out to have pushed: got %+v", got)
	}
	if diff := cmp.Diff([]string{"seen"}, got.ApprovedBefore); diff != "" {
		t.Error(diff)
	}
}

func TestCheckName(t *testing.T) {
	t.Parallel()
	rules := heldCase(t, `branches: ["release/*", "trunk"]`).Policy
	for target, want := range map[string]string{"trunk": "holdgate", "release/1": "holdgate (release/*)", "main": "holdgate (main)"} {
		if got := CheckName(target, "trunk", rules); got != want {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
}

func TestAuthorIsKnownByLoginWhereTheIDIsMissing(t *testing.T) {
	t.Parallel()
	c := heldCase(t, "")
	c.Author = Person{Login: "Author"}
	for person, want := range map[Person]Outcome{author: Refused, maintainer: Accepted} {
		act := Act{Verb: Approve, Method: policy.MethodComment, Claim: "now", Actor: person}
		if got := c.Settle(act, Facts{Role: Role{Listed: true}, CanWrite: true}).Outcome; got != want {
			t.Errorf("%s: got %q, want %q", person.Login, got, want)
		}
	}
}
