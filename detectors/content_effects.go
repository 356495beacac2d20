package detectors

import (
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/effect"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// judgeMigration finds the data that the next deploy would destroy.
func (c *contentSearch) judgeMigration(e *edit) {
	for _, found := range e.complete(e.fresh(destructionsOf(e.Path), destructionsOf(e.from.Path))) {
		c.add(e.finding(migrationRule, found, "the next deploy "+found.What+", which a revert does not undo: "+surface.Quote(found.Evidence)))
	}
}

// protectionMoves has the deletion protections that files lose and gain. One that is gone from a
// file may turn up in a later one.
type protectionMoves struct {
	gone   []lostProtection
	gained map[clue.Tag]int
}

type lostProtection struct {
	tag     clue.Tag
	finding draft
}

// judgeProtections holds a protection that is switched off, and notes those that come and go.
func (c *contentSearch) judgeProtections(e *edit) {
	// A hunk does not show the imports that tell which tool a file is for.
	isPart := e.after.lines != nil && e.Old.Exists() || e.after.text == ""
	declares := limit.Await(e.budget, len(e.after.text), func() bool { return effect.DeclaresResources(e.name, e.after.text) })
	if !declares && (!isPart || !effect.MayDeclareResources(e.name)) {
		return
	}
	var before version
	if e.Old.Exists() {
		before = e.before()
	}
	switchedOff, gone, gained := effect.Lifted(e.name, before.text, e.after.text)
	for _, found := range e.complete(switchedOff) {
		c.add(e.finding(protectionRule, found, found.What+" now lets a deploy delete the resource"))
	}
	for _, found := range gone {
		f := e.finding(protectionRule, found, found.What+" is removed, so a deploy can delete the resource")
		f.Line = before.number(found.Line)
		c.protections.gone = append(c.protections.gone, lostProtection{found.Tag, f})
	}
	for _, found := range gained {
		c.protections.gained[found.Tag]++
	}
}

// holdLostProtections holds those that are gone from one file and came to no other.
func (c *contentSearch) holdLostProtections() {
	gained := c.protections.gained
	for _, lost := range c.protections.gone {
		if gained[lost.tag]--; gained[lost.tag] < 0 {
			c.add(lost.finding)
		}
	}
}
