package clue

import (
	"regexp"
	"strings"
	"sync"
)

// Pattern returns a regular expression that is compiled on first use.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// IsWordByte reports whether c is an ASCII letter, digit or underscore.
func IsWordByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_'
}

// Bytes is a set of them. It spares strings.ContainsAny building one at each call.
type Bytes [256]bool

// BytesOf returns the set of those in a text.
func BytesOf(text string) *Bytes {
	var set Bytes
	for i := range len(text) {
		set[text[i]] = true
	}
	return &set
}

// In reports whether text has one of the bytes.
func (b *Bytes) In(text string) bool {
	for i := range len(text) {
		if b[text[i]] {
			return true
		}
	}
	return false
}

// Among reports whether word is in a list that spaces, tabs and line feeds separate.
func Among(word, list string) bool {
	for from := 0; word != ""; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || isBlank(rune(list[start-1]))) && (end == len(list) || isBlank(rune(list[end]))) {
			return !strings.ContainsFunc(word, isBlank)
		}
		from = start + 1
	}
	return false
}

// HasAny reports whether text has, anywhere, an entry of a list that spaces separate.
func HasAny(text, list string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if strings.Contains(text, entry) {
			return true
		}
	}
	return false
}

// HasAnyFold is HasAny in any letter case. The list is in lower case.
func HasAnyFold(text, list string) bool { return HasAny(strings.ToLower(text), list) }

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }

// Squeeze returns text on one line with single spaces, so that its layout is no part of an identity.
func Squeeze(text string) string {
	var squeezed strings.Builder
	squeezed.Grow(len(text))
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, "\\\n", " ")) {
		if squeezed.Len() > 0 {
			squeezed.WriteByte(' ')
		}
		squeezed.WriteString(word)
	}
	return squeezed.String()
}

// A Blanker overwrites parts of a text with spaces, but keeps their line feeds, so that offsets and
// line numbers stay right. It copies the text once at most.
type Blanker struct {
	Text string
	done strings.Builder
}

// Blank takes the parts in order.
func (b *Blanker) Blank(start, end int) {
	b.done.Grow(len(b.Text) - b.done.Len())
	b.done.WriteString(b.Text[b.done.Len():start])
	for _, c := range []byte(b.Text[start:end]) {
		if c != '\n' {
			c = ' '
		}
		b.done.WriteByte(c)
	}
}

// String ends the work, and returns the text.
func (b *Blanker) String() string {
	if b.done.Len() == 0 {
		return b.Text
	}
	b.Blank(len(b.Text), len(b.Text))
	return b.done.String()
}

// Lines turns offsets into line numbers, quickly if each is near the one before.
type Lines struct {
	Text          string
	offset, feeds int
}

// At returns the line of an offset, from 1.
func (l *Lines) At(offset int) int {
	if offset < l.offset {
		l.feeds -= strings.Count(l.Text[offset:l.offset], "\n")
	} else {
		l.feeds += strings.Count(l.Text[l.offset:offset], "\n")
	}
	l.offset = offset
	return l.feeds + 1
}
