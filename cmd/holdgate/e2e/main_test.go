// Package e2e_test drives the holdgate binary over HTTP, against a stand-in for GitHub.
//
// No test waits for a set time. The server stores a job before it acknowledges
// a delivery, so once its queue is empty it has done all that it will do.
//
// Tests that need PostgreSQL are skipped unless HOLDGATE_TEST_POSTGRES names a server.
// With the flag -postgres, the others run there too.
package e2e_test

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

const moduleRoot = "../../.."

// binary is the path of the program under test.
var binary string

func TestMain(m *testing.M) {
	code, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (code int, err error) {
	dir, err := os.MkdirTemp("", "holdgate-e2e")
	if err != nil {
		return 1, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "holdgate.exe") // Windows needs the suffix, and no other system minds it
	build := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binary, "..")
	if output, err := build.CombinedOutput(); err != nil {
		return 1, fmt.Errorf("build holdgate: %w\n%s", err, output)
	}
	// These tests mostly wait for a server, so more can run at once than there are cores. -parallel overrides this.
	if err := flag.Set("test.parallel", "8"); err != nil {
		return 1, err
	}
	return m.Run(), nil
}

// listSources shows go test's cache that these tests depend on the program's
// sources, which they do not import. It counts only while a test is running.
var listSources = sync.OnceValue(func() error {
	return filepath.WalkDir(moduleRoot, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
})

// eventually returns as soon as done reports true. Its deadline only ends a test that has failed.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	poll(t, 15*time.Millisecond, what, done)
}

func poll(t testing.TB, interval time.Duration, what string, done func() bool) {
	t.Helper()
	deadline := time.After(time.Minute)
	for ticks := time.Tick(interval); !done(); {
		select {
		case <-ticks:
		case <-deadline:
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
