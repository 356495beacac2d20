package judge

import (
	"bytes"
	"context"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// CallsPerPull is what it is expected to cost, in API calls, to judge a pull request.
const CallsPerPull = 12

// Sweep has open pull requests judged again if their verdicts may have changed with the job's protected branch.
// Surfaces count from when they reach its tip, which pull requests are compared with, and a policy from when it is cleared.
func (j *Judge) Sweep(ctx context.Context, repo *github.Repo, job store.Job) error {
	return j.newView(repo, job, "").sweep(ctx)
}

func (v *view) sweep(ctx context.Context) error {
	ctx, unlock, err := v.lock(ctx, string(v.job.Subject))
	if err != nil {
		return err
	}
	defer unlock()
	_, name := v.job.Subject.Split()
	last, err := v.store.LastSweep(ctx, v.repo.ID, name)
	if err != nil {
		return err
	}
	r, err := v.rules(ctx)
	if err != nil {
		return err
	}
	b, err := v.protected(ctx, name)
	if errors.Is(err, errNoBranch) {
		return nil
	} else if err != nil {
		return err
	}
	into, changed := "", false
	if name == v.repo.DefaultBranch {
		changed, err = v.policyChanged(ctx, last.Cleared, b.cleared)
	}
	if err == nil && !changed {
		into = name
		changed, err = v.anyFindingOnTheWay(ctx, r, last.Tip, b.tip)
	}
	// What can no longer be compared, as after a force-push, may have changed.
	if _, unreadable := errors.AsType[*policy.Error](err); changed || unreadable || errors.Is(err, github.ErrNotFound) {
		err = v.judgeOpenPulls(ctx, into)
	}
	if err != nil {
		return err
	}
	return v.store.SaveSweep(ctx, v.repo.ID, name, store.Sweep{Tip: b.tip, Cleared: b.cleared})
}

func (v *view) policyChanged(ctx context.Context, from, to string) (bool, error) {
	before, err := v.policyFile(ctx, from)
	if err != nil {
		return false, err
	}
	after, err := v.policyFile(ctx, to)
	return err == nil && !bytes.Equal(before, after), err
}

func (v *view) anyFinding(ctx context.Context, r rules, from, to string) (bool, error) {
	report, err := v.scan(ctx, r, directly(from), to)
	return err == nil && len(report.Findings) > 0, err
}

// anyFindingOnTheWay reports whether any one of the commits that a branch has gained has a finding, whatever they add up to.
// Each may be the new merge base of a pull request that was built on it, and so change what that brings.
func (v *view) anyFindingOnTheWay(ctx context.Context, r rules, from, to string) (bool, error) {
	const mostScans = 20 // past which it is no dearer to judge the pull requests
	if found, err := v.anyFinding(ctx, r, from, to); err != nil || found || from == to {
		return found, err
	}
	commits, err := v.repo.CommitsBetween(ctx, from, to)
	if errors.Is(err, detectors.ErrLimit) || len(commits) > mostScans {
		return true, nil
	}
	for _, commit := range commits {
		if len(commit.Parents) != 1 {
			continue // a merge brings what its own commits do
		}
		if found, err := v.anyFinding(ctx, r, commit.Parents[0], commit.ID); err != nil || found {
			return found, err
		}
	}
	return false, err
}

// judgeOpenPulls queues paced jobs for the open pull requests into a branch, or for all if that is "".
func (v *view) judgeOpenPulls(ctx context.Context, into string) error {
	pulls, err := v.repo.OpenPulls(ctx)
	if err != nil {
		return err
	}
	var jobs []store.Job
	for _, pull := range pulls {
		if (into == "" || pull.Target() == into) && github.IsObjectID(pull.Head.SHA) {
			jobs = append(jobs, store.Job{Repo: v.repo.Repo, Subject: gate.PullSubject(pull.Number), Head: pull.Head.SHA})
		}
	}
	return v.store.Pace(ctx, v.repo.Installation, CallsPerPull, jobs)
}
