// Package backtest replays a branch's history, and counts what would have been held.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

const resultSchema = 1

// A Result marshals to the JSON that `holdgate backtest` prints.
type Result struct {
	Schema int `json:"schema"`
	// Judged counts the commits that passed or were held. Errors counts the rest.
	Judged int `json:"judged"`
	Held   int `json:"held"`
	Errors int `json:"errors"`
	// Boundary is set if the history ended before enough commits were found.
	Boundary *Boundary `json:"boundary,omitempty"`
	// Rules has the rules that held a commit, the most frequent first.
	Rules []Tally `json:"rules"`
	// Severities counts the held commits by their worst hold.
	Severities map[detectors.Severity]int `json:"severities"`
	// Commits are newest first.
	Commits []Commit `json:"commits"`
}

// A Boundary is the oldest commit. It has no parent to compare with, so it is not counted.
type Boundary struct {
	Commit string       `json:"commit"`
	Kind   BoundaryKind `json:"kind"`
}

// BoundaryKind says why there is no older commit.
type BoundaryKind string

// The kinds of boundary.
const (
	Root    BoundaryKind = "root"
	Shallow BoundaryKind = "shallow"
)

// A Tally counts the commits that one rule held.
type Tally struct {
	Rule string `json:"rule"`
	Held int    `json:"held"`
	// Alone counts those that no other rule held, and that allowing this rule would pass.
	Alone int `json:"alone"`
}

// Unjudged is the verdict of a commit that could not be read.
const Unjudged detectors.Verdict = "error"

// A Commit is the verdict on one commit. Subject and Error have been through detectors.Printable.
type Commit struct {
	ID      string            `json:"commit"`
	Subject string            `json:"subject"`
	Verdict detectors.Verdict `json:"verdict"`
	// Severity is that of its worst hold.
	Severity detectors.Severity  `json:"severity,omitempty"`
	Error    string              `json:"error,omitempty"`
	Digest   string              `json:"digest,omitempty"`
	Findings []detectors.Finding `json:"findings"`
}

// HeldPaths maps each rule that holds the commit to the paths that it holds.
func (c Commit) HeldPaths() map[string][]string {
	held := map[string][]string{}
	for _, f := range c.Findings {
		if f.Hold {
			held[f.Rule] = append(held[f.Rule], f.Path)
		}
	}
	for rule, paths := range held {
		slices.Sort(paths)
		held[rule] = slices.Compact(paths)
	}
	return held
}

// Summary returns the result's row in a table of many repositories.
func (r *Result) Summary(repo string) app.Summary {
	s := app.NewSummary(repo, r.Judged)
	for _, commit := range r.Commits {
		if commit.Verdict == detectors.Hold {
			s.Add([]detectors.Severity{commit.Severity}, slices.Concat(slices.Collect(maps.Values(commit.HeldPaths()))...))
		}
	}
	return s
}

// A Replay judges commits of a first-parent history, each against its first parent.
type Replay struct {
	Repo *gitrepo.Repo
	Head *gitrepo.Commit
	Last int
	// SetPolicies gives a change the policies to judge it by. Their modes are ignored, since a replay asks what would have been held.
	SetPolicies func(context.Context, *detectors.Change) error
	// Progress is called after each commit.
	Progress func(done, total, held int)
}

// A step is a commit with its first parent, or with the reason why that cannot be read.
type step struct {
	commit, parent *gitrepo.Commit
	err            error
}

// Run fails only if ctx ends. Any other error is recorded with its commit.
func (r Replay) Run(ctx context.Context) (*Result, error) {
	steps, boundary := r.steps(ctx)
	result := &Result{Schema: resultSchema, Boundary: boundary, Severities: map[detectors.Severity]int{}}
	cache := detectors.NewCache()
	for _, s := range steps {
		commit, err := r.judge(ctx, s, cache)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			commit.Verdict, commit.Error = Unjudged, detectors.Printable(err.Error())
			result.Errors++
		case commit.Verdict == detectors.Hold:
			commit.Severity = commit.Findings[0].Severity
			result.Severities[commit.Severity]++
			result.Held++
		}
		result.Commits = append(result.Commits, commit)
		r.Progress(len(result.Commits), len(steps), result.Held)
	}
	result.Judged, result.Rules = len(steps)-result.Errors, tally(result.Commits)
	return result, ctx.Err()
}

func (r Replay) steps(ctx context.Context) ([]step, *Boundary) {
	var steps []step
	for commit := r.Head; commit != nil && len(steps) < r.Last && ctx.Err() == nil; {
		parent, err := r.Repo.FirstParent(commit)
		switch {
		case errors.Is(err, gitrepo.ErrRoot):
			return steps, &Boundary{commit.ID(), Root}
		case errors.Is(err, gitrepo.ErrShallow):
			return steps, &Boundary{commit.ID(), Shallow}
		}
		steps, commit = append(steps, step{commit, parent, err}), parent
	}
	return steps, nil
}

func (r Replay) judge(ctx context.Context, s step, cache *detectors.Cache) (Commit, error) {
	subject, err := r.Repo.Subject(s.commit)
	commit := Commit{ID: s.commit.ID(), Subject: detectors.Printable(subject), Findings: []detectors.Finding{}}
	if err := cmp.Or(s.err, err); err != nil {
		return commit, err
	}
	parent := r.Repo.Snapshot(s.parent)
	change := detectors.Change{Bases: []detectors.Snapshot{parent}, Target: parent, Head: r.Repo.Snapshot(s.commit), Cache: cache}
	if err := r.SetPolicies(ctx, &change); err != nil {
		return commit, err
	}
	if change.Floor != nil {
		change.Policy.Mode, change.Floor.Mode = policy.ModeEnforce, policy.ModeEnforce
	}
	report, err := detectors.Scan(ctx, change)
	if err != nil {
		return commit, err
	}
	commit.Verdict, commit.Digest, commit.Findings = report.Verdict, report.Digest, report.Findings
	return commit, nil
}

func tally(commits []Commit) []Tally {
	byRule := map[string]Tally{}
	for _, commit := range commits {
		held := commit.HeldPaths()
		for rule := range held {
			t := byRule[rule]
			t.Rule, t.Held = rule, t.Held+1
			if len(held) == 1 {
				t.Alone++
			}
			byRule[rule] = t
		}
	}
	tallies := slices.AppendSeq([]Tally{}, maps.Values(byRule))
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Or(cmp.Compare(b.Held, a.Held), cmp.Compare(a.Rule, b.Rule)) })
	return tallies
}
