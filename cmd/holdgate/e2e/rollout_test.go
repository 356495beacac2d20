package e2e_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const ciPath = ".github/workflows/ci.yml"

// ci is a workflow with one job, which has nothing to steal unless more gives it something.
func ci(command, more string) files {
	return files{ciPath: "on: pull_request\npermissions: {contents: read}\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps: [{run: " + command + "}]\n" + more}
}

// setDefaults applies from the next start.
func (w *world) setDefaults(defaults string) {
	w.t.Helper()
	check(w.t, os.WriteFile(w.file("defaults.yml"), []byte(defaults), 0o600))
	w.env = append(w.env, "HOLDGATE_DEFAULTS="+w.file("defaults.yml"))
}

// beside returns the same world with a new repository of the organisation.
func (w *world) beside(name string, edits ...githubtest.Edit) *world {
	other := *w
	other.repo = w.github.NewRepo("acme", name, edits...)
	for _, writer := range []user{w.author, w.colleague, w.maintainer} {
		other.repo.Grant(writer, githubtest.Write)
	}
	return &other
}

func (w *world) openAs(branch string, edits ...githubtest.Edit) *pull {
	w.t.Helper()
	p, sent := w.propose(branch, mainBranch, edits...)
	w.deliver(sent)
	return p
}

// restartAndHeal returns when the round of healing at the start is over.
func (w *world) restartAndHeal() {
	w.t.Helper()
	rounds := w.calls("apps/list-installations", "")
	w.stop()
	w.start()
	w.awaitRound(rounds + 1)
}

// It follows docs/rollout.md.
func TestRolloutAcrossAnOrganisation(t *testing.T) {
	t.Parallel()
	plain, withSecret := ci("go test", ""), ci("go test", "    env: {TOKEN: '${{ secrets.NPM_TOKEN }}'}\n")
	widgets := newStoppedWorld(t, defaultEngine(), plain)
	widgets.setDefaults("mode: observe\n")
	widgets.launch()
	gadgets, gizmos := widgets.beside("gadgets", plain), widgets.beside("gizmos", plain)

	// A silent trial.
	secrets := map[*world]*pull{}
	for _, w := range []*world{widgets, gadgets, gizmos} {
		w.wantSuccess(w.openAs("clean", clean))
		secrets[w] = w.openAs("secret", withSecret)
		wantText(t, page(w.wantSuccess(secrets[w])), "by the operator's defaults")
	}
	mild, grave := widgets.openAs("mild", ci("go test -v", "")), widgets.openAs("grave", held)
	if comments := widgets.calls("issues/create-comment", ""); comments > 0 {
		t.Errorf("the trial made %d comments", comments)
	}
	widgets.wantListed("pending", "repo")
	widgets.wantListed("log --summary --since 14d", "repo judged held severities",
		`acme/gadgets 2 1 {"high":1}`, `acme/gizmos 2 1 {"high":1}`, `acme/widgets 4 3 {"critical":1,"high":1,"low":1}`)
	wantText(t, widgets.local("log --summary"), "PULL REQUESTS", "75.0%", ciPath+"  acme/widgets  2")

	// Two repositories are enforced, and what is critical goes to the security team.
	security := widgets.github.User("analyst")
	widgets.repo.Grant(security, githubtest.Write)
	widgets.github.Join("acme/security", security, githubtest.Active)
	widgets.setDefaults("mode: observe\nenforce: [acme/widgets, acme/gadgets]\nallow: [{paths: '**', up_to: low}]\n")
	widgets.setFloor("allow: [{paths: '**', up_to: high}]\napproval: {by: ['@acme/security']}\nmode: observe\nenforce: [acme/widgets, acme/gadgets]\n")
	widgets.restartAndHeal()
	gizmos.wantSuccess(secrets[gizmos])
	wantText(t, page(widgets.wantSuccess(mild)), "The operator's defaults allow 1 change", "line 3")
	widgets.wantListed("pending --repo acme/gadgets", "subject author severity approvers", `pull/2 author high ["anyone"]`)
	wantText(t, widgets.local("pending"), "critical  author  @acme/security, anyone")

	widgets.deliver(widgets.press(grave, widgets.maintainer))
	widgets.deliver(widgets.press(grave, security))
	widgets.wantSuccess(grave)
	widgets.deliver(widgets.press(secrets[widgets], widgets.author))
	gadgets.deliver(gadgets.review(secrets[gadgets], gadgets.reader), gadgets.press(secrets[gadgets], gadgets.colleague))
	gadgets.wantSuccess(secrets[gadgets])

	// Who approved a new secret last month, and was it their own change?
	const question = "log --action approve --outcome accepted --gain secret --since 31d"
	widgets.wantListed(question, "repo actor self author severity", "acme/widgets author true author high", "acme/gadgets colleague false author high")
	wantText(t, widgets.local(question), "by author (button); their own change; new: secret NPM_TOKEN", "by colleague (button); a change by author; new: secret NPM_TOKEN")
	widgets.wantListed("log --self", "action outcome", "approve accepted", "decide released")
	widgets.wantListed("log --action approve --severity critical --path .vscode/", "actor paths", `maintainer ["`+tasksPath+`"]`, `analyst ["`+tasksPath+`"]`)
	wantText(t, widgets.local("log --summary"), "MEDIAN WAIT")

	sh := widgets.shell().with("HOLDGATE_DATABASE=" + widgets.location)
	sh.exits(2, "log --gain secrets", "no kind of gain", "secret, permission")
	sh.exits(2, "log --outcome fine", "no outcome")
	sh.exits(2, "log --severity severe", "no severity")
	sh.exits(2, "log --summary --self", "only by repository and time")
}

func TestTheDefaultsCannotLoosenTheFloor(t *testing.T) {
	t.Parallel()
	w := newStoppedWorld(t, defaultEngine(), policy("approval: {count: 1}"))
	w.setDefaults("mode: observe\nallow: ['**']\napproval: {by: ['@colleague']}\n")
	w.setFloor(maintainersFloor)
	w.launch()
	p := w.open(held)
	w.deliver(w.press(p, w.colleague))
	w.wantRefused(p, w.colleague)
}

func TestARejectionFailsAWaitingDeployAndOutlastsARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy(keepRuns))
	p := w.open(held)
	d := w.deploy("pull_request", "topic", p.Head())
	w.play(comment(p, w.colleague, "/holdgate reject [not this](https://example.invalid) @acme/security"))
	w.wantDeploys(githubtest.Rejected, d)
	w.restartAndHeal()
	w.deliver(w.review(p, w.maintainer))
	wantText(t, page(w.wantAlwaysHeld(p)), "**Rejected** by `colleague`", "`[not this](https://example.invalid) @acme/security`")
	w.wantListed("pending", "state rejected_by", `held ["colleague"]`)
	w.deliver(w.press(p, w.colleague))
	w.wantSuccess(p)
}

func TestAnAuthorCannotShakeARejectionOff(t *testing.T) {
	t.Parallel()
	forEach(t, map[string]func(*world, *pull) *pull{
		"a new pull request with more in it": func(w *world, p *pull) *pull {
			w.play(p.Push(w.author, envrc), p.Close(w.author))
			again, opened := w.repo.Open(w.author, "topic", mainBranch)
			w.play(opened)
			return again
		},
		"a policy that allows it": func(w *world, p *pull) *pull {
			loosening := w.openAs("policy", policy("allow: ['**']"))
			w.play(w.press(loosening, w.author))
			w.play(loosening.Merge(w.author, githubtest.Merge))
			w.restartAndHeal()
			return p
		},
	}, func(t *testing.T, evade func(*world, *pull) *pull) {
		w := newClearedWorld(t)
		p := w.open(held)
		w.play(comment(p, w.maintainer, "/holdgate reject no"))
		p = evade(w, p)
		w.play(w.repo.Press(w.author, w.wantButton(p.Head(), checkName), "approve"))
		wantText(t, page(w.wantButton(p.Head(), checkName)), "ejected** by `maintainer`")
		w.release(p.Head(), checkName)
	})
}

func TestARejectedDeployStaysSoInAnotherRun(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t, policy("deploy: {always: [production]}"))
	tip := w.repo.Tip(mainBranch)
	first := w.deploy("push", mainBranch, tip)
	w.play(w.repo.Press(w.maintainer, w.wantButton(tip, deployCheck), "reject"))
	w.wantDeploys(githubtest.Rejected, first, w.deploy("push", mainBranch, tip))
	w.release(tip, deployCheck)
	w.wantWaiting(w.deploy("push", mainBranch, tip))
}

func TestTheLogKnowsAPusherWhoseEventWasLost(t *testing.T) {
	t.Parallel()
	w := newClearedWorld(t)
	w.repo.Push(w.colleague, "topic", w.repo.Commit(w.repo.Tip(mainBranch), held))
	p, opened := w.repo.Open(w.author, "topic", mainBranch)
	w.play(opened)
	w.play(w.press(p, w.colleague))
	w.wantListed("log --self", "action outcome", "approve accepted", "decide released")
}

func TestNoPasswordOfAnAddressIsKept(t *testing.T) {
	t.Parallel()
	w, password := newWorld(t), strings.ToLower(rand.Text())
	address := "https://user:" + password + "@example.invalid/tool"
	w.wantHeld(w.open(files{
		".mcp.json":               fmt.Sprintf(`{"mcpServers": {"a": {"url": %q}, "b": {"command": "npx", "args": [%q]}}}`, address, "git+"+address),
		".pre-commit-config.yaml": "repos: [{repo: '" + address + "', rev: v1, hooks: [{id: a}]}]",
		"requirements.txt":        "git+" + address + "@v1\n",
		"package.json":            fmt.Sprintf(`{"dependencies": {"a": %q}}`, "git+"+address),
	}))
	if wantText(t, w.local("log --format jsonl"), "example.invalid/tool"); strings.Contains(w.contents()+w.log(), password) {
		t.Error("the database or the log has the password")
	}
}

func TestCommandsGoByTheOperatorsFiles(t *testing.T) {
	t.Parallel()
	w := newStoppedWorld(t, defaultEngine())
	w.setDefaults("strict_for: [colleague]\nbranches: [stable]\n")
	w.setFloor("branches: ['release/*']\nallow: ['**']\n")
	w.launch()
	sh, operator := w.shell(), " --defaults "+w.file("defaults.yml")+" --floor "+w.file("floor.yml")
	p := w.open(clean)
	sh.exits(0, "scan --pr acme/widgets#1"+operator)
	w.deliver(p.Push(w.colleague, files{"notes.txt": "Notes\n"}))
	sh.exits(1, "scan --pr acme/widgets#1"+operator, "digest "+strings.TrimPrefix(w.command(w.wantHeld(p)), "/holdgate approve "))
	sh.exits(0, "protect acme/widgets"+operator, `"holdgate (stable)"`, `"holdgate (release/*)"`)

	w.setDefaults("mode: observe\n")
	sh.exits(1, "doctor acme/widgets --defaults "+w.file("defaults.yml"), "List acme/widgets under `enforce`")
	sh.exits(1, "doctor acme/widgets"+operator, "only the operator's floor holds")
}
