package store

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestIdleHeads(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), open(t, location)
		for subject, head := range map[gate.Subject]string{"pull/1": "a", "pull/2": "a", "push/main": "b", "pull/3": "c", "deploy/production": "d"} {
			check(t, errors.Join(s.AddHead(ctx, 1, head, subject), s.SaveBasis(ctx, 1, Basis{Subject: subject, Head: head, Route: "main"})))
		}
		check(t, s.AddHead(ctx, 1, "awaits its verdict", "pull/4"))
		for _, step := range []struct {
			after time.Duration
			want  []string
		}{{0, nil}, {day - time.Minute, nil}, {day, []string{"a", "b"}}, {day, []string{"c"}}, {day, nil}} {
			now := noon.Add(step.after)
			got := dbtest.Must(s.IdleHeads(ctx, 1, now, day, 2))(t)
			if diff := cmp.Diff(step.want, got); diff != "" {
				t.Errorf("after %s:\n%s", step.after, diff)
			}
			for _, head := range got {
				check(t, s.ChecksSought(ctx, 1, head, now))
			}
		}
	})
}
