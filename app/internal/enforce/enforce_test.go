package enforce

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/manifest"
	"github.com/holdgate/holdgate/detectors/policy"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const appID = githubtest.AppID

// A world is a public repository of an organisation, with nothing set up.
type world struct {
	*githubtest.RepoSettings
	t       *testing.T
	hub     *githubtest.GitHub
	account *githubtest.Settings
	repo    *githubtest.Repo
	user    githubtest.User
	target  Target
}

func newWorld(t *testing.T, app githubtest.App) *world {
	hub := githubtest.New(t, app)
	w := &world{t: t, hub: hub, user: hub.User("owner"), target: Target{Owner: "acme", Repo: "widgets"}}
	w.account, w.repo = hub.Settings(w.user), hub.NewRepo("acme", "widgets", githubtest.Files{"README.md": ""})
	w.RepoSettings = w.account.Of(w.repo)
	w.repo.Grant(w.user, githubtest.Admin)
	hub.Join("acme/on-call", w.user, githubtest.Active)
	return w
}

var fullApp = githubtest.App{Permissions: manifest.Read().Permissions, Events: manifest.Read().Events}

func (w *world) setPolicy(text string, branches ...string) {
	commit := w.repo.Commit(w.repo.Tip("main"), githubtest.Files{policy.Path: text})
	for _, branch := range append(branches, "main") {
		w.repo.Push(w.user, branch, commit)
	}
}

func (w *world) asWriter() {
	w.user, w.target.AppID = w.hub.User("author"), appID
	w.repo.Grant(w.user, githubtest.Write)
}

func (w *world) require(check string, app int64, strict bool, moreRules string) {
	source := ""
	if app != 0 {
		source = fmt.Sprintf(`, "integration_id": %d`, app)
	}
	w.Rulesets = append(w.Rulesets, fmt.Sprintf(`{"name": "ours", "enforcement": "active", "conditions": {"ref_name": {"include": ["~ALL"]}}, "rules": [%s
		{"type": "required_status_checks", "parameters": {"strict_required_status_checks_policy": %t, "required_status_checks": [{"context": %q%s}]}}]}`,
		moreRules, strict, check, source))
}

// run returns a command's report, followed by how it ended.
func (w *world) run(command func(*github.App, *strings.Builder) (bool, error)) string {
	api, err := github.WithToken(w.account.URL, w.hub.Token(w.user))
	if err != nil {
		w.t.Fatal(err)
	}
	var out strings.Builder
	ok, err := command(api, &out)
	if err != nil {
		return out.String() + "error: " + err.Error()
	}
	return fmt.Sprint(out.String(), "result: ", ok)
}

func (w *world) doctor() string {
	return w.run(func(api *github.App, out *strings.Builder) (bool, error) {
		return Doctor(w.t.Context(), api, gate.Operator{}, w.target, out)
	})
}

func (w *world) protect(changes Changes) string {
	return w.run(func(api *github.App, out *strings.Builder) (bool, error) {
		return Protect(w.t.Context(), api, gate.Operator{}, w.target, changes, out)
	})
}

var apply = Changes{Apply: true, BypassTeam: "@acme/on-call"}

// want checks a report against regular expressions, and that each failing line gives a fix.
func (w *world) want(report string, patterns ...string) {
	w.t.Helper()
	w.t.Log("\n" + report)
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(report) {
			w.t.Errorf("nothing matches %q", pattern)
		}
	}
	if strings.Count(report, "  FAIL  ")+strings.Count(report, "  UNKNOWN  ") != strings.Count(report, " Fix: ") {
		w.t.Error("a line lacks its fix")
	}
}

func (w *world) writes() (n int) {
	for _, request := range w.hub.Requests() {
		if strings.Contains(request.Operation, "/create-") {
			n++
		}
	}
	return n
}

const (
	queue = `{"type": "merge_queue", "parameters": {"check_response_timeout_minutes": 60, "grouping_strategy": "ALLGREEN", "max_entries_to_build": 5,
		"max_entries_to_merge": 5, "merge_method": "MERGE", "min_entries_to_merge": 1, "min_entries_to_merge_wait_minutes": 5}},`
	otherRule = `{"type": "code_scanning", "parameters": {"code_scanning_tools": []}},`
	classic   = `{"required_status_checks": {"strict": true, "contexts": ["holdgate"], "checks": [{"context": "holdgate", "app_id": %s}]}}`
)

func TestDoctor(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		arrange func(*world)
		want    []string
	}{
		"nothing set up": {func(*world) {}, []string{`^acme/widgets\n +ok +Public`, `FAIL +main does not require "holdgate".*\n.*holdgate protect acme/widgets`, `result: false`}},
		"pinned":         {func(w *world) { w.require("holdgate", appID, true, otherRule) }, []string{`ok +main requires.*up-to-date`, `result: true`}},
		"queue":          {func(w *world) { w.require("holdgate", appID, false, queue) }, []string{`ok +main requires.*merge queue`, `result: true`}},
		"stale branches": {func(w *world) { w.require("holdgate", appID, false, "") }, []string{`FAIL .*neither up-to-date`}},
		"unpinned":       {func(w *world) { w.require("holdgate", 0, true, "") }, []string{`FAIL .*from any source`}},
		"another App":    {func(w *world) { w.require("holdgate", appID+1, true, "") }, []string{`FAIL .*does not require`, `FAIL .*another App`}},
		"wrong name":     {func(w *world) { w.require("holdgate: push", appID, true, "") }, []string{`FAIL +main requires "holdgate: push", but`}},
		"classic":        {func(w *world) { w.Classic["main"] = fmt.Sprintf(classic, fmt.Sprint(appID)) }, []string{`note +Admins.*classic`, `result: true`}},
		"classic, any":   {func(w *world) { w.Classic["main"] = fmt.Sprintf(classic, "null") }, []string{`FAIL .*from any source`}},
		"patterns": {
			func(w *world) {
				w.require("holdgate", appID, true, "")
				w.setPolicy(`branches: ["release/*", "lts/*"]`, "release/1#2")
			},
			[]string{`FAIL +release/1#2 does not require "holdgate \(release/\*\)"`, `note +No branch.*lts`},
		},
		"observing":     {func(w *world) { w.setPolicy("mode: observe") }, []string{`FAIL .*observe mode`}},
		"broken policy": {func(w *world) { w.setPolicy("mod: observe") }, []string{`FAIL +The policy is broken.*line 1`}},
		"secrets": {
			func(w *world) {
				w.Secrets, w.OrganizationSecrets = []string{"OWN"}, []string{"SHARED"}
				w.Environments["production"] = &githubtest.Environment{Gates: []int64{appID}, Secrets: []string{"SAFE"}}
				w.Environments["a/b\x1b"] = &githubtest.Environment{Gates: []int64{appID + 1}, Secrets: []string{"OPEN"}}
			},
			[]string{`ok +Environment "production" is gated`, `FAIL +Environment "a/b\\x1b" is not`, `FAIL .*: OWN\.`, `FAIL .*: SHARED\.`, `FAIL .*: OPEN\.`, `5 FAIL`},
		},
		"private, free":       {func(w *world) { w.Private = true }, []string{`^acme/widgets\n +FAIL .*neither merges nor deploys`, `1 FAIL`}},
		"private, team":       {func(w *world) { w.Private, w.account.Plan = true, "team" }, []string{`FAIL .*merges, but not deploys`, `FAIL +main`}},
		"private, enterprise": {func(w *world) { w.Private, w.account.Plan = true, "enterprise" }, []string{`ok +Private`}},
		"not installed":       {func(w *world) { w.account.Uninstalled, w.target.AppID = true, appID }, []string{`FAIL .*not installed`}},
		"no App to guess":     {func(w *world) { w.account.Uninstalled = true }, []string{`^error: .*--app-id`}},
		"suspended":           {func(w *world) { w.account.Suspended = true }, []string{`FAIL .*suspended`}},
		"selected":            {func(w *world) { w.account.SelectedOnly = true }, []string{`UNKNOWN .*may not be installed here`}},
		"weak token": {
			func(w *world) { w.Private = true; w.asWriter() },
			[]string{`UNKNOWN +Private`, `UNKNOWN .*permissions`, `UNKNOWN .*classic protection`, `UNKNOWN .*repository's secrets`, `\n\d+ UNKNOWN\.\nresult: false`},
		},
		"hidden bypass": {func(w *world) { w.require("holdgate", appID, true, ""); w.asWriter() }, []string{`ok +main requires`, `UNKNOWN .*who may bypass`}},
		"outage": {
			func(w *world) {
				w.hub.Fail(githubtest.Fault{Operation: "actions/list-repo-secrets", Status: http.StatusBadGateway})
			},
			[]string{`error: acme/widgets: .*502`},
		},
		"no such repository": {func(w *world) { w.target.Repo = "gadgets" }, []string{`^error: there is no repository acme/gadgets`}},
		"no such owner":      {func(w *world) { w.target = Target{Owner: "nobody"} }, []string{`^error: .*no repository of nobody`}},
		"whole organisation": {
			func(w *world) {
				w.target.Repo = ""
				w.hub.NewRepo("acme", "gadgets")
				w.account.Of(w.hub.NewRepo("acme", "attic")).Archived = true
			},
			[]string{`^acme/gadgets\n`, `\nacme/widgets\n`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, fullApp)
			test.arrange(w)
			w.want(w.doctor(), test.want...)
			if w.writes() > 0 {
				t.Error("doctor changed something")
			}
		})
	}
}

func TestDoctorNamesMissingGrants(t *testing.T) {
	t.Parallel()
	w := newWorld(t, githubtest.App{Permissions: map[string]string{"actions": "read", "contents": "write"}, Events: fullApp.Events[3:]})
	w.want(w.doctor(), `FAIL +The App lacks actions \(write\), checks \(write\), deployments.*deployment_protection_rule \(event\)\.`)
}

func TestProtectShowsThenAppliesOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fullApp)
	w.setPolicy(`branches: ["release/*", "{release,lts}/**", "m*", "next"]`, "release/1", "release/1.x/old", "lts/a/b", "topic")
	w.Environments["production"] = &githubtest.Environment{Gates: []int64{appID + 1}}
	w.want(w.protect(Changes{}), `6 to do.*Nothing was changed: add --apply --bypass-team`)
	if w.writes() > 0 {
		t.Fatal("a preview changed something")
	}
	w.want(w.protect(apply), `6 done`, `result: true`)
	w.want(w.protect(apply), `\n7 ok\.\nresult: true`)
	w.want(w.doctor(), `ok +lts/a/b requires`, `ok +release/1.x/old requires`, `note +Team 77 may bypass`, `result: true`)
	if got := w.Environments["production"].Gates; w.writes() != 6 || !slices.Equal(got, []int64{appID + 1, appID}) {
		t.Errorf("%d writes left the gates %v", w.writes(), got)
	}
	var got, want map[string]json.RawMessage
	for text, into := range map[string]*map[string]json.RawMessage{
		w.Rulesets[0]: &got,
		`{"name":"holdgate","target":"branch","enforcement":"active","bypass_actors":[{"actor_id":77,"actor_type":"Team","bypass_mode":"pull_request"}],
		"conditions":{"ref_name":{"include":["~DEFAULT_BRANCH"],"exclude":[]}},"rules":[{"type":"required_status_checks","parameters":{` +
			`"required_status_checks":[{"context":"holdgate","integration_id":4242}],"strict_required_status_checks_policy":true,"do_not_enforce_on_create":true}}]}`: &want,
	} {
		if err := json.Unmarshal([]byte(text), into); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the ruleset (-want +got):\n%s", diff)
	}
}

func TestProtect(t *testing.T) {
	t.Parallel()
	personal := func(w *world) {
		w.repo.Fork(w.user).Grant(w.user, githubtest.Admin)
		w.target = Target{Owner: "owner", Repo: "widgets", AppID: appID}
	}
	environments := func(w *world) {
		w.Environments["preview"], w.Environments["production"] = &githubtest.Environment{}, &githubtest.Environment{}
	}
	for name, test := range map[string]struct {
		arrange func(*world)
		changes Changes
		writes  int
		want    string
	}{
		"no team":           {func(*world) {}, Changes{Apply: true}, 0, `^error: name a team`},
		"unknown team":      {func(*world) {}, Changes{Apply: true, BypassTeam: "nobody"}, 0, `^error: acme has no team "nobody"`},
		"secret team":       {func(w *world) { w.account.SecretTeams = true }, apply, 0, `^error: team "on-call" of acme is secret.*make it visible`},
		"secret, preview":   {func(w *world) { w.account.SecretTeams = true }, Changes{BypassTeam: "on-call"}, 0, `^error: .* is secret`},
		"personal":          {personal, Changes{Apply: true}, 1, `result: true`},
		"personal, all":     {func(w *world) { personal(w); w.target.Repo = "" }, Changes{Apply: true}, 0, `^owner/widgets\n.*\n +UNKNOWN +Left alone`},
		"personal, a team":  {personal, apply, 0, `^error: .*no teams`},
		"classic is enough": {func(w *world) { w.Classic["main"] = fmt.Sprintf(classic, fmt.Sprint(appID)) }, apply, 0, `already requires`},
		"beside a weak one": {func(w *world) { w.require("holdgate", 0, false, "") }, apply, 1, `done .*up-to-date`},
		"with a queue":      {func(w *world) { w.require("tests", 0, false, queue) }, apply, 1, `done .*\(holdgate\); @acme/on-call`},
		"switched off":      {func(w *world) { w.Rulesets = []string{`{"name": "holdgate", "enforcement": "disabled"}`} }, apply, 0, `FAIL .*left as it is`},
		"not installed":     {func(w *world) { w.account.Uninstalled, w.target.AppID = true, appID }, apply, 0, `result: false`},
		"perhaps installed": {func(w *world) { w.account.SelectedOnly, w.target.Repo = true, "" }, apply, 0, `UNKNOWN +Left alone`},
		"private, free":     {func(w *world) { w.Private = true }, apply, 0, `result: false`},
		"private, team":     {func(w *world) { environments(w); w.Private, w.account.Plan = true, "team" }, apply, 1, `1 done, 1 FAIL`},
		"weak token":        {func(w *world) { environments(w); w.asWriter() }, apply, 3, `GitHub refused \(403(?s:.*)3 FAIL`},
		"named environments": {
			environments, Changes{Apply: true, BypassTeam: "on-call", Environments: []string{"Production", "prod"}}, 2,
			`done +Gate environment "production"(?s:.*)FAIL +No environment "prod"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, fullApp)
			test.arrange(w)
			w.want(w.protect(test.changes), test.want)
			if got := w.writes(); got != test.writes {
				t.Errorf("%d writes, want %d", got, test.writes)
			}
		})
	}
}
