// Package clue is what the searches of a file's text share: their result, which results a change
// brought, and a quick look for the words that make a closer one worth while.
package clue

// A Tag names a kind of clue in the id of a finding. Approvals are stored by id, so a tag is never
// respelled, however much it reads like a sentence. The words that people read are apart from it.
type Tag string

// A Clue is something found in a text.
type Clue struct {
	Tag Tag
	// What says what was found, for a summary. Nothing is decided by it.
	What string
	// Identity tells it from others of its kind, wherever in the file it stands.
	Identity string
	// Rest tells apart two with one Identity, in two versions of a file. It is no part of an id.
	Rest     string
	Evidence string
	Line     int
}

// New returns the clues that after has more often than before, each once.
func New(before, after []Clue) []Clue {
	type key struct {
		tag            Tag
		identity, rest string
	}
	spare := make(map[key]int, len(before))
	for _, c := range before {
		spare[key{c.Tag, c.Identity, c.Rest}]++
	}
	var added []Clue
	for _, c := range after {
		k := key{c.Tag, c.Identity, c.Rest}
		if spare[k]--; spare[k] == -1 {
			added = append(added, c)
		}
	}
	return added
}
