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
		if c.Outcome != limit.Shortens && c.Outcome != limit.Slows && !slices.ContainsFunc(pastCaps, func(past pastCap) bool { return past.cap == c }) {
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

const limitsHeading = `# Limits

<!-- Generated from package limit by: go test ./detectors -run Reference -update -->

A pull request with 200,000 changed files is not read in full, so it holds, with a finding that names the limit. A person
can release it like any other hold. No limit lets a change pass, and this page lists them all.

The App has three more, each of which holds the whole change: 1,000 calls to GitHub for a scan, and 2,000 more for files that
the target branch already has; 32 MiB for a reply other than a file; and as many entries of one folder as GitHub lists.
Up to 250 more calls may go to files that are read ahead and then not needed. They hold nothing.
`

func TestLimitReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	page := limitsHeading
	for outcome, heading := range []string{
		limit.Widens: "More may hold\n\nPast one of these, holdgate takes a coarser view that covers all that the exact one would. A list of values, for one, becomes a wildcard.",
		limit.HoldsFile: "One file holds\n\nPast one of these, a change to the file holds as `holdgate/unreadable`. " +
			"If the file may run others, every change holds while it is there.",
		limit.HoldsScan: "The whole change holds\n\nPast one of these, the scan ends and holds as `holdgate/limit`. It has not seen everything, " +
			"so its digest covers the whole tree, and any later push that changes a file holds again.",
		limit.Shortens: "Less is shown\n\nThese cut text that is only shown. No finding is lost, and no id changes.",
		limit.Slows:    "A scan is slower\n\nPast one of these, it finds the same.",
	} {
		page += "\n## " + heading + "\n\n"
		for _, c := range limit.All() {
			if int(c.Outcome) == outcome {
				page += "- " + c.String() + "\n"
			}
		}
	}
	checkPage(t, "../docs/limits.md", page)
}
