package tree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"sort"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one file. Some parsers overflow the stack on deep input, which no recover catches.
const (
	MaxDepth      = 200
	maxNodes      = 1_000_000
	maxWrittenOut = 32 << 20
)

// Why a file cannot be read. Each completes the sentence "the file ...".
var (
	errBinary   = errors.New("is binary")
	ErrTooDeep  = fmt.Errorf("is past the limit of %d levels of nesting", MaxDepth)
	errTooMany  = errors.New("is past the limit of a million YAML nodes after aliases")
	errTooWide  = errors.New("is past the limit of 32 MiB once its aliases and key paths are written out")
	errLineEnds = errors.New("mixes bare carriage returns with line feeds, so tools disagree on where its lines end")
)

// IsLimit reports whether a file was refused for its size or depth, and not for its syntax.
func IsLimit(err error) bool {
	return errors.Is(err, ErrTooDeep) || errors.Is(err, errTooMany) || errors.Is(err, errTooWide)
}

// A Format is a file syntax.
type Format struct {
	name  string
	parse func(name, text string) (*Node, error)
	// returnEndsLine is set where every reader of the format ends a line at a bare carriage return.
	returnEndsLine bool
}

// Opaque is content that is compared byte for byte, such as a jar.
var Opaque = &Format{name: "bytes"}

// Parse reads a file as people save it: with a byte order mark, in UTF-16, with any line ends.
// name is the file's lower-case base name, by which some formats choose a dialect.
func (f *Format) Parse(name string, data []byte) (*Node, error) {
	if f == Opaque {
		return &Node{Kind: Code, Line: 1, Text: fmt.Sprintf("%x", sha256.Sum256(data))}, nil
	}
	text, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if !f.returnEndsLine && strings.Contains(text, "\r") && strings.Contains(text, "\n") {
		return nil, errLineEnds
	}
	node, err := f.parse(name, strings.ReplaceAll(text, "\r", "\n"))
	if err != nil && !errors.Is(err, ErrTooDeep) && !errors.Is(err, errTooMany) {
		return nil, fmt.Errorf("does not parse as %s: %w", f.name, err)
	}
	if err != nil {
		return nil, err
	}
	if writtenOut(node, 0) > maxWrittenOut {
		return nil, errTooWide
	}
	if f == Shell || f == Script && IsShell(name, text) {
		keepFalseComments(node, data, text)
	}
	return node, nil
}

// writtenOut is the size of a tree with each value under its full key path, as a finding has it.
// One long key or alias, met many times, makes that far more than the size of the file.
func writtenOut(n *Node, path int) int {
	path += len(n.Key)
	size := path + len(n.Text)
	for _, kid := range n.Kids {
		size += writtenOut(kid, path)
	}
	return size
}

// Text turns a file's bytes into text with CRLF as LF.
func Text(data []byte) string {
	// The decoder replaces what it cannot read, so it never fails.
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// Decode is Text for a file that must not be binary.
func Decode(data []byte) (string, error) {
	text := Text(data)
	if strings.Contains(text, "\x00") {
		return "", errBinary
	}
	return text, nil
}

// lineIndex holds the offset of each line feed.
type lineIndex []int

func indexLines(text string) lineIndex {
	var index lineIndex
	for i := range len(text) {
		if text[i] == '\n' {
			index = append(index, i)
		}
	}
	return index
}

func (index lineIndex) at(offset int) int { return sort.SearchInts(index, offset) + 1 }

// NewFormat returns a format that parse reads, given text whose lines end in line feeds.
func NewFormat(name string, parse func(text string) (*Node, error)) *Format {
	return &Format{name: name, parse: func(_, text string) (*Node, error) { return parse(text) }}
}
