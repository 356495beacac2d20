package reconcile

import (
	"context"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

func TestANewFloorWithdrawsAStandingSuccess(t *testing.T) {
	w := newWorld(t, "")
	w.repo.Push(w.author, "topic", w.repo.Commit(w.repo.Tip("main"), cleanChange))
	pull, _ := w.repo.Open(w.author, "topic", "main")
	w.expect(pull, success)

	floor, err := policy.ParseFloor([]byte("profile: strict\n"))
	if err != nil {
		t.Fatal(err)
	}
	restarted := New(w.reconciler.appID, w.reconciler.github, w.reconciler.store, w.reconciler.log, w.reconciler.metrics)
	restarted.SetFloor(floor)
	repo := gate.Repo{ID: w.repo.ID, Installation: w.repo.InstallationID(), Name: w.repo.FullName(), DefaultBranch: "main"}
	if err := restarted.RecoverDeploys(t.Context(), repo); err != nil {
		t.Fatal(err)
	}
	conclusion := func() string {
		run, _ := w.repo.Check(pull.Head(), "holdgate")
		return run.Conclusion
	}
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
	defer stop()
	err = restarted.store.Work(ctx, func(ctx context.Context, job store.Job) error {
		if job.Task == store.TaskSweep {
			return nil // the first sweep would judge every pull request, floor or none
		}
		err := restarted.Run(ctx, job)
		if conclusion() == held {
			stop()
		}
		return err
	})
	if got := conclusion(); err != nil || got != held {
		t.Errorf("got conclusion %q and error %v, want %q", got, err, held)
	}
}
