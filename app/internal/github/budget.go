package github

import (
	"fmt"

	"github.com/holdgate/holdgate/detectors"
)

const (
	// callsPerScan keeps one pull request from spending an installation's hourly quota.
	callsPerScan = 1000
	// targetFilesPerScan is how many files that the target already has may be read besides. A scan with a cold
	// cache needs every manifest of a monorepo, whatever the change.
	targetFilesPerScan = 2000
	// unaskedPerScan is how many files may have been read ahead and not asked for. They are charged only once they are,
	// so that reading ahead holds no change. All three fit in two thirds of the smallest quota, so that a scan which
	// waits for a reset can finish.
	unaskedPerScan = 250
)

// A budget counts the calls of one scan.
type budget struct {
	calls int
	// target is the root tree of what the change goes into, if there is one.
	target string
	// downloads are the blobs that were charged and have not been looked for in the target.
	downloads []string
	inTarget  map[string]bool // the ids in the target
	refunded  int
}

func (r *Reader) spend() error {
	if r.calls == callsPerScan {
		r.refundTargetFiles()
	}
	if r.calls == callsPerScan {
		return fmt.Errorf("%w: 1,000 GitHub API calls for one scan", detectors.ErrLimit)
	}
	r.calls++
	return nil
}

func (r *Reader) spendOnBlob(id string) error {
	err := r.spend()
	if err == nil {
		r.downloads = append(r.downloads, id)
	}
	return err
}

// refundTargetFiles gives back the calls for files that are not the change's doing.
func (r *Reader) refundTargetFiles() {
	if r.inTarget == nil {
		r.inTarget = map[string]bool{}
		r.noteTargetFiles(r.target)
	}
	for _, id := range r.downloads {
		if r.inTarget[id] && r.refunded < targetFilesPerScan {
			r.calls--
			r.refunded++
		}
	}
	r.downloads = nil
}

// noteTargetFiles makes no call: the files of a tree that is not cached stay charged.
func (r *Reader) noteTargetFiles(root string) {
	for trees := []string{root}; len(trees) > 0; trees = trees[1:] {
		entries, ok := r.listed[trees[0]]
		if !ok {
			entries, _ = r.cache.trees.get(r.key(trees[0]))
		}
		for _, entry := range entries {
			if entry.Mode == detectors.ModeTree && !r.inTarget[entry.ID] {
				trees = append(trees, entry.ID)
			}
			r.inTarget[entry.ID] = true
		}
	}
}
