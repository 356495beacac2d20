// Package comment keeps the App's one comment on a pull request saying what package judge drafted last.
// That is a job of its own, so that no trouble with a comment reaches a check.
package comment

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
)

// A Writer writes the comments of one App. It is safe for concurrent use.
type Writer struct {
	appID int64
	store *store.Store
}

// NewWriter returns a Writer for the App with the given id.
func NewWriter(appID int64, db *store.Store) *Writer { return &Writer{appID: appID, store: db} }

// Write makes a pull request's comment say what was drafted last.
func (w *Writer) Write(ctx context.Context, repo *github.Repo, job store.Job) error {
	ctx, unlock, err := w.store.Lock(ctx, fmt.Sprintf("%d/%s", repo.ID, job.Subject))
	if err != nil {
		return err
	}
	defer unlock()
	c, err := w.store.Comment(ctx, repo.ID, job.Subject)
	if err != nil || !c.Stale() {
		return err
	}
	pull, err := repo.Pull(ctx, job.Subject.PullNumber())
	if err != nil {
		return err
	}
	open := pull.State != "closed"
	if open && pull.Head.SHA != c.Head { // the pass of an earlier commit can be the last to draft
		return w.store.Enqueue(ctx, store.Job{Delivery: job.Delivery, Repo: job.Repo, Subject: job.Subject, Head: pull.Head.SHA})
	}
	c.Needed = c.Needed && open
	id, err := w.post(ctx, repo, pull.Number, c)
	if err != nil {
		return err
	}
	if id == 0 && !c.Needed {
		c.Text = ""
	}
	if err := w.store.ConfirmComment(ctx, repo.ID, job.Subject, id, c.Text); err != nil {
		return err
	}
	// A draft that came meanwhile was compared with what the comment said before.
	if latest, err := w.store.Comment(ctx, repo.ID, job.Subject); err != nil || !latest.Stale() || !open && latest.Needed {
		return err
	}
	return w.store.Enqueue(ctx, job)
}

// post edits the comment or, if there is none and one is needed, creates it. It returns the comment's id, or 0.
func (w *Writer) post(ctx context.Context, repo *github.Repo, pull int, c store.Comment) (int64, error) {
	if c.GitHubID != 0 {
		if err := repo.EditComment(ctx, c.GitHubID, c.Text); !errors.Is(err, github.ErrNotFound) {
			return c.GitHubID, err
		}
	}
	// A comment can exist whose id was lost, with GitHub's reply or with the database.
	switch id, err := repo.CommentBy(ctx, w.appID, pull); {
	case err != nil && !github.IsFinal(err):
		return 0, err
	case id != 0:
		return id, repo.EditComment(ctx, id, c.Text)
	case !c.Needed:
		return 0, nil
	}
	return repo.CreateComment(ctx, pull, c.Text)
}
