package detectors

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/detectors/internal/clue"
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

// withSignals runs judge, and meanwhile searches the changes that it holds for signals.
func (s *scan) withSignals(judge func()) {
	const backlog = 1024
	held := make(chan heldChange, backlog)
	found := map[int]clue.Tag{} // by index of the finding
	var search errgroup.Group
	search.Go(func() error {
		var failed error
		for change := range held {
			tag, err := worstSignal(s.session.Budget, change.Change)
			if failed = cmp.Or(failed, err); tag != "" {
				found[change.finding] = tag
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
	for i, tag := range found {
		s.findings[i].gainSignal(tag)
	}
}

// gainSignal names a signal as its rule does. A search that gave up may have missed any.
func (d *draft) gainSignal(tag clue.Tag) {
	name := "unread"
	if rule := signalRules[tag]; rule != nil {
		name = strings.TrimPrefix(rule.ID, "signal/")
	}
	d.Gains = append(d.Gains, Gain{Access: Access{string(surface.Signal), name}})
}

// worstSignal returns the gravest signal that a change brings, or "". It turns a panic
// into an error, since the caller of Scan cannot recover from one on another goroutine.
func worstSignal(budget *limit.Budget, change *surface.Change) (_ clue.Tag, err error) {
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
	found, _ := worst(budget, before, after)
	return found.Tag, nil
}
