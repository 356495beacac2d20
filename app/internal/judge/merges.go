package judge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// A step is what is known of one commit that a branch or a merge queue has passed through.
type step struct {
	// merges is true if a pull request or a merge group ends there.
	merges bool
	// approved lists the ids of the findings that were approved in it.
	approved []string
	authors  []gate.Person
}

// nextCovered returns the first merge after from, or else head, that holds nothing but what was
// approved on the way there; "" if there is none. It also returns the authors of what it went over.
// Going merge by merge matters, since two approved edits of one value add up to a change that nobody was shown.
func (v *view) nextCovered(ctx context.Context, r rules, from, head string, stepAt func(github.Commit) (step, error)) (string, []gate.Person, error) {
	chain, err := v.chain(ctx, from, head)
	if err != nil {
		return "", nil, err
	}
	var approved []string
	var authors []gate.Person
	for _, commit := range chain {
		s, err := stepAt(commit)
		if err != nil {
			return "", nil, err
		}
		approved, authors = append(approved, s.approved...), append(authors, s.authors...)
		if !s.merges && commit.ID != head {
			continue
		}
		report, err := v.scan(ctx, r.forAuthors(authors), directly(from), commit.ID)
		if err != nil || gate.Covers(approved, report) {
			return commit.ID, authors, err
		}
	}
	return "", authors, nil
}

// chain returns head and its first parents that are not in from's history, oldest first.
func (v *view) chain(ctx context.Context, from, head string) ([]github.Commit, error) {
	const longest = 250 // each may cost a call
	commits, err := v.repo.CommitsBetween(ctx, from, head)
	if err != nil && !errors.Is(err, github.ErrNotFound) && !errors.Is(err, detectors.ErrLimit) {
		return nil, err
	}
	byID := map[string]github.Commit{head: {ID: head}}
	for _, commit := range commits {
		byID[commit.ID] = commit
	}
	var chain []github.Commit
	for commit, ok := byID[head]; ok && len(chain) < longest; commit, ok = byID[commit.Parents[0]] {
		if chain = append(chain, commit); len(commit.Parents) == 0 {
			break
		}
	}
	slices.Reverse(chain)
	return chain, nil
}

// stepOnBranch counts only what was merged as that very commit, and only the first time that the
// branch gets there, so an old approval covers no later push of the same content.
func (v *view) stepOnBranch(ctx context.Context, r rules, branch, commit string) (s step, err error) {
	cleared, err := v.store.ClearedOn(ctx, v.repo.ID, commit)
	if _, spent := cleared[branch]; err != nil || spent {
		return s, err
	}
	merges, err := v.mergesAs(ctx, r, branch, commit)
	if err != nil {
		return s, err
	}
	if s.approved, err = v.approvedAsGroup(ctx, branch, commit); err != nil {
		return s, err
	}
	for _, merge := range merges {
		authors, err := v.authorsOfMerge(ctx, r, merge)
		if err != nil {
			return s, err
		}
		s.approved, s.authors = append(s.approved, merge.Approved...), append(s.authors, authors...)
	}
	if s.merges = len(merges) > 0 || len(s.approved) > 0; !s.merges {
		s.authors, err = v.store.Pushers(ctx, v.repo.ID, gate.CommitSource(commit))
	}
	return s, err
}

// mergesAs asks GitHub if it must, since a push may arrive before its pull request's closing, or without it.
func (v *view) mergesAs(ctx context.Context, r rules, branch, commit string) ([]store.Merge, error) {
	merges, err := v.store.MergesAs(ctx, v.repo.ID, branch, commit)
	if err != nil || len(merges) > 0 {
		return merges, err
	}
	pulls, err := v.repo.PullsOf(ctx, commit)
	for _, pull := range pulls {
		if pull.Merged && pull.Target() == branch && cmp.Or(pull.MergeCommitSHA, commit) == commit {
			merge, err := v.recordMerge(ctx, r, pull)
			if err != nil {
				return nil, err
			}
			merges = append(merges, merge)
		}
	}
	return merges, err
}

// recordMerge keeps what stood approved when a pull request was merged, and audits one that was merged while held.
func (v *view) recordMerge(ctx context.Context, r rules, pull github.Pull) (m store.Merge, err error) {
	m = store.Merge{Subject: gate.PullSubject(pull.Number), Branch: pull.Target(), Commit: pull.MergeCommitSHA, Author: pull.User.Person()}
	// The record is final, so a revocation must first be found good or bad.
	history, err := v.store.History(ctx, v.repo.ID, m.Subject)
	if err == nil && history.AwaitsRevocation() {
		err = v.closeCase(ctx, gate.Case{Crossing: v.crossingOf(pull), History: history})
	}
	if err != nil {
		return m, err
	}
	if m.Approved, err = v.approvedIn(ctx, pull); err != nil {
		return m, err
	}
	var bypass *store.Entry
	if len(m.Approved) == 0 {
		if bypass, err = v.bypassOf(ctx, r, pull); err != nil {
			return m, err
		}
	}
	return m, v.store.AddMerge(ctx, v.repo.Repo, m, bypass)
}

// bypassOf is for a merged pull request with no approval. It returns nil if none was needed.
func (v *view) bypassOf(ctx context.Context, r rules, pull github.Pull) (*store.Entry, error) {
	checks, err := v.store.LatestRuns(ctx, v.repo.ID, pull.Head.SHA)
	if err != nil {
		return nil, err
	}
	subject, last := gate.PullSubject(pull.Number), checks[gate.CheckName(pull.Target(), v.repo.DefaultBranch, r.policy)]
	switch shown := last.Subject == subject; {
	case shown && last.State == gate.Held:
	case shown && last.State.Clears() || r.observes() || !github.IsObjectID(pull.Base.SHA):
		return nil, nil
	default: // as when it was merged while the server was down
		report, err := v.scan(ctx, r.forAuthors([]gate.Person{pull.User.Person()}), comparison{baseline: pull.Base.SHA}, pull.Head.SHA)
		if err != nil || report.Verdict == detectors.Pass {
			return nil, err
		}
		last.Digest = report.Digest
	}
	if pull.MergedBy.ID == 0 {
		if pull, err = v.repo.Pull(ctx, pull.Number); err != nil {
			return nil, err
		}
	}
	return &store.Entry{
		RepoID: v.repo.ID, RepoName: v.repo.Name, Subject: subject, Head: pull.Head.SHA, Target: pull.Target(), Digest: last.Digest,
		Action: "merge", Outcome: "bypassed", ActorID: pull.MergedBy.ID, ActorLogin: pull.MergedBy.Login, Reason: "merged while held",
	}, nil
}
