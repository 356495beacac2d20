package reconcile

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
)

// basisOf returns what a verdict on a crossing would rest on now. Only a pull request can be given another base.
func (r *Reconciler) basisOf(c gate.Crossing) store.Basis {
	route := c.Repo.DefaultBranch
	if c.Subject.Kind() == gate.PullKind {
		route += ":" + c.Base + ":" + c.Target // no branch has a colon in its name
	}
	return store.Basis{Subject: c.Subject, Head: c.Head, Route: route, FloorHash: r.floorHash(c.Repo.Name)}
}

// floorHash identifies the floor as it applies to a repository, or that there is none.
func (r *Reconciler) floorHash(repo string) string {
	text, _ := json.Marshal(r.floor.For(repo)) // a policy is plain data
	hash := sha256.Sum256(text)
	return hex.EncodeToString(hash[:16])
}

// saveBases follows a pass that has published all its verdicts.
func (p *pass) saveBases(ctx context.Context) (err error) {
	for _, v := range p.verdicts {
		if !slices.Contains(p.departed, v.Subject) {
			err = errors.Join(err, p.store.SaveBasis(ctx, p.repo.ID, p.basisOf(v.Crossing)))
		}
	}
	return err
}

// applyFloor queues a survey of each repository that has verdicts from under another floor. No event tells of a new one.
func (r *Reconciler) applyFloor(ctx context.Context) error {
	floors, err := r.store.AppliedFloors(ctx)
	outdated := map[int64][]gate.Repo{}
	for _, applied := range floors {
		repos := outdated[applied.Repo.Installation]
		if applied.Hash != r.floorHash(applied.Repo.Name) && !slices.Contains(repos, applied.Repo) {
			outdated[applied.Repo.Installation] = append(repos, applied.Repo)
		}
	}
	for installation, repos := range outdated {
		err = errors.Join(err, r.queueSurveys(ctx, installation, repos))
	}
	return err
}
