package detectors_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/fixtures"
)

func workflowRunning(command string) string {
	return fmt.Sprintf("on: push\njobs: {a: {steps: [{run: %q}]}}\n", command)
}

func TestFindingShowsTheChain(t *testing.T) {
	t.Parallel()
	files := []string{workflowPath, workflowRunning("make test"), "Makefile", "test: ; . scripts/env.sh\n"}
	held := scan(t, change(fixtures.Plain(files...), fixtures.Plain(append(files, "scripts/env.sh", "echo hi\n")...))).Held()
	if len(held) != 1 {
		t.Fatalf("held %+v, want one finding", held)
	}
	if diff := cmp.Diff([]string{workflowPath, "make test", "scripts/env.sh"}, held[0].Via); diff != "" {
		t.Errorf("chain (-want +got):\n%s", diff)
	}
}

func TestWhatOnlyTheTargetReachesHolds(t *testing.T) {
	t.Parallel()
	c := change(fixtures.Plain("README.md", ""), fixtures.Plain("README.md", "", "deploy.sh", "echo hi\n"))
	if held := scan(t, c).Held(); len(held) != 0 {
		t.Fatalf("held %+v before anything names the script", held)
	}
	c.Target = fixtures.Plain(workflowPath, workflowRunning("./deploy.sh")).Snapshot()
	if held := scan(t, c).Held(); len(held) != 1 || held[0].Path != "deploy.sh" {
		t.Errorf("held %+v, want deploy.sh", held)
	}
}

// FuzzReach has a workflow lead into each kind of file that the walk reads. The command that
// starts it all is judged by itself, so a change to it must hold whatever the rest is.
func FuzzReach(f *testing.F) {
	f.Add("a() { cd \"$1\" && \"${@:2}\"; }\nfor f in x/*; do a x $f; done | eval \"$(cat y)\"")
	f.Add("A ?= $(B:.c=.o)\ndefine F\n$(1): ; @$(shell x)\nendef\n$(eval $(call F,a))\nifdef A\n%.o: %.c | $(A)\n\t$(MAKE) $<\nendif\ninclude $(A)")
	f.Add("mod a\nx := `b`\nalias c := d\n[e]\nd p='1': (f)\n  #!/bin/sh\n  ./{{x}}")
	f.Add(`{"workspaces": ["*"], "scripts": {"test": "pnpm -r /^a/ && npm t"}, "tasks": {"default": {"deps": ["a"], "cmds": ["task a"]}}}`)
	f.Add("import a.b, './a'\nexec('cp a /tmp/b; sh /tmp/b', {cwd: __dirname + '/..'})\nrequire_relative 'a'")
	f.Add("FROM a\nWORKDIR /w\nCOPY . .\nRUN --mount=type=bind,source=a,target=/b sh run.sh\nENTRYPOINT [\"./run.sh\"]")
	f.Add("[tasks.a]\nrun = 'sh run.sh'\ndepends = ['a']\n[testenv]\ncommands = '{toxinidir}/run.sh {[testenv]commands}'")
	f.Add(`{"services": {"a": {"build": ".", "volumes": [".:/w"], "command": "sh /w/run.sh"}}, "targets": {"a": {"command": "sh run.sh", "dependsOn": ["^a"]}}}`)
	f.Add(".a: {extends: [.b, c], variables: {A: run.sh}, before_script: [cd x]}\n.b: {script: [!reference [.a, before_script], sh $A]}\nd: {extends: .a}")
	f.Fuzz(func(t *testing.T, text string) {
		var files []string
		for _, name := range []string{"run.sh", "run.ps1", "Makefile", "justfile", "Taskfile.yml", "package.json",
			"a.js", "a.py", "a.rb", "Dockerfile", "compose.yml", "mise.toml", "tox.ini", "project.json", "settings.gradle", "CMakeLists.txt", "conf.py", ".gitlab-ci.yml"} {
			files = append(files, name, text)
		}
		head := fixtures.Plain(append(files, workflowPath, workflowRunning("./run.sh; pwsh run.ps1; make; just; task; npm test; node a.js; python a.py; ruby a.rb; "+
			"docker build .; docker compose up; mise run a; tox; nx run-many -t a; gradle; cmake .; sphinx-build . out; echo ${{ secrets.A }}"))...)
		if len(scan(t, change(fixtures.Plain(files...), head)).Held()) == 0 {
			t.Error("a new workflow passed")
		}
	})
}

func TestLargeFolderIsProduct(t *testing.T) {
	t.Parallel()
	tree := func(size int, edited string) fixtures.Files {
		files := fixtures.Plain(workflowPath, workflowRunning("node web/ship.js"), "web/package.json", "{}",
			"web/ship.js", "import './licences.js'\nimport './shop/0.js'", "web/licences.js", "")
		for i := range size {
			files[fmt.Sprintf("web/shop/%d.js", i)] = fixtures.File{}
		}
		files[edited] = fixtures.File{Text: "a()"}
		return files
	}
	for _, test := range []struct {
		before, after int
		edited, held  string
	}{
		{100, 100, "web/shop/0.js", "web/shop/0.js"},
		{101, 101, "web/shop/0.js", ""},
		{101, 101, "web/licences.js", "web/licences.js"},
		{100, 101, "a.txt", "web/shop"},
	} {
		held := ""
		for _, f := range scan(t, change(tree(test.before, "a.txt"), tree(test.after, test.edited))).Held() {
			held += f.Path
		}
		if held != test.held {
			t.Errorf("%+v: held %q", test, held)
		}
	}
}
