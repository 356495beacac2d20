package layout

import (
	"fmt"
	"strings"
)

// A hunk is what the header of one says.
type hunk struct{ old, new span }

type span struct{ first, count int }

const hunkHeader = "@@ -%d,%d +%d,%d @@"

func hunkOf(line string) (h hunk, ok bool) {
	if !strings.HasPrefix(line, "@@ -") {
		return h, false
	}
	_, err := fmt.Sscanf(line, hunkHeader, &h.old.first, &h.old.count, &h.new.first, &h.new.count)
	return h, err == nil
}

func (h *hunk) String() string {
	return fmt.Sprintf(hunkHeader, h.old.first, h.old.count, h.new.first, h.new.count)
}

// absorbs makes a hunk take in the next, if on each side its lines go on where these end. The parts of one addition read better as a whole.
func (h *hunk) absorbs(next hunk) bool {
	old, oldFollows := h.old.with(next.old)
	current, newFollows := h.new.with(next.new)
	if oldFollows && newFollows {
		h.old, h.new = old, current
	}
	return oldFollows && newFollows
}

// with returns two spans as one, and whether the next starts where the first ends.
func (s span) with(next span) (span, bool) {
	if s.count == 0 {
		return next, true
	}
	return span{s.first, s.count + next.count}, next.count == 0 || next.first == s.first+s.count
}
