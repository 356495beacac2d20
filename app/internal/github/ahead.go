package github

import (
	"context"
	"sync"
)

const (
	// aheadAtOnce leaves one of an installation's 16 calls at a time for the blob that is waited for.
	aheadAtOnce = 15
	// A blob past largestAhead is left until it is asked for.
	largestAhead = mebibyte / 2
)

// readAhead is how a Reader reads blobs in parallel: while it waits for one, it fetches others that the scan expects.
// No call outlives the one that is waited for.
type readAhead struct {
	// expected is in the order of telling. awaited has those that have not been asked for since.
	expected []string
	awaited  map[string]bool
	// early has the blobs that were read ahead and are not yet charged. unasked also counts the tries that came to nothing.
	early   map[string]bool
	unasked int
}

// Expect implements detectors.Expecter.
func (r *Reader) Expect(id string) {
	if r.awaited == nil {
		r.awaited, r.early = map[string]bool{}, map[string]bool{}
	}
	if !r.awaited[id] && len(r.expected) < callsPerScan+targetFilesPerScan {
		r.awaited[id], r.expected = true, append(r.expected, id)
	}
}

func (r *Reader) blob(ctx context.Context, id string, limit int64) ([]byte, error) {
	if r.awaited != nil {
		r.awaited[id] = false
	}
	if blob, ok := r.cache.blobs.get(r.key(id)); ok {
		if !r.early[id] {
			return blob, nil
		}
		delete(r.early, id)
		r.unasked--
		return blob, r.spendOnBlob(id)
	}
	delete(r.early, id)
	var others sync.WaitGroup
	defer others.Wait()
	return r.cache.blobs.load(ctx, r.key(id), func() ([]byte, error) {
		if err := r.spendOnBlob(id); err != nil {
			return nil, err
		}
		for _, other := range r.nextExpected() {
			others.Go(func() {
				// A failure shows when the blob is asked for, if it lasts.
				_, _ = r.cache.blobs.load(ctx, r.key(other), func() ([]byte, error) { return r.repo.download(ctx, other, largestAhead) })
			})
		}
		return r.repo.download(ctx, id, limit)
	})
}

func (r *Reader) nextExpected() (ids []string) {
	for ; len(r.expected) > 0 && len(ids) < aheadAtOnce && r.unasked < unaskedPerScan; r.expected = r.expected[1:] {
		if id := r.expected[0]; r.awaited[id] && !r.cache.blobs.has(r.key(id)) {
			ids, r.early[id] = append(ids, id), true
			r.unasked++
		}
	}
	return ids
}
