package model

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store/storetest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
	"github.com/holdgate/holdgate/fixtures/pgtest"
)

const (
	quickShare = 5
	// largestShare is how far a share grows in search of an outcome that it lacks.
	largestShare = 300
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
	histories = flag.Uint64("histories", quickShare, "how many histories to play, with consecutive seeds, on every processor")
	length    = flag.Int("length", 10, "how many things people do in a history, on average")
	narrate   = flag.Bool("narrate", false, "print histories that pass too")
	keepGoing = flag.Bool("keep-going", false, "go on after a history fails, and print only a line for each that does")
)

func TestMain(m *testing.M) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400) // a history keeps little, and makes much garbage
	}
	m.Run()
}

// A tally counts what histories came to, which shows that the invariants were put to the test.
type tally map[outcome]int

func (counts tally) addIf(o outcome, occurred bool) {
	if occurred {
		counts[o]++
	}
}

type outcome string

// required lists the outcomes without which a share of histories fails.
var required []outcome

func require(o outcome) outcome {
	required = append(required, o)
	return o
}

var (
	release        = require("successes of approved content")
	refusal        = require("holds that outlasted an attempt to approve")
	cancellation   = require("runs cancelled")
	rerun          = require("runs started again")
	deployApproval = require("deploys approved")
	healedLoss     = require("wrong verdicts that healing put right")
	lossless       = require("histories that had to end right without healing")
	redelivery     = require("deliveries that the server asked for again")
	fault          = require("failed calls")
	interruption   = require("jobs during which someone acted")
	crash          = require("crashes")
	groupRelease   = require("successes of merge groups with approved content")
	groupHold      = require("merge groups that had to end held")
	groupMerge     = require("merge groups merged")
	floorRelease   = require("successes of approved content under a floor")
	floorHold      = require("final holds that were the floor's alone")
	floorChange    = require("changes of floor")
	policyChange   = require("changes of policy that came into force")
	passkeyUse     = require("uses of a passkey")
	rejectionHold  = require("final holds that a rejection kept up against enough approvals")
	laggingCall    = require("calls while the API lagged")
	secondLook     = require("jobs that looked again for a head")
	interleaving   = require("calls that came between those of another job")
	lockWait       = require("jobs that waited for another")
)

const (
	judged    outcome = "final verdicts"
	undecided outcome = "final verdicts that may go either way"
)

// A database returns the location of a new one.
type database func(testing.TB) string

// A share is a range of seeds, played on one kind of database.
type share struct {
	database database
	next     atomic.Uint64

	mu     sync.Mutex
	counts tally
	failed []uint64
}

func newShare(d database) *share {
	s := &share{database: d, counts: tally{}}
	s.next.Store(*firstSeed)
	return s
}

// playNext plays the next histories, as many at once as there are processors.
func (s *share) playNext(t *testing.T, count uint64) {
	end := s.next.Load() + count
	var players sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for seed := s.next.Add(1) - 1; seed < end && (*keepGoing || !t.Failed()); seed = s.next.Add(1) - 1 {
				t.Run(fmt.Sprint(seed), func(t *testing.T) { s.play(t, seed) })
			}
		})
	}
	players.Wait()
	s.next.Store(end)
}

func (s *share) play(t *testing.T, seed uint64) {
	w := play(t, seed, s.database)
	switch {
	case w.violation != "" && *keepGoing:
		t.Error(w.violation)
	case w.violation != "":
		t.Errorf("%s\nreplay it with -run %s -seed %d -histories 1 -length %d\n%s", w.violation, t.Name(), seed, *length, w.story())
	case *narrate:
		t.Log(w.story())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for o, n := range w.counts {
		s.counts[o] += n
	}
	if t.Failed() {
		s.failed = append(s.failed, seed)
	}
}

func (s *share) lacking() []outcome {
	return slices.DeleteFunc(slices.Clone(required), func(o outcome) bool { return s.counts[o] > 0 })
}

func (s *share) report(t *testing.T) {
	t.Helper()
	t.Logf("seeds %d to %d", *firstSeed, s.next.Load()-1)
	for _, o := range slices.Sorted(maps.Keys(s.counts)) {
		t.Logf("%7d %s", s.counts[o], o)
	}
	if slices.Sort(s.failed); len(s.failed) > 0 {
		t.Errorf("%d failed: %v", len(s.failed), s.failed)
	}
}

func TestHistoriesOnSQLite(t *testing.T) {
	s := newShare(storetest.NewFile)
	defer s.report(t)
	if s.playNext(t, *histories); *histories < quickShare || t.Failed() {
		return
	}
	// Any change to the server's calls changes what a seed gives, so a small share may need a few more.
	for len(s.lacking()) > 0 && s.next.Load() < *firstSeed+largestShare && !t.Failed() {
		s.playNext(t, 2)
	}
	if lacking := s.lacking(); len(lacking) > 0 && !t.Failed() {
		t.Errorf("the histories had no %q", lacking)
	}
	if s.counts[undecided]*4 > s.counts[judged] {
		t.Errorf("the oracle left %d of %d final verdicts open, want at most a quarter", s.counts[undecided], s.counts[judged])
	}
}

func TestHistoriesOnPostgreSQL(t *testing.T) {
	pgtest.New(t) // which skips the test if there is no server
	s := newShare(pgtest.New)
	s.playNext(t, *histories)
	s.report(t)
}

func TestASeedAlwaysGivesTheSameHistory(t *testing.T) {
	// It goes on until it has played one in which two workers contend.
	for seed, contended := *firstSeed, false; !contended && seed < *firstSeed+largestShare; seed++ {
		first, second := play(t, seed, storetest.NewFile), play(t, seed, storetest.NewFile)
		if diff := cmp.Diff(first.lines, second.lines); diff != "" {
			t.Fatalf("two plays of seed %d differ (-first +second):\n%s", seed, diff)
		}
		contended = first.counts[lockWait] > 0 && seed+1 >= *firstSeed+*histories/quickShare
	}
}

// play runs one history on a clock of its own.
func play(t *testing.T, seed uint64, newDatabase database) *world {
	t.Helper()
	// The stand-in is made outside the bubble, whose clock its idle listener would stop.
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), counts: tally{}, hub: githubtest.New(t, registration)}
	w.hub.OmitFiller()
	location := newDatabase(t)
	synctest.Test(t, func(t *testing.T) {
		w.ctx = context.WithoutCancel(t.Context()) // or each SQL statement has a goroutine watch it
		w.populate()
		w.install(t, location)
		defer func() {
			if cause := recover(); cause != nil {
				w.violate("the history panics: %v\n%s", cause, debug.Stack())
			}
			w.weather = weather{}
			w.end()
			w.awaitDeath()
		}()
		w.rest()
		if seed%quickShare == 1 {
			w.releaseARun()
		}
		w.live(*length/2 + w.random.IntN(*length))
		if w.windUp(); seed%quickShare == 2 {
			w.loseAPull()
		}
		w.calmDown()
	})
	return w
}

func (w *world) story() string {
	var story strings.Builder
	for i, line := range w.lines {
		fmt.Fprintf(&story, "%4d %s\n", i+1, line)
	}
	return story.String()
}
