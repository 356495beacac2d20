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
	found := map[int]clue.Clue{} // by index of the finding
	// How far a graph is widened depends on the steps spent, so those of another goroutine are counted apart.
	budget := s.session.Budget.Aside()
	var search errgroup.Group
	search.Go(func() error {
		var failed error
		for change := range held {
			budget.Fail(s.session.Err())
			worst, err := worstSignal(budget, change.Change)
			if failed = cmp.Or(failed, err); worst.Tag != "" {
				found[change.finding] = worst
			}
		}
		return cmp.Or(failed, budget.Err())
	})
	func() {
		defer close(held) // also if judge panics, so that the search ends
		s.signals = held
		judge()
	}()
	s.signals = nil
	s.session.Fail(search.Wait())
	for i, worst := range found {
		// The signal may stand past where the evidence and the diff are cut.
		if d := &s.findings[i]; !strings.Contains(surface.Shorten(d.Evidence, limit.Evidence.Max), worst.Evidence) {
			d.Evidence = worst.Evidence + " ⏎ " + d.Evidence
		}
		s.findings[i].gainSignal(worst.Tag)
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

// worstSignal returns the gravest signal that a change brings, if any. It turns a panic
// into an error, since the caller of Scan cannot recover from one on another goroutine.
func worstSignal(budget *limit.Budget, change *surface.Change) (_ clue.Clue, err error) {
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
	if found.Tag != signal.RunsDownload || !clue.HasAny(before, "curl wget") {
		return found, nil
	}
	// A download that only gains or loses such flags is the one that ran before.
	before, after = withoutPlainFlags(before), withoutPlainFlags(after)
	if _, isStillSeen := worst(budget, "", after); isStillSeen {
		if other, _ := worst(budget, before, after); other.Tag != found.Tag {
			return other, nil
		}
	}
	return found, nil
}

var (
	downloadCall = clue.Pattern(`\b(?:curl|wget)(?: +[\w"'=:/.-]+)+`)
	plainFlag    = clue.Pattern(` +(?:-[fsSLq]+|--(?:fail|silent|show-error|location|quiet|tlsv1\.[23]|(?:retry|retry-delay|max-time|connect-timeout)[ =]\d+))( |$)`)
)

// withoutPlainFlags drops those of curl and wget that leave the address, the request and its checks as they are.
func withoutPlainFlags(script string) string {
	return downloadCall().ReplaceAllStringFunc(script, func(call string) string {
		// Neighbours share a space, so each is given one of its own.
		return clue.Squeeze(plainFlag().ReplaceAllString(strings.ReplaceAll(call, " -", "  -"), "$1"))
	})
}
