package detectors_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A pastCap is a change whose harmful part lies just past a cap.
type pastCap struct {
	cap    *limit.Cap
	change func() detectors.Change
	// path is the file that must hold, unless the cap holds the whole scan.
	path string
}

// pastCaps has the cases of every caps_*_test.go.
var pastCaps []pastCap

func TestNoCapPasses(t *testing.T) {
	t.Parallel()
	for _, c := range pastCaps {
		t.Run(c.cap.String(), func(t *testing.T) {
			t.Parallel()
			held := scan(t, c.change()).Held()
			if !slices.ContainsFunc(held, c.isMetBy) {
				t.Errorf("no hold is the cap's outcome, among %d: %.2000s", len(held), fmt.Sprint(held))
			}
		})
	}
}

func TestEveryCapHasACase(t *testing.T) {
	t.Parallel()
	for _, c := range limit.All() {
		if c.Outcome != limit.Shortens && !slices.ContainsFunc(pastCaps, func(past pastCap) bool { return past.cap == c }) {
			t.Errorf("nothing shows what happens past %s", c)
		}
	}
}

// A number named like a cap belongs in package limit, where it gets an outcome, a case and a row in the manual.
func TestNoCapIsDeclaredElsewhere(t *testing.T) {
	t.Parallel()
	declaration := regexp.MustCompile(`\b(?:[mM]ax|most|longest|largest|deepest)(?:[A-Z]\w*)? +:?= +\d[\d_ <]*\n`)
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := os.ReadFile(name)
		if found := declaration.Find(source); found != nil {
			t.Errorf("%s has %s", name, found)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (c pastCap) isMetBy(f detectors.Finding) bool {
	named := strings.Contains(f.Summary, c.cap.String())
	switch c.cap.Outcome {
	case limit.HoldsScan:
		return f.Rule == "holdgate/limit" && named
	case limit.HoldsFile:
		return f.Rule == "holdgate/unreadable" && named && f.Path == c.path
	default:
		return f.Path == c.path && !strings.HasPrefix(f.Rule, "holdgate/")
	}
}
