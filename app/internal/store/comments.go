package store

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Comment is our one comment on a pull request, as it should be and as it is.
type Comment struct {
	// Text is what it should say while the pull request is at Head.
	Head, Text string
	// Needed is false if Text is worth an edit, but no new comment.
	Needed bool
	// GitHubID is 0 while there is no comment. Posted is what it says, if that is known.
	GitHubID int64
	Posted   string
}

// Stale reports whether there is something to write.
func (c Comment) Stale() bool { return c.Text != c.Posted && (c.Needed || c.GitHubID != 0) }

const commentColumns = `head, text, needed, github_id, posted`

func (c *Comment) fields() []any { return []any{&c.Head, &c.Text, &c.Needed, &c.GitHubID, &c.Posted} }

// Comment returns the comment of a pull request, or the zero Comment.
func (s *Store) Comment(ctx context.Context, repo int64, pull gate.Subject) (Comment, error) {
	c, _, err := sqldb.First(ctx, s.db, (*Comment).fields, `SELECT `+commentColumns+` FROM comments WHERE repo_id = $1 AND subject = $2`, repo, pull)
	return c, sqldb.Wrap("read comment", err)
}

// DraftComment stores the Head, Text and Needed of a comment, and queues the job that writes it unless there is
// nothing to write. Nothing is stored for a pull request that has never needed a comment.
func (s *Store) DraftComment(ctx context.Context, writer Job, c Comment) error {
	drafted, err := sqldb.Exists(ctx, s.db, `FROM comments WHERE repo_id = $1 AND subject = $2`, writer.Repo.ID, writer.Subject)
	if err != nil || !drafted && !c.Needed {
		return sqldb.Wrap("draft comment", err)
	}
	return sqldb.Wrap("draft comment", s.db.TransactIn(ctx, writer.Repo.ID, func(tx *sqldb.Tx) error {
		c, _, err := sqldb.First(ctx, tx, (*Comment).fields, `
			INSERT INTO comments (repo_id, subject, head, text, needed) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (repo_id, subject) DO UPDATE SET head = $3, text = $4, needed = $5
			RETURNING `+commentColumns, writer.Repo.ID, writer.Subject, c.Head, c.Text, c.Needed)
		if err != nil || !c.Stale() {
			return err
		}
		return s.EnqueueIn(ctx, tx, writer)
	}))
}

// NoteAlteredComment records that someone has edited or deleted a comment. If that is ours, it queues the job that writes it.
func (s *Store) NoteAlteredComment(ctx context.Context, writer Job, githubID int64) error {
	return sqldb.Wrap("note altered comment", s.db.TransactIn(ctx, writer.Repo.ID, func(tx *sqldb.Tx) error {
		ours, err := tx.Change(ctx, `UPDATE comments SET posted = '' WHERE repo_id = $1 AND subject = $2 AND github_id = $3`,
			writer.Repo.ID, writer.Subject, githubID)
		if !ours {
			return err
		}
		return s.EnqueueIn(ctx, tx, writer)
	}))
}

// ConfirmComment records what GitHub shows.
func (s *Store) ConfirmComment(ctx context.Context, repo int64, pull gate.Subject, githubID int64, posted string) error {
	err := s.db.ExecIn(ctx, repo, `UPDATE comments SET github_id = $3, posted = $4 WHERE repo_id = $1 AND subject = $2`, repo, pull, githubID, posted)
	return sqldb.Wrap("confirm comment", err)
}
