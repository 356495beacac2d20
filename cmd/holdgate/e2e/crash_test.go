package e2e_test

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// An event is a delivery, and what must hold once it has been acknowledged and the queue has drained.
type event struct {
	delivery githubtest.Delivery
	commit   string
	want     func()
}

func (w *world) opening(branch string, edits files, holds bool) event {
	p, opened := w.proposal(branch, edits)
	if holds {
		return event{opened, p.Head(), func() { w.wantAlwaysHeld(p) }}
	}
	return event{opened, p.Head(), func() { w.wantSuccess(p) }}
}

// busyHour returns a mix of events. A sweep could make up for a lost pull request, but not for
// the others: GitHub keeps no record of a button press, and a branch without a pull request is not swept.
func (w *world) busyHour() (events []event) {
	w.t.Helper()
	const rounds = 6
	var waiting []*pull
	for i := range rounds {
		p, opened := w.proposal(fmt.Sprint("waiting-", i), held)
		w.send(deliveries{opened})
		waiting = append(waiting, p)
	}
	w.drain()
	for i, p := range waiting {
		branch := fmt.Sprint("branch-", i)
		pushed, tip := w.branch(branch, mainBranch, envrc), w.repo.Tip(branch)
		events = append(events,
			event{w.press(p, w.maintainer)[0], p.Head(), func() { w.wantSuccess(p) }},
			event{pushed[0], tip, func() { w.wantCheck(tip, pushCheck, "action_required") }},
			w.opening(fmt.Sprint("clean-", i), clean, false),
			w.opening(fmt.Sprint("held-", i), held, true),
		)
	}
	return events
}

// flood deals events out to the servers, several at a time, and returns those that were acknowledged.
// When half have been, it calls interrupt while the rest keep coming.
func flood(events []event, servers []*server, interrupt func()) (acknowledged []event) {
	const senders = 4
	taken := make(chan event, len(events))
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for i := sender; i < len(events); i += senders {
				to := servers[(sender+i/senders)%len(servers)]
				if status, _ := to.offer(events[i].delivery); acknowledges(status) {
					taken <- events[i]
				}
			}
		})
	}
	go func() {
		sending.Wait()
		close(taken)
	}()
	for e := range taken {
		if acknowledged = append(acknowledged, e); len(acknowledged) == len(events)/2 {
			interrupt()
		}
	}
	return acknowledged
}

func (w *world) wantEffects(events []event) {
	w.t.Helper()
	w.drain()
	for _, e := range events {
		e.want()
	}
}

// endUnderLoad ends the world's server in the middle of a flood that it shares with any replicas.
func (w *world) endUnderLoad(end func(*server), replicas ...*server) (acknowledged []event) {
	w.t.Helper()
	events := w.busyHour()
	acknowledged = flood(events, slices.Concat(replicas, []*server{w.server}), func() { end(w.server) })
	if !w.hasExited() {
		w.t.Fatalf("a healthy server acknowledged only %d of %d deliveries", len(acknowledged), len(events))
	}
	w.t.Logf("%d of %d deliveries acknowledged, %d jobs running", len(acknowledged), len(events), w.count(runningJobs))
	return acknowledged
}

func TestKillUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	forEach(t, engines, func(t *testing.T, e engine) {
		w := newWorldOn(t, e)
		acknowledged := w.endUnderLoad((*server).kill)
		w.start()
		w.wantEffects(acknowledged)
	})
}

func TestReplicaFinishesTheWorkOfAKilledOne(t *testing.T) {
	t.Parallel()
	w := newWorldOn(t, postgres)
	w.wantEffects(w.endUnderLoad((*server).kill, w.replica()))
}

func TestStopUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	forEach(t, engines, func(t *testing.T, e engine) {
		w := newWorldOn(t, e)
		acknowledged := w.endUnderLoad((*server).stop)
		if n := w.count(runningJobs); n > 0 {
			t.Errorf("%d jobs are left marked as running", n)
		}
		w.start()
		w.wantEffects(acknowledged)
	})
}
