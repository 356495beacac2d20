package judge

import (
	"errors"
	"go/build"
	"path/filepath"
	"slices"
	"testing"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/store"
)

func TestAClearanceNeedsItsGrounds(t *testing.T) {
	t.Parallel()
	showing := func(state gate.State) effects.Check {
		return effects.Check{Run: store.Run{Shown: gate.Shown{State: state}}}
	}
	clearing := []effects.Grounds{effects.NothingHeld, effects.Approved, effects.ObserveMode}
	// It has neither store nor GitHub, so an effect that is not refused panics.
	v := new(Judge).newVisit(nil, facts.Occasion{})
	for _, test := range []struct {
		passage effects.Passage
		suffice []effects.Grounds
	}{
		{effects.SuccessfulCheck(showing(gate.Passed)), clearing[:1]},
		{effects.SuccessfulCheck(showing(gate.Released)), clearing[1:2]},
		{effects.SuccessfulCheck(showing(gate.Observed)), clearing[2:]},
		{effects.SuccessfulCheck(showing(gate.Held)), nil},
		{effects.ApproveDeploy{}, clearing},
		{effects.Rerun{}, clearing},
		{effects.StartRun{}, clearing[:2]},
		{effects.SaveRelease{}, clearing[1:2]},
		{effects.MoveTip{From: "cleared"}, clearing},
		{effects.MoveTip{}, append(slices.Clone(clearing), effects.FirstSight)},
	} {
		for _, on := range append(slices.Clone(clearing), effects.FirstSight, effects.GroundsOf(gate.Held), effects.GroundsOf(gate.Failed)) {
			clearance, want := effects.Clearance{Passage: test.passage, On: on}, slices.Contains(test.suffice, on)
			if clearance.IsJustified() != want || !want && !errors.Is(v.grant(t.Context(), clearance), errUnjustified) {
				t.Errorf("%+v: want it to go through: %t", clearance, want)
			}
		}
	}
}

// Every read and write takes a context.
func TestDecisionsHaveNoContext(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("internal/*")
	if err != nil || len(folders) == 0 {
		t.Fatal(folders, err)
	}
	for _, folder := range append(folders, "../gate", "../page") {
		p, err := build.ImportDir(folder, 0)
		if err != nil {
			t.Fatal(err)
		}
		if slices.Contains(p.Imports, "context") != (p.Name == "facts") {
			t.Errorf("%s imports %v; only package facts is to read", folder, p.Imports)
		}
	}
}
