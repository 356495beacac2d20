package guard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/agent"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/overlay"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/state"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/worktree"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// largestEdited is the size past which a file's new content is not worked out.
const largestEdited = 16 << 20

// A Proposal is some writes that were judged together.
type Proposal struct {
	// ID differs between proposals that would leave different files.
	ID string `json:"id"`
	// Reasons are why a person must be asked. They have been through detectors.Printable.
	Reasons []string `json:"reasons"`
	// Checkouts are the top folders of those that it writes in.
	Checkouts []string `json:"checkouts"`
	// Added is the text that it writes, as it is.
	Added string `json:"added"`
}

// An edit is a write with its outcome.
type edit struct {
	agent.Write
	before, after string
	// isKnown is false if after is not.
	existed, isKnown bool
}

// editsOf works out each write, at the path that the file system will give it. A move is two.
func editsOf(writes []agent.Write) (edits []edit, _ error) {
	read := func(name string) (edit, error) {
		for _, earlier := range slices.Backward(edits) {
			if earlier.Path == name {
				return edit{before: earlier.after, existed: true, isKnown: earlier.isKnown}, nil
			}
		}
		text, err := worktree.ReadFile(name, largestEdited)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return edit{isKnown: true}, nil
		case errors.Is(err, detectors.ErrTooLarge), errors.Is(err, detectors.ErrNotVisible):
			return edit{existed: true}, nil
		}
		return edit{before: string(text), existed: true, isKnown: true}, err
	}
	for _, w := range writes {
		if w.Path = realPath(w.Path); w.From != "" {
			w.From = realPath(w.From)
		}
		e, err := read(cmp.Or(w.From, w.Path))
		if err != nil {
			return nil, err
		}
		if w.From != "" {
			edits = append(edits, edit{Write: agent.Write{Path: w.From, IsRemoval: true}, before: e.before, existed: true, isKnown: true})
		}
		if e.Write = w; !w.IsRemoval {
			var isKnown bool
			e.after, isKnown = w.Result(e.before)
			e.isKnown = e.isKnown && isKnown
		}
		edits = append(edits, e)
	}
	return edits, nil
}

// notesInGit are the files in git's folder that only hold text.
var notesInGit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/\.git/([\w-]+(MSG|\.md|\.txt)|info/exclude)$`) })

// isLinkedWorktree reports whether `git worktree add` has made a checkout.
func isLinkedWorktree(top string) bool {
	pointer, _ := worktree.ReadFile(filepath.Join(top, ".git"), largestEdited) // a folder gives nothing
	return strings.Contains(string(pointer), "/worktrees/")
}

func (g Guard) judge(ctx context.Context, event agent.Event) (p Proposal, _ error) {
	edits, err := editsOf(event.Writes)
	if err != nil {
		return p, err
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return notesInGit().MatchString(filepath.ToSlash(e.Path)) })
	topOf, byTop, hash := map[string]string{}, map[string][]edit{}, sha256.New()
	for _, e := range edits {
		fmt.Fprintf(hash, "%q %t %q %q %q %q\n", e.Path, e.IsRemoval, e.before, e.after, e.Removed, e.Added)
		top := g.topOf(e.Path)
		topOf[e.Path], byTop[top], p.Added = top, append(byTop[top], e), p.Added+e.Added
		if !e.existed && !e.isKnown && strings.TrimSpace(e.Removed) != "" {
			// Gemini CLI then looks for a file whose path ends so.
			p.Reasons = append(p.Reasons, detectors.Printable(e.Path)+": there is no such file, so it is not known which would be edited")
		}
	}
	p.ID = hex.EncodeToString(hash.Sum(nil))
	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		held, err := g.scan(ctx, top, byTop[top])
		if err != nil {
			return p, err
		}
		if p.Reasons = append(p.Reasons, output.Brief(held)...); top != "" {
			p.Checkouts = append(p.Checkouts, top)
		}
	}
	own := g.topOf(realPath(event.Dir))
	hooks := filepath.Join(own, ".git", "hooks")
	realHooks, isLinked := realPath(hooks), own != "" && isLinkedWorktree(own)
	for _, e := range edits {
		if isLinked && topOf[e.Path] == own {
			continue // tools that manage worktrees keep them among their settings
		}
		if own != "" && realHooks != hooks && filepath.Dir(e.Path) == realHooks {
			p.Reasons = append(p.Reasons, detectors.Printable(g.shown(e.Path))+": .git/hooks is a link to this folder, so git runs what is here")
		}
		if what := g.homeSurface(e.Path); what != "" {
			p.Reasons = append(p.Reasons, detectors.Printable(g.shown(e.Path))+": "+what)
		}
	}
	return p, nil
}

// topOf returns the checkout that a path is in, or "". A home folder that is one is too large to be read as one.
func (g Guard) topOf(name string) string {
	if top := gitrepo.FindTop(name); top != g.Home {
		return top
	}
	return ""
}

// scan lays edits over a checkout or, for "", over the files themselves and nothing else.
func (g Guard) scan(ctx context.Context, top string, edits []edit) ([]detectors.Finding, error) {
	change := detectors.Change{}
	nameOf := func(e edit) string { name, _ := below(top, e.Path); return worktree.StandIn(name) }
	if top == "" {
		nameOf = func(e edit) string { return worktree.StandIn(g.alone(e.Path)) }
		base := overlay.New(nil)
		for _, e := range slices.Backward(edits) {
			if e.existed && e.From == "" {
				if err := base.Set(ctx, nameOf(e), overlay.File{Mode: detectors.ModeFile, ID: base.AddBlob([]byte(e.before))}); err != nil {
					return nil, err
				}
			}
		}
		change.Target = base
	} else {
		keep, err := g.open(ctx, top, &change)
		if err != nil {
			return nil, err
		}
		defer keep()
	}
	head, hunks := overlay.New(change.Target), givenLines{}
	for _, e := range edits {
		file, err := head.Get(ctx, nameOf(e))
		switch file.Mode = cmp.Or(file.Mode, detectors.ModeFile); {
		case e.IsRemoval:
			file = overlay.File{}
		case e.isKnown && e.existed && e.From == "" && e.after == e.before:
			continue
		case e.isKnown:
			file.ID = head.AddBlob([]byte(e.after))
		default:
			file.ID = head.AddHidden(e.Path)
			hunks[file.ID] = detectors.Hunk{Removed: linesOf(e.Removed), Added: linesOf(e.Added)}
		}
		if err := cmp.Or(err, head.Set(ctx, nameOf(e), file)); err != nil {
			return nil, err
		}
	}
	change.Bases, change.Head, change.Hunks = []detectors.Snapshot{change.Target}, head, hunks
	report, err := detectors.Scan(ctx, change)
	if err != nil {
		return nil, err
	}
	worktree.RevealPaths(report)
	return source.AtPower(report, g.Power).Held(), nil
}

// open gives a change a checkout as its target, with its policies. keep is to be called after the scan.
func (g Guard) open(ctx context.Context, top string, change *detectors.Change) (keep func(), _ error) {
	repo, err := gitrepo.Open(top)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	layout, layoutErr := repo.Layout(top)
	home, homeErr := repo.SnapshotAt(policyRevision(repo))
	cache, cacheErr := state.CacheOf(top)
	if err := cmp.Or(layoutErr, homeErr, cacheErr); err != nil {
		return nil, err
	}
	live, err := worktree.ReadLive(ctx, layout, cache)
	if err != nil {
		return nil, fmt.Errorf("read the checkout: %w", err)
	}
	change.Target, change.Store = live, cache
	return func() { live.Keep(ctx, cache) }, g.setPolicies(ctx, change, home, repo)
}

// policyRevision is the default branch, so that an agent's commit to another cannot quieten the guard.
func policyRevision(repo *gitrepo.Repo) string {
	branch, _ := repo.DefaultBranch() // without one, there is no policy
	return branch
}

// setPolicies ignores observe mode, and a policy that is broken: whoever installs a guard wants to be asked, but not of every write.
func (g Guard) setPolicies(ctx context.Context, change *detectors.Change, home detectors.Snapshot, repo *gitrepo.Repo) error {
	if err := g.Policies.Apply(ctx, change, home, repo.Name()); err != nil {
		return err
	}
	if change.PolicyError, change.Policy.Mode = nil, policy.ModeEnforce; change.Floor != nil {
		change.Floor.Mode = policy.ModeEnforce
	}
	return nil
}

// givenLines has, by the id of a blob whose content is not known, the lines that its tool was given.
type givenLines map[string]detectors.Hunk

// Hunk implements detectors.Hunks.
func (g givenLines) Hunk(_ context.Context, _, id string) (detectors.Hunk, bool, error) {
	hunk, ok := g[id]
	return hunk, ok, nil
}

func linesOf(text string) (lines []detectors.Line) {
	for line := range strings.Lines(text) {
		lines = append(lines, detectors.Line{Number: len(lines) + 1, Text: strings.TrimSuffix(line, "\n")})
	}
	return lines
}
