package github

import (
	"fmt"

	"github.com/holdgate/holdgate/detectors"
)

const (
	// callsPerScan keeps one pull request from spending an installation's hourly quota.
	callsPerScan = 1000
	// standingPerScan is how many files that the target already has may be read besides. A scan with a cold
	// cache needs every manifest of a monorepo, whatever the change.
	standingPerScan = 2000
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
	standing  map[string]bool // the ids in the target
	refunded  int
}

func (r *Reader) spend() error {
	if r.calls == callsPerScan {
		r.refundStanding()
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

// refundStanding gives back the calls for files that are not the change's doing.
func (r *Reader) refundStanding() {
	if r.standing == nil {
		r.standing = map[string]bool{}
		r.noteStanding(r.target)
	}
	for _, id := range r.downloads {
		if r.standing[id] && r.refunded < standingPerScan {
			r.calls--
			r.refunded++
		}
	}
	r.downloads = nil
}

// noteStanding makes no call: the files of a tree that is not cached stay charged.
func (r *Reader) noteStanding(root string) {
	for trees := []string{root}; len(trees) > 0; trees = trees[1:] {
		entries, ok := r.listed[trees[0]]
		if !ok {
			entries, _ = r.cache.trees.get(r.key(trees[0]))
		}
		for _, entry := range entries {
			if entry.Mode == detectors.ModeTree && !r.standing[entry.ID] {
				trees = append(trees, entry.ID)
			}
			r.standing[entry.ID] = true
		}
	}
}
