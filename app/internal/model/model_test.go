package model

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store/storetest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

const (
	quickShare = 5
	// largestShare is how far a share grows in search of an outcome that it lacks.
	largestShare = 150
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
	histories = flag.Uint64("histories", quickShare, "how many histories to play, with consecutive seeds")
	length    = flag.Int("length", 10, "how many things people do in a history, on average")
	narrate   = flag.Bool("narrate", false, "print histories that pass too")
)

// A tally counts what histories came to, which shows that the invariants were put to the test.
type tally map[outcome]int

type outcome string

const (
	release        outcome = "successes of approved content"
	refusal        outcome = "holds that outlasted an attempt to approve"
	cancellation   outcome = "runs cancelled"
	rerun          outcome = "runs started again"
	deployApproval outcome = "deploys approved"
	healedLoss     outcome = "wrong verdicts that healing put right"
	redelivery     outcome = "deliveries that the server asked for again"
	fault          outcome = "failed calls"
	interruption   outcome = "jobs during which someone acted"
	crash          outcome = "crashes"
	judged         outcome = "final verdicts"
	undecided      outcome = "final verdicts that may go either way"
)

// lacking returns the outcomes that must occur, and have not.
func (counts tally) lacking() []outcome {
	required := []outcome{release, refusal, cancellation, rerun, deployApproval, healedLoss, redelivery, fault, interruption, crash}
	return slices.DeleteFunc(required, func(o outcome) bool { return counts[o] > 0 })
}

func TestHistoriesKeepBothInvariants(t *testing.T) {
	counts := tally{}
	var counting sync.Mutex
	next := *firstSeed
	playNext := func(count uint64) {
		t.Run("seed", func(t *testing.T) {
			for range count {
				seed := next
				next++
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					t.Parallel()
					w := play(t, seed)
					w.report(t, seed)
					counting.Lock()
					defer counting.Unlock()
					for o, n := range w.counts {
						counts[o] += n
					}
				})
			}
		})
	}
	if playNext(*histories); *histories < quickShare {
		return
	}
	// Any change to the server's calls changes what a seed gives, so a small share may need a few more.
	for len(counts.lacking()) > 0 && next < *firstSeed+largestShare {
		playNext(2)
	}
	for _, o := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%7d %s", counts[o], o)
	}
	if lacking := counts.lacking(); len(lacking) > 0 {
		t.Errorf("the histories had no %q", lacking)
	}
	if counts[undecided]*4 > counts[judged] {
		t.Errorf("the oracle left %d of %d final verdicts open, want at most a quarter", counts[undecided], counts[judged])
	}
}

func TestASeedAlwaysGivesTheSameHistory(t *testing.T) {
	first, second := play(t, *firstSeed), play(t, *firstSeed)
	if diff := cmp.Diff(first.lines, second.lines); diff != "" {
		t.Errorf("two plays differ (-first +second):\n%s", diff)
	}
}

// play runs one history on a clock of its own.
func play(t *testing.T, seed uint64) *world {
	t.Helper()
	// The stand-in is made outside the bubble, whose clock its idle listener would stop.
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), counts: tally{}, hub: githubtest.New(t, registration)}
	database := storetest.NewFile(t)
	synctest.Test(t, func(t *testing.T) {
		w.ctx = t.Context()
		w.populate()
		w.install(t, database)
		if seed%quickShare == 1 {
			w.releaseARun()
		}
		w.live(*length/2 + w.random.IntN(*length))
		if seed%quickShare == 2 {
			w.loseAPull()
		}
		w.calmDown()
	})
	return w
}

func (w *world) report(t *testing.T, seed uint64) {
	t.Helper()
	if w.violation != "" {
		t.Errorf("seed %d: %s\nreplay it with -seed %d -histories 1 -length %d\n%s", seed, w.violation, seed, *length, w.story())
	} else if *narrate {
		t.Log(w.story())
	}
}

func (w *world) story() string {
	var story strings.Builder
	for i, line := range w.lines {
		fmt.Fprintf(&story, "%4d %s\n", i+1, line)
	}
	return story.String()
}
