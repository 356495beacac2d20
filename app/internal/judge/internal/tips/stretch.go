package tips

import (
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A step is what is known of one commit that a branch or a merge queue has passed through.
type step struct {
	// merges is true if a pull request or a merge group ends there.
	merges bool
	// approved lists the ids of the findings that were approved in it.
	approved []string
	authors  []gate.Person
	effects  effects.List
}

// A Stretch is the commits up to the first merge, or else the head, that holds nothing but what was approved on the way there.
// Going merge by merge matters, since two approved edits of one value add up to a change that nobody was shown.
type Stretch struct {
	// End is "" if there is no such commit.
	End string
	// Authors are those of all that was gone over, and Effects record the merges that were found in it.
	Authors []gate.Person
	Effects effects.List
}

func stretch(k *facts.Known, from, head string, stepAt func(github.Commit) step) (s Stretch) {
	var approved []string
	for _, commit := range Chain(k, from, head) {
		at := stepAt(commit)
		approved, s.Authors, s.Effects = append(approved, at.approved...), append(s.Authors, at.authors...), append(s.Effects, at.effects...)
		if (at.merges || commit.ID == head) && approvals.Suffice(k, approved, k.Report(k.Rules().ForAuthors(s.Authors), scans.Directly(from), commit.ID)) {
			s.End = commit.ID
			break
		}
	}
	return s
}

// Chain returns head and its first parents that are not in from's history, oldest first.
func Chain(k *facts.Known, from, head string) (chain []github.Commit) {
	const longest = 250 // each may cost a call
	commits, _ := k.CommitsBetween(from, head)
	byID := map[string]github.Commit{head: {ID: head}}
	for _, commit := range commits {
		byID[commit.ID] = commit
	}
	for commit, ok := byID[head]; ok && len(chain) < longest; commit, ok = byID[commit.Parents[0]] {
		if chain = append(chain, commit); len(commit.Parents) == 0 {
			break
		}
	}
	slices.Reverse(chain)
	return chain
}

// OnBranch returns the stretch that follows a branch's cleared tip.
func OnBranch(k *facts.Known, b facts.Branch) Stretch {
	return stretch(k, b.Cleared, b.Tip, func(commit github.Commit) step { return stepOnBranch(k, b.Name, commit.ID) })
}

// stepOnBranch counts only what was merged as that very commit, and only the first time that the
// branch gets there, so an old approval covers no later push of the same content.
func stepOnBranch(k *facts.Known, branch, commit string) (s step) {
	if _, spent := k.ClearedOn(commit)[branch]; spent {
		return s
	}
	var merges []store.Merge
	merges, s.effects = mergesAs(k, branch, commit)
	s.approved = approvals.InGroup(k, branch, commit)
	for _, merge := range merges {
		s.approved, s.authors = append(s.approved, merge.Approved...), append(s.authors, authorsOfMerge(k, merge)...)
	}
	if s.merges = len(merges) > 0 || len(s.approved) > 0; !s.merges {
		s.authors = k.Pushers(gate.CommitSource(commit))
	}
	return s
}

// InQueue reports whether all that a merge group holds was approved in its pull requests, and who wrote those.
// It looks at the groups ahead too, since a queue may be set to check only the last.
func InQueue(k *facts.Known, group gate.Crossing, targetTip string) (covered bool, authors []gate.Person) {
	reached := k.MergeBase(targetTip, group.Head)
	for reached != "" && reached != group.Head {
		s := stretch(k, reached, group.Head, func(commit github.Commit) step { return stepInQueue(k, group, commit) })
		reached, authors = s.End, append(authors, s.Authors...)
	}
	return reached == group.Head, authors
}

// stepInQueue takes the approval of a closed pull request only if it was merged as that very commit,
// since any writer may be able to name it in a branch that looks like the queue's.
func stepInQueue(k *facts.Known, group gate.Crossing, commit github.Commit) (s step) {
	numbers := queuedAs(k, commit)
	if commit.ID != group.Head {
		s.approved = approvals.InGroup(k, group.Target, commit.ID)
	}
	s.merges = len(numbers) > 0 || len(s.approved) > 0
	for _, number := range numbers {
		pull, exists := k.Pull(number)
		if !exists || pull.Target() != group.Target {
			continue
		}
		c := k.CrossingOf(pull)
		s.authors = append(s.authors, approvals.AuthorsOf(k, c)...)
		if c.Open || pull.Merged && pull.MergeCommitSHA == commit.ID {
			s.approved = append(s.approved, approvals.InPull(k, c, k.History(c.Subject))...)
		}
	}
	return s
}

// queuedAs returns the pull requests that a commit of the queue merges: by its group's name, or else by its parents.
func queuedAs(k *facts.Known, commit github.Commit) (numbers []int) {
	for _, head := range k.HeadsAt(commit.ID) {
		if pull := head.Subject.Group().Pull; pull != 0 {
			numbers = append(numbers, pull)
		}
	}
	if len(numbers) > 0 || len(commit.Parents) < 2 {
		return numbers
	}
	for _, head := range k.HeadsAt(commit.Parents[1]) {
		if number := head.Subject.PullNumber(); number != 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
