package judge

import (
	"context"
	"errors"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
)

// draftComments says what the comments of the commit's pull requests should be, once their checks are published.
// Other jobs write them, so that no trouble with a comment reaches a check.
func (p *pass) draftComments(ctx context.Context) error {
	runs, err := p.store.LatestRuns(ctx, p.repo.ID, p.head)
	errs := []error{err}
	for _, v := range p.verdicts {
		if run := runs[v.check].GitHubID; v.Subject.Kind() == gate.PullKind && run != 0 {
			writer := store.Job{Task: store.TaskComment, Delivery: p.job.Delivery, Repo: p.repo.Repo, Subject: v.Subject}
			errs = append(errs, p.store.DraftComment(ctx, writer, store.Comment{
				Head: v.Head, Text: page.Comment(v.present(nil), run), Needed: v.State == gate.Held && v.Policy.Comment,
			}))
		}
	}
	for _, subject := range p.departed {
		if pull := p.pulls.bySubject[subject]; pull.State == "closed" {
			errs = append(errs, p.draftClosing(ctx, subject, pull.Merged))
		}
	}
	return errors.Join(errs...)
}

// draftClosing replaces a comment which says that a closed pull request is held. Any other is still true.
func (p *pass) draftClosing(ctx context.Context, subject gate.Subject, merged bool) error {
	if last, err := p.store.Comment(ctx, p.repo.ID, subject); err != nil || !last.Needed {
		return err
	}
	writer := store.Job{Task: store.TaskComment, Delivery: p.job.Delivery, Repo: p.repo.Repo, Subject: subject}
	return p.store.DraftComment(ctx, writer, store.Comment{Head: p.head, Text: page.ClosedComment(merged)})
}
