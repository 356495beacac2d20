package detectors_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures"
)

const weekOld = "routine: {action_bumps: 7d}"

// oneAnswer says the same of every bump.
type oneAnswer struct {
	version detectors.Version
	err     error
	asked   int
}

func (a *oneAnswer) Lookup(context.Context, string, string, string) (detectors.Version, error) {
	a.asked++
	return a.version, a.err
}

func released(days int, standing detectors.Standing) *oneAnswer {
	return &oneAnswer{version: detectors.Version{
		Standing: standing, Tag: "v2", Origin: detectors.OriginRepository, Released: time.Now().AddDate(0, 0, -days),
	}}
}

func bumpUnder(t *testing.T, rules, floor string, releases detectors.Releases) detectors.Change {
	t.Helper()
	c := change(twoJobs("uses: acme/setup@v1", "run: r"), twoJobs("uses: acme/setup@v2", "run: r"))
	c.Policy, c.Releases = parsePolicy(t, rules), releases
	if floor != "" {
		c.Floor = parsePolicy(t, floor)
	}
	return c
}

func TestWhatIsABump(t *testing.T) {
	t.Parallel()
	const (
		step     = "on: push\njobs: {a: {steps: [{uses: '%s'}]}}"
		reusable = "on: push\njobs: {a: {uses: '%s'}}"
	)
	for _, c := range []struct {
		path, text, from, to string
		isBump               bool
	}{
		{workflowPath, step, "acme/setup@v1", "acme/setup@v2", true},
		{workflowPath, step, "acme/setup/go@release/v1", "acme/setup/go@" + strings.Repeat("a", 40), true},
		{workflowPath, reusable, "acme/.github/.github/workflows/a.yml@v1", "acme/.github/.github/workflows/a.yml@v2", true},
		{".github/actions/a/action.yml", "runs: {using: composite, steps: [{uses: '%s'}]}", "acme/setup@v1", "acme/setup@v2", true},
		{workflowPath, step, "acme/setup@v1", "other/setup@v2", false},
		{workflowPath, step, "acme/setup/a@v1", "acme/setup/b@v2", false},
		{workflowPath, step, "acme/setup/../../x/y@v1", "acme/setup/../../x/y@v2", false},
		{workflowPath, step, "acme/setup@v1", "acme/setup@v1...v2", false},
		{workflowPath, step, "acme/setup@v1", "acme/setup@${{ env.REF }}", false},
		{workflowPath, step, "docker://acme/setup@v1", "docker://acme/setup@v2", false},
		{workflowPath, step, "./acme/setup@v1", "./acme/setup@v2", false},
		{workflowPath, "on: push\njobs: {a: {steps: [{run: x, env: {uses: '%s'}}]}}", "acme/setup@v1", "acme/setup@v2", false},
		{".gitea/workflows/ci.yml", step, "acme/setup@v1", "acme/setup@v2", false},
	} {
		var want *detectors.Bump
		if c.isBump {
			action, from, _ := strings.Cut(c.from, "@")
			want = &detectors.Bump{Action: action, From: from, To: strings.TrimPrefix(c.to, action+"@")}
		}
		held := scan(t, change(fixtures.Plain(c.path, fmt.Sprintf(c.text, c.from)), fixtures.Plain(c.path, fmt.Sprintf(c.text, c.to)))).Held()
		if len(held) == 0 {
			t.Errorf("%s: nothing holds", c.to)
		}
		for _, f := range held {
			if diff := cmp.Diff(want, f.Bump); diff != "" {
				t.Errorf("%s (-want +got):\n%s", c.to, diff)
			}
		}
	}
}

func TestRoutineBumps(t *testing.T) {
	t.Parallel()
	old := func() *oneAnswer { return released(8, detectors.StandingRelease) }
	plain := scan(t, bumpUnder(t, "", "", nil))
	for name, c := range map[string]struct {
		rules, floor string
		answer       *oneAnswer
		holds, waits bool
	}{
		"old":                {weekOld, "", old(), false, false},
		"young":              {weekOld, "", released(6, detectors.StandingRelease), true, true},
		"not asked for":      {"", "", old(), true, false},
		"downgrade":          {weekOld, "", released(8, detectors.StandingDowngrade), true, false},
		"moved":              {weekOld, "", released(8, detectors.StandingMoved), true, false},
		"unknown":            {weekOld, "", released(8, detectors.StandingUnknown), true, false},
		"strict":             {weekOld + "\nprofile: strict", "", old(), true, false},
		"floor agrees":       {weekOld, "routine: {action_bumps: 3d}", old(), false, false},
		"floor waits longer": {weekOld, "routine: {action_bumps: 30d}", old(), true, true},
		"floor is silent":    {weekOld, "mode: enforce", old(), true, false},
		"floor observes":     {weekOld, "mode: observe", old(), false, false},
		"floor alone":        {"", weekOld, old(), true, false},
	} {
		report := scan(t, bumpUnder(t, c.rules, c.floor, c.answer))
		if holds := report.Verdict == detectors.Hold; holds != c.holds {
			t.Errorf("%s: holds = %t, want %t", name, holds, c.holds)
		}
		for _, f := range report.Findings {
			if f.Bump == nil {
				continue
			}
			if waits := f.Hold && !f.Bump.RoutineAt.IsZero(); waits != c.waits {
				t.Errorf("%s: waits = %t, want %t", name, waits, c.waits)
			}
			if f.ID != plain.Findings[0].ID || f.Hold && report.Digest != plain.Digest {
				t.Errorf("%s: the look-up changed the id or the digest", name)
			}
		}
	}
}

func TestRoutineBumpExcusesNothingElseInItsStep(t *testing.T) {
	t.Parallel()
	c := bumpUnder(t, weekOld, "", released(8, detectors.StandingRelease))
	c.Head = twoJobs("{uses: acme/setup@v2, with: {mirror: example.invalid}}", "run: r").Snapshot()
	if report := scan(t, c); report.Verdict != detectors.Hold {
		t.Errorf("verdict = %s, want hold for the new input", report.Verdict)
	}
}

func TestFailedLookupIsAnErrorOnlyWhereItDecides(t *testing.T) {
	t.Parallel()
	outage := &oneAnswer{err: errors.New("unavailable")}
	if _, err := detectors.Scan(t.Context(), bumpUnder(t, weekOld, "", outage)); !errors.Is(err, outage.err) {
		t.Errorf("error = %v, want the look-up's", err)
	}
	if f := scan(t, bumpUnder(t, "", "", outage)).Findings[0]; !f.Hold || f.Bump.Standing != detectors.StandingUnknown {
		t.Errorf("finding = %+v, want an unknown bump that holds", f)
	}
}

func TestLookupsAreBounded(t *testing.T) {
	t.Parallel()
	steps := func(ref string) fixtures.Files {
		var list []string
		for i := range 30 {
			list = append(list, fmt.Sprintf("uses: acme/a%d@%s", i, ref))
		}
		return twoJobs(strings.Join(list, ", "), list[0])
	}
	answer := released(8, detectors.StandingRelease)
	c := bumpUnder(t, weekOld, "", answer)
	c.Bases[0], c.Head = steps("v1").Snapshot(), steps("v2").Snapshot()
	if held := len(scan(t, c).Held()); answer.asked != 25 || held != 5 {
		t.Errorf("%d look-ups and %d holds, want 25 and 5", answer.asked, held)
	}
}

func TestABumpThatOnlyTheFloorHeldShowsThatItCameOfAge(t *testing.T) {
	t.Parallel()
	for _, rules := range []string{"mode: observe", "allow: ['**']"} {
		found := scan(t, bumpUnder(t, rules, weekOld, released(8, detectors.StandingRelease))).Findings
		if len(found) != 1 || found[0].Hold || found[0].Bump.RoutineAt.IsZero() {
			t.Errorf("policy %q: got %+v, want one notice with the time it became routine", rules, found)
		}
	}
}

type ownServer struct{ *oneAnswer }

func (ownServer) IsOwnServer() bool { return true }

func TestWhatGitHubSaysOfABump(t *testing.T) {
	t.Parallel()
	const upTo = "allow: [{paths: '**', up_to: medium}]"
	commit := ci("push", job("a", "", "{uses: a/b@«"+commitA+"→"+commitB+"»}", withSecret))
	hook := func(address string) []string {
		return []string{".pre-commit-config.yaml", "repos: [{repo: '" + address + "', rev: «v1→v2»}]"}
	}
	old := func() *oneAnswer { return released(8, detectors.StandingRelease) }
	for name, c := range map[string]struct {
		files       []string
		rules, want string
		releases    detectors.Releases
	}{
		"own commit":           {commit, upTo, "pass", old()},
		"unconfirmed commit":   {commit, upTo, "medium privileged", &oneAnswer{version: detectors.Version{Origin: detectors.OriginUnconfirmed}}},
		"a fork's commit":      {commit, upTo, privileged, &oneAnswer{version: detectors.Version{Origin: detectors.OriginOutside}}},
		"downgrade":            {commit, upTo, privileged, released(8, detectors.StandingDowngrade)},
		"unpinned":             {ci("push", job("a", "", "{uses: a/b@«"+commitA+"→v2»}")), weekOld, "high contained outside-code=a/b", old()},
		"hook":                 {hook("https://github.com/a/hooks.git"), weekOld, "pass", old()},
		"young hook":           {hook("https://github.com/a/hooks"), weekOld, "medium workstation", released(1, detectors.StandingRelease)},
		"hook elsewhere":       {hook("https://github.com.example.invalid/a/hooks"), weekOld, "medium workstation", old()},
		"hook, another server": {hook("https://github.com/a/hooks"), weekOld, "medium workstation", ownServer{old()}},
	} {
		bump := change(ranking{files: c.files}.trees())
		bump.Policy, bump.Releases = parsePolicy(t, c.rules), c.releases
		if got := rankOf(scan(t, bump)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
