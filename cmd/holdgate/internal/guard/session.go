package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/state"
	"github.com/holdgate/holdgate/detectors"
)

// A session is how things stood when an agent began. Its JSON is stored data.
type session struct {
	// Checkouts is by their top folders.
	Checkouts map[string]baseline `json:"checkouts"`
	// Home is as homeStamps returns it.
	Home map[string]string `json:"home"`
}

// A baseline is how a checkout stood when a session first came to it.
type baseline struct {
	// Commit is HEAD, and Policy the commit that has the policy. Either may be empty.
	Commit string `json:"commit"`
	Policy string `json:"policy"`
	// Held are the ids of what its worktree held.
	Held []string `json:"held"`
}

const (
	sessions     state.Kind[session] = "sessions"
	keptSessions                     = 200
)

// remember takes the baselines that a session lacks for some paths. One that it has is never replaced, since agents start again when they resume.
func (g Guard) remember(ctx context.Context, id string, paths ...string) error {
	s, err := sessions.Load(id)
	if err != nil {
		return err
	}
	isNew := s.Checkouts == nil
	if isNew {
		s = session{Checkouts: map[string]baseline{}, Home: g.homeStamps()}
		sessions.Prune(keptSessions)
	}
	for _, name := range paths {
		top := g.topOf(realPath(name))
		if _, isKnown := s.Checkouts[top]; top != "" && !isKnown {
			// With less of a baseline the end of a turn says more, and it names any lasting cause.
			s.Checkouts[top], isNew = g.baselineOf(ctx, top), true
		}
	}
	if !isNew || ctx.Err() != nil {
		return ctx.Err()
	}
	return sessions.Save(id, s)
}

func (g Guard) baselineOf(ctx context.Context, top string) (b baseline) {
	repo, err := gitrepo.Open(top)
	if err != nil {
		return b
	}
	defer repo.Close()
	b.Commit, b.Policy = commitAt(repo, "HEAD"), commitAt(repo, policyRevision(repo))
	held, _ := g.heldSince(ctx, repo, top, b)
	for _, f := range held {
		b.Held = append(b.Held, f.ID)
	}
	return b
}

func commitAt(repo *gitrepo.Repo, revision string) string {
	if commit, err := repo.Resolve(revision); err == nil {
		return commit.ID()
	}
	return ""
}

// heldSince returns what holds on the disk, or in a commit that the disk no longer shows, and did not at a baseline.
func (g Guard) heldSince(ctx context.Context, repo *gitrepo.Repo, top string, b baseline) (held []detectors.Finding, _ error) {
	home, homeErr := repo.SnapshotAt(b.Policy)
	onDisk, diskErr := source.Worktree(ctx, repo, top, b.Commit)
	committed, commitErr := source.Between(repo, b.Commit, "HEAD")
	if err := cmp.Or(homeErr, diskErr, commitErr); err != nil {
		return nil, err
	}
	seen := slices.Clone(b.Held)
	for _, s := range []*source.Source{onDisk, committed} {
		s.Power = g.Power
		if err := g.setPolicies(ctx, &s.Change, home, repo); err != nil {
			return nil, err
		}
		report, err := s.Scan(ctx)
		if err != nil {
			return nil, err
		}
		for _, f := range report.Held() {
			if !slices.Contains(seen, f.ID) {
				held, seen = append(held, f), append(seen, f.ID)
			}
		}
	}
	return held, nil
}

// sinceStart says what holds now that did not when a session began, or returns "". With an error, it says what it can.
func (g Guard) sinceStart(ctx context.Context, id, dir string) (string, error) {
	s, err := sessions.Load(id)
	if err != nil {
		return "", err
	}
	tops := slices.Sorted(maps.Keys(s.Checkouts))
	if top := g.topOf(realPath(dir)); top != "" && !slices.Contains(tops, top) {
		tops = append(tops, top)
	}
	var lines []string
	for _, top := range tops {
		said, topErr := g.sinceBaseline(ctx, top, s)
		lines, err = append(lines, said...), errors.Join(err, topErr)
	}
	if stamps := g.homeStamps(); s.Home != nil {
		for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(stamps)), maps.Keys(s.Home))))) {
			if stamps[file] != s.Home[file] {
				lines = append(lines, detectors.Printable(file)+" has changed, and programs run what it says with your credentials")
			}
		}
	}
	if len(lines) == 0 {
		return "", err
	}
	return "holdgate: read these before you run or open anything. They are new since this session began.\n" + strings.Join(lines, "\n"), err
}

func (g Guard) sinceBaseline(ctx context.Context, top string, s session) ([]string, error) {
	if gitrepo.FindTop(top) != top {
		return nil, nil // it has been removed
	}
	repo, err := gitrepo.Open(top)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	b, isKnown := s.Checkouts[top]
	if !isKnown {
		b = baseline{Commit: commitAt(repo, "HEAD"), Policy: commitAt(repo, policyRevision(repo))}
	}
	held, err := g.heldSince(ctx, repo, top, b)
	if len(held) == 0 {
		return nil, err
	}
	return append([]string{fmt.Sprintf("In %s (holdgate scan --worktree --base %.12s):", detectors.Printable(g.shown(top)), cmp.Or(b.Commit, "HEAD"))}, output.Brief(held)...), nil
}
