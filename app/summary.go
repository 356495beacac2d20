package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// A Summary counts the changes to one repository that were held, or would have been. Its text has been through detectors.Printable.
type Summary struct {
	Repo   string `json:"repo"`
	Judged int    `json:"judged"`
	Held   int    `json:"held"`
	// Severities counts the held changes by their worst hold.
	Severities map[detectors.Severity]int `json:"severities"`
	// Paths counts the changes in which each path was held.
	Paths map[string]int `json:"paths"`
	// MedianWait is from a hold to its release, in seconds. It is nil if nothing was released.
	MedianWait *float64 `json:"median_wait_seconds,omitempty"`
}

// NewSummary returns that of a repository in which nothing is held yet.
func NewSummary(repo string, judged int) Summary {
	return Summary{Repo: detectors.Printable(repo), Judged: judged, Severities: map[detectors.Severity]int{}, Paths: map[string]int{}}
}

// Add counts one held change, by the severities and paths of its holds.
func (s *Summary) Add(severities []detectors.Severity, paths []string) {
	s.Held++
	for _, severity := range slices.Backward(store.Severities) {
		if slices.Contains(severities, severity) {
			s.Severities[severity]++
			break
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if path != "" {
			s.Paths[detectors.Printable(path)]++
		}
	}
}

// ReadSummary sums up, for each repository by name, the pull requests that the selected entries show to have been judged.
// One counts as held if it ever was. It only reads, and the server may be running.
func ReadSummary(ctx context.Context, database string, filter AuditFilter) ([]Summary, error) {
	if filter != (AuditFilter{Repo: filter.Repo, Since: filter.Since, Until: filter.Until}) {
		return nil, errors.New("a summary counts every pull request, and can be narrowed only by repository and time")
	}
	db, selection, err := openSelection(ctx, database, filter)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var counts []store.PullCount
	var counting errgroup.Group
	counting.Go(func() (err error) {
		counts, err = db.PullCounts(ctx, selection)
		return err
	})
	episodes, err := db.Episodes(ctx, selection, true)
	if err := cmp.Or(counting.Wait(), err); err != nil {
		return nil, err
	}
	ofRepo := map[int64][]store.Episode{}
	for _, e := range episodes {
		if e.Subject.PullNumber() != 0 {
			ofRepo[e.RepoID] = append(ofRepo[e.RepoID], e)
		}
	}
	all := make([]Summary, len(counts))
	for i, count := range counts {
		all[i] = summarise(count, ofRepo[count.RepoID])
	}
	return all, nil
}

func summarise(count store.PullCount, episodes []store.Episode) Summary {
	s := NewSummary(count.RepoName, count.Judged)
	if wait, isKnown := store.MedianWait(episodes); isKnown {
		s.MedianWait = new(wait.Seconds())
	}
	severities, paths := map[gate.Subject][]detectors.Severity{}, map[gate.Subject][]string{}
	for _, e := range episodes {
		severities[e.Subject], paths[e.Subject] = append(severities[e.Subject], e.Severity), append(paths[e.Subject], e.Paths...)
	}
	for pull := range severities {
		s.Add(severities[pull], paths[pull])
	}
	return s
}
