package github

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestARenewedTokenPaysForEachReadOnce(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, b bubble) {
		for _, wait := range []time.Duration{0, 0, time.Hour, 0} {
			time.Sleep(wait)
			if tip, overview := must(b.Tip(t.Context(), "main")), must(b.Overview(t.Context())); tip != b.remote.Tip("main") || overview.ID != b.ID {
				t.Errorf("got %s and %+v", tip, overview)
			}
		}
		var statuses []int
		for _, request := range b.hub.Requests() {
			statuses = append(statuses, request.Status)
		}
		if diff := cmp.Diff([]int{201, 200, 200, 304, 304, 201, 200, 200, 304, 304}, statuses); diff != "" {
			t.Error(diff)
		}
	})
}

func TestOnlyWhatIsReadOfAPullRequestIsKept(t *testing.T) {
	t.Parallel()
	repo := answering(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", `"one"`)
		fmt.Fprintf(w, `[{"number": 1, "body": %q, "base": {"repo": {"custom_properties": {"teams": ["a", "b"]}}}}]`, strings.Repeat("x", 60_000))
	})
	pulls := must(repo.OpenPulls(t.Context()))
	if used := repo.app.replies.used; len(pulls) != 1 || used == 0 || used > 2000 {
		t.Errorf("got %v, and kept %d bytes", pulls, used)
	}
}
