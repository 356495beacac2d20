package store

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestACancellationAgesFromItsLastStage(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s, want := t.Context(), open(t, location), Cancellation{Run: 7, Attempt: 1, Stage: Intended, Age: 90 * day}
		check(t, s.SaveCancellation(ctx, crossing.Repo, "head", want))
		s.now = func() time.Time { return noon.Add(want.Age) }
		if diff := cmp.Diff([]Cancellation{want}, dbtest.Must(s.Cancellations(ctx, crossing.Repo.ID, "head"))(t)); diff != "" {
			t.Error(diff)
		}
	})
}
