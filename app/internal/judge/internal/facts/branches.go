package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A Branch is a protected one. All between its cleared tip and its tip still needs approval.
type Branch struct {
	store.Branch
	Name string
	// Tip is "" if there is no such branch.
	Tip string
}

// Branch returns a protected branch. Its tip is read after its cleared tip, or the latter could be moved back to an older tip.
func (k *Known) Branch(name string) Branch {
	return ask(k, &k.branches, name, func(ctx context.Context) (Branch, error) {
		stored, err := k.from.Store.Branch(ctx, k.Repo().ID, name)
		if err != nil {
			return Branch{}, err
		}
		tip, err := optionally(k.from.GitHub.Tip(ctx, name))
		if err == nil {
			remember(&k.fetched.tips, name, tip)
		}
		return Branch{stored, name, tip.value}, err
	})
}

// Trunk returns the default branch.
func (k *Known) Trunk() Branch { return k.Branch(k.Repo().DefaultBranch) }

// BranchesRead returns the protected branches that decisions have asked for.
func (k *Known) BranchesRead() []Branch {
	return slices.SortedFunc(maps.Values(k.branches), func(a, b Branch) int { return cmp.Compare(a.Name, b.Name) })
}

// NoteAdvance follows this job's own move of a cleared tip.
func (k *Known) NoteAdvance(a store.Advance) {
	b := k.branches[a.Branch]
	b.First, b.Cleared = cmp.Or(b.First, a.To), a.To
	remember(&k.branches, a.Branch, b)
}

// ForgetBranch follows the news that another job has moved a cleared tip.
func (k *Known) ForgetBranch(name string) { delete(k.branches, name) }

// IsProtected reports whether a branch is a place of trust.
func (k *Known) IsProtected(branch string) bool {
	return gate.IsProtected(branch, k.Repo().DefaultBranch, k.Rules().Policy)
}
