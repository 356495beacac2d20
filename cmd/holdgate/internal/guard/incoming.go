package guard

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/githook"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/state"
	"github.com/holdgate/holdgate/detectors"
)

// warnings has, for a checkout, what git's hooks last looked at.
const warnings state.Kind[warning] = "incoming"

type warning struct {
	Upstream string
	// Fetched are the ids of what the last fetch told of, until it is on the disk.
	Fetched []string
}

// Incoming returns what a fetch, checkout or merge brings that would hold on a workstation, and a sentence that introduces it.
// hook and args are git's, and the current folder is in the checkout.
func (g Guard) Incoming(ctx context.Context, hook string, args []string) (string, []detectors.Finding, error) {
	repo, err := gitrepo.Open(".")
	if err != nil {
		return "", nil, err
	}
	defer repo.Close()
	layout, layoutErr := repo.Layout(".")
	last, err := warnings.Load(layout.Top)
	if err := cmp.Or(layoutErr, err); err != nil {
		return "", nil, err
	}
	var s *source.Source
	lead := "These are on your disk now, and run on your machine. Read them before you open this folder in an editor, an agent or a shell."
	switch upstream := commitAt(repo, "@{u}"); {
	case hook == githook.AfterRefs && slices.Equal(args, []string{"committed"}) && upstream != "" && upstream != last.Upstream && commitAt(repo, "HEAD") != "":
		lead, last.Upstream = "Your branch's upstream has changes that run on your machine. A pull or a merge puts them on your disk.", upstream
		s, err = source.Commits(ctx, repo, "HEAD", upstream)
	case hook == githook.AfterCheckout && len(args) == 3 && args[0] != args[1] && strings.Trim(args[0], "0") != "":
		s, err = source.Between(repo, args[0], args[1])
	case hook == githook.AfterMerge:
		s, err = source.Between(repo, commitAt(repo, "ORIG_HEAD"), "HEAD")
	default:
		return "", nil, nil
	}
	var report *detectors.Report
	if err == nil {
		// The policy is that from before, since what has come in may have brought its own.
		s.Power, err = detectors.Workstation, g.setPolicies(ctx, &s.Change, s.Change.Target, repo)
	}
	if err == nil {
		report, err = s.Scan(ctx)
	}
	if err != nil {
		return "", nil, errors.Join(err, warnings.Save(layout.Top, last)) // so that each later commit does not repeat it
	}
	held, told := report.Held(), last.Fetched
	if last.Fetched = nil; hook == githook.AfterRefs {
		for _, f := range held {
			last.Fetched = append(last.Fetched, f.ID)
		}
	} else {
		held = slices.DeleteFunc(held, func(f detectors.Finding) bool {
			_, err := os.Lstat(filepath.Join(layout.Top, f.Path))
			return slices.Contains(told, f.ID) || errors.Is(err, fs.ErrNotExist)
		})
	}
	return lead, held, warnings.Save(layout.Top, last)
}
