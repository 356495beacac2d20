package e2e_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

var testName = regexp.MustCompile(`\bTest[A-Z]\w+`)

// definedTests returns the names of all the module's tests.
func definedTests(t *testing.T) map[string]bool {
	t.Helper()
	module, defined := os.DirFS(moduleRoot), map[string]bool{}
	check(t, fs.WalkDir(module, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(module, path)
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "func Test") {
				defined[testName.FindString(line)] = true
			}
		}
		return err
	}))
	return defined
}

func TestWaysToAReleaseNameRealTests(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("ways.md")
	check(t, err)
	defined, named := definedTests(t), testName.FindAllString(string(text), -1)
	if len(named) == 0 {
		t.Error("ways.md names no test")
	}
	for _, name := range named {
		if !defined[name] {
			t.Errorf("ways.md names %s, which does not exist", name)
		}
	}
}
