package detectors

import (
	"cmp"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/signal"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A heldChange is a change in a surface, with the index of the finding that holds it.
type heldChange struct {
	finding int
	*surface.Change
}

// raiseSeverities runs judge, and meanwhile searches the changes that it holds for signals.
// A signal makes a finding critical, and leaves its identity alone.
func (s *scan) raiseSeverities(judge func()) {
	const backlog = 1024
	held := make(chan heldChange, backlog)
	found := map[int]string{} // by index of the finding
	var search errgroup.Group
	search.Go(func() error {
		var failed error
		for change := range held {
			description, err := worstSignal(s.session.Budget, change.Change)
			if failed = cmp.Or(failed, err); description != "" {
				found[change.finding] = description
			}
		}
		return failed
	})
	func() {
		defer close(held) // also if judge panics, so that the search ends
		s.signals = held
		judge()
	}()
	s.signals = nil
	s.session.Fail(search.Wait())
	for i, description := range found {
		s.findings[i].Severity = Critical
		s.findings[i].Summary += "; it " + description
	}
}

// worstSignal describes the gravest signal that a change brings, or returns "". It turns a panic
// into an error, since the caller of Scan cannot recover from one on another goroutine.
func worstSignal(budget *limit.Budget, change *surface.Change) (description string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("search for signals: %v", cause)
		}
	}()
	worst := signal.WorstInShell
	if change.New.Node.Kind == tree.Code {
		worst = signal.Worst
	}
	before, after := change.Texts()
	description, _ = worst(budget, before, after)
	return description, nil
}
