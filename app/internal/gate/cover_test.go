package gate

import (
	"slices"
	"testing"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

func TestCoversNeedsEveryHoldAndNoNotice(t *testing.T) {
	t.Parallel()
	report := &detectors.Report{Findings: []detectors.Finding{{ID: "a", Hold: true}, {ID: "b", Hold: true}, {ID: "notice"}}}
	if Covers(nil, report) || Covers([]string{"a", "notice"}, report) || !Covers([]string{"c", "b", "a"}, report) {
		t.Error("want cover from a and b together, and from nothing less")
	}
}

func TestInsistsAndCovered(t *testing.T) {
	t.Parallel()
	clean := &detectors.Report{Verdict: detectors.Pass, Digest: "now"}
	press := accepted(Approve, policy.MethodButton, maintainer, "1", 0)
	for name, test := range map[string]struct {
		policy string
		change func(*Case)
		want   State
	}{
		"insists":           {"", func(c *Case) { c.Report, c.Insistence.Cause = clean, RunIsUnread }, Held},
		"insists, approved": {"", func(c *Case) { c.Report, c.Insistence.Cause, c.History = clean, RunIsUnread, History{press} }, Released},
		"insists, observed": {"mode: observe", func(c *Case) { c.Report, c.Insistence.Cause = clean, RunIsUnread }, Observed},
		"covered":           {"", func(c *Case) { c.Covered = true }, Released},
		"covered and clean": {"", func(c *Case) { c.Report, c.Covered = clean, true }, Passed},
	} {
		c := heldCase(t, test.policy)
		test.change(&c)
		if got := c.Decide(map[int64]Role{maintainer.ID: {Listed: true}}).State; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestButtonOnlyGivesAuthorsNoNewWay(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]policy.Self{"": policy.SelfButton, "approval: {methods: [review]}": policy.SelfNever} {
		got := undiscussed(heldCase(t, text).Policy).Approval
		if got.Self != want || !slices.Equal(got.Methods, []policy.Method{policy.MethodButton}) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestWithdrawnSince(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		act  Act
		want bool
	}{
		{Act{Seq: 2, Verb: Close}, false},
		{Act{Seq: 2, Verb: Revoke, Outcome: Refused}, false},
		{Act{Seq: 1, Verb: Revoke, Outcome: Accepted}, false},
		{Act{Seq: 2, Verb: Revoke, Outcome: Pending}, true},
		{Act{Seq: 2, Verb: Dismiss}, true},
		{Act{Seq: 2, Verb: Reopen}, true},
	} {
		if got := (History{test.act}).WithdrawnSince(1); got != test.want {
			t.Errorf("%+v: got %v", test.act, got)
		}
	}
}
