package store

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

func TestOnlyCommittedEntriesAreLogged(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		s, ctx := open(t, location), t.Context()
		var log strings.Builder
		s.log = slog.New(slog.NewTextHandler(&log, nil))
		err := s.db.Transact(ctx, func(tx *sqldb.Tx) error {
			check(t, s.audit(ctx, tx, Entry{Reason: "undone"}))
			return errors.New("on purpose")
		})
		if err == nil || log.Len() > 0 {
			t.Errorf("after a rollback: error %v, log %q", err, log.String())
		}
		check(t, s.Audit(ctx, Entry{Reason: "two\nlines"}))
		if got := log.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, "at=2030-01-01T12:00:00.000Z") {
			t.Errorf("log = %q, want one line for the entry", got)
		}
	})
}
