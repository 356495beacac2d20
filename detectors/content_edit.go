package detectors

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/effect"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/hidden"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/secret"
	"github.com/holdgate/holdgate/detectors/internal/signal"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// An edit is a changed file with what it was before, under this path or another.
type edit struct {
	files.Delta
	from   files.Delta
	budget *limit.Budget
	// name is the folded path.
	name   string
	after  version
	before func() version
	// past says which cap ended a search, if one did.
	past string
}

func (e *edit) script() signal.File {
	return signal.File{Path: e.name, Executable: e.New.Mode == files.Executable}
}

func (e *edit) oldScript() signal.File {
	return signal.File{Path: strings.ToLower(e.from.Path), Executable: e.from.Old.Mode == files.Executable}
}

// mayMatter reports whether an edit with these changed lines can give a finding.
func (e *edit) mayMatter(added, removed version) bool {
	gains := func(find search) bool { return len(clue.New(find(removed.text), find(added.text))) > 0 }
	return effect.IsMigration(e.name) || effect.MayAlterProtection(e.name, added.text+removed.text) ||
		secret.MayBeInKey(added.text) || gains(secret.Find) || gains(hidden.Find) || e.mayBringSignal(added, removed)
}

// mayBringSignal is a quick look at the lines that differ. Whole files and their hunks give the same answer.
func (e *edit) mayBringSignal(after, before version) bool {
	return after.undecoded != "" || before.undecoded != "" || limit.Await(e.budget, len(after.text)+len(before.text), func() bool {
		return signal.MayMatter(e.budget, e.script(), linesBeyond(after.text, before.text), linesBeyond(before.text, after.text))
	})
}

// fresh returns the clues of the new version that the old one lacks, which is read only if there are any.
// Of a search that gave up, it returns only the clue that says so.
func (e *edit) fresh(inNew, inOld search) []clue.Clue {
	found := e.after.find(e.budget, inNew)
	if len(found) == 0 {
		return nil
	}
	if at := slices.IndexFunc(found, isPastCap); at >= 0 {
		return found[at : at+1]
	}
	return clue.New(e.before().find(e.budget, inOld), found)
}

// complete returns the clues of a search. If that gave up, there are none, and the file holds as a whole.
func (e *edit) complete(found []clue.Clue) []clue.Clue {
	if len(found) > 0 && isPastCap(found[0]) {
		e.past = found[0].What
		return nil
	}
	return found
}

func isPastCap(c clue.Clue) bool { return c.Tag == clue.PastCap }

func signalsOf(budget *limit.Budget, file signal.File) search {
	return func(text string) []clue.Clue { return signal.Find(budget, file, text) }
}

func destructionsOf(path string) search {
	return func(text string) []clue.Clue { return effect.Destructions(strings.ToLower(path), text) }
}

func (e *edit) finding(rule surface.Rule, found clue.Clue, summary string) draft {
	f := newFinding(rule, e.Path, summary, string(found.Tag), found.Identity)
	f.Line, f.Evidence = e.after.number(found.Line), found.Evidence
	return f
}
