package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// local runs a command beside the server's database, and returns its standard output.
func (w *world) local(arguments string) string {
	w.t.Helper()
	command := exec.CommandContext(w.t.Context(), binary, strings.Fields(arguments)...)
	command.Env, command.Stderr = []string{"HOLDGATE_DATABASE=" + w.location}, w.t.Output()
	output, err := command.Output()
	w.t.Logf("holdgate %s\n%s", arguments, output)
	check(w.t, err)
	return string(output)
}

// listed returns the rows of a command's JSON Lines, with each value as its JSON text without quotes.
func (w *world) listed(arguments string) (rows []map[string]string) {
	w.t.Helper()
	for line := range strings.Lines(w.local(arguments + " --format jsonl")) {
		var raw map[string]json.RawMessage
		check(w.t, json.Unmarshal([]byte(line), &raw))
		row := map[string]string{}
		for key, value := range raw {
			row[key] = strings.Trim(string(value), `"`)
		}
		rows = append(rows, row)
	}
	return rows
}

// wantListed compares the named fields of each row.
func (w *world) wantListed(arguments, fields string, want ...string) {
	w.t.Helper()
	var got []string
	for _, row := range w.listed(arguments) {
		var values []string
		for field := range strings.FieldsSeq(fields) {
			values = append(values, row[field])
		}
		got = append(got, strings.TrimSpace(strings.Join(values, " ")))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Errorf("holdgate %s (-want +got):\n%s", arguments, diff)
	}
}

func TestLogSaysWhoReleasedWhatAndHow(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy(keepRuns))
	p := w.open(held)
	w.deploy("pull_request", "topic", p.Head())
	w.play(w.approveByComment(p, w.author))
	w.play(w.press(p, w.maintainer))
	_, opened := w.propose("other", mainBranch, clean)
	w.play(opened)

	const story = "action outcome actor method"
	w.wantListed("log --repo Acme/Widgets --pr 1 --since 1d", story,
		"decide held", "approve refused author comment", "approve accepted maintainer button", "decide released", "deploy approved")
	w.wantListed("log --repo acme --pr 2", story, "decide passed")
	w.wantListed("log --person @Maintainer", "outcome reason", "accepted", "released approved by maintainer (button)")
	for _, nothing := range []string{"--person main", "--repo acme/widget", "--pr 3", "--until 1d", "--since 2999-01-01"} {
		w.wantListed("log "+nothing, story)
	}
	wantText(t, w.local("log"), "TIME (UTC)", "acme/widgets  pull/1   "+p.Head()[:7], "by author (comment): ", "approved by maintainer (button)")

	rows := w.listed("log")
	logged := slices.DeleteFunc(strings.Split(w.log(), "\n"), func(line string) bool { return !strings.Contains(line, " msg=audit ") })
	if len(logged) != len(rows) {
		t.Fatalf("the server logged %d entries of %d", len(logged), len(rows))
	}
	manual, err := os.ReadFile(moduleRoot + "/docs/audit-log.md")
	check(t, err)
	for field := range maps.Keys(rows[0]) {
		wantText(t, logged[0], " "+field+"=")
		wantText(t, string(manual), "`"+field+"`")
	}
}

func TestLogLeavesACrashedServersDatabaseAsItIs(t *testing.T) {
	t.Parallel()
	w := newWorldOn(t, sqlite)
	w.open(held)
	w.kill()
	before, err := os.ReadFile(w.location)
	check(t, err)
	w.wantListed("log", "outcome", "held")
	w.wantListed("pending", "state", "held")
	after, err := os.ReadFile(w.location)
	check(t, err)
	if !bytes.Equal(before, after) {
		t.Error("the database has changed")
	}
}

func TestPendingFollowsAPullRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, policy(keepRuns))
	const fields = "subject head target state"
	w.wantListed("pending", fields)
	p := w.open(held)
	w.play(p.Push(w.author, task("./other.sh")))
	hold := "pull/1 " + p.Head() + " main held"
	w.wantListed("pending", fields, hold)

	run := w.run("pull_request", "topic", p.Head())
	w.enter(run, production)
	w.wantListed("pending --repo acme", fields, hold, "deploy "+p.Head()+" production waiting")
	w.wantListed("pending --repo other", fields)
	wantText(t, w.local("pending"), fmt.Sprint("/acme/widgets/runs/", w.wantHeld(p).ID, "\n"), fmt.Sprint("/acme/widgets/actions/runs/", run.ID, "\n"))

	w.play(w.press(p, w.maintainer))
	w.wantListed("pending", fields)
	w.play(comment(p, w.maintainer, "/holdgate revoke"))
	w.wantListed("pending", fields, hold)
	w.play(p.Push(w.author, githubtest.Removed(tasksPath)))
	w.wantListed("pending", fields)
	w.play(p.Push(w.author, held))
	w.play(p.Close(w.author))
	w.wantListed("pending", fields)
}

func TestPendingShowsABranchAsTextUntilItsPullRequestOpens(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const branch = "topic\u202e"
	w.push(branch, mainBranch, held)
	for _, command := range []string{"pending", "log"} {
		wantText(t, w.local(command), `push/topic\u202e`)
		w.wantListed(command, "subject", `push/topic\\u202e`)
	}
	_, opened := w.repo.Open(w.author, branch, mainBranch)
	w.play(opened)
	w.wantListed("pending", "subject", "pull/1")
}
