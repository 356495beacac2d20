// Package tuning finds the entries of `allow` that would have saved a repository the most holds, and writes them into its policy.
//
// Every entry is up to low or medium. A change that gains anything is at least high, so none can pass one, in the history or later.
package tuning

import (
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/backtest"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// probeLine is the line of the probe, which no file has.
const probeLine = math.MaxInt32

// Probe adds the widest entry that could be suggested, so that a replay shows which holds any suggestion can cover.
func Probe(p *policy.Policy) {
	p.Allow = append(slices.Clip(p.Allow), policy.Allowance{Paths: []string{"**"}, UpTo: policy.Medium, Line: probeLine})
}

// A heldCommit has the findings that hold it under the present policy.
type heldCommit []detectors.Finding

func heldCommits(probed *backtest.Result) (held []heldCommit) {
	for _, commit := range probed.Commits {
		if findings := slices.DeleteFunc(slices.Clone(commit.Findings), func(f detectors.Finding) bool { return !f.Hold && f.AllowedBy != probeLine }); len(findings) > 0 {
			held = append(held, findings)
		}
	}
	return held
}

func passing(commits []heldCommit, entries []policy.Allowance) (count int) {
	p := policy.Policy{Allow: entries}
	for _, commit := range commits {
		if !slices.ContainsFunc(commit, func(f detectors.Finding) bool {
			_, allowed := p.Allowance(f.Path, f.Rule, policy.Severity(f.Severity))
			return f.Hold || !allowed
		}) {
			count++
		}
	}
	return count
}

// A suggestion is an entry, and how many commits it passes that those before it do not.
type suggestion struct {
	policy.Allowance
	saves int
}

// choose takes the entry for all that is low, and then the best of the others for as long as one saves anything.
func choose(commits []heldCommit) (chosen []suggestion) {
	low := policy.Allowance{Paths: []string{"**"}, UpTo: policy.Low, Reason: "jobs with nothing to steal"}
	entries, candidates := []policy.Allowance{low}, mediumEntries(commits)
	chosen = []suggestion{{low, passing(commits, entries)}}
	for {
		best, before := suggestion{}, passing(commits, entries)
		for _, candidate := range candidates {
			if saves := passing(commits, append(entries, candidate)) - before; saves > best.saves {
				best = suggestion{candidate, saves}
			}
		}
		if best.saves == 0 {
			break
		}
		entries, chosen = append(entries, best.Allowance), append(chosen, best)
	}
	if passing(commits, entries[1:]) == passing(commits, entries) {
		return chosen[1:]
	}
	return chosen
}

// mediumEntries has one for each rule, with the paths at which it has held something medium.
func mediumEntries(commits []heldCommit) (entries []policy.Allowance) {
	paths := map[string][]string{}
	for _, f := range slices.Concat(commits...) {
		// Any other path would be read as a pattern, or be shown otherwise than it is.
		isLiteral := !strings.ContainsAny(f.Path, `*?[]{}!\`) && fs.ValidPath(f.Path) && detectors.Printable(f.Path) == f.Path
		if !f.Hold && f.Severity == detectors.Medium && isLiteral {
			paths[f.Rule] = append(paths[f.Rule], f.Path)
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(paths)) {
		entries = append(entries, policy.Allowance{Paths: byFolder(paths[rule]), Rules: []string{rule}, UpTo: policy.Medium})
	}
	return entries
}

// byFolder names a folder in place of many files in it.
func byFolder(paths []string) []string {
	const many = 4
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	counts := map[string]int{}
	for _, file := range paths {
		counts[path.Dir(file)]++
	}
	for i, file := range paths {
		if folder := path.Dir(file); counts[folder] >= many && folder != "." {
			paths[i] = folder + "/*"
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}
