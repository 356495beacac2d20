package source

import (
	"context"
	"fmt"
	"os"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/patch"
	"github.com/holdgate/holdgate/detectors"
)

// Patch selects the patch in a file, or on standard input for "-". It is laid over base, or
// judged by itself if repo is nil.
func Patch(ctx context.Context, repo *gitrepo.Repo, file, base string) (*Source, error) {
	name := file
	if file == "-" {
		name = "standard input"
	}
	p, err := readPatch(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("read patch from %s: %w", name, err)
	}
	s := &Source{}
	// With a repository, an edit that fits where it is written was meant for there.
	if s.misreadings, err = p.Misreadings(ctx, repo != nil); err != nil {
		return nil, fmt.Errorf("read %s as `git apply` would, without each path's first folder: %w", name, err)
	}
	if repo == nil {
		s.Subject = name + " by itself"
		s.Change, err = p.Alone(ctx)
		return s, err
	}
	target, err := repo.Resolve(base)
	if err != nil {
		return nil, err
	}
	s.Subject, s.repoName = name+" over "+gitrepo.ShortName(base), repo.Name()
	if s.Change, err = p.Over(ctx, repo.Snapshot(target)); err != nil {
		return nil, fmt.Errorf("lay %s: %w", s.Subject, err)
	}
	s.Change.Target = repo.Snapshot(target)
	return s, nil
}

// readPatch gives way to a signal, which a read from a terminal or a pipe does not.
func readPatch(ctx context.Context, file string) (*patch.Patch, error) {
	var p *patch.Patch
	done := make(chan error, 1)
	go func() {
		input, err := os.Stdin, error(nil)
		if file != "-" {
			input, err = os.Open(file)
		}
		if err == nil {
			p, err = patch.Read(input)
			_ = input.Close()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return p, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// checkUnambiguous is for a patch that passes. It fails if the patch can be taken for one that holds.
func (s *Source) checkUnambiguous(ctx context.Context) error {
	for _, change := range s.misreadings {
		change.Policy, change.Floor = s.Change.Policy, s.Change.Floor
		report, err := detectors.Scan(ctx, change)
		if err != nil {
			return err
		}
		if held := report.Held(); len(held) > 0 {
			return fmt.Errorf("the patch has no a/ and b/ prefixes, so `git apply` would drop a folder and change %s, which holds: make it with prefixes", held[0].Path)
		}
	}
	return nil
}
