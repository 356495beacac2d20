package detectors_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/detectors"
)

// releasedIDs has, for each sample change of a release, the digest and the finding ids that the release gave.
// Approvals are stored by digest, so a line may change only where the finding was wrong. No flag rewrites the file.
const releasedIDs = "testdata/released-ids.txt"

func idsOf(report *detectors.Report) []string {
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprintf("%s %s %q", f.ID, f.Rule, f.Path))
	}
	slices.Sort(lines)
	return append([]string{report.Digest}, lines...)
}

func TestReleasedIDsStand(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(releasedIDs)
	if err != nil {
		t.Fatal(err)
	}
	pinned := map[string][]string{}
	for block := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
		lines := strings.Split(block, "\n")
		pinned[lines[0]] = lines[1:]
	}
	for _, sample := range samples(t) {
		if want, ok := pinned[sample.Name]; ok {
			if diff := cmp.Diff(want, idsOf(scan(t, change(sample.Base, sample.Head)))); diff != "" {
				t.Errorf("%s (-released +now):\n%s", sample.Name, diff)
			}
			delete(pinned, sample.Name)
		}
	}
	for name := range pinned {
		t.Errorf("the released sample %s is gone", name)
	}
}
