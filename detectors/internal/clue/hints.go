package clue

import (
	"iter"
	"strings"
)

// Hints finds many words in one pass, whatever their letter case.
type Hints struct {
	words []string
	// starts holds, by a hash of three bytes, a number from 1 into groups.
	starts [1 << 15]uint16
	groups [][]int
}

// NewHints takes ASCII words of at least three bytes.
func NewHints(words ...string) *Hints {
	h := &Hints{words: words}
	for i, word := range words {
		start := &h.starts[roll(roll(roll(0, word[0]), word[1]), word[2])]
		if *start == 0 {
			h.groups = append(h.groups, nil)
			*start = uint16(len(h.groups))
		}
		h.groups[*start-1] = append(h.groups[*start-1], i)
	}
	return h
}

// roll keeps five bits of each of the last three bytes. A letter has the same five in either case.
func roll(hash uint, c byte) uint { return (hash<<5 | uint(c&31)) & (1<<15 - 1) }

// All yields the offset of each occurrence, in order, with the index of its word.
func (h *Hints) All(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		var hash uint
		for i := range len(text) {
			hash = roll(hash, text[i])
			if h.starts[hash] == 0 || i < 2 {
				continue
			}
			rest := text[i-2:]
			for _, index := range h.groups[h.starts[hash]-1] {
				if word := h.words[index]; len(rest) >= len(word) && strings.EqualFold(rest[:len(word)], word) && !yield(i-2, index) {
					return
				}
			}
		}
	}
}

// In reports whether text has one of the words.
func (h *Hints) In(text string) bool {
	for range h.All(text) {
		return true
	}
	return false
}
