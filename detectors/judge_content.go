package detectors

import (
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
	"github.com/holdgate/holdgate/detectors/internal/signal"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A contentSearch looks through the text of every changed file for what is new in it: credentials,
// hidden text, signals and side effects.
type contentSearch struct {
	*comparison
	// held has the earlier holds, by path.
	held map[string][]Finding
	// deleted has the files that a new one may have been moved from, by blob id and by base name.
	deleted map[string]files.Delta
	// media counts the files met whose names say that they are binary.
	media int
	// A protection that is gone from one file may turn up in a later one.
	gone   []lostProtection
	gained map[string]int
}

type lostProtection struct {
	what    string
	finding Finding
}

// judgeContent searches every changed file, whichever tool reads it.
func (c *comparison) judgeContent() {
	search := newContentSearch(c)
	for _, delta := range c.deltas {
		search.judgeFile(delta)
	}
	for _, lost := range search.gone {
		if search.gained[lost.what]--; search.gained[lost.what] < 0 {
			c.add(lost.finding)
		}
	}
}

func newContentSearch(c *comparison) *contentSearch {
	search := &contentSearch{comparison: c, held: map[string][]Finding{}, deleted: map[string]files.Delta{}, gained: map[string]int{}}
	for _, f := range c.findings {
		if f.Hold {
			search.held[f.Path] = append(search.held[f.Path], f)
		}
	}
	for _, delta := range c.deltas {
		if delta.Old.IsFile() && !delta.New.Exists() {
			search.deleted[delta.Old.ID], search.deleted["/"+path.Base(delta.Path)] = delta, delta
		}
	}
	return search
}

// movedFrom returns the deletion that a new file may be the other half of, or else delta itself.
func (c *contentSearch) movedFrom(delta files.Delta) files.Delta {
	if !delta.Old.Exists() {
		for _, key := range []string{delta.New.ID, "/" + path.Base(delta.Path)} {
			if from, ok := c.deleted[key]; ok {
				return from
			}
		}
	}
	return delta
}

func (c *contentSearch) judgeFile(delta files.Delta) {
	e := &edit{Delta: delta, from: c.movedFrom(delta), name: strings.ToLower(delta.Path)}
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
		c.judgeEffects(e)
	}
}

// read supplies an edit's versions, unless its hunk or its name shows that they are not needed.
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
	case hasHunk && e.Old.Mode == e.New.Mode && !e.mayMatter(added.text, removed.text):
		return false, nil
	case !hasHunk && isMedia(e.name) && e.New.Mode != files.Executable:
		if c.media++; c.media > maxMedia {
			return false, nil
		}
	}
	e.after, err = readVersion(c.head, e.Path, e.New)
	if hasHunk && errors.Is(err, ErrNotVisible) {
		e.after, e.before, err = added, func() version { return removed }, nil
	}
	return true, err
}

// holdUnread holds a file that could not be searched, unless it is media or already held for that.
func (c *contentSearch) holdUnread(e *edit, err error) {
	isHeld := slices.ContainsFunc(c.held[e.Path], func(f Finding) bool { return f.Rule == unreadableRule.ID })
	if errors.Is(err, ErrNotVisible) {
		err = errors.New("is not shown in full")
	}
	if !isHeld && (!isMedia(e.name) || e.New.Mode == files.Executable) {
		c.add(fileFinding(unreadableRule, e.Delta, "the file "+err.Error()+", so it was not searched for credentials, hidden text or signals"))
	}
}

// judgeText finds credentials and hidden text.
func (c *contentSearch) judgeText(e *edit) {
	for _, found := range e.fresh(secret.Find(e.after.text), secret.Find) {
		c.add(e.finding(credentialRule, found, "the file gains "+found.What+", which anyone who can read the repository can use"))
	}
	// Compressed bytes spell every short sequence by chance.
	if e.after.binary && !e.script().IsNamedAsScript() {
		return
	}
	for _, found := range e.fresh(hidden.Find(e.after.text), hidden.Find) {
		c.add(e.finding(hiddenRule, found, "the line has "+found.What))
	}
}

// judgeSignals finds what a script, or a build or test entry point, newly does.
func (c *contentSearch) judgeSignals(e *edit) {
	if e.after.binary && !e.script().IsNamedAsScript() && !strings.HasPrefix(e.after.text, "#!") {
		return
	}
	signals := e.fresh(signal.Find(e.script(), e.after.text), func(text string) []clue.Clue { return signal.Find(e.oldScript(), text) })
	if len(signals) == 0 {
		return
	}
	// What a hunk would have ruled out is ruled out here too, so that every source gives one digest.
	if before := e.before().text; e.Old.Mode == e.New.Mode && !signal.MayMatter(e.script(), linesBeyond(e.after.text, before), linesBeyond(before, e.after.text)) {
		return
	}
	for _, found := range signals {
		if !c.isHeld(e, found) {
			c.add(e.finding(*signalRules[found.What], found, "when someone runs it, the file now "+found.What+": "+surface.Quote(found.Evidence)))
		}
	}
}

// isHeld reports whether an earlier hold covers a signal: it is on the whole script, or it quotes the command.
func (c *contentSearch) isHeld(e *edit, found clue.Clue) bool {
	return slices.ContainsFunc(c.held[e.Path], func(f Finding) bool {
		return f.Line > 0 && (f.ID == fileFinding(surface.Rule{ID: f.Rule}, e.Delta, "").ID || strings.Contains(clue.Squeeze(f.Evidence), found.Identity))
	})
}

// judgeEffects finds what the next deploy would do for good.
func (c *contentSearch) judgeEffects(e *edit) {
	for _, found := range e.fresh(effect.Destructions(e.name, e.after.text), func(text string) []clue.Clue {
		return effect.Destructions(strings.ToLower(e.from.Path), text)
	}) {
		c.add(e.finding(migrationRule, found, "the next deploy "+found.What+", which a revert does not undo: "+surface.Quote(found.Evidence)))
	}
	// A hunk does not show the imports that tell which tool a file is for.
	isPart := e.after.lines != nil && e.Old.Exists() || e.after.text == ""
	if !effect.DeclaresResources(e.name, e.after.text) && (!isPart || !effect.MayDeclareResources(e.name)) {
		return
	}
	var before version
	if e.Old.Exists() {
		before = e.before()
	}
	switchedOff, gone, gained := effect.Lifted(e.name, before.text, e.after.text)
	for _, found := range switchedOff {
		c.add(e.finding(protectionRule, found, found.What+" now lets a deploy delete the resource"))
	}
	for _, found := range gone {
		f := e.finding(protectionRule, found, found.What+" is removed, so a deploy can delete the resource")
		f.Line = before.number(found.Line)
		c.gone = append(c.gone, lostProtection{found.What, f})
	}
	for _, found := range gained {
		c.gained[found.What]++
	}
}
