package detectors

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/policy"
)

// ReadPolicy returns the bytes of the policy file in a snapshot, for [policy.Parse], or nil if it has none.
// A file that is there but cannot be a policy (a link, a folder, too large) gives a [*policy.Error].
// Any other error is a failed read.
func ReadPolicy(ctx context.Context, snapshot Snapshot) ([]byte, error) {
	t := open(ctx, files.NewSession(ctx), snapshot)
	entry := files.Entry{Mode: files.Folder, ID: t.Root}
	for name := range strings.SplitSeq(policy.Path, "/") {
		if entry.Mode == files.Symlink {
			break
		}
		var entries []files.Entry
		if entry.Mode == files.Folder {
			entries = t.List(entry.ID)
		}
		at := slices.IndexFunc(entries, func(e files.Entry) bool { return e.Name == name })
		if at < 0 {
			return nil, t.Err()
		}
		entry = entries[at]
	}
	if !entry.IsFile() {
		if !t.Has(policy.Path) && entry.Name == ".github" {
			return nil, t.Err()
		}
		return nil, &policy.Error{Message: "the policy must be a regular file, not a link or a folder"}
	}
	data, err := t.Read(policy.Path, entry, int64(limit.SurfaceSize.Max))
	if errors.Is(err, ErrTooLarge) {
		return nil, &policy.Error{Message: "the policy is larger than 2 MiB"}
	}
	return data, err
}
