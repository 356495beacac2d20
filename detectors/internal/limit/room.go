package limit

import (
	"context"
	"sync"
	"sync/atomic"
)

// sizes say how many scans of a Room may have grown past a number of bytes at once. The caps bound the one that is past the last.
var sizes = [...]struct{ bytes, scans int }{{4 << 20, 4}, {32 << 20, 1}}

// weight is about the memory that a scan may keep for each unit that it spends.
func (c *Cap) weight() int {
	switch c {
	case ParsedValues, GraphNodes:
		return 200
	case Entries:
		return 150
	case BytesRead, FindingText:
		return 2
	case ExpandedText:
		return 1
	}
	return 0
}

// A Room bounds the memory of scans that run together: one that grows waits until few enough others are as large.
// The largest waits for nothing, so each gets its turn. The zero Room is empty.
type Room struct {
	once   sync.Once
	places [len(sizes)]chan struct{}
}

// A Stay is one scan's use of a Room. It is safe for concurrent use.
type Stay struct {
	room  *Room
	bytes atomic.Int64
	// taken counts the sizes at which it has a place. It changes under mutex.
	taken atomic.Int32
	mutex sync.Mutex
}

// Enter never waits.
func (r *Room) Enter() *Stay {
	r.once.Do(func() {
		for i, size := range sizes {
			r.places[i] = make(chan struct{}, size.scans)
		}
	})
	return &Stay{room: r}
}

// grow fails only if ctx ends first.
func (s *Stay) grow(ctx context.Context, by int) error {
	bytes := int(s.bytes.Add(int64(by)))
	lacksPlace := func() bool {
		taken := int(s.taken.Load())
		return taken < len(sizes) && bytes > sizes[taken].bytes
	}
	if !lacksPlace() {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for lacksPlace() {
		// Work that a cancelled scan has left behind must take no place after Leave.
		if err := ctx.Err(); err != nil {
			return err
		}
		select {
		case s.room.places[s.taken.Load()] <- struct{}{}:
			s.taken.Add(1)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Leave gives up the scan's places, once it has ended.
func (s *Stay) Leave() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, place := range s.room.places[:s.taken.Swap(0)] {
		<-place
	}
}

// Reserve waits until there is room for so many more bytes, and reports whether the scan may go on. A negative number gives some back.
func (b *Budget) Reserve(bytes int) bool {
	if b.Stay != nil && b.Err() == nil {
		b.Fail(b.Stay.grow(b.ctx, bytes))
	}
	return b.Err() == nil
}

// Aside returns a fresh budget for work whose failure is not the scan's. Its memory counts as the scan's.
func (b *Budget) Aside() *Budget {
	aside := NewBudget(b.ctx)
	aside.Stay = b.Stay
	return aside
}
