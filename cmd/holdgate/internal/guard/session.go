package guard

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/agent"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/state"
	"github.com/holdgate/holdgate/detectors"
)

// A session is how things stood when an agent began. Its JSON is stored data.
type session struct {
	// Checkouts is by their top folders.
	Checkouts map[string]baseline `json:"checkouts"`
	// Home is as homeStamps returns it.
	Home  map[string]string `json:"home"`
	Began time.Time         `json:"began"`
	// Unwatched are the folders outside any checkout in which it has run commands.
	Unwatched []string `json:"unwatched,omitempty"`
	// Told names all that the person has been told in full.
	Told []string `json:"told,omitempty"`
}

// A baseline is how a checkout stood when a session first came to it.
type baseline struct {
	// Commit is HEAD, and Policy the commit that has the policy. Either may be empty.
	Commit string `json:"commit"`
	Policy string `json:"policy"`
	// Held are the ids of what its worktree held.
	Held []string `json:"held"`
}

const sessions state.Kind[session] = "sessions"

const keptSessions = 200

// remember takes the baselines that a session lacks for an event. One that it has is never replaced, since agents start again when they resume.
func (g Guard) remember(ctx context.Context, e agent.Event) error {
	s, err := sessions.Load(e.Session)
	if err != nil {
		return err
	}
	isNew := s.Checkouts == nil
	if isNew {
		s = session{Checkouts: map[string]baseline{}, Home: g.homeStamps(ctx), Began: time.Now()}
		sessions.Prune(keptSessions)
	}
	paths := []string{e.Dir}
	for _, w := range e.Writes {
		paths = append(paths, w.Path)
	}
	for _, name := range paths {
		top := g.topOf(realPath(name))
		if _, isKnown := s.Checkouts[top]; top != "" && !isKnown {
			// With less of a baseline the end of a turn says more, and it names any lasting cause.
			s.Checkouts[top], isNew = g.baselineOf(ctx, top, s), true
		}
	}
	if dir := realPath(e.Dir); e.Command != "" && g.topOf(dir) == "" && !slices.Contains(s.Unwatched, dir) {
		s.Unwatched, isNew = append(s.Unwatched, dir), true
	}
	if !isNew || ctx.Err() != nil {
		return ctx.Err()
	}
	return sessions.Save(e.Session, s)
}

// hasMade reports whether a repository is the session's own work, so that all in it is new. git writes a description only when it makes one.
func (s session) hasMade(repo *gitrepo.Repo, top string) bool {
	info, err := os.Stat(filepath.Join(top, ".git", "description"))
	return err == nil && !s.Began.IsZero() && info.ModTime().After(s.Began) && repo.Name() == ""
}

func (g Guard) baselineOf(ctx context.Context, top string, s session) (b baseline) {
	repo, err := gitrepo.Open(top)
	if err != nil {
		return b
	}
	defer repo.Close()
	if s.hasMade(repo, top) {
		return b
	}
	b = presentCommits(repo)
	held, _ := g.heldSince(ctx, repo, top, b)
	for _, f := range held {
		b.Held = append(b.Held, f.ID)
	}
	return b
}

// presentCommits returns a baseline that leaves out the worktree.
func presentCommits(repo *gitrepo.Repo) baseline {
	return baseline{Commit: commitAt(repo, "HEAD"), Policy: commitAt(repo, policyRevision(repo))}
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
