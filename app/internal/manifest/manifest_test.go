package manifest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestManifestIsTheRootFile(t *testing.T) {
	t.Parallel()
	root, err := os.ReadFile("../../../app.yml")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(root), string(appYML)); diff != "" {
		t.Errorf("copy app.yml to app/internal/manifest (-root +copy):\n%s", diff)
	}
}

func TestMissing(t *testing.T) {
	t.Parallel()
	m := Read()
	if missing := Missing(m.Permissions, m.Events); missing != nil {
		t.Errorf("the manifest itself lacks %v", missing)
	}
	maps.Copy(m.Permissions, map[string]string{"actions": "read", "checks": "admin", "contents": "write"})
	delete(m.Permissions, "members")
	events := slices.DeleteFunc(m.Events, func(event string) bool { return event == "push" || event == "check_run" })
	if diff := cmp.Diff([]string{"actions (write)", "members (read)", "push (event)"}, Missing(m.Permissions, events)); diff != "" {
		t.Error(diff)
	}
}

// The permissions are compared with the calls by a test of package github.
func TestEventsAreThoseThatTheServerHandles(t *testing.T) {
	t.Parallel()
	server, unasked := sourceUnder(t, "../.."), []string{"ping", "installation", "installation_repositories"}
	var handled []string
	for _, constant := range regexp.MustCompile(`\b(Event\w+) += "(\w+)"`).FindAllStringSubmatch(sourceUnder(t, "../../../webhook"), -1) {
		if regexp.MustCompile(`\bwebhook\.`+constant[1]+`\b`).MatchString(server) && !slices.Contains(unasked, constant[2]) {
			handled = append(handled, constant[2])
		}
	}
	slices.Sort(handled)
	if diff := cmp.Diff(handled, Read().Events); diff != "" {
		t.Errorf("(-handled +app.yml):\n%s", diff)
	}
}

// sourceUnder returns the Go code below a folder, tests aside.
func sourceUnder(t *testing.T, folder string) string {
	var source strings.Builder
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := os.ReadFile(path)
		source.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return source.String()
}
