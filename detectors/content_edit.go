package detectors

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/effect"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/hidden"
	"github.com/holdgate/holdgate/detectors/internal/secret"
	"github.com/holdgate/holdgate/detectors/internal/signal"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// An edit is a changed file with what it was before, under this path or another.
type edit struct {
	files.Delta
	from files.Delta
	// name is the folded path.
	name   string
	after  version
	before func() version
}

func (e *edit) script() signal.File {
	return signal.File{Path: e.name, Executable: e.New.Mode == files.Executable}
}

func (e *edit) oldScript() signal.File {
	return signal.File{Path: strings.ToLower(e.from.Path), Executable: e.from.Old.Mode == files.Executable}
}

// mayMatter reports whether an edit with these changed lines can give a finding.
func (e *edit) mayMatter(added, removed string) bool {
	return effect.IsMigration(e.name) || effect.MayAlterProtection(e.name, added+removed) ||
		secret.MayBeInKey(added) || len(newIn(secret.Find, removed, added)) > 0 || len(newIn(hidden.Find, removed, added)) > 0 ||
		signal.MayMatter(e.script(), linesBeyond(added, removed), linesBeyond(removed, added))
}

func newIn(find func(string) []clue.Clue, before, after string) []clue.Clue {
	return clue.New(find(before), find(after))
}

// fresh returns the clues of the new version that the old one lacks, which is read only if there are any.
func (e *edit) fresh(found []clue.Clue, findOld func(string) []clue.Clue) []clue.Clue {
	if len(found) == 0 {
		return nil
	}
	return clue.New(findOld(e.before().text), found)
}

func (e *edit) finding(rule surface.Rule, found clue.Clue, summary string) Finding {
	f := newFinding(rule, e.Path, summary, found.What, found.Identity)
	f.Line, f.Evidence = e.after.number(found.Line), found.Evidence
	return f
}
