package tree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Why a file cannot be read. Each completes the sentence "the file ...".
var (
	errBinary   = errors.New("is binary")
	errLineEnds = errors.New("mixes bare carriage returns with line feeds, so tools disagree on where its lines end")
)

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
	if err != nil && !IsLimit(err) {
		return nil, fmt.Errorf("does not parse as %s: %w", f.name, err)
	}
	if err != nil {
		return nil, err
	}
	if err := new(Size).Add(node); err != nil {
		return nil, err
	}
	if f == Shell || f == Script && IsShell(name, text) {
		keepFalseComments(node, data, text)
	}
	return node, nil
}

// Text turns a file's bytes into text with CRLF as LF. The text may share memory with data.
func Text(data []byte) string { return strings.ReplaceAll(Unicode(data), "\r\n", "\n") }

// Unicode reads data as its byte order mark says. With none, the text shares memory with data,
// which must not be modified afterwards: a blob is too large to copy.
func Unicode(data []byte) string {
	if len(data) > 0 && data[0] >= 0xEF { // as the first byte of every mark is
		// The decoder replaces what it cannot read, so it never fails.
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return unsafe.String(unsafe.SliceData(data), len(data)) //nolint:gosec // See above.
}

// readOnly returns the bytes of a text for a parser that does not write to them.
func readOnly(text string) []byte {
	return unsafe.Slice(unsafe.StringData(text), len(text)) //nolint:gosec // See above.
}

// Decode is Text for a file that must not be binary.
func Decode(data []byte) (string, error) {
	text := Text(data)
	if strings.Contains(text, "\x00") {
		return "", errBinary
	}
	return text, nil
}

// NewFormat returns a format that parse reads, given text whose lines end in line feeds.
func NewFormat(name string, parse func(text string) (*Node, error)) *Format {
	return &Format{name: name, parse: func(_, text string) (*Node, error) { return parse(text) }}
}
