// Package command is the shell front end: it works out which programs a script may start, without
// running it. Reach and signals both read its calls.
//
// It follows variables, functions and changes of folder as far as the text tells. Where a branch
// leaves several possibilities it keeps them all, and where they multiply, a wildcard that covers them.
package command

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// Marks within a word. No script that parses as text has them.
const (
	// Top is the absolute path of the repository.
	Top = "/\x01"
	// Unknown stands for text that is known only when the script runs.
	Unknown = "\x02"
	// contentMark encloses the path of a file whose content stands there, as after $(cat FILE).
	contentMark = "\x03"
	// wordBreak parts words even within quotes, as the elements of an array are parted.
	wordBreak = "\x04"
	// Several stands for any of too many known texts. Twice in a name, it may span folders.
	Several = "\x05"
	// Stream starts the name of a process substitution. What the process prints follows it.
	Stream = "\x06"
	// escapeMark and a letter stand for a character that would part the path between two contentMarks.
	escapeMark = "\x07"
)

// A Dialect is the syntax of a script.
type Dialect uint8

// The dialects.
const (
	POSIX Dialect = iota
	PowerShell
	Batch
)

// A Start is what a script starts with, and who reads its calls.
type Start struct {
	// Dir is the working folder. Without one, nothing is known of the machine: not even $HOME.
	Dir string
	// Self is the path of the script, if it is a file.
	Self string
	Args []string
	// Vars gives the values that variables, and template expressions such as "matrix.os", may have.
	Vars map[string][]string
	// IsGeneratedConfigure is for what autoconf has generated, whose thousands of tests would multiply each other's values
	// until these may be any file. An assignment then takes from a variable with several values only those that may be run.
	IsGeneratedConfigure bool

	// Read is told of each call, and returns what it prints. A redirection is a call of cat or tee.
	// It must not keep the Call.
	Read func(*Call) Value
	// Variable, if set, has the last word on what a variable expands to.
	Variable func(name string, value Value) Value
	// Asked, if set, is told of each name that is looked for in Vars.
	Asked func(name string)
	// Parses, if set, spares parsing a text again.
	Parses *Parses
	// Source, if set, returns the files that a script may mean when it sources a name.
	Source func(dir, name string) []*Library
}

// A Shell is what is known at one point of a script.
type Shell struct {
	start  Start
	budget *limit.Budget
	variables
	functions
	context
	// nested has the texts that are being run, so that one which runs itself ends.
	nested []string
	// hasLaunched is set once the reader has been told of a call.
	hasLaunched bool
	// spareCall is one that the reader is done with.
	spareCall *Call
	// dirsAsked counts the calls of Call.Dir.
	dirsAsked int
	// partsSeen counts those that onlyReads has not yet charged for.
	partsSeen int
	// options is the last run of getopts.
	options options
	// hasOwnArguments is set once the script has run "set --".
	hasOwnArguments bool
	// shifts counts the runs of shift.
	shifts int
	// onceSet has the arguments that the script, or a call, has set for itself, if they name something new to run.
	// They may be in force after the branch that set them.
	onceSet map[*invocation][][]Word
}

// A context is what a subshell inherits and does not pass back, apart from variables.
type context struct {
	dirs, previous []string
	pushed         [][]string
	args           []Word
	self           string
	input          Value
	// captured is set while something reads what is printed.
	captured bool
	// isAssigning is set while an assignment's value is worked out, but not in the commands within it.
	isAssigning bool
	// isShifted is set in the later turns of a loop over the arguments.
	isShifted bool

	source *source
	// pipeline is the text of the outermost pipeline or simple command, and line is where it starts.
	pipeline string
	line     int
}

// New returns a shell that has run nothing. Once the budget has an error, it does no more.
func New(budget *limit.Budget, start Start) *Shell {
	if start.Read == nil {
		start.Read = (*Call).Printed
	}
	return &Shell{start: start, budget: budget, context: context{dirs: []string{start.Dir}, self: start.Self, args: plainWords(start.Args)}}
}

// followsPaths reports whether the reader wants to know which files are started.
func (s *Shell) followsPaths() bool { return s.start.Dir != "" }

// spend counts work, and reports whether the shell may go on.
func (s *Shell) spend(steps int) bool {
	if s.current != nil && !s.current.isTrial {
		s.cost += steps
	}
	return s.budget.Spend(limit.Steps, steps)
}

// spendBytes is spend for text that is made.
func (s *Shell) spendBytes(size int) bool {
	const bytesPerStep = 256
	return (size < bytesPerStep || s.spend(size/bytesPerStep)) && s.budget.Spend(limit.ExpandedText, size)
}

// Absolute returns a path as seen from a folder.
func Absolute(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		return path.Clean(name)
	}
	if strings.HasPrefix(name, Unknown+"/") || name == Unknown {
		return name
	}
	if rest, ok := strings.CutPrefix(dir, Unknown); ok {
		return Unknown + path.Join("/", rest, name)
	}
	return path.Join(dir, name)
}

// Content returns what stands for a file's content in a word.
func Content(file string) string { return contentMark + escapePath.Replace(file) + contentMark }

var escapePath, unescapePath = func() (*strings.Replacer, *strings.Replacer) {
	var pairs []string
	for i, c := range " \t\n;&|<>()'\"`$#" + wordBreak {
		pairs = append(pairs, string(c), escapeMark+string(rune('a'+i)))
	}
	escape := strings.NewReplacer(pairs...)
	slices.Reverse(pairs)
	return escape, strings.NewReplacer(pairs...)
}()

// ContentOf returns the files whose content stands in a word.
func ContentOf(word string) []string {
	if !strings.Contains(word, contentMark) {
		return nil
	}
	var names []string
	for i, part := range strings.Split(word, contentMark) {
		if i%2 == 1 {
			names = append(names, unescapePath.Replace(part))
		}
	}
	return slices.Compact(names)
}

// Pattern makes a wildcard of each part of a name that is not known.
func Pattern(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, Unknown, "*"), Several, "*")
}

var inDoubleQuotes = strings.NewReplacer(`"`, `\"`, `\`, "/", "`", "\\`")

// Quote joins words into a script that starts them as one command. Their variables still expand.
func Quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = `"` + inDoubleQuotes.Replace(word) + `"`
	}
	return strings.Join(quoted, " ")
}
