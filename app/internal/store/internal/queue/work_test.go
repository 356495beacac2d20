package queue

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestASecondServerOnAFileIsRefused(t *testing.T) {
	t.Parallel()
	location := dbtest.New(t, "sqlite")
	first, second := newRig(t, location), newRig(t, location)
	check(t, first.db.Claim(t.Context()))
	dbtest.WantError(t, second.Work(t.Context(), nil), "another server is using")
	check(t, first.db.Close())
	check(t, second.db.Claim(t.Context()))
}

func TestAJobThatShutdownInterruptsIsDueAtOnce(t *testing.T) {
	t.Parallel()
	q := newRig(t, dbtest.New(t, "sqlite"))
	ctx, shutDown := context.WithCancel(t.Context())
	err := q.supervise(ctx, &rivertype.JobRow{}, func(context.Context) error {
		shutDown()
		return river.JobSnooze(time.Minute)
	})
	if snooze, ok := errors.AsType[*river.JobSnoozeError](err); !ok || snooze.Duration != 0 {
		t.Errorf("got %v", err)
	}
}

func TestRetryDelay(t *testing.T) {
	t.Parallel()
	for age, want := range map[time.Duration]time.Duration{0: time.Second, time.Minute: 15 * time.Second, time.Hour: time.Minute, 10 * time.Hour: 10 * time.Minute, giveUpAfter: time.Hour} {
		if got := retryDelay(age); got != want {
			t.Errorf("at age %s: got %s, want %s", age, got, want)
		}
	}
}
