package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

// repoFlags name one clone, or many.
type repoFlags struct {
	Repo []string `placeholder:"DIR" sep:"none" help:"The repository, or any folder in it. Repeat it for one table of many. Default: the current folder."`
}

func (f repoFlags) Validate() error {
	if slices.Contains(f.Repo, "") {
		return errors.New("--repo: the value is empty")
	}
	return nil
}

func (f repoFlags) areMany() bool { return len(f.Repo) > 1 }

func (f repoFlags) openOne() (*gitrepo.Repo, error) {
	return gitrepo.Open(cmp.Or(cmp.Or(f.Repo...), "."))
}

// summarise works on as many repositories at once as there are processors, and prints one table.
// One that fails keeps no other out of it, and has a row if it got so far as to have a name.
func (f repoFlags) summarise(ctx context.Context, format output.Format, unit string, sum func(repo *gitrepo.Repo, name string) (app.Summary, error)) error {
	rows, errs := make([]app.Summary, len(f.Repo)), make([]error, len(f.Repo))
	var workers errgroup.Group
	var done atomic.Int32
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, dir := range f.Repo {
		workers.Go(func() error {
			var repo *gitrepo.Repo
			if repo, errs[i] = gitrepo.Open(dir); errs[i] == nil && ctx.Err() == nil {
				defer repo.Close()
				rows[i], errs[i] = sum(repo, cmp.Or(repo.Name(), dir))
			}
			if ctx.Err() == nil {
				fmt.Fprintf(output.Stderr, "read %d of %d repositories: %s\n", done.Add(1), len(f.Repo), detectors.Printable(dir))
			}
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	err := output.WriteSummary(output.Stdout, format, unit, slices.DeleteFunc(rows, func(row app.Summary) bool { return row.Repo == "" }))
	for i, failure := range errs {
		if failure != nil {
			complain(f.Repo[i] + ": " + failure.Error())
			err = cmp.Or(err, errors.New("the table is incomplete"))
		}
	}
	return err
}
