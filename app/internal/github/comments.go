package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/holdgate/holdgate/app/internal/gate"
)

type comment struct {
	ID   int64 `json:"id"`
	User User  `json:"user"`
	App  struct {
		ID int64 `json:"id"`
	} `json:"performed_via_github_app"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (r *Repo) comments(ctx context.Context, pull int) ([]comment, error) {
	comments, err := list[comment](ctx, r, r.path(fmt.Sprintf("issues/%d/comments", pull)), url.Values{})
	if err != nil {
		return nil, fmt.Errorf("list the comments of pull request %d: %w", pull, err)
	}
	return comments, nil
}

// A Comment is what someone wrote on a pull request.
type Comment struct {
	ID     int64
	Writer gate.Person
	At     time.Time
	Body   string
}

// UneditedComments leaves out the comments that may not be their writers' words: any writer can edit anyone's.
func (r *Repo) UneditedComments(ctx context.Context, pull int) (unedited []Comment, err error) {
	comments, err := r.comments(ctx, pull)
	for _, c := range comments {
		writer := c.User.Person()
		if writer.Human = writer.Human && c.App.ID == 0; !c.UpdatedAt.After(c.CreatedAt) {
			unedited = append(unedited, Comment{ID: c.ID, Writer: writer, At: c.CreatedAt, Body: c.Body})
		}
	}
	return unedited, err
}

// CommentBy returns the id of the first comment that an App has made on a pull request in its own name, or 0.
func (r *Repo) CommentBy(ctx context.Context, app int64, pull int) (int64, error) {
	comments, err := r.comments(ctx, pull)
	if err != nil {
		return 0, err
	}
	for _, c := range comments {
		if c.App.ID == app && c.User.Type == "Bot" {
			return c.ID, nil
		}
	}
	return 0, nil
}

// CreateComment comments on a pull request, and returns the comment's id.
func (r *Repo) CreateComment(ctx context.Context, pull int, text string) (int64, error) {
	created, _, err := r.api().Issues.CreateComment(ctx, r.owner(), r.name(), pull, &gh.IssueComment{Body: &text})
	if err != nil {
		return 0, fmt.Errorf("comment on pull request %d: %w", pull, explain(err))
	}
	return created.GetID(), nil
}

// EditComment replaces a comment's text. It returns ErrNotFound, wrapped, if the comment has been deleted.
func (r *Repo) EditComment(ctx context.Context, id int64, text string) error {
	_, _, err := r.api().Issues.EditComment(ctx, r.owner(), r.name(), id, &gh.IssueComment{Body: &text})
	if hasStatus(err, http.StatusNotFound) {
		err = fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	if err != nil {
		return fmt.Errorf("edit comment %d: %w", id, explain(err))
	}
	return nil
}
