package signal

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

func TestASieveChangesNoMatch(t *testing.T) {
	t.Parallel()
	texts := []string{"é = 1; «eval(a)\nexec\n\n (b) as c", "a.eval(b) eval", "require('a\n').get(b)\n  & $c\nlet d: T += 1"}
	for _, group := range samples {
		for _, sample := range group {
			texts = append(texts, sample[1])
		}
	}
	f := &finder{budget: limit.NewBudget(t.Context())}
	for _, s := range []search{assignment, binding, networkCall, evaluateCall, startCall, writeCall, destroyCall, gradleApply} {
		for _, text := range append(texts, strings.Join(texts, " ")) {
			if got, want := slices.Collect(f.all(s, text)), slices.Collect(new(clue.Meter).All(s.Search, text)); !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("%.200q: got %v, want %v", text, got, want)
			}
		}
	}
}

func TestCodeIsSearchedWithinTheBudget(t *testing.T) {
	t.Parallel()
	file, text := File{Path: "setup.py"}, strings.Repeat("exec(urlopen(u).read())\n", 1000)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if found := Find(limit.NewBudget(cancelled), file, text); len(found) > 0 {
		t.Errorf("a cancelled search went on to find %d signals", len(found))
	}
	budget := limit.NewBudget(t.Context())
	budget.Spend(limit.Steps, limit.Steps.Max-10_000)
	if found := Find(budget, file, text); len(found) == 1000 || !errors.Is(budget.Err(), limit.ErrExceeded) {
		t.Errorf("found %d signals, with the error %v", len(found), budget.Err())
	}
}
