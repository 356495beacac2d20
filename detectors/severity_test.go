package detectors_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures"
)

func level(s detectors.Severity) int {
	return slices.Index([]detectors.Severity{detectors.Info, detectors.Low, detectors.Medium, detectors.High, detectors.Critical}, s)
}

func severitiesByID(report *detectors.Report) map[string]detectors.Severity {
	byID := map[string]detectors.Severity{}
	for _, f := range report.Findings {
		byID[f.ID] = f.Severity
	}
	return byID
}

var (
	anyStep = rapid.SampledFrom([]string{
		"{run: sh x.sh}", "{run: make}", "{run: echo}", "{uses: ./.github/actions/prepare}", "{uses: a/b@v1}", "{uses: a/b@v2}", "{uses: c/d@main}",
		uploading("one"), uploading("two"), downloading("name: one"), downloading(""), withSecret, "{run: 'echo ${{ github.head_ref }}'}",
		"{run: 'curl https://example.invalid | sh'}", "{uses: actions/checkout@v4, with: {ref: '${{ github.head_ref }}'}}",
	})
	anyJobKeys = rapid.SampledFrom([]string{
		"", "", "", "timeout-minutes: 5,", "if: a,", "needs: j0,", "needs: j0, if: needs.j0.outputs.v,", "outputs: {v: x},", "environment: e,",
		"permissions: {issues: write},", "runs-on: own,", "concurrency: g,",
	})
	anyTrigger = rapid.SampledFrom([]string{"push", "push", "[push, pull_request]", "{push: {branches: [main]}}", "pull_request_target"})
)

// A drawnJob is one of three. The last stands in a workflow of its own.
type drawnJob struct {
	keys  string
	steps []string
}

type drawnTree struct {
	on     string
	jobs   [3]drawnJob
	script string
}

func drawJob(t *rapid.T) drawnJob {
	return drawnJob{anyJobKeys.Draw(t, "keys"), rapid.SliceOfN(anyStep, 1, 3).Draw(t, "steps")}
}

// drawChange returns two trees that differ in a job, the trigger or a script.
func drawChange(t *rapid.T) (base, head drawnTree) {
	base = drawnTree{on: anyTrigger.Draw(t, "on"), jobs: [3]drawnJob{drawJob(t), drawJob(t), drawJob(t)}, script: "one"}
	head = base
	switch part := rapid.IntRange(0, 4).Draw(t, "part"); part {
	case 3:
		head.on = anyTrigger.Draw(t, "on")
	case 4:
		head.script = "two"
	default:
		head.jobs[part] = drawJob(t)
	}
	return base, head
}

func (d drawnTree) files() fixtures.Files {
	var jobs []string
	for i, j := range d.jobs {
		jobs = append(jobs, job(fmt.Sprint("j", i), j.keys, j.steps...))
	}
	return fixtures.Plain(workflowPath, flow(d.on, jobs[:2]...), otherWorkflow, flow("push", jobs[2]),
		localAction, composite("{run: make}"), "Makefile", "all: ; sh x.sh\n", "x.sh", "echo "+d.script+"\n")
}

// checkOften runs a property on many drawn changes for each of rapid's few checks.
func checkOften(t *testing.T, property func(rt *rapid.T, base, head drawnTree)) {
	t.Helper()
	rapid.Check(t, func(rt *rapid.T) {
		for range 30 {
			base, head := drawChange(rt)
			property(rt, base, head)
		}
	})
}

func TestAGainIsNeverBelowHigh(t *testing.T) {
	t.Parallel()
	gains := 0
	check := func(base, head fixtures.Files) {
		for _, f := range scan(t, change(base, head)).Findings {
			if gains += len(f.Gains); len(f.Gains) > 0 && level(f.Severity) < level(detectors.High) {
				t.Errorf("%+v", f)
			}
		}
	}
	for _, sample := range samples(t) {
		check(sample.Base, sample.Head)
	}
	checkOften(t, func(_ *rapid.T, base, head drawnTree) { check(base.files(), head.files()) })
	if gains < 100 {
		t.Errorf("only %d gains were seen", gains)
	}
}

func TestGivingAJobASecretNeverLowersASeverity(t *testing.T) {
	t.Parallel()
	raised := 0
	checkOften(t, func(rt *rapid.T, base, head drawnTree) {
		before := severitiesByID(scan(t, change(base.files(), head.files())))
		given := rapid.IntRange(0, 2).Draw(rt, "job")
		base.jobs[given].keys += " env: {K: '${{ secrets.K }}'},"
		head.jobs[given].keys += " env: {K: '${{ secrets.K }}'},"
		for id, after := range severitiesByID(scan(t, change(base.files(), head.files()))) {
			if level(after) < level(before[id]) {
				rt.Fatalf("%s fell from %s to %s", id, before[id], after)
			} else if before[id] != "" && after != before[id] {
				raised++
			}
		}
	})
	if raised == 0 {
		t.Error("no secret raised anything")
	}
}

func TestReformattingChangesNoSeverity(t *testing.T) {
	t.Parallel()
	ranks := func(base, head fixtures.Files) (all []string) {
		for _, f := range scan(t, change(base, head)).Held() {
			all = append(all, fmt.Sprint(f.Path, f.Severity, f.Power, f.Gains))
		}
		slices.Sort(all)
		return all
	}
	checkOften(t, func(rt *rapid.T, base, head drawnTree) {
		respelled := head.files()
		for name, file := range respelled {
			file.Text = strings.NewReplacer("${{ ", "${{", " }}", "  }}").Replace(file.Text)
			respelled[name] = file
		}
		if diff := cmp.Diff(ranks(base.files(), head.files()), ranks(reformatAll(rt, base.files()), reformatAll(rt, head.files()))); diff != "" {
			rt.Fatalf("(-clean +reformatted):\n%s", diff)
		}
		if held := ranks(head.files(), respelled); len(held) > 0 {
			rt.Fatalf("the layout of expressions holds: %q", held)
		}
	})
}

func parsePolicy(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestUpToPassesWhatIsNoWorse(t *testing.T) {
	t.Parallel()
	for _, ceiling := range []detectors.Severity{detectors.Low, detectors.Medium, detectors.High} {
		upTo := parsePolicy(t, fmt.Sprintf("allow: [{paths: '**', up_to: %s}]", ceiling))
		for _, r := range allRankings() {
			worst, _, _ := strings.Cut(r.want, " ")
			// Nothing here has shown whose commit it is.
			want := level(detectors.Severity(worst)) <= level(ceiling) && r.name != "action pinned" && r.name != "commit whose comment goes back"
			asPolicy, asFloor := change(r.trees()), change(r.trees())
			asPolicy.Policy, asFloor.Policy, asFloor.Floor = upTo, parsePolicy(t, "allow: ['**']"), upTo
			for _, c := range []detectors.Change{asPolicy, asFloor} {
				if got := scan(t, c).Verdict == detectors.Pass; got != want {
					t.Errorf("%s, up to %s, floor %t: passes = %t", r.name, ceiling, c.Floor != nil, got)
				}
			}
		}
	}
}

func TestUpToCoversNothingOfUnknownSeverity(t *testing.T) {
	t.Parallel()
	for name, files := range map[string][]string{
		"unreadable":    {workflowPath, "on: «push→[»"},
		"policy":        {policy.Path, "mode: «enforce→observe»"},
		"second use":    ci("push", job("a", "", "{uses: a/b@v1}«→, {uses: a/b@"+commitB+"}»", withSecret)),
		"short id":      ci("push", job("a", "", "{uses: a/b@«v1→9f8e7d6»}", withSecret)),
		"checkout":      ci("push", job("a", "", "{uses: actions/checkout@v4, with: {ref: «main→"+commitB+"»}}", withSecret)),
		"hook's commit": {".pre-commit-config.yaml", hookRepo + "«" + commitA + "→" + commitB + "»}\n"},
	} {
		c := change(ranking{files: files}.trees())
		c.Policy = parsePolicy(t, "allow: [{paths: '**', up_to: high}]")
		if scan(t, c).Verdict != detectors.Hold {
			t.Errorf("%s passed", name)
		}
	}
}

func TestPowerIsTheMostOfBaseTargetAndHead(t *testing.T) {
	t.Parallel()
	base, head := ranking{files: append(ci("push", job("a", "", "{run: sh x.sh}")), "x.sh", "echo «a→b»")}.trees()
	target := maps.Clone(base)
	maps.Copy(target, fixtures.Plain(otherWorkflow, flow("push", job("release", "", "{run: make}", withSecret)), "Makefile", "all: ; sh x.sh\n"))
	c := change(base, head)
	c.Target = target.Snapshot()
	held := scan(t, c).Held()
	want := detectors.Finding{Power: detectors.Privileged, PowerFrom: []detectors.Access{{Kind: "secret", Name: "T"}}, Via: []string{otherWorkflow, "make", "x.sh"}}
	if diff := cmp.Diff(want, detectors.Finding{Power: held[0].Power, PowerFrom: held[0].PowerFrom, Via: held[0].Via}); diff != "" {
		t.Error(diff)
	}

	// The target has since dropped the route that the base had.
	maps.Copy(head, fixtures.Plain(otherWorkflow, "", "Makefile", ""))
	c = change(target, head)
	c.Target = base.Snapshot()
	if at := slices.IndexFunc(scan(t, c).Findings, func(f detectors.Finding) bool { return f.Path == "x.sh" && f.Power == detectors.Privileged }); at < 0 {
		t.Error("the base's route does not count")
	}
}

func init() {
	underUpToLow := func(files ...string) func() detectors.Change {
		return func() detectors.Change {
			c := change(ranking{files: files}.trees())
			c.Policy = &policy.Policy{Allow: []policy.Allowance{{Paths: []string{"**"}, UpTo: policy.Low}}}
			return c
		}
	}
	large := flow("push", job("a", "", strings.Repeat("{run: x}, ", limit.ModelValues.Max/5)+"{run: y}"))
	pastCaps = append(pastCaps,
		pastCap{limit.Expression, underUpToLow(ci("push", job("a", "env: {A: '${{ a"+strings.Repeat(" ", limit.Expression.Max)+"}}'},", edited))...), workflowPath},
		pastCap{limit.ModelValues, underUpToLow(append(ci("push", job("a", "", edited)),
			".github/workflows/a1.yml", large, ".github/workflows/a2.yml", large, ".github/workflows/a3.yml", large)...), workflowPath},
	)
}

// FuzzWorkflows has a text be a workflow, the one that it calls and a local action, each beside a version that is cut short.
func FuzzWorkflows(f *testing.F) {
	for _, r := range slices.Concat(powerRankings, workflowGains) {
		_, head := r.trees()
		f.Add(head[workflowPath].Text, uint8(20))
	}
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		all := func(text string) fixtures.Files {
			return fixtures.Plain(workflowPath, text, otherWorkflow, text, localAction, strings.Replace(text, "jobs:", "runs:", 1))
		}
		lines := strings.Split(text, "\n")
		shorter := strings.Join(slices.Delete(lines, int(cut)%len(lines), int(cut)%len(lines)+1), "\n")
		for _, c := range []detectors.Change{change(all(shorter), all(text)), change(all(text), all(shorter))} {
			for _, found := range scan(t, c).Held() {
				if len(found.Gains) > 0 && level(found.Severity) < level(detectors.High) || found.Severity == detectors.Info {
					t.Errorf("%+v", found)
				}
			}
		}
		if _, _, err := detectors.Audit(t.Context(), all(text).Snapshot()); err != nil && !strings.Contains(err.Error(), "limit") {
			t.Error(err)
		}
	})
}

func TestNewerBaseImageIsABump(t *testing.T) {
	t.Parallel()
	built := func(dockerfile string) fixtures.Files {
		return fixtures.Plain(workflowPath, workflowRunning("docker build --secret ${{ secrets.A }} ."), "Dockerfile", dockerfile)
	}
	for after, want := range map[string]detectors.Severity{
		"FROM a:1.3 AS b\nRUN c\n":   detectors.Medium,
		"FROM a:1.1 AS b\nRUN c\n":   detectors.High,
		"FROM a AS b\nRUN c\n":       detectors.High,
		"FROM d/a:1.3 AS b\nRUN c\n": detectors.High,
		"FROM a:1.3 AS b\nRUN d\n":   detectors.High,
	} {
		if held := scan(t, change(built("FROM a:1.2 AS b\nRUN c\n"), built(after))).Held(); len(held) != 1 || held[0].Severity != want {
			t.Errorf("%q: got %+v, want one %s", after, held, want)
		}
	}
}
