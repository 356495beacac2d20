package judge

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// BasisOf returns what a verdict on a crossing would rest on now. Only a pull request can be given another base.
func (j *Judge) BasisOf(c gate.Crossing) store.Basis {
	route := c.Repo.DefaultBranch
	if c.Subject.Kind() == gate.PullKind {
		route += ":" + c.Base + ":" + c.Target // no branch has a colon in its name
	}
	return store.Basis{Subject: c.Subject, Head: c.Head, Route: route, FloorHash: j.FloorHash(c.Repo.Name)}
}

// FloorHash identifies the floor as it applies to a repository, or that there is none.
func (j *Judge) FloorHash(repo string) string {
	text, _ := json.Marshal(j.floor.For(repo)) // a policy is plain data
	hash := sha256.Sum256(text)
	return hex.EncodeToString(hash[:16])
}

// saveBases follows a pass that has published all its verdicts.
func (p *pass) saveBases(ctx context.Context) (err error) {
	for _, v := range p.verdicts {
		if !slices.Contains(p.departed, v.Subject) {
			err = errors.Join(err, p.store.SaveBasis(ctx, p.repo.ID, p.BasisOf(v.Crossing)))
		}
	}
	return err
}

// StartGuarding gives the default branch its first cleared tip, unless the repository is empty.
func (j *Judge) StartGuarding(ctx context.Context, repo *github.Repo, job store.Job) error {
	if _, err := j.newPass(repo, job, "").protected(ctx, repo.DefaultBranch); !errors.Is(err, errNoBranch) {
		return err
	}
	return nil
}

// LastPolicy returns the repository's last valid policy under the floor, without calling GitHub. Even with an error, there is one.
func (j *Judge) LastPolicy(ctx context.Context, repo *github.Repo) (*policy.Policy, error) {
	p := j.newPass(repo, store.Job{}, "")
	last, err := p.lastValidPolicy(ctx)
	return p.withFloor(rules{policy: last}).policy, err
}
