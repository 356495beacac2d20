package store

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/dbtest"
)

func TestDerivedValuesAreBoundedAndKeptApart(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		s, ctx, now := open(t, location), t.Context(), noon
		s.now = func() time.Time { return now }
		s.Derived(2).Save(ctx, "0", []byte("12"))
		for i := range derivedPerRepo + 1 {
			now = now.Add(time.Second)
			s.Derived(1).Save(ctx, fmt.Sprint(i), []byte{0, 0xff, byte(i)})
		}
		for _, test := range []struct {
			repo int64
			key  string
			want []byte
		}{{1, "0", nil}, {1, "1", []byte{0, 0xff, 1}}, {2, "0", []byte("12")}, {2, "1", nil}} {
			if got := s.Derived(test.repo).Load(ctx, test.key); !bytes.Equal(got, test.want) {
				t.Errorf("%+v: got %v", test, got)
			}
		}
	})
}

func TestAScanIsBlamedOnlyOnceItsServerHasEnded(t *testing.T) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, location string) {
		ctx, scan := t.Context(), Scan{Repo: 1, Head: "head", Engine: "engine"}
		first, second := open(t, location), open(t, location)
		_, _, err := first.db.Enter(ctx)
		check(t, err)
		check(t, first.BeginScan(ctx, scan))
		if dbtest.Must(first.StoppedServer(ctx, scan))(t) || IsURL(location) && dbtest.Must(second.StoppedServer(ctx, scan))(t) {
			t.Error("a scan that is running is blamed")
		}
		check(t, first.Close())
		for deadline := time.Now().Add(time.Minute); !dbtest.Must(second.StoppedServer(ctx, scan))(t); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) { // PostgreSQL takes a moment to see a session end
				t.Fatal("the scan is not blamed")
			}
		}
		if scan.Engine = "later"; dbtest.Must(second.StoppedServer(ctx, scan))(t) {
			t.Error("another engine may not try")
		}
	})
}
