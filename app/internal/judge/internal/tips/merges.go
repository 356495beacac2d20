package tips

import (
	"cmp"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/approvals"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// mergesAs asks GitHub if it must, since a push may arrive before its pull request's closing, or without it.
func mergesAs(k *facts.Known, branch, commit string) (merges []store.Merge, list effects.List) {
	if recorded := k.Merges(branch, commit); len(recorded) > 0 {
		return recorded, nil
	}
	for _, pull := range k.PullsOf(commit) {
		if pull.Merged && pull.Target() == branch && cmp.Or(pull.MergeCommitSHA, commit) == commit {
			merge, more := RecordMerge(k, pull)
			merges, list = append(merges, merge), append(list, more...)
		}
	}
	return merges, list
}

// RecordMerge keeps what stood approved when a pull request was merged, and audits one that was merged while held.
func RecordMerge(k *facts.Known, pull github.Pull) (merge store.Merge, list effects.List) {
	c := k.CrossingOf(pull)
	history := k.History(c.Subject)
	if history.AwaitsRevocation() { // The record is final, so a revocation must first be found good or bad.
		history, list = approvals.Close(k, gate.Case{Crossing: c, History: history})
	}
	record := effects.RecordMerge{Merge: store.Merge{
		Subject: c.Subject, Branch: c.Target, Commit: pull.MergeCommitSHA, Author: c.Author, Approved: approvals.InPull(k, c, history),
	}}
	if len(record.Merge.Approved) == 0 {
		record.Bypass = bypassOf(k, pull)
	}
	return record.Merge, append(list, record)
}

// bypassOf is for a merged pull request with no approval. It returns nil if none was needed.
func bypassOf(k *facts.Known, pull github.Pull) *store.Entry {
	r, c := k.Rules(), k.CrossingOf(pull)
	last := k.Checks(c.Head)[gate.CheckName(c.Target, c.Repo.DefaultBranch, r.Policy)]
	switch shown := last.Subject == c.Subject; {
	case shown && last.State == gate.Held:
	case shown && last.State.Clears() || r.Observes() || !github.IsObjectID(pull.Base.SHA):
		return nil
	default: // as when it was merged while the server was down
		report := k.Report(r.ForAuthors([]gate.Person{c.Author}), scans.Baseline{Commit: pull.Base.SHA}, c.Head)
		if report.Verdict == detectors.Pass {
			return nil
		}
		last.Digest = report.Digest
	}
	if pull.MergedBy.ID == 0 { // Listings leave it out.
		pull, _ = k.Pull(pull.Number)
	}
	entry := store.EntryOn(c, "merge", "bypassed")
	entry.Digest, entry.ActorID, entry.ActorLogin, entry.Reason = last.Digest, pull.MergedBy.ID, pull.MergedBy.Login, "merged while held"
	return &entry
}

// authorsOfMerge looks for the pushers of a merged pull request only where they decide what holds.
func authorsOfMerge(k *facts.Known, merge store.Merge) []gate.Person {
	if k.Rules().DependOnAuthors() {
		if pull, exists := k.Pull(merge.Subject.PullNumber()); exists {
			return approvals.AuthorsOf(k, k.CrossingOf(pull))
		}
	}
	return []gate.Person{merge.Author}
}
