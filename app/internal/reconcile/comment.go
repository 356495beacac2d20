package reconcile

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/webhook"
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
				Head: v.Head, Text: page.Comment(v.view(nil), run), Needed: v.State == gate.Held && v.Policy.Comment,
			}))
		}
	}
	for _, subject := range p.departed {
		if pull := p.pulls[subject]; pull.State == "closed" {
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

// altersComment reports whether someone has edited or deleted another's comment on a pull request, as any writer can.
func altersComment(event webhook.Event) bool {
	return event.Issue.PullRequest != nil && (event.Action == "deleted" || event.Action == "edited" && event.Sender.ID != event.Comment.User.ID)
}

// writeComment makes a pull request's comment say what was drafted last.
func (r *Reconciler) writeComment(ctx context.Context, repo *github.Repo, job store.Job) error {
	ctx, unlock, err := r.store.Lock(ctx, fmt.Sprintf("%d/%s", repo.ID, job.Subject))
	if err != nil {
		return err
	}
	defer unlock()
	c, err := r.store.Comment(ctx, repo.ID, job.Subject)
	if err != nil || !c.Stale() {
		return err
	}
	pull, err := repo.Pull(ctx, pullNumber(job.Subject))
	if err != nil {
		return err
	}
	open := pull.State != "closed"
	if open && pull.Head.SHA != c.Head { // the pass of an earlier commit can be the last to draft
		return r.store.Enqueue(ctx, store.Job{Delivery: job.Delivery, Repo: job.Repo, Subject: job.Subject, Head: pull.Head.SHA})
	}
	c.Needed = c.Needed && open
	id, err := r.post(ctx, repo, pull.Number, c)
	if err != nil {
		return err
	}
	if id == 0 && !c.Needed {
		c.Text = ""
	}
	if err := r.store.ConfirmComment(ctx, repo.ID, job.Subject, id, c.Text); err != nil {
		return err
	}
	// A draft that came meanwhile was compared with what the comment said before.
	if latest, err := r.store.Comment(ctx, repo.ID, job.Subject); err != nil || !latest.Stale() || !open && latest.Needed {
		return err
	}
	return r.store.Enqueue(ctx, job)
}

// post edits the comment or, if there is none and one is needed, creates it. It returns the comment's id, or 0.
func (r *Reconciler) post(ctx context.Context, repo *github.Repo, pull int, c store.Comment) (int64, error) {
	if c.GitHubID != 0 {
		if err := repo.EditComment(ctx, c.GitHubID, c.Text); !errors.Is(err, github.ErrNotFound) {
			return c.GitHubID, err
		}
	}
	// A comment can exist whose id was lost, with GitHub's reply or with the database.
	switch id, err := repo.CommentBy(ctx, r.appID, pull); {
	case err != nil && !github.IsFinal(err):
		return 0, err
	case id != 0:
		return id, repo.EditComment(ctx, id, c.Text)
	case !c.Needed:
		return 0, nil
	}
	return repo.CreateComment(ctx, pull, c.Text)
}
