package detectors_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures"
)

// A ranking is a change with the rank that it must have. In its files, «old→new» marks what changes.
// A file that is wholly within such a mark is added or removed.
type ranking struct {
	name string
	// want is the worst severity, its power, and every gain as KIND=NAME.
	want  string
	files []string
}

func (r ranking) trees() (base, head fixtures.Files) {
	base, head = fixtures.Files{}, fixtures.Files{}
	for pair := range slices.Chunk(r.files, 2) {
		var before, after strings.Builder
		for i, part := range strings.Split(strings.ReplaceAll(pair[1], "»", "«"), "«") {
			old, current, _ := strings.Cut(part, "→")
			if i%2 == 0 {
				current = old
			}
			before.WriteString(old)
			after.WriteString(current)
		}
		if before.Len() > 0 {
			maps.Copy(base, fixtures.Plain(pair[0], before.String()))
		}
		if after.Len() > 0 {
			maps.Copy(head, fixtures.Plain(pair[0], after.String()))
		}
	}
	return base, head
}

func rankOf(report *detectors.Report) string {
	held := report.Held()
	if len(held) == 0 {
		return "pass"
	}
	var gains []string
	for _, f := range held {
		for _, g := range f.Gains {
			gains = append(gains, g.Kind+"="+g.Name)
		}
	}
	slices.Sort(gains)
	return strings.TrimSpace(strings.Join(append([]string{string(held[0].Severity), string(held[0].Power)}, slices.Compact(gains)...), " "))
}

func allRankings() []ranking { return slices.Concat(powerRankings, workflowGains, otherGains) }

func TestRankings(t *testing.T) {
	t.Parallel()
	for _, r := range allRankings() {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			report := scan(t, change(r.trees()))
			if got := rankOf(report); got != r.want {
				t.Errorf("got  %s\nwant %s", got, r.want)
			}
		})
	}
}

// It is too slow for the table, which other tests run many times over.
func TestACommandThatIsNotReadInFullIsNotLow(t *testing.T) {
	t.Parallel()
	r := scripted("", "high contained outside-code=example.invalid/a outside-code=unread", strings.Repeat("git a git+https://example.invalid/a ", 1000))
	if got := rankOf(scan(t, change(r.trees()))); got != r.want {
		t.Errorf("got  %s\nwant %s", got, r.want)
	}
}

const (
	otherWorkflow = ".github/workflows/other.yml"
	localAction   = ".github/actions/prepare/action.yml"

	edited     = "{run: 'echo «a→b»'}"
	withSecret = "{run: publish, env: {T: '${{ secrets.T }}'}}"
	commitA    = "1a2b3c4d1a2b3c4d1a2b3c4d1a2b3c4d1a2b3c4d"
	commitB    = "9f8e7d6c9f8e7d6c9f8e7d6c9f8e7d6c9f8e7d6c"
)

// flow returns a workflow with a read-only token. on may go on to further top-level keys.
func flow(on string, jobs ...string) string {
	return "on: " + on + "\npermissions: {contents: read}\njobs:\n" + strings.Join(jobs, "")
}

// job returns one on a standard runner. Its other keys end in a comma.
func job(id, keys string, steps ...string) string {
	if !strings.Contains(keys, "runs-on") {
		keys += " runs-on: ubuntu-latest,"
	}
	return "  " + id + ": {" + keys + " steps: [" + strings.Join(steps, ", ") + "]}\n"
}

func ci(on string, jobs ...string) []string { return []string{workflowPath, flow(on, jobs...)} }

func composite(steps ...string) string {
	return "runs: {using: composite, steps: [" + strings.Join(steps, ", ") + "]}\n"
}

func uploading(name string) string {
	return "{uses: actions/upload-artifact@v4, with: {name: '" + name + "'}}"
}

func downloading(with string) string {
	return "{uses: actions/download-artifact@v4, with: {" + with + "}}"
}

func editedJob(name, want, keys string) ranking {
	return ranking{name, want, ci("push", job("a", keys, edited))}
}

// taken is an edit to a job that uploads "dist", beside a job with a secret and this step.
func taken(name, want, step string, files ...string) ranking {
	return ranking{name, want, append(ci("push", job("a", "", edited, uploading("dist")), job("b", "needs: a,", step, withSecret)), files...)}
}

// takenLater is taken for a step in another workflow.
func takenLater(name, want, on, step string) ranking {
	return ranking{name, want, append(ci("push\nname: CI", job("a", "", edited, uploading("dist"))), otherWorkflow, flow(on, job("b", "", step, withSecret)))}
}

const contained, privileged = "low contained", "high privileged"

var powerRankings = []ranking{
	editedJob("plain", contained, ""),
	editedJob("no permissions at all", contained, "permissions: {},"),
	editedJob("read-all", contained, "permissions: read-all,"),
	editedJob("write-all", privileged, "permissions: write-all,"),
	editedJob("id-token", privileged, "permissions: {id-token: write},"),
	editedJob("own token", contained, "env: {A: '${{ secrets.github_token }}', B: '${{ github.token }}', C: '${{ vars.secrets }}', D: secrets.X},"),
	editedJob("secret in another case", privileged, "env: {A: '${{ SECRETS.x }}'},"),
	editedJob("computed secret", privileged, `env: {A: "${{ secrets[format('{0}', matrix.x)] }}"},`),
	editedJob("secret after braces in a string", privileged, `env: {A: "${{ '}}' && secrets.X }}"},`),
	editedJob("expression that does not parse", privileged, "env: {A: '${{ a b }}'},"),
	editedJob("unknown key", privileged, "snapshot: image,"),
	editedJob("environment as a map", privileged, "environment: {name: prod},"),
	editedJob("runner in a list", contained, "runs-on: [macos-15],"),
	editedJob("runner group", privileged, "runs-on: {group: ubuntu-latest},"),
	editedJob("larger runner", privileged, "runs-on: ubuntu-latest-16-cores,"),
	editedJob("runner from parts", contained, "runs-on: '${{ matrix.t.os }}-latest', strategy: {matrix: {t: [{os: ubuntu}, {os: windows}]}},"),
	editedJob("runner by format", contained, `runs-on: "${{ format('{0}-latest', matrix.os) }}", strategy: {matrix: {os: [ubuntu, macos]}},`),
	editedJob("runner by choice", contained, `runs-on: "${{ github.x && 'macos-15' || 'ubuntu-latest' }}",`),
	editedJob("own runner by choice", privileged, `runs-on: "${{ github.x && 'big' || 'ubuntu-latest' }}",`),
	editedJob("computed include", privileged, "runs-on: '${{ matrix.os }}', strategy: {matrix: {os: [ubuntu-latest], include: '${{ fromJSON(vars.M) }}'}},"),
	{"issue comment", privileged, ci("[push, issue_comment]", job("a", "", edited))},
	{"Gitea", privileged, []string{".gitea/workflows/ci.yml", flow("push", job("a", "", edited))}},

	taken("download by name", privileged, downloading("name: dist")),
	taken("download of another name", contained, downloading("name: coverage")),
	taken("download by pattern", privileged, downloading("pattern: '{dist,docs}*'")),
	taken("download by another pattern", contained, downloading("pattern: 'wheel-*'")),
	taken("download of all", privileged, "{uses: actions/download-artifact@v4}"),
	taken("download of a computed name", privileged, downloading("name: '${{ vars.N }}'")),
	taken("download by gh", privileged, "{run: 'gh run download 1 -n dist'}"),
	taken("download by gh of another name", contained, `{run: 'gh run download "$ID" --name docs -D out'}`),
	taken("download by the API", privileged, "{uses: actions/github-script@v7, with: {script: 'github.rest.actions.downloadArtifact(a)'}}"),
	taken("download by a mirror", privileged, "{run: 'curl -O https://example.invalid/nightly.link/a/b/dist.zip'}"),
	taken("download in an action", privileged, "{uses: ./.github/actions/prepare}", localAction, composite(downloading("name: dist"))),
	taken("download in a script", privileged, "{run: python get.py}", "get.py", `run("gh run download")`),
	takenLater("same name in an unrelated run", contained, "push", downloading("name: dist")),
	takenLater("any run", privileged, "schedule", downloading("name: dist, run-id: '${{ vars.RUN }}'")),
	takenLater("triggering run", privileged, "{workflow_run: {workflows: [CI]}}", downloading("run-id: '${{ github.event.workflow_run.id }}'")),
	takenLater("another triggering run", contained, "{workflow_run: {workflows: [Docs]}}", downloading("run-id: '${{ github.event.workflow_run.id }}'")),
	takenLater("action that is told of the run", privileged, "{workflow_run: {workflows: [CI]}}", "{uses: v/show@v1, with: {of: '${{ github.event.workflow_run.id }}'}}"),
	takenLater("action that is told of any run", privileged, "schedule", "{uses: v/show@v1, with: {run_id: '${{ vars.RUN }}'}}"),
	takenLater("publisher that reads the event", privileged, "{workflow_run: {workflows: [CI]}}", "{uses: v/publish@v1}"),
	takenLater("action that only reports", contained, "{workflow_run: {workflows: [CI]}}", "{uses: v/notify@v1}"),
	{"another repository's workflow after the run", privileged, append(ci("push\nname: CI", job("a", "", edited, uploading("dist"))),
		otherWorkflow, flow("{workflow_run: {workflows: [CI]}}", "  c: {uses: v/ci/.github/workflows/p.yml@v1}\n"))},
	{"a vendor's own pair", privileged, ci("push", job("a", "", edited, "{uses: v/ci/build@v1}"), job("b", "needs: a,", "{uses: v/ci/publish@v1}", withSecret))},
	{"another vendor's", contained, ci("push", job("a", "", edited, "{uses: w/ci/build@v1}"), job("b", "needs: a,", "{uses: v/ci/publish@v1}", withSecret))},
	taken("download by gh with flags first", privileged, "{run: 'gh run -R a/b download 1'}"),
	taken("download by a name that may be empty", privileged, downloading(`name: "${{ a && 'docs' || '' }}"`)),
	{"upload within another's action", privileged, ci("push", job("a", "", edited, "{uses: v/site@v1}"), job("b", "needs: a,", downloading("name: site"), withSecret))},
	{"download that no upload explains", privileged, ci("push", job("a", "", edited), job("b", "needs: a,", downloading(""), withSecret))},
	{"pages", privileged, ci("push", job("a", "", edited, "{uses: actions/upload-pages-artifact@v3}"), job("b", "environment: p,", "{uses: actions/deploy-pages@v4}"))},
	{"all outputs", privileged, ci("push", job("a", "outputs: {v: x},", edited), job("b", "needs: a, env: {N: '${{ toJSON(needs) }}'},", withSecret))},
	{"result alone", contained, ci("push", job("a", "outputs: {v: x},", edited), job("b", `needs: a, if: "needs.a.result == 'success'",`, withSecret))},
	{"unreadable neighbour", privileged, append(ci("push", job("a", "", edited, uploading("dist"))), otherWorkflow, "on: [")},

	{"shared group", privileged, append(ci("push\nconcurrency: deploy", job("a", "", edited)), otherWorkflow, flow("push", job("b", "concurrency: {group: Deploy},", withSecret)))},
	{"group by workflow", contained, append(ci("push\nconcurrency: '${{ github.workflow }}-${{ github.ref }}'", job("a", "", edited)),
		otherWorkflow, flow("push\nconcurrency: '${{ github.workflow }}-${{ github.ref }}'", job("b", "", withSecret)))},

	{"called by a contained job", contained, append(ci("push", "  c: {uses: ./"+otherWorkflow+"}\n"), otherWorkflow, "on: workflow_call\njobs:\n"+job("a", "", edited))},
	{"called by nobody", privileged, ci("workflow_call", job("a", "", edited))},
	{"called with write", privileged, append(ci("push", "  c: {uses: ./"+otherWorkflow+", permissions: {contents: write}}\n"), otherWorkflow, flow("workflow_call", job("a", "", edited)))},
	{"input to a privileged callee", privileged, append(ci("push", "  c: {uses: ./"+otherWorkflow+", with: {v: «a→b»}}\n"), otherWorkflow, flow("workflow_call", job("a", "environment: p,", "{run: x}")))},
	{"action that nobody uses", privileged, []string{localAction, composite(edited)}},
	{"root action", privileged, append(ci("push", job("a", "", "{uses: ./}")), "action.yml", composite(edited))},
	{"script behind an action", contained, append(ci("push", job("a", "", "{uses: ./.github/actions/prepare}")), localAction, composite("{run: sh x.sh}"), "x.sh", "echo «a→b»")},
	{"target of a contained job", contained, append(ci("push", job("a", "", "{run: make test}"), job("b", "", "{run: make dist}", withSecret)), "Makefile", "test: ; echo «a→b»\ndist: ; echo\n")},
	{"target of both", privileged, append(ci("push", job("a", "", "{run: make test}"), job("b", "", "{run: make dist}", withSecret)), "Makefile", "test: ; echo «a→b»\ndist: test\n")},
	{"route that the change drops", privileged, append(ci("push", job("a", "", "{run: sh x.sh}"), job("b", "", "{run: '«sh x.sh→true»'}", withSecret)), "x.sh", "echo «a→b»")},

	{"layout of expressions", "pass", ci("push", job("a", `if: "«a.b=='x'→${{ A['b'] == 'x' }}»",`, "{run: 'echo «${{github.sha}}→${{ github.sha }}»'}", withSecret))},
	{"step's time-out", "low privileged", ci("push", job("a", "", "{run: x«→, timeout-minutes: 5»}", withSecret))},
	{"input named like a time-out", privileged, ci("push", job("a", "", "{uses: a/b@v1, with: {timeout-minutes: «5→6»}}", withSecret))},
	{"job renamed with its references", "low privileged", ci("push", job("«a→make»", "outputs: {v: x},", "{run: x}"), job("b", "needs: «a→make», if: 'needs.«a→make».outputs.v',", withSecret))},
	{"job renamed without one", "high privileged guard-removed=needs: a", ci("push", job("«a→make»", "outputs: {v: x},", "{run: x}"), job("b", "needs: «a→make», if: '!needs.a.outputs.v',", withSecret))},
	{"step renamed with its references", "low privileged", ci("push", job("a", "", "{id: «s→t», run: x}", "{run: 'echo ${{ steps.«s→t».outputs.v }}'}", withSecret))},
	{"step's id taken over", privileged, ci("push", job("a", "", "{id: «s→t», run: x}", "{run: 'echo ${{ steps.t.outputs.v }}'}", withSecret))},
	{"workflow renamed", privileged, []string{workflowPath, "«" + flow("push", job("a", "", withSecret)) + "→»", otherWorkflow, "«→" + flow("push", job("a", "", withSecret)) + "»"}},
}
