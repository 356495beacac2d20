package patch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/overlay"
	"github.com/holdgate/holdgate/detectors"
)

// A submodule appears in a patch as a file of this one line, followed by a commit id.
const submoduleLine = "Subproject commit "

// Over returns the change that the patch makes to base. It fits exactly, or it is an error.
func (p *Patch) Over(ctx context.Context, base detectors.Snapshot) (detectors.Change, error) {
	a := &applier{patch: p, head: overlay.New(base)}
	if err := a.run(ctx); err != nil {
		return detectors.Change{}, err
	}
	return detectors.Change{Bases: []detectors.Snapshot{base}, Head: a.head}, nil
}

// Alone returns the change as far as the patch shows it: the snapshots hold only the files that it
// names, and content that is not in the patch is detectors.ErrNotVisible.
func (p *Patch) Alone(ctx context.Context) (detectors.Change, error) {
	a := &applier{patch: p, head: overlay.New(nil), assumed: newAssumedBase()}
	if err := a.run(ctx); err != nil {
		return detectors.Change{}, err
	}
	return detectors.Change{Bases: []detectors.Snapshot{a.assumed.files}, Head: a.head, Hunks: a.assumed.changed}, nil
}

type applier struct {
	patch *Patch
	head  *overlay.Overlay
	// assumed is nil if there is a real base.
	assumed *assumedBase
}

func (a *applier) run(ctx context.Context) error {
	for _, step := range a.patch.steps {
		// Compute, remove, then write: files may swap names, or take the place of a folder.
		results := make([]overlay.File, len(step))
		compute := func(i int, e *edit) (err error) {
			results[i], err = a.result(ctx, e)
			return err
		}
		remove := func(_ int, e *edit) error {
			if e.oldPath == "" || e.copied {
				return nil
			}
			return a.head.Set(ctx, e.oldPath, overlay.File{})
		}
		write := func(i int, e *edit) error { return a.write(ctx, e, results[i]) }
		for _, phase := range []func(int, *edit) error{compute, remove, write} {
			for i, e := range step {
				if err := cmp.Or(ctx.Err(), phase(i, e)); err != nil {
					return fmt.Errorf("%s: %w", e.path(), err)
				}
			}
		}
	}
	return nil
}

func (a *applier) write(ctx context.Context, e *edit, file overlay.File) error {
	if e.newPath == "" {
		return nil
	}
	// A rename or a copy may replace a file: `git diff -B` writes a rewrite so.
	if existing, err := a.head.Get(ctx, e.newPath); err != nil {
		return err
	} else if existing.Exists() && e.oldPath == "" {
		return a.misfit(errors.New("the patch creates it, but it exists"))
	}
	if a.assumed != nil {
		a.assumed.known[e.newPath] = true
	}
	return a.head.Set(ctx, e.newPath, file)
}

// misfit adds the way out to an error that says how the patch and the files disagree.
func (a *applier) misfit(err error) error {
	if a.assumed != nil {
		return fmt.Errorf("%w: the patch contradicts itself, or its series is out of order", err)
	}
	return fmt.Errorf("%w: name the commit that the patch was made from with --base", err)
}

// source returns the file that an edit starts from, which is absent for a new file.
func (a *applier) source(ctx context.Context, e *edit) (overlay.File, error) {
	if e.oldPath == "" {
		return overlay.File{}, nil
	}
	if a.assumed != nil {
		if err := a.assumed.learn(ctx, e, a.head); err != nil {
			return overlay.File{}, err
		}
	}
	old, err := a.head.Get(ctx, e.oldPath)
	switch {
	case err != nil:
		return old, err
	case !old.Exists():
		return old, a.misfit(fmt.Errorf("there is no file %s to change", e.oldPath))
	case e.oldMode == 0 || e.oldMode == old.Mode || isRegular(e.oldMode) && isRegular(old.Mode):
		return old, nil
	}
	return old, a.misfit(fmt.Errorf("its mode is %o, not %o", old.Mode, e.oldMode))
}

func isRegular(mode detectors.Mode) bool {
	return mode == detectors.ModeFile || mode == detectors.ModeExecutable
}

// result returns the file that an edit leaves.
func (a *applier) result(ctx context.Context, e *edit) (overlay.File, error) {
	old, err := a.source(ctx, e)
	if err != nil {
		return old, err
	}
	mode := cmp.Or(e.newMode, old.Mode, e.oldMode, detectors.ModeFile)
	if old.Exists() && !e.changesContent() {
		return overlay.File{Mode: mode, ID: old.ID}, nil
	}
	content, err := a.newContent(ctx, e, old)
	switch {
	case errors.Is(err, detectors.ErrNotVisible):
		id := a.head.AddHidden(old.ID + e.describe())
		if a.assumed != nil {
			a.assumed.changed.record(old.ID, id, e)
		}
		return overlay.File{Mode: mode, ID: id}, nil
	case err != nil:
		return old, err
	case e.newPath == "" && len(content) > 0:
		return old, a.misfit(errors.New("it has more lines than the patch deletes"))
	case e.newPath == "":
		return overlay.File{}, nil
	}
	file, err := store(a.head, mode, content)
	if err == nil && a.endsEarly(e, old, file) {
		err = errors.New("the result is not the one that the index line names: the patch is cut short (if it was edited on purpose, delete that line)")
	}
	return file, err
}

// endsEarly reports a cut that line counts cannot show: between two hunks, or within the last line.
func (a *applier) endsEarly(e *edit, old, result overlay.File) bool {
	lastStep := a.patch.steps[len(a.patch.steps)-1]
	if e != lastStep[len(lastStep)-1] || a.patch.savedWithCRLF || strings.HasPrefix(result.ID, e.newID) {
		return false
	}
	if old.Exists() {
		return strings.HasPrefix(old.ID, e.oldID)
	}
	return a.patch.unterminated
}

func (a *applier) newContent(ctx context.Context, e *edit, old overlay.File) (content []byte, err error) {
	switch {
	case e.opaque:
		return nil, detectors.ErrNotVisible
	case e.binary != nil && a.assumed == nil && old.Exists() && !strings.HasPrefix(old.ID, e.oldID):
		return nil, a.misfit(errors.New("the binary patch is for another version of it"))
	case e.binary != nil && !e.binary.delta:
	case old.Mode == detectors.ModeSubmodule:
		content = []byte(submoduleLine + old.ID + "\n")
	case old.Exists():
		if content, err = a.head.Blob(ctx, old.ID, maxSize); err != nil {
			return nil, err
		}
	}
	if e.binary != nil {
		return e.binary.apply(content)
	}
	text, err := applyHunks(string(content), e.hunks, "\n")
	if err != nil && a.patch.savedWithCRLF {
		text, err = applyHunks(string(content), e.hunks, "\r\n")
	}
	if err != nil {
		return nil, a.misfit(err)
	}
	return []byte(text), nil
}

// store adds content, as a patch shows it, to an overlay.
func store(files *overlay.Overlay, mode detectors.Mode, content []byte) (overlay.File, error) {
	if mode != detectors.ModeSubmodule {
		return overlay.File{Mode: mode, ID: files.AddBlob(content)}, nil
	}
	id, ok := strings.CutPrefix(strings.TrimSuffix(strings.TrimSpace(string(content)), "-dirty"), submoduleLine)
	if !ok || !plumbing.IsHash(id) {
		return overlay.File{}, errors.New("the submodule's line names no commit")
	}
	return overlay.File{Mode: mode, ID: strings.ToLower(id)}, nil
}
