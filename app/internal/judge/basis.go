package judge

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
func (j *Judge) saveBases(ctx context.Context, p *pass) (err error) {
	for _, v := range p.verdicts {
		if !slices.Contains(p.departed, v.Subject) {
			err = errors.Join(err, p.store.SaveBasis(ctx, p.repo.ID, j.BasisOf(v.Crossing)))
		}
	}
	return err
}
