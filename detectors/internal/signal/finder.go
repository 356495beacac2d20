package signal

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// Where a value came from.
const (
	downloaded command.Taint = 1 << iota
	decoded
	credential  // one secret, which may go in an authorisation header
	environment // all of it, or a file of secrets
)

// A finder reads one file.
type finder struct {
	budget   *limit.Budget
	meter    clue.Meter
	frontEnd *command.Shell
	// files has those with a flow, by base name.
	files map[string]command.Word
	found []clue.Clue
	// reported keeps a command that is read again, as in each call of a function, from counting twice.
	reported map[report]bool
	line     int
	nesting  int
	// reading is the one being read, if a shell makes it.
	reading *command.Call
}

type report struct {
	tag  clue.Tag
	code string
	line int
}

func (f *finder) report(tag clue.Tag, code string) { f.reportFrom(tag, "", code) }

// reportFrom also quotes the code that a value came from.
func (f *finder) reportFrom(tag clue.Tag, origin, code string) {
	quote := func(code string, line int) report {
		if !strings.Contains(code, origin) {
			code = origin + " … " + code
		}
		return report{tag, code, line}
	}
	key := quote(code, f.line)
	// A function is read where it is defined, so a signal that is new in a call of it is the caller's.
	if c := f.reading; c != nil && code == c.Pipeline && !f.reported[key] && f.meter.Skim(16*len(code)) {
		if caller, line := c.Caller(); caller != code {
			key = quote(caller, line)
		}
	}
	if !f.reported[key] && f.meter.Keeps(f.found) && f.meter.Skim(len(key.code)) && f.budget.Spend(limit.ExpandedText, len(key.code)) {
		f.reported[key], f.found = true, append(f.found, newClue(tag, strings.ReplaceAll(key.code, command.Unknown, "…"), key.line))
	}
}

// run reports code that runs a value which came from elsewhere.
func (f *finder) run(flow command.Flow, code string) {
	if flow.Taint&downloaded != 0 {
		f.reportFrom(RunsDownload, flow.Origin, code)
	} else if flow.Taint&decoded != 0 {
		f.reportFrom(RunsDecoded, flow.Origin, code)
	}
}

// nested reads a script that stands within another.
func (f *finder) nested(text string, read func(*finder, string)) {
	if text != "" {
		f.within(func() { read(f, text) })
	}
}

func (f *finder) within(read func()) {
	if f.nesting++; f.budget.Allows(limit.CommandNesting, f.nesting) {
		read()
	}
	f.nesting--
}

// at notes the line being read. A nested script keeps the line of the command that it is in.
func (f *finder) at(line int) {
	if f.nesting == 0 {
		f.line = line
	}
}
