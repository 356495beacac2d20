// Package signal finds the few things that a build script has no business doing unseen, such as
// running a download or sending a secret away. It follows values through variables, pipes and
// files within one text, and runs nothing.
package signal

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// The signals.
const (
	RunsDownload clue.Tag = "downloads code and runs it"
	RunsDecoded  clue.Tag = "decodes text and runs it"
	Leaks        clue.Tag = "sends a secret or the environment to the network"
	Persists     clue.Tag = "writes to a shell start-up file, git config or a git hook"
	Destroys     clue.Tag = "runs a destructive cloud or database command"
	Padded       clue.Tag = "has code pushed off screen by padding"
)

// signalWords say what a script with a signal does.
var signalWords = map[clue.Tag]string{
	RunsDownload: "downloads code and runs it",
	RunsDecoded:  "decodes text and runs it",
	Leaks:        "sends a secret or the environment to the network",
	Persists:     "writes to a shell start-up file, git config or a git hook",
	Destroys:     "runs a destructive cloud or database command",
	Padded:       "has code pushed off screen by padding",
}

func newClue(tag clue.Tag, code string, line int) clue.Clue {
	code = clue.Squeeze(code)
	return clue.Clue{Tag: tag, What: signalWords[tag], Identity: code, Evidence: code, Line: line}
}

var worstFirst = []clue.Tag{Leaks, RunsDownload, RunsDecoded, Padded, Persists, Destroys}

// Worst returns the gravest signal that after has and before lacks. They are commands or whole
// scripts, in any language.
func Worst(budget *limit.Budget, before, after string) (_ clue.Clue, ok bool) {
	return worst(budget, inAnyLanguage, before, after)
}

// WorstInShell is Worst for shell commands, and much quicker.
func WorstInShell(budget *limit.Budget, before, after string) (_ clue.Clue, ok bool) {
	return worst(budget, shellLanguage.find, before, after)
}

func worst(budget *limit.Budget, find func(*limit.Budget, string) []clue.Clue, before, after string) (_ clue.Clue, ok bool) {
	found := find(budget, after)
	if len(found) > 0 {
		found = clue.New(find(budget, before), found)
	}
	if len(found) == 0 {
		return clue.Clue{}, false
	}
	return slices.MinFunc(found, func(a, b clue.Clue) int {
		return slices.Index(worstFirst, a.Tag) - slices.Index(worstFirst, b.Tag)
	}), true
}

func inAnyLanguage(budget *limit.Budget, text string) []clue.Clue {
	if lang := byInterpreter(text); lang != nil {
		return lang.find(budget, text)
	}
	return unknownLanguage.find(budget, text)
}

// Find returns the signals in a file, if it is a build or test entry point or a script.
func Find(budget *limit.Budget, file File, text string) []clue.Clue {
	if lang := file.language(text); lang != nil {
		return lang.find(budget, text)
	}
	return nil
}

func (lang *language) find(budget *limit.Budget, text string) []clue.Clue {
	// A search keeps nothing of what it has expanded.
	defer budget.ResetTo(limit.ExpandedText, budget.Spent(limit.ExpandedText))
	found := padding(text)
	if mayHaveSignal(text) {
		f := &finder{budget: budget, files: map[string]command.Word{}, reported: map[report]bool{}, found: found}
		lang.read(f, text)
		found = f.meter.Result(f.found, text)
	}
	slices.SortStableFunc(found, func(a, b clue.Clue) int { return a.Line - b.Line })
	return slices.CompactFunc(found, func(a, b clue.Clue) bool { return a.Line == b.Line && a.Tag == b.Tag && a.Identity == b.Identity })
}
