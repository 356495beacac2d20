package e2e_test

import (
	"fmt"
	"testing"

	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// Each change on GitHub is told to both replicas in turn, and none waits for the verdict on the last.
func TestRacingReplicasEndOnTheRightVerdict(t *testing.T) {
	t.Parallel()
	w := newWorldOn(t, postgres)
	replicas, turn := []*server{w.server, w.replica()}, 0
	send := func(batches ...deliveries) {
		for _, batch := range batches {
			turn++
			replicas[turn%2].send(batch)
			replicas[(turn+1)%2].send(batch)
		}
	}
	p := w.open(held)
	for round := range 3 {
		// Content that nobody approves is replaced at once, and must never pass.
		approval := w.press(p, w.maintainer)
		send(p.Push(w.author, task(fmt.Sprint("./unseen.sh ", round))), approval)
		unseen := p.Head()
		send(p.Push(w.author, task(fmt.Sprint("./seen.sh ", round))))

		// The verdict on one commit then swings back and forth.
		for range 3 {
			review, submitted := p.Review(w.maintainer, githubtest.Approved, p.Head())
			send(submitted)
			send(review.Dismiss(w.colleague))
		}
		w.drain()
		w.wantHeld(p)
		w.wantNoPassOn(unseen)

		earlier := len(w.repo.CheckHistory(p.Head()))
		send(w.repo.RerequestSuite(w.author, p.Head()), w.review(p, w.colleague), w.repo.RerequestSuite(w.author, p.Head()))
		w.drain()
		w.wantSuccess(p)
		w.wantSettled(p, earlier, "success")

		earlier = len(w.repo.CheckHistory(p.Head()))
		send(w.repo.RerequestSuite(w.author, p.Head()), comment(p, w.colleague, "/holdgate revoke"), w.repo.RerequestSuite(w.author, p.Head()))
		w.drain()
		w.wantHeld(p)
		w.wantSettled(p, earlier, "action_required")

		w.deliver(p.Push(w.author, task(fmt.Sprint("./next.sh ", round))))
	}
}

// wantSettled checks that among the later writes to a check, no other verdict follows the first with this conclusion.
func (w *world) wantSettled(p *pull, earlier int, conclusion string) {
	w.t.Helper()
	settled := false
	for _, run := range w.repo.CheckHistory(p.Head())[earlier:] {
		switch {
		case run.Name != checkName || run.Conclusion == "":
		case run.Conclusion == conclusion:
			settled = true
		case settled:
			w.t.Errorf("a stale %s was written after %s:\n%s", run.Conclusion, conclusion, page(run))
		}
	}
}
