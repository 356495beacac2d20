package judge_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/reconcile/reconciletest"
	"github.com/holdgate/holdgate/fixtures/githubtest"
)

// lookOnce runs jobs until one has looked again for a head that GitHub did not show.
func lookOnce(w *reconciletest.World) {
	w.Helper()
	for {
		job, ran, err := w.Step()
		if w.Must(err); !ran {
			w.Fatal("no job looked again")
		} else if job.Looks > 0 {
			return
		}
	}
}

func TestAPullRequestThatStillShowsItsOldHeadGetsItsCheck(t *testing.T) {
	t.Parallel()
	for _, from := range []string{"branch", "fork"} {
		for want, change := range map[string]githubtest.Files{reconciletest.Held: reconciletest.HeldChange, reconciletest.Success: {"more.txt": "More\n"}} {
			t.Run(from+" "+want, func(t *testing.T) {
				w := reconciletest.NewFullWorld(t, "")
				source := w.Repo
				if from == "fork" {
					source = w.Repo.Fork(w.Author)
				}
				pushed := source.Push(w.Author, "topic", source.Commit(w.Repo.Tip("main"), reconciletest.CleanChange))
				pull, opened := source.Open(w.Author, "topic", "main")
				w.Settle(pushed, opened)

				catchUp := pull.Lag()
				w.Deliver(pull.Push(w.Author, change))
				lookOnce(w)
				w.Shows(pull.Head(), "holdgate", "")
				catchUp()
				w.Drain()
				w.Shows(pull.Head(), "holdgate", want)
			})
		}
	}
}

func TestABranchThatStillShowsItsOldTipGetsItsCheck(t *testing.T) {
	t.Parallel()
	for _, branch := range []string{"main", "topic", "new"} {
		t.Run(branch, func(t *testing.T) {
			w := reconciletest.NewFullWorld(t, "")
			w.Settle(w.Repo.Push(w.Author, "topic", w.Repo.Commit(w.Repo.Tip("main"), reconciletest.CleanChange)))

			catchUp, held := w.Repo.Lag(branch), w.Repo.Commit(w.Repo.Tip("main"), reconciletest.HeldChange)
			w.Deliver(w.Repo.Push(w.Author, branch, held))
			lookOnce(w)
			catchUp()
			w.Drain()
			w.Shows(held, gate.PushCheck, reconciletest.Held)
		})
	}
}

func TestALagThatOutlastsTheLooksIsLeftToHealing(t *testing.T) {
	w := reconciletest.NewFullWorld(t, "")
	pull := w.Open("topic", reconciletest.CleanChange)
	w.Drain()
	catchUp := pull.Lag()
	w.Deliver(pull.Push(w.Author, reconciletest.HeldChange))

	// Each look is queued while the job before it runs, so the ends of that job bound its delay.
	delays := []time.Duration{time.Second, 3 * time.Second, 10 * time.Second, 30 * time.Second}
	var looks []int
	for began, ended := time.Now(), time.Now(); ; {
		before := time.Now()
		job, ran, err := w.Step()
		if w.Must(err); !ran {
			break
		} else if job.Subject != gate.PullSubject(pull.Number) || job.Task != "" {
			continue
		}
		if looks = append(looks, job.Looks); job.Looks > len(delays) {
			t.Fatalf("got look %d, want at most %d", job.Looks, len(delays))
		} else if job.Looks > 0 {
			if queued := job.Due.Add(-delays[job.Looks-1]); queued.Before(began.Add(-time.Millisecond)) || queued.After(ended) {
				t.Errorf("look %d is due %s after the job before it, want %s", job.Looks, job.Due.Sub(ended), delays[job.Looks-1])
			}
		}
		began, ended = before, time.Now()
	}
	if diff := cmp.Diff([]int{0, 1, 2, 3, 4}, looks); diff != "" {
		t.Errorf("looks (-want +got):\n%s", diff)
	}

	catchUp()
	w.Heal()
	w.Shows(pull.Head(), "holdgate", reconciletest.Held)
}

func TestALagIsOutlastedWhateverEventComesLast(t *testing.T) {
	t.Parallel()
	for _, last := range []string{"an earlier push", "a re-run of the old check"} {
		t.Run(last, func(t *testing.T) {
			w := reconciletest.NewFullWorld(t, "")
			pull := w.Open("topic", reconciletest.CleanChange)
			w.Drain()
			stale := pull.Push(w.Author, githubtest.Files{"a.txt": "a\n"})
			if last != "an earlier push" {
				w.Settle(stale)
				stale = w.Repo.Rerequest(w.Maintainer, w.Shows(pull.Head(), "holdgate", reconciletest.Success))
			}
			catchUp := pull.Lag()
			w.Deliver(pull.Push(w.Author, reconciletest.HeldChange))
			w.Deliver(stale)
			lookOnce(w)
			catchUp()
			w.Drain()
			w.Shows(pull.Head(), "holdgate", reconciletest.Held)
		})
	}
}
