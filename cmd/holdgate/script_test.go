package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gittest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"holdgate": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			fixtures, err := filepath.Abs("../../fixtures")
			env.Vars = append(env.Vars, gittest.Env()...)
			home := filepath.Join(env.WorkDir, "home")
			err = errors.Join(err, os.MkdirAll(home, 0o700))
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("HOLDGATE_GITHUB_URL", "http://127.0.0.1:1")
			env.Setenv("FIXTURES", fixtures)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "commit": commit, "calls": calls},
	})
}

// exits is the script command "exits STATUS ARGS...", which runs holdgate.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	wantStatus(ts, args[0], ts.Exec("holdgate", args[1:]...))
}

// calls is the script command "calls STATUS AGENT JSON", which calls the hook as that agent does. It expands variables in the JSON.
func calls(ts *testscript.TestScript, _ bool, args []string) {
	event := filepath.Join(ts.Getenv("WORK"), "event.json")
	ts.Check(os.WriteFile(event, []byte(os.Expand(args[2], ts.Getenv)), 0o600))
	wantStatus(ts, args[0], ts.Exec("sh", "-c", `holdgate hook $0 <"$1"`, args[1], event))
	if strings.Contains(ts.ReadFile("stdout"), `"allow"`) {
		ts.Fatalf("the hook allows")
	}
}

func wantStatus(ts *testscript.TestScript, want string, err error) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != want {
		ts.Fatalf("exit status %d, want %s", status, want)
	}
}

// commit is the script command "commit PATH SOURCE", which commits a copy of a file of the script.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	path, source := ts.MkAbs(args[0]), filepath.Join(ts.Getenv("WORK"), args[1])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(ts.ReadFile(source)), 0o644))
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--message", "Write "+args[0]))
}

func TestPanicIsAnError(t *testing.T) {
	t.Parallel()
	if got := exitStatus(func() error { panic("on purpose") }); got != exitError {
		t.Errorf("exit status %d, want %d", got, exitError)
	}
}
