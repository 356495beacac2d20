package clue

import (
	"io"
	"iter"
	"regexp"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// PastCap is the tag of the clue that ends a search which gave up.
const PastCap Tag = "limit"

// A Meter keeps the search of one file linear in time, and its result small. The zero value is ready.
type Meter struct {
	// owed is the bytes read, less those allowed.
	owed int
	past *limit.Cap
}

// Allow makes room for the search of a text.
func (m *Meter) Allow(text string) { m.owed -= 4 * len(text) }

// Spend counts bytes that are read closely, and reports whether the search may go on.
func (m *Meter) Spend(bytes int) bool {
	if m.owed += bytes; m.owed > limit.Rereading.Max && m.past == nil {
		m.past = limit.Rereading
	}
	return m.past == nil
}

// Skim is Spend for a plain loop, which is far quicker than a regular expression.
func (m *Meter) Skim(bytes int) bool { return m.Spend(bytes / 64) }

// Keeps reports whether the search may go on with so many clues.
func (m *Meter) Keeps(found []Clue) bool {
	if len(found) > limit.Clues.Max && m.past == nil {
		m.past = limit.Clues
	}
	return m.past == nil
}

// Result returns what a search of text found, with a last clue if it gave up. Any edit makes that one new.
func (m *Meter) Result(found []Clue, text string) []Clue {
	if m.past == nil {
		return found
	}
	return append(found, Clue{Tag: PastCap, What: "is past the limit of " + m.past.String(), Identity: text, Line: 1})
}

// A Search is a regular expression whose matches are taken one at a time.
type Search struct {
	// pattern starts a character early, so that ^ and \b see what is before the place where it goes on.
	pattern func() *regexp.Regexp
}

// NewSearch takes an expression that matches no empty text, and in which ^ has the flag m.
func NewSearch(expression string) Search { return Search{Pattern(`(?s:.)(` + expression + `)`)} }

// All yields what FindAllStringSubmatchIndex would return, until the meter runs out. It counts
// what is read past a match, as behind a comment that never closes, since that is read again.
func (m *Meter) All(search Search, text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		const lookahead = 4
		input := &runes{text: text}
		for from := 0; from < len(text) && m.past == nil; {
			input.at, input.started = from, false
			match := search.pattern().FindReaderSubmatchIndex(input)
			if match == nil {
				return
			}
			match = match[2:]
			for i := range match {
				if match[i] >= 0 {
					match[i] += from - 1
				}
			}
			if from = match[1]; !m.Spend(max(0, input.at-from-lookahead)) || !yield(match) {
				return
			}
		}
	}
}

// runes reads a text from an offset, after the byte before that or else a line feed.
type runes struct {
	text    string
	at      int
	started bool
}

func (r *runes) ReadRune() (c rune, size int, err error) {
	switch {
	case !r.started && r.at == 0:
		c, size = '\n', 1
	case !r.started:
		c, size = rune(r.text[r.at-1]), 1
	case r.at == len(r.text):
		return 0, 0, io.EOF
	default:
		c, size = utf8.DecodeRuneInString(r.text[r.at:])
		r.at += size
	}
	r.started = true
	return c, size, nil
}
