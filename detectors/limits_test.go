package detectors_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/fixtures"
)

func TestTooManyReachedFilesHold(t *testing.T) {
	t.Parallel()
	base := fixtures.Plain(workflowPath, workflowRunning("for f in s/*.sh; do sh $f; done"))
	head := fixtures.Plain(workflowPath, base[workflowPath].Text, "notes.txt", "hi\n")
	for i := range 2001 {
		name := fmt.Sprintf("s/%d.sh", i)
		base[name], head[name] = fixtures.File{}, fixtures.File{}
	}
	if held := scan(t, change(base, head)).Held(); len(held) != 1 || !strings.Contains(held[0].Summary, "2,000 reached files") {
		t.Errorf("held %+v, want the limit", held)
	}
}
