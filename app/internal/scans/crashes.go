package scans

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
)

// scanOnce makes a scan, unless that has stopped a server. Only a job that has seen a crash records its scans,
// and such a job begins alone, so a scan that merely ran beside the culprit is seldom blamed.
func (s *Scanner) scanOnce(ctx context.Context, repo *github.Repo, r Request) (report *detectors.Report, err error) {
	scan := store.Scan{Repo: repo.ID, Head: r.Head, Engine: detectors.EngineVersion()}
	if stopped, err := s.store.StoppedServer(ctx, scan); err != nil {
		return nil, err
	} else if stopped {
		return holdUnread(ctx, repo, r)
	}
	if r.Crashes > 0 {
		if err := s.store.BeginScan(ctx, scan); err != nil {
			return nil, err
		}
		// A server that is asked to stop, or that recovers from a panic, has outlived the scan too.
		defer func() { err = errors.Join(err, s.store.EndScan(context.WithoutCancel(ctx), scan, report != nil)) }()
	}
	return s.scan(ctx, repo, r)
}

// holdUnread gives the hold of any change past a limit, whose digest depends on the head's tree alone.
func holdUnread(ctx context.Context, repo *github.Repo, r Request) (*detectors.Report, error) {
	head, err := repo.Reader().Snapshot(ctx, r.Head)
	if err != nil {
		return nil, err
	}
	return detectors.Scan(ctx, r.ruled(detectors.Change{Bases: []detectors.Snapshot{unread("")}, Head: unread(head.Root())}))
}

var errStoppedServer = fmt.Errorf("%w: scanning it stopped the server", detectors.ErrLimit)

// unread is the Snapshot of a tree that is not to be opened.
type unread string

func (u unread) Root() string { return string(u) }

func (unread) Tree(context.Context, string) ([]detectors.Entry, error) { return nil, errStoppedServer }

func (unread) Blob(context.Context, string, int64) ([]byte, error) { return nil, errStoppedServer }
