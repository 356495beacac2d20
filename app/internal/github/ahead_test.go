package github

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// expecting returns a snapshot that expects each of its files, and their ids.
func expecting(t *testing.T, b bubble, count int) (s snapshot, ids []string) {
	files := githubtest.Files{}
	for i := range count {
		files[fmt.Sprint(i)] = fmt.Sprint("file ", i)
	}
	s = must(b.Reader().Snapshot(t.Context(), b.remote.Commit("", files))).(snapshot)
	for _, entry := range must(s.Tree(t.Context(), s.Root())) {
		s.Expect(entry.ID)
		ids = append(ids, entry.ID)
	}
	return s, ids
}

func TestExpectedBlobsAreReadTogetherAndChargedOnce(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, b bubble) {
		s, ids := expecting(t, b, 64)
		charged, earlier, start := s.calls, len(b.hub.Requests()), time.Now()
		b.hub.OnRequest(func(githubtest.Request) { time.Sleep(time.Second) })
		for _, id := range append(ids, ids...) {
			must(s.Blob(t.Context(), id, 100))
		}
		if got := [...]int{s.calls - charged, len(b.hub.Requests()) - earlier, int(time.Since(start).Seconds())}; got != [...]int{64, 64, 4} {
			t.Errorf("charged calls, requests and rounds: %v", got)
		}
	})
}

func TestReadingAheadNeitherSpendsNorEvadesTheBudget(t *testing.T) {
	t.Parallel()
	inBubble(t, func(t *testing.T, b bubble) {
		const asked = 20
		s, ids := expecting(t, b, 400)
		s.calls = callsPerScan - asked
		earlier := len(b.hub.Requests())
		for _, id := range ids[len(ids)-asked:] {
			must(s.Blob(t.Context(), id, 100))
		}
		if _, err := s.Blob(t.Context(), ids[0], 100); !errors.Is(err, detectors.ErrLimit) {
			t.Errorf("a blob that was read ahead, past the budget: %v", err)
		}
		if requests := len(b.hub.Requests()) - earlier; requests != asked+unaskedPerScan {
			t.Errorf("%d requests", requests)
		}
	})
}
