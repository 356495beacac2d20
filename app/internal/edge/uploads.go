package edge

import (
	"bytes"
	"errors"
	"net"
	"slices"
	"sync"
)

const (
	// uploadBudget is the memory of all bodies that are still arriving. Two of the largest fit.
	uploadBudget = 64 << 20
	pieceSize    = 8 << 10
	// pieceOverhead is charged for each read, so that a body which comes a byte at a time pays its way.
	pieceOverhead = 64
)

var errDropped = errors.New("the body was dropped to make room for others, as it had been arriving for longest")

// uploads are the bodies that are arriving. Each is charged for what it has sent, not for what it announces.
// Past the budget the oldest are dropped, so only a sender who fills it while a delivery arrives can displace that.
type uploads struct {
	mu sync.Mutex
	// holding has those that are charged anything, oldest first.
	holding []*upload
	charged int
}

// An upload collects one body. The lock of its uploads guards it.
type upload struct {
	among   *uploads
	pieces  net.Buffers
	charged int
	dropped bool
}

// Write keeps a piece of the body, and never waits for room.
func (u *upload) Write(piece []byte) (int, error) {
	kept, all := bytes.Clone(piece), u.among
	all.mu.Lock()
	defer all.mu.Unlock()
	if u.dropped {
		return 0, errDropped
	}
	if u.charged == 0 {
		all.holding = append(all.holding, u)
	}
	cost := cap(kept) + pieceOverhead
	u.pieces, u.charged, all.charged = append(u.pieces, kept), u.charged+cost, all.charged+cost
	for all.charged > uploadBudget {
		oldest := all.holding[0]
		if oldest == u && len(all.holding) > 1 { // which has at least not stalled
			oldest = all.holding[1]
		}
		oldest.free()
		oldest.dropped = true
	}
	return len(piece), nil
}

// take ends an upload, and returns its body unless that was dropped.
func (u *upload) take() (pieces net.Buffers, kept bool) {
	u.among.mu.Lock()
	defer u.among.mu.Unlock()
	pieces = u.pieces
	u.free()
	return pieces, !u.dropped
}

func (u *upload) free() {
	all := u.among
	if i := slices.Index(all.holding, u); i >= 0 {
		all.holding = slices.Delete(all.holding, i, i+1)
	}
	all.charged -= u.charged
	u.pieces, u.charged = nil, 0
}
