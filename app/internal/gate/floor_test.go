package gate

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

func TestEachSideReleasesWhatItHolds(t *testing.T) {
	t.Parallel()
	const both, observe = detectors.ByBoth, "mode: observe"
	own, floor, either := Role{Listed: true}, Role{ListedByFloor: true}, Role{Listed: true, ListedByFloor: true}
	for _, test := range []struct {
		name, policy, floor string
		heldBy              detectors.Holder
		approvers           []Role
		want                State
	}{
		{"policy's approver alone", "", "", both, []Role{own}, Held},
		{"floor's approver alone", "", "", both, []Role{floor}, Held},
		{"one for each", "", "", both, []Role{own, floor}, Released},
		{"one for both", "", "", both, []Role{either}, Released},
		{"only the floor holds", "", "", detectors.ByFloor, []Role{floor}, Released},
		{"only the policy holds", "", "", detectors.ByPolicy, []Role{own}, Released},
		{"floor's count", "", "approval: {count: 2}", both, []Role{either, own}, Held},
		{"floor's count reached", "", "approval: {count: 2}", both, []Role{either, floor}, Released},
		{"floor's methods", "", "approval: {methods: [review]}", both, []Role{either}, Held},
		{"floor's self", "", "approval: {self: never}", both, []Role{{Listed: true, ListedByFloor: true, Pushed: true}}, Held},
		{"stand-in", "", "", both, []Role{{StandsIn: true}}, Held},
		{"stand-in short of the floor's count", "", "approval: {count: 2}", both, []Role{{StandsIn: true, ListedByFloor: true}}, Held},
		{"stand-in and the floor's approver", "", "", both, []Role{{StandsIn: true}, floor}, Released},
		{"policy observes", observe, "", detectors.ByFloor, []Role{own}, Held},
		{"floor observes", "", observe, detectors.ByPolicy, []Role{floor}, Held},
		{"both observe", observe, observe, both, nil, Observed},
	} {
		var history []Act
		roles := map[int64]Role{}
		for i, role := range test.approvers {
			person := []Person{maintainer, second}[i]
			history, roles[person.ID] = append(history, accepted(Approve, policy.MethodButton, person, "7", 1)), role
		}
		c := heldCase(t, test.policy, history...)
		c.Floor, c.Report.Findings[0].HeldBy = heldCase(t, test.floor).Policy, test.heldBy
		if got := c.Decide(roles).State; got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestADeployWaitsForThoseWhoInsist(t *testing.T) {
	t.Parallel()
	for alwaysOnly, want := range map[bool]State{true: Released, false: Held} {
		c := heldCase(t, "deploy: {always: [Main]}", accepted(Approve, policy.MethodButton, maintainer, "7", 1))
		c.Report = &detectors.Report{Verdict: detectors.Pass, Digest: "now"}
		c.Floor, c.Insistence.Cause = policy.Default(), map[bool]Cause{true: AlwaysWaits, false: RunIsUnread}[alwaysOnly]
		if got := c.Decide(map[int64]Role{maintainer.ID: {Listed: true}}).State; got != want {
			t.Errorf("always only %t: got %s, want %s", alwaysOnly, got, want)
		}
	}
}

func TestAReleaseWithoutTheFloorDoesNotCoverItsHold(t *testing.T) {
	t.Parallel()
	report := heldCase(t, "").Report
	without := HeldIDs(report)
	report.Findings[0].HeldBy = detectors.ByBoth
	if Covers(without, report) || !Covers(HeldIDs(report), report) {
		t.Error("want the hold covered by the floor's release, and by no other")
	}
}

func TestWithFloor(t *testing.T) {
	t.Parallel()
	const loose, observe = "ci: {cancel: false, approve_forks: true}\n", "mode: observe\n"
	for _, test := range []struct {
		policy, floor string
		want          policy.CI
	}{
		{loose, "", policy.CI{Cancel: true}},
		{"", loose, policy.CI{Cancel: true}},
		{loose, loose, policy.CI{ApproveForks: true}},
		{loose, observe, policy.CI{ApproveForks: true}},
		{loose + observe, loose, policy.CI{}},
	} {
		joint := WithFloor(heldCase(t, test.policy+"branches: [a]").Policy, heldCase(t, test.floor+"branches: [b]").Policy)
		if diff := cmp.Diff(test.want, joint.CI) + cmp.Diff([]string{"b", "a"}, joint.Branches); diff != "" {
			t.Errorf("policy %q, floor %q:\n%s", test.policy, test.floor, diff)
		}
	}
}
