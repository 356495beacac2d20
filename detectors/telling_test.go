package detectors_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/layout"
)

const blockJob = "on: push\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"

// told writes a report as its headline, and each row's place, summary, count and diff.
func told(report *detectors.Report) string {
	lines := []string{layout.Headline(report.Held(), detectors.Printable)}
	for _, row := range layout.Rows(report.Held()) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s | %s", strings.TrimPrefix(layout.Place(row[0]), ".github/workflows/"), row[0].Summary, row.Others(detectors.Printable))))
		lines = append(lines, row.Diff()...)
	}
	return strings.Join(lines, "\n")
}

func TestHowAChangeIsTold(t *testing.T) {
	t.Parallel()
	bump := job("a", "", "{uses: a/b@«v1→v2»}", "{run: x}", "{uses: a/b@«v1→v2»}", "{run: y}", "{uses: «a/b@v1→z/b@v2»}")
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"a line of a script": {[]string{workflowPath, blockJob + "    - run: |\n        one\n        two\n        «three→drei»\n        four\n        five\n      shell: bash\n"}, `
No new access: 1 edit to a job with nothing to steal
ci.yml:10 job "a", step 1 runs "drei" instead of "three" on push |
@@ -9,3 +9,3 @@
  two
- three
+ drei
  four`},
		"a removed step, and an edit after it": {[]string{workflowPath, blockJob +
			"«    - uses: a/checkout@v1\n      with: {depth: 1}\n→»    - uses: «./x→./y»\n      with: {token: t, labels: l}\n"}, `
No new access: 2 edits to jobs with nothing to steal
ci.yml:7 job "a", step 1 is removed, and no longer loads "a/checkout@v1" on push |
@@ -7,2 +7,0 @@
- - uses: a/checkout@v1
-   with: {depth: 1}
ci.yml:7 job "a", step 1 loads "./y" instead of "./x" on push |
@@ -9,1 +7,1 @@
- - uses: ./x
+ - uses: ./y`},
		"a moved step": {[]string{workflowPath, blockJob + "«    - run: one\n→»    - run: two\n    - run: three\n«→    - run: one\n»"}, `
No new access: 1 edit to a job with nothing to steal
ci.yml:7 job "a", step 1 is moved, so it runs at another point on push | 2 parts of one change, in this file
@@ -7,1 +9,1 @@
- - run: one
+ - run: one`},
		"a new job": {[]string{workflowPath, blockJob + "    - run: one\n«→  release:\n    runs-on: ubuntu-latest\n    steps:\n    - run: two\n" +
			"    - uses: stranger/setup-tool@v1\n      env: {T: '${{ secrets.NPM_TOKEN }}'}\n»"}, `
Gives NPM_TOKEN to job release; adds the action stranger/setup-tool
ci.yml:12 job "release", step 2 loads "stranger/setup-tool@v1" on push |
@@ -0,0 +12,2 @@
+ - uses: stranger/setup-tool@v1
+   env: {T: '${{ secrets.NPM_TOKEN }}'}
ci.yml:8 job "release" is added with {runs-on: ubuntu-latest}, which applies on push | 2 parts of one change, in this file
@@ -0,0 +8,4 @@
+ release:
+   runs-on: ubuntu-latest
+   steps:
+   - run: two`},
		"a new job with blank lines between its steps": {[]string{workflowPath, blockJob + "    - run: one\n«→  b:\n    runs-on: ubuntu-latest\n    steps:\n" +
			"    - run: two\n\n    - run: three\n\n    - run: four\n»"}, `
No new access: 1 edit to a job with nothing to steal
ci.yml:8 job "b" is added with {runs-on: ubuntu-latest}, which applies on push | 4 parts of one change, in this file
@@ -0,0 +8,4 @@
+ b:
+   runs-on: ubuntu-latest
+   steps:
+   - run: two
@@ -0,0 +13,1 @@
+   - run: three
@@ -0,0 +15,1 @@
+   - run: four`},
		"a renamed job": {[]string{workflowPath, strings.Replace(blockJob, "  a:", "  «a→b»:", 1) + "    - run: one\n"}, `
No new access: 1 edit to a job with nothing to steal
ci.yml:4 job "a" is renamed to "b", and still runs on push |
@@ -4,1 +4,1 @@
- a:
+ b:`},
		"a renamed job with its references": {[]string{workflowPath, strings.Replace(blockJob, "  a:", "  «a→b»:", 1) +
			"    - run: one\n  c:\n    needs: [«a→b»]\n    if: needs.«a→b».result\n    runs-on: ubuntu-latest\n"}, `
No new access: 1 edit to a job with nothing to steal
ci.yml:4 job "a" is renamed to "b", and still runs on push | 4 parts of one change, in this file
@@ -4,1 +4,1 @@
- a:
+ b:
@@ -9,2 +9,2 @@
-   needs: [a]
+   needs: [b]
-   if: needs.a.result
+   if: needs.b.result`},
		"a name that a deploy waits for": {append(ci("push\nname: «Lint→CI»", job("a", "", "{run: x}")), otherWorkflow, flow("{workflow_run: {workflows: [CI]}}", job("b", "", withSecret))), `
Starts job b on more workflows for workflow_run
ci.yml:2 name changes from "Lint" to "CI", which applies on push |
@@ -2,1 +2,1 @@
- name: Lint
+ name: CI`},
		"a renamed MCP server": {[]string{".mcp.json", `{"mcpServers": {"«a→b»": {"command": "x"}}}`}, `
Changes what runs on a person's machine
.mcp.json:1 MCP server "a" is renamed to "b", and still runs when a coding agent starts | 2 parts of one change, in this file
@@ -1,1 +1,1 @@
- {"mcpServers": {"a": {"command": "x"}}}
+ {"mcpServers": {"b": {"command": "x"}}}`},
		"a version in a key": {[]string{".devcontainer.json", `{"features": {"a/b:«1→2»": {}}}`}, `
No new access: 1 newer version
.devcontainer.json:1 "a/b:2" takes the place of "a/b:1", which applies when the dev container starts | 2 parts of one change, in this file
@@ -1,1 +1,1 @@
- {"features": {"a/b:1": {}}}
+ {"features": {"a/b:2": {}}}`},
		"a renamed and edited workflow": {[]string{
			workflowPath, "«" + blockJob + "    - run: one\n    - run: two\n    - run: three\n→»", otherWorkflow, "«→" + blockJob + "    - run: one\n    - run: two\n    - run: drei\n»",
		}, `
No new access: 2 edits to jobs with nothing to steal
ci.yml the file is renamed to ".github/workflows/other.yml", so this path no longer applies when CI starts | 2 parts of one change, in ci.yml and other.yml
other.yml:9 job "a", step 3 runs "drei" instead of "three" on push |
@@ -9,1 +9,1 @@
- - run: three
+ - run: drei`},
		"a renamed config": {[]string{"lefthook.yml", "«pre-push: {jobs: [{run: a}, {run: b}]}→»", ".lefthook.yml", "«→pre-push: {jobs: [{run: a}, {run: b}]}»"}, `
Changes what runs on a person's machine
.lefthook.yml:1 the file is renamed from "lefthook.yml", and applies when git is used | 2 parts of one change, in .lefthook.yml and lefthook.yml`},
		"moved lines": {[]string{".envrc", "«one\n→»two\nthree\n«→one\n»"}, `
Changes what runs on a person's machine
.envrc:1 the file changes in the order or the layout of its lines, which applies when a shell enters the folder |
@@ -1,3 +1,3 @@
- one
  two
  three
+ one`},
		"one bump, and a swapped owner": {[]string{workflowPath, strings.ReplaceAll(flow("push", bump), "}, {", "},\n   {")}, `
Adds the action z/b
ci.yml:8 job "a", step 5 loads "z/b@v2" instead of "a/b@v1" on push |
@@ -8,1 +8,1 @@
- {uses: a/b@v1}]}
+ {uses: z/b@v2}]}
ci.yml:4 job "a", step 1 loads "a/b@v2" instead of "a/b@v1" on push | the same in 2 places, in this file
@@ -4,1 +4,1 @@
- a: { runs-on: ubuntu-latest, steps: [{uses: a/b@v1},
+ a: { runs-on: ubuntu-latest, steps: [{uses: a/b@v2},`},
	} {
		if diff := cmp.Diff(c.want[1:], told(scan(t, change(ranking{files: c.files}.trees())))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestADiffShowsNoCredentialAndNoControl(t *testing.T) {
	t.Parallel()
	token, key := "ghp"+"_"+strings.Repeat("aB3", 12), strings.Repeat("aB3/", 16)
	for name, c := range map[string]struct{ line, hidden string }{
		"token":    {"export T=" + token, token},
		"key":      {"K='-----BEGIN PRIVATE " + "KEY-----\nshort\n'", "+short"},
		"key body": {"K='\n" + key + "\n'", key},
		"escape":   {"echo '\x1b[2J\u202e'", "\x1b"},
	} {
		report := scan(t, change(ranking{files: []string{".envrc", "a\n«→" + c.line + "\n»"}}.trees()))
		for _, f := range report.Findings {
			if strings.Contains(strings.Join(f.Diff, "\n"), c.hidden) {
				t.Errorf("%s: %q", name, f.Diff)
			}
		}
		if report.Verdict != detectors.Hold {
			t.Errorf("%s passed", name)
		}
	}
}

func TestAudit(t *testing.T) {
	t.Parallel()
	cache := "{uses: actions/cache@" + commitA + ", with: {key: deps}}"
	_, tree := ranking{files: []string{
		workflowPath, flow("push", job("test", "", cache), job("build", "", "{run: sh build.sh}", uploading("dist")), job("ship", "", cache, downloading(""), withSecret)),
		otherWorkflow, "on: issues\njobs:\n" + job("greet", "", "{run: 'echo "+title+"'}"),
		".github/workflows/lint.yml", "on: push\njobs:\n" + job("lint", "", "{uses: a/b@v1}"),
		"build.sh", "true\n",
	}}.trees()
	exposure, _, err := detectors.Audit(t.Context(), tree.Snapshot())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range exposure {
		got = append(got, strings.ReplaceAll(fmt.Sprint(e.Severity, " ", e.Kind, " ", e.Name, e.Jobs, e.Through, e.Files, e.Pinned), ".github/workflows/", ""))
	}
	want := []string{
		"critical injection github.event.issue.title[other.yml: greet] [] [] false",
		"critical trigger issues[other.yml: greet] [] [] false",
		"high secret T[ci.yml: ship] [ci.yml: build] [build.sh] false",
		"high permission default[lint.yml: lint other.yml: greet] [] [] false",
		"medium shared-cache deps[ci.yml: ship] [ci.yml: test] [] false",
		"medium outside-code a/b[lint.yml: lint] [] [] false",
		"medium outside-code actions/download-artifact[ci.yml: ship] [] [] false",
		"medium outside-code actions/upload-artifact[ci.yml: build] [] [] false",
		"low containable lint.yml[lint.yml: lint] [] [] false",
		"low outside-code actions/cache[ci.yml: ship ci.yml: test] [] [] true",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
