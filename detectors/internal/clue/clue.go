// Package clue is what the searches of a file's text share: their result, which results a change
// brought, and a quick look for the words that make a closer one worth while.
package clue

// A Clue is something found in a text.
type Clue struct {
	// What says what was found, for a summary.
	What string
	// Identity tells it from others of its kind, wherever in the file it stands.
	Identity string
	Evidence string
	Line     int
}

// New returns the clues that after has more often than before, each once.
func New(before, after []Clue) []Clue {
	type key struct{ what, identity string }
	spare := make(map[key]int, len(before))
	for _, c := range before {
		spare[key{c.What, c.Identity}]++
	}
	var added []Clue
	for _, c := range after {
		k := key{c.What, c.Identity}
		if spare[k]--; spare[k] == -1 {
			added = append(added, c)
		}
	}
	return added
}
