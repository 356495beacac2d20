package detectors

import (
	"regexp"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/signal"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A signalSearch looks through the changes that a scan holds, beside the judges.
type signalSearch struct {
	crew *limit.Crew
	// budget is its own, since how far a graph is widened depends on the steps spent.
	budget *limit.Budget
	// found is by the index of the finding.
	found map[int]clue.Clue
}

// searchForSignals is for a change in a surface, and the index of the finding that holds it.
func (s *scan) searchForSignals(finding int, change *surface.Change) {
	search := s.signals
	search.crew.Go(func() {
		search.budget.Fail(s.session.Err())
		if worst := worstSignal(search.budget, change); worst.Tag != "" {
			search.found[finding] = worst
		}
	})
}

// withSignals runs judge, and meanwhile searches the changes that it holds for signals.
func (s *scan) withSignals(judge func()) {
	const backlog = 1024
	search := &signalSearch{crew: s.session.Crew(1, backlog), budget: s.session.Budget.Aside(), found: map[int]clue.Clue{}}
	var isDone bool
	func() {
		defer func() { isDone = search.crew.Wait() }() // also if judge panics, so that the search ends
		s.signals = search
		judge()
	}()
	s.signals = nil
	if s.session.Fail(search.budget.Err()); !isDone {
		return
	}
	for i, worst := range search.found {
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

// worstSignal returns the gravest signal that a change brings, if any.
func worstSignal(budget *limit.Budget, change *surface.Change) clue.Clue {
	worst := signal.WorstInShell
	if change.New.Node.Kind == tree.Code {
		worst = signal.Worst
	}
	before, after := change.Texts()
	found, _ := worst(budget, before, after)
	// One that differs only in these ways is the one that ran before.
	switch {
	case found.Tag == signal.RunsDownload && clue.HasAny(before, "curl wget"):
		before, after = withoutVersions(releaseNumber(), withoutPlainFlags(before)), withoutVersions(releaseNumber(), withoutPlainFlags(after))
	case found.Tag == signal.Destroys && before != "":
		before, after = withoutVersions(toolVersion(), before), withoutVersions(toolVersion(), after)
	default:
		return found
	}
	if _, isStillSeen := worst(budget, "", after); isStillSeen {
		if other, _ := worst(budget, before, after); other.Tag != found.Tag {
			return other
		}
	}
	return found
}

var (
	// toolVersion follows the name of an image or a package.
	toolVersion = clue.Pattern(`(\w[:@]v?)\d+(?:\.\d+){1,2}( )`)
	// releaseNumber has three parts, and follows neither "//" nor a login, as a host's address would.
	releaseNumber = clue.Pattern(`(?m)([^/\w.@]v?|\w/v?)\d+\.\d+\.\d+([^\w.-]|$)`)
	downloadCall  = clue.Pattern(`\b(?:curl|wget)(?: +[\w"'=:/.-]+)+`)
	plainFlag     = clue.Pattern(` +(?:-[fsSLq]+|--(?:fail|silent|show-error|location|quiet|tlsv1\.[23]|(?:retry|retry-delay|max-time|connect-timeout)[ =]\d+))( |$)`)
)

// withoutVersions makes them all alike. The pattern's two groups are what stands round one.
func withoutVersions(version *regexp.Regexp, script string) string {
	return version.ReplaceAllString(script, "${1}0.0.0$2")
}

// withoutPlainFlags drops those of curl and wget that leave the address, the request and its checks as they are.
func withoutPlainFlags(script string) string {
	return downloadCall().ReplaceAllStringFunc(script, func(call string) string {
		// Neighbours share a space, so each is given one of its own.
		return clue.Squeeze(plainFlag().ReplaceAllString(strings.ReplaceAll(call, " -", "  -"), "$1"))
	})
}
