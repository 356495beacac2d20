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
	"github.com/holdgate/holdgate/detectors"
)

// An account is what the end of a turn says. Each thing is told in full once, and after that only named.
type account struct {
	told         []string
	lines, still []string
}

// isNews reports whether something has yet to be told. name is what it is called from then on, or "" if it need not come up again.
func (a *account) isNews(id, name string) bool {
	if !slices.Contains(a.told, id) {
		a.told = append(a.told, id)
		return true
	}
	if name != "" && !slices.Contains(a.still, name) {
		a.still = append(a.still, name)
	}
	return false
}

func (a *account) String() string {
	var parts []string
	if len(a.lines) > 0 {
		parts = append([]string{"Read these before you run or open anything. They are new since this session began."}, a.lines...)
	}
	if len(a.still) > 0 {
		parts = append(parts, "Still there from earlier turns: "+detectors.Printable(strings.Join(a.still, ", ")))
	}
	if parts == nil {
		return ""
	}
	return "holdgate: " + strings.Join(parts, "\n")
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
	a := &account{told: s.Told}
	for _, top := range tops {
		err = errors.Join(err, g.tellOfCheckout(ctx, a, top, s))
	}
	if stamps := g.homeStamps(ctx); s.Home != nil {
		for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(stamps)), maps.Keys(s.Home))))) {
			if stamps[file] != s.Home[file] && a.isNews(file+stamps[file], file) {
				a.lines = append(a.lines, detectors.Printable(file)+" has changed, and programs run what it says with your credentials")
			}
		}
	}
	for _, folder := range s.Unwatched {
		if g.topOf(folder) == "" && a.isNews(folder, "") {
			err = errors.Join(err, fmt.Errorf("%s is no git checkout, so what commands write there is not compared", g.shown(folder)))
		}
	}
	if len(a.told) > len(s.Told) {
		s.Told = a.told
		err = errors.Join(err, sessions.Save(id, s))
	}
	return a.String(), err
}

func (g Guard) tellOfCheckout(ctx context.Context, a *account, top string, s session) error {
	if gitrepo.FindTop(top) != top {
		return nil // it has been removed
	}
	repo, err := gitrepo.Open(top)
	if err != nil {
		return err
	}
	defer repo.Close()
	b, isKnown := s.Checkouts[top]
	if !isKnown && !s.hasMade(repo, top) {
		b = presentCommits(repo)
	}
	held, err := g.heldSince(ctx, repo, top, b)
	if held = slices.DeleteFunc(held, func(f detectors.Finding) bool { return !a.isNews(top+f.ID, f.Path) }); len(held) > 0 {
		command := fmt.Sprintf("holdgate scan --worktree --base %.12s", cmp.Or(b.Commit, "HEAD"))
		if b.Commit == "" && commitAt(repo, "HEAD") != "" {
			command = "holdgate audit"
		}
		a.lines = slices.Concat(a.lines, []string{fmt.Sprintf("In %s (%s):", detectors.Printable(g.shown(top)), command)}, output.Brief(held))
	}
	return err
}
