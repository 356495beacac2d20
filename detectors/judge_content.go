package detectors

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/effect"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/hidden"
	"github.com/holdgate/holdgate/detectors/internal/secret"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A contentSearch looks through the text of every changed file for what is new in it: credentials,
// hidden text, signals and side effects.
type contentSearch struct {
	*comparison
	// held has the indexes of the earlier holds, by path.
	held map[string][]int
	// A new file may have been moved from a deleted one with its blob id, or else its base name.
	deletedByID, deletedByName map[string]files.Delta
	protections                protectionMoves
}

// judgeContent searches every changed file, whichever tool reads it.
func (c *comparison) judgeContent() {
	content := newContentSearch(c)
	for _, delta := range c.deltas {
		if !c.readsAhead || !delta.New.IsFile() || content.movedFrom(delta).Old.ID == delta.New.ID {
			continue
		}
		if _, hasHunk := c.hunk(delta); !hasHunk {
			c.head.Expect(delta.New)
		}
	}
	for _, delta := range c.deltas {
		if c.session.Err() != nil {
			return
		}
		content.judgeFile(delta)
	}
	content.holdLostProtections()
}

func newContentSearch(c *comparison) *contentSearch {
	content := &contentSearch{
		comparison: c, held: map[string][]int{}, protections: protectionMoves{gained: map[clue.Tag]int{}},
		deletedByID: map[string]files.Delta{}, deletedByName: map[string]files.Delta{},
	}
	for i, f := range c.findings {
		if f.Hold {
			content.held[f.Path] = append(content.held[f.Path], i)
		}
	}
	for _, delta := range c.deltas {
		if delta.Old.IsFile() && !delta.New.Exists() {
			content.deletedByID[delta.Old.ID], content.deletedByName[path.Base(delta.Path)] = delta, delta
		}
	}
	return content
}

// movedFrom returns the deletion that a new file may be the other half of, or else delta itself.
func (c *contentSearch) movedFrom(delta files.Delta) files.Delta {
	if delta.Old.Exists() {
		return delta
	}
	return cmp.Or(c.deletedByID[delta.New.ID], c.deletedByName[path.Base(delta.Path)], delta)
}

func (c *contentSearch) judgeFile(delta files.Delta) {
	e := &edit{Delta: delta, budget: c.session.Budget, from: c.movedFrom(delta), name: strings.ToLower(delta.Path)}
	if !delta.New.IsFile() && !effect.IsTerraform(e.name) {
		return
	}
	isSame := e.from.Old.ID == e.New.ID && e.script().IsLike(e.oldScript())
	if isSame && (e.Old.Exists() || !effect.IsMigration(e.name) && !effect.IsTerraform(e.name)) {
		return
	}
	if needed, err := c.read(e); err != nil {
		c.holdUnread(e, err)
	} else if needed {
		c.judgeText(e)
		c.judgeSignals(e)
		c.judgeMigration(e)
		c.judgeProtections(e)
		if e.past != "" {
			c.holdUnread(e, errors.New(e.past))
		}
	}
}

// read supplies an edit's versions, unless its hunk shows that they are not needed.
func (c *contentSearch) read(e *edit) (needed bool, err error) {
	var hunk Hunk
	hasHunk := false
	if e.New.IsFile() {
		hunk, hasHunk = c.hunk(e.Delta)
	}
	added, removed := versionOf(hunk.Added), versionOf(hunk.Removed)
	// An old version that cannot be read is as good as none.
	e.before = sync.OnceValue(func() version {
		before, _ := readVersion(c.base, e.from.Path, e.from.Old)
		return before
	})
	switch {
	case hasHunk && !e.Old.Exists():
		e.after = added
		return true, nil
	case hasHunk && e.Old.Mode == e.New.Mode && !e.mayMatter(added, removed):
		return false, nil
	}
	e.after, err = readVersion(c.head, e.Path, e.New)
	if hasHunk && errors.Is(err, ErrNotVisible) {
		e.after, e.before, err = added, func() version { return removed }, nil
	}
	return true, err
}

// holdUnread holds a file that could not be searched, unless it is already held for that, or is media that a patch leaves out.
func (c *contentSearch) holdUnread(e *edit, err error) {
	isHeld := slices.ContainsFunc(c.held[e.Path], func(i int) bool { return c.findings[i].Rule == unreadableRule.ID })
	if errors.Is(err, ErrNotVisible) {
		if isMedia(e.name) && e.New.Mode != files.Executable {
			return
		}
		err = errors.New("is not shown in full")
	}
	if !isHeld {
		c.add(fileFinding(unreadableRule, e.Delta, "the file "+err.Error()+", so it was not searched for credentials, hidden text or signals"))
	}
}

// judgeText finds credentials and hidden text.
func (c *contentSearch) judgeText(e *edit) {
	for _, found := range e.complete(e.fresh(secret.Find, secret.Find)) {
		c.add(e.finding(credentialRule, found, "the file gains "+found.What+", which anyone who can read the repository can use"))
	}
	// Compressed bytes spell every short sequence by chance.
	if e.after.binary && !e.script().IsNamedAsScript() {
		return
	}
	for _, found := range e.complete(e.fresh(hidden.Find, hidden.Find)) {
		c.add(e.finding(hiddenRule, found, "the line has "+found.What))
	}
}

// judgeSignals finds what a script, or a build or test entry point, newly does.
func (c *contentSearch) judgeSignals(e *edit) {
	if e.after.binary && !e.script().IsNamedAsScript() && !strings.HasPrefix(e.after.text, "#!") {
		return
	}
	signals := e.fresh(signalsOf(e.budget, e.script()), signalsOf(e.budget, e.oldScript()))
	if len(signals) == 0 {
		return
	}
	// What a hunk would have ruled out is ruled out here too, so that every source gives one digest.
	if e.Old.Mode == e.New.Mode && !e.mayBringSignal(e.after, e.before()) {
		return
	}
	holder := c.signalHolders(e)
	for _, found := range e.complete(signals) {
		if held := holder(found); held != nil {
			held.gainSignal(found.Tag)
			continue
		}
		d := e.finding(*signalRules[found.Tag], found, "when someone runs it, the file now "+found.What+": "+surface.Quote(found.Evidence))
		d.Power = Workstation
		d.gainSignal(found.Tag)
		c.add(d)
	}
}

// signalHolders finds the earlier hold that covers a signal, if one does: it is on the whole script, or it quotes the command.
func (c *contentSearch) signalHolders(e *edit) func(clue.Clue) *draft {
	var quoted strings.Builder
	var holds, ends []int
	for _, i := range c.held[e.Path] {
		if f := c.findings[i]; f.Line != 0 && f.ID == fileFinding(surface.Rule{ID: f.Rule}, e.Delta, "").ID {
			return func(clue.Clue) *draft { return &c.findings[i] }
		} else if f.Line != 0 {
			quoted.WriteString(clue.Squeeze(f.Evidence) + "\n")
			holds, ends = append(holds, i), append(ends, quoted.Len())
		}
	}
	return func(found clue.Clue) *draft {
		at := strings.Index(quoted.String(), found.Identity)
		if at < 0 || len(holds) == 0 {
			return nil
		}
		which, _ := slices.BinarySearch(ends, at+1)
		return &c.findings[holds[which]]
	}
}
