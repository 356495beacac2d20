package e2e_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// uses counts the matches of a pattern in each Go file under a folder of the module, among its tests or else its other files.
func uses(t *testing.T, folder string, inTests bool, pattern string) map[string]int {
	t.Helper()
	module, matcher, counts := os.DirFS(moduleRoot), regexp.MustCompile(pattern), map[string]int{}
	check(t, fs.WalkDir(module, folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") != inTests {
			return err
		}
		text, err := fs.ReadFile(module, path)
		for _, match := range matcher.FindAllString(string(text), -1) {
			counts[filepath.Base(path)+": "+match]++
		}
		return err
	}))
	return counts
}

func TestThreatModelNamesRealTests(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(moduleRoot, "docs/threat-model.md"))
	check(t, err)
	defined := map[string]bool{}
	for use := range uses(t, "cmd/holdgate/e2e", true, `func Test\w+`) {
		_, name, _ := strings.Cut(use, "func ")
		defined[name] = true
	}
	named := regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(string(text), -1)
	if len(named) == 0 {
		t.Error("the threat model names no test")
	}
	for _, name := range named {
		if !defined[name] {
			t.Errorf("the threat model names %s, which does not exist", name)
		}
	}
}
