package policy_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors/policy"
)

const trial = `
mode: observe
enforce: [acme/Widgets, "labs/*"]
hold: [infra]
approval: {by: ["@acme/security"], count: 2}
allow:
  - {paths: "docs/**", repos: acme/widgets}
  - {paths: "**", up_to: low}
`

func TestARepositoryReplacesTheDefaultsLeafByLeaf(t *testing.T) {
	defaults, err := policy.ParseDefaults([]byte(trial))
	if err != nil {
		t.Fatal(err)
	}
	p, err := defaults.Parse("acme/widgets", []byte("approval: {count: 1}\nhold: [deploy]\nallow: [samples/**]\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := policy.Default().Approval
	want.By = []policy.Approver{{Account: "acme", Team: "security"}}
	if diff := cmp.Diff(want, p.Approval); diff != "" {
		t.Error(diff)
	}
	if !p.InheritsHold("infra/main.tf") || !p.Holds("deploy/x") || p.InheritsHold("deploy/x") {
		t.Errorf("got holds %q, of which %d are inherited", p.Hold, p.Inherited.Holds)
	}
	for path, isInherited := range map[string]bool{"docs/a": true, "samples/a": false} {
		if entry, ok := p.Allowance(path, "rule", ""); !ok || entry.IsInherited != isInherited {
			t.Errorf("%s: got %+v", path, entry)
		}
	}
	if again := defaults.For("acme/widgets"); again.Approval.Count != 2 || len(again.Hold) != 1 || len(again.Allow) != 2 {
		t.Errorf("the defaults have changed: %+v", again)
	}
}

func TestEnforceAndReposGoByTheRepository(t *testing.T) {
	defaults, err := policy.ParseDefaults([]byte(trial))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		repo, own  string
		mode       policy.Mode
		allowsDocs bool
	}{
		{"ACME/widgets", "", policy.ModeEnforce, true},
		{"acme/widgets", "mode: observe", policy.ModeObserve, true},
		{"acme/gadgets", "", policy.ModeObserve, false},
		{"acme/gadgets", "mode: enforce", policy.ModeEnforce, false},
		{"labs/any", "", policy.ModeEnforce, false},
		{"", "", policy.ModeEnforce, false},
	} {
		p, err := defaults.Parse(test.repo, []byte(test.own))
		if err != nil {
			t.Fatal(err)
		}
		if _, allowed := p.Allows("docs/a", "rule"); p.Mode != test.mode || allowed != test.allowsDocs {
			t.Errorf("%+v: got %s and %t", test, p.Mode, allowed)
		}
	}
}

func TestOnlyAnOperatorNamesRepositories(t *testing.T) {
	const entry = `allow: [{paths: "**", repos: acme/widgets}]`
	for _, text := range []string{entry, "enforce: [acme/widgets]"} {
		if _, err := policy.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), "unknown key") {
			t.Errorf("%s: got %v", text, err)
		}
	}
	floor, err := policy.ParseFloor([]byte(entry))
	if err != nil || len(floor.For("acme/widgets").Allow) != 1 || len(floor.For("acme/gadgets").Allow) != 0 {
		t.Errorf("a floor's entry is not for its repository alone: %v", err)
	}
}
