package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/crossings"
	"github.com/holdgate/holdgate/app/internal/judge/internal/effects"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A SubjectJob visits the commit that a subject has as its head, and those that it has just left.
type SubjectJob struct {
	Origin
	Subject gate.Subject
	// Head is optional: where the subject is said to be. Republish asks for new check runs there.
	Head      string
	Republish bool
}

func (job SubjectJob) do(ctx context.Context, j *Judge, repo *github.Repo) error {
	stored, err := j.store.Heads(ctx, repo.ID, job.Subject)
	if err != nil {
		return err
	}
	heads := slices.Clone(stored)
	if job.Head != "" && (job.Republish || job.Received.IsZero() || len(heads) == 0) {
		heads = putFirst(heads, job.Head)
		heads[0].IsBlank = false
	} else if len(heads) == 0 {
		found, err := j.locate(ctx, repo, job)
		if err != nil {
			return err
		}
		heads = putFirst(heads, found)
	}

	var errs []error
	var overtaken []store.Head
	var found *gate.Crossing // as it was last seen
	judged := ""             // the head at which it was seen from there
	for ; len(heads) > 0; heads = heads[1:] {
		head := heads[0]
		if found != nil && head.IsBlank && found.Head != head.Commit {
			overtaken = append(overtaken, head)
			continue
		}
		o := job.occasion()
		o.Subject, o.Head, o.IsFormer = job.Subject, head.Commit, judged != ""
		o.IsNew, o.Republish = head.IsBlank || head.Commit == job.Head, job.Republish && head.Commit == job.Head
		v := j.newVisit(repo, o)
		errs = append(errs, v.run(ctx))
		switch found = cmp.Or(v.own, found); {
		case v.own == nil || !v.own.Open:
		case v.own.Head == head.Commit:
			judged = head.Commit
		case v.own.Head != judged:
			heads = append(heads[:1], putFirst(heads[1:], v.own.Head)...)
		}
	}
	// An event can arrive before the API shows what it tells of, and events can overtake each other.
	isUnseen := func(h store.Head) bool { return found != nil && h.IsAwaited(time.Now()) && h.Commit != found.Head }
	if i := slices.IndexFunc(stored, isUnseen); i >= 0 {
		late := LateHeadJob{Origin: Origin{Delivery: job.Delivery, Received: stored[i].NamedAt()}, Subject: job.Subject, Head: stored[i].Commit, Seen: found.Head}
		errs = append(errs, late.queueNext(ctx, j, repo))
	}
	if err := errors.Join(errs...); err != nil || len(overtaken) == 0 {
		return err
	}
	return job.forget(ctx, j, repo, found.Source, overtaken)
}

func putFirst(heads []store.Head, commit string) []store.Head {
	first := store.Head{Commit: commit}
	if i := slices.IndexFunc(heads, func(h store.Head) bool { return h.Commit == commit }); i >= 0 {
		first, heads = heads[i], slices.Delete(slices.Clone(heads), i, i+1)
	}
	return append([]store.Head{first}, heads...)
}

// forget is for the commits that a burst of pushes has overtaken. Nothing is published on them,
// so each gets a visit only if it has a run going, and one list tells that for all.
func (job SubjectJob) forget(ctx context.Context, j *Judge, repo *github.Repo, source gate.Source, overtaken []store.Head) error {
	var commits []string
	for _, head := range overtaken {
		commits = append(commits, head.Commit)
	}
	busy, err := repo.BusyAmong(ctx, source.Branch(), commits)
	if err != nil && !github.IsUnavailable(err) {
		return err
	}
	var list effects.List
	for _, commit := range busy {
		list = append(list, effects.Queue{Delivery: job.Delivery, Repo: repo.Repo, Head: commit, Runs: true})
	}
	for _, head := range overtaken {
		list = append(list, effects.ForgetHead(head))
	}
	return j.newVisit(repo, job.occasion()).apply(ctx, list)
}

// locate returns where a job's subject is, without judging it.
func (j *Judge) locate(ctx context.Context, repo *github.Repo, job SubjectJob) (head string, err error) {
	switch s := crossings.SubjectsHere(nil, job.Subject); {
	case s.Pulls != nil:
		pull, err := repo.Pull(ctx, job.Subject.PullNumber())
		return pull.Head.SHA, err
	case s.Pushes != nil:
		if head, err = repo.Tip(ctx, job.Subject.Branch()); errors.Is(err, github.ErrNotFound) {
			return "", nil
		}
		return head, err
	case s.Groups != nil:
		return job.Subject.Group().Head, nil
	case s.Deploys != nil:
		return job.Subject.Deploy().Head, nil
	}
	return "", fmt.Errorf("subject %q is of an unknown kind", job.Subject)
}

// lookDelays are the waits between looks for a head that an event has named and the API does not show.
// After the last, the event is taken to be an old one. A survey finds the head if it was not.
var lookDelays = []time.Duration{time.Second, 3 * time.Second, 10 * time.Second, 30 * time.Second}

// A LateHeadJob looks again for such a head. Its Received is when that was named.
type LateHeadJob struct {
	Origin
	Subject gate.Subject
	// Head is empty if several are sought. The looks then go on to the last.
	Head string
	// Seen is optional: where the subject was at the last look, and so has been visited.
	Seen string
	// Looks counts the looks so far, this one included.
	Looks int
}

func (job LateHeadJob) do(ctx context.Context, j *Judge, repo *github.Repo) error {
	// Without a time of receipt, the job goes first to the head that it names.
	arrived := SubjectJob{Origin: Origin{Delivery: job.Delivery, Crashes: job.Crashes}, Subject: job.Subject}
	stored, err := j.store.Heads(ctx, repo.ID, job.Subject)
	if err == nil {
		arrived.Head, err = j.locate(ctx, repo, arrived)
	}
	// The head that has come need not be the one that was named last.
	isKnown := arrived.Head == job.Seen || slices.ContainsFunc(stored, func(h store.Head) bool { return h.Commit == arrived.Head && h.IsJudged })
	if err == nil && arrived.Head != "" && (arrived.Head == job.Head || !isKnown) {
		job.Seen, err = arrived.Head, arrived.do(ctx, j, repo)
	}
	if err != nil || arrived.Head == job.Head && job.Head != "" {
		return err
	}
	return job.queueNext(ctx, j, repo)
}

func (job LateHeadJob) queueNext(ctx context.Context, j *Judge, repo *github.Repo) error {
	if job.Looks >= len(lookDelays) {
		return nil
	}
	next := store.Job{Delivery: job.Delivery, Received: job.Received, Repo: repo.Repo, Subject: job.Subject, Head: job.Head, Seen: job.Seen, Looks: job.Looks + 1}
	return j.store.EnqueueAt(ctx, next, time.Now().Add(lookDelays[job.Looks]))
}
