package signal

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// A taint is a set of facts on where a value came from.
type taint uint8

const (
	downloaded taint = 1 << iota
	decoded
	credential  // one secret, which may go in an authorisation header
	environment // all of it, or a file of secrets
)

// A value is what is known of a word, a variable, a stream or a file.
type value struct {
	text  string
	taint taint
	// origin is the code that downloaded or decoded it.
	origin string
}

// maxValue stops a value that doubles with each assignment.
const maxValue = 16 << 10

func (v value) plus(other value) value {
	if len(v.text) < maxValue {
		v.text += other.text
	}
	return v.tainted(other)
}

func (v value) tainted(by value) value {
	v.taint |= by.taint
	if v.origin == "" {
		v.origin = by.origin
	}
	return v
}

// Scripts within scripts are read again, so their depth and the bytes read in all are bounded.
const (
	maxNesting  = 6
	workPerByte = 8
	baseWork    = 1 << 20
)

// A finder reads one file.
type finder struct {
	// values is by variable or function, and files by base name.
	values, files map[string]value
	found         []clue.Clue
	meter         clue.Meter
	line          int
	nesting       int
	budget        int
}

func (f *finder) report(tag clue.Tag, code string) {
	f.found = append(f.found, newClue(tag, code, f.line))
}

// run reports code that runs a value which came from elsewhere.
func (f *finder) run(v value, code string) {
	if !strings.Contains(code, v.origin) {
		code = v.origin + " … " + code
	}
	switch {
	case v.taint&downloaded != 0:
		f.report(RunsDownload, code)
	case v.taint&decoded != 0:
		f.report(RunsDecoded, code)
	}
}

// nested reads a script that stands within another.
func (f *finder) nested(text string, read func(*finder, string)) {
	if text == "" || f.nesting >= maxNesting || f.budget < len(text) {
		return
	}
	f.budget -= len(text)
	f.nesting++
	read(f, text)
	f.nesting--
}

// at notes the line being read. A nested script keeps the line of the command that it is in.
func (f *finder) at(line int) {
	if f.nesting == 0 {
		f.line = line
	}
}
