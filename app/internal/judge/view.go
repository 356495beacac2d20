package judge

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A view is a repository as one pass sees it: its tips, how far they are cleared (cleared.go, merges.go), its policy (rules.go)
// and its scans (scan.go). It reads each once, so that all the verdicts of the pass rest on the same facts.
// To read a protected branch also moves its cleared tip as far as needs no human.
type view struct {
	*scope
	floor *policy.Floor
	kept  *scanCache

	tips     map[string]string // by branch
	branches map[string]*branch
	policies map[string]rules // by commit
}

func (j *Judge) newView(repo *github.Repo, job store.Job, head string) *view {
	return &view{
		scope: &scope{store: j.store, log: j.log, repo: repo, job: job, head: head}, floor: j.floor, kept: j.kept,
		tips: map[string]string{}, branches: map[string]*branch{}, policies: map[string]rules{},
	}
}

var errNoBranch = errors.New("no such branch")

// tip returns errNoBranch for a branch that does not exist.
func (v *view) tip(ctx context.Context, branch string) (string, error) {
	if tip, ok := v.tips[branch]; ok {
		return tip, nil
	}
	tip, err := v.repo.Tip(ctx, branch)
	if errors.Is(err, github.ErrNotFound) {
		return "", fmt.Errorf("%w: %w", errNoBranch, err)
	} else if err == nil {
		v.tips[branch] = tip
	}
	return tip, err
}
