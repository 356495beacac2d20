// Package checks decides which check runs a commit gets, and what its pull requests' comments say. It does no I/O.
package checks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
)

// Publish makes each check on the commit show the strictest of the verdicts that share it. Its effects do not depend on each other.
// unfound is why a crossing of the commit could not be found, if one could not.
func Publish(k *facts.Known, verdicts crossings.Verdicts, unfound error) (list effects.List) {
	latest, byCheck := k.Checks(k.Head), map[string]crossings.Verdicts{}
	for _, v := range verdicts {
		if !v.Hidden {
			byCheck[v.Check] = append(byCheck[v.Check], v)
		}
	}
	if last, ok := latest[gate.PushCheck]; ok && byCheck[gate.PushCheck] == nil {
		// The check was created before the pull requests that now ask its question, and must repeat their verdicts.
		if pulls := verdicts.OfPulls().Governing(); pulls.Strictest() != last.State || last.GitHubID == 0 || k.Republish {
			byCheck[gate.PushCheck] = pulls
		}
	}
	for name, last := range latest {
		// The missing crossing may have been revoked or given another base, so no earlier success stands.
		// Nor can one that an unconfirmed run was meant to replace.
		if unfound != nil && len(byCheck[name]) == 0 && last.Subject.PullNumber() != 0 && (last.State.Clears() || last.GitHubID == 0) {
			byCheck[name] = crossings.Verdicts{failureAfter(k, last, unfound)}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byCheck)) {
		if sharing := byCheck[name]; len(sharing) > 0 {
			slices.SortFunc(sharing, precedence)
			list = append(list, show(k, name, sharing[0], sharing[1:], latest[name])...)
		}
	}
	return list
}

var errCrashes = errors.New("the server has stopped each time that it worked on this commit. Push a new commit, or ask the operator")

// GiveUp has every check of the commit block, and say that the server does not survive it. Its effects do not depend on each other.
func GiveUp(k *facts.Known) (list effects.List) {
	latest := k.Checks(k.Head)
	if len(latest) == 0 && k.Subject.Branch() != "" {
		latest = map[string]store.Run{gate.PushCheck: {Subject: k.Subject}}
	} else if trunk := k.Repo().DefaultBranch; len(latest) == 0 && k.Subject != "" {
		latest = map[string]store.Run{gate.CheckName(trunk, trunk, nil): {Subject: k.Subject}}
	}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		list = append(list, show(k, name, failureAfter(k, latest[name], errCrashes), nil, latest[name])...)
	}
	return list
}

// failureAfter returns a failed verdict on what a check last spoke of.
func failureAfter(k *facts.Known, last store.Run, cause error) crossings.Verdict {
	c := gate.Crossing{Repo: k.Repo(), Subject: last.Subject, Head: k.Head, Target: last.Target}
	return crossings.Verdict{Case: gate.Case{Crossing: c}}.Failed(cause)
}

// precedence puts the strictest first. Among equals that is a protected branch, whose release does for all, or else the one that
// someone acted on last: they are waiting for an answer.
func precedence(a, b crossings.Verdict) int {
	leads := map[bool]int{true: 1}
	return cmp.Or(
		cmp.Compare(b.State.Strictness(), a.State.Strictness()),
		cmp.Compare(leads[b.Leads], leads[a.Leads]),
		cmp.Compare(b.History.Mark(), a.History.Mark()),
		cmp.Compare(a.Subject, b.Subject))
}

// show creates a check run for a verdict, unless the last one says the same.
func show(k *facts.Known, name string, v crossings.Verdict, others crossings.Verdicts, last store.Run) effects.List {
	confirmed := last.GitHubID != 0
	if v.State == gate.Failed && confirmed && !last.State.Clears() {
		return nil // the check blocks already, and a hold keeps its button
	}
	check := effects.Check{Page: page.Render(present(k, v, others)), Entry: v.Entry()}
	check.Run = runOf(name, v, check.Page)
	switch same := check.Run.Fingerprint == last.Fingerprint; {
	case same && !confirmed:
		check.Run = last
	case same && !k.Republish:
		return nil
	}
	if v.State.Clears() {
		return effects.List{effects.Clearance{On: effects.GroundsOf(v.State), Passage: effects.SuccessfulCheck(check)}}
	}
	return effects.List{effects.BlockCheck(check)}
}

// runOf describes the check run that shows a verdict as output.
func runOf(name string, v crossings.Verdict, output page.Page) store.Run {
	run := store.Run{Shown: gate.Shown{State: v.State, Target: v.Target}, Head: v.Head, Name: name, Subject: v.Subject}
	if v.State == gate.Failed {
		output = page.Page{} // one failure is as good as another
	} else {
		run.Digest = v.Report.Digest
	}
	if v.State == gate.Held {
		// A button counts once for each person, and not after a withdrawal, so every act earns a new one.
		run.Mark = v.Mark()
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(struct { // both are plain data
		store.Run
		page.Page
	}{run, output})
	run.Fingerprint = hex.EncodeToString(hash.Sum(nil))
	return run
}
