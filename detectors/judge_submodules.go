package detectors

import (
	"cmp"

	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

var submoduleRule = surface.Rule{
	ID: "git/submodule", Tool: "Git", When: surface.Checkout,
	Doc: "A new, moved or re-pointed submodule brings in content that the diff does not show. A removed one is a notice.",
}

// judgeSubmodules holds each submodule that brings in another commit.
func (c *comparison) judgeSubmodules() {
	short := func(id string) string { return id[:min(len(id), 12)] }
	for _, delta := range c.deltas {
		var f draft
		switch was, is := delta.Old.Mode == files.Submodule, delta.New.Mode == files.Submodule; {
		case was && is:
			f = fileFinding(submoduleRule, delta, "the submodule moves from commit "+short(delta.Old.ID)+" to "+short(delta.New.ID)+", whose content the diff does not show")
		case is:
			f = fileFinding(submoduleRule, delta, "a new submodule brings in commit "+short(delta.New.ID)+", whose content the diff does not show")
			f.Gains = []Gain{{Access: Access{string(surface.OutsideCode), delta.Path}, Sort: string(surface.Source)}}
		case was:
			f = fileFinding(submoduleRule, delta, "the submodule is removed").asNotice()
		default:
			continue
		}
		f.commit = delta.New.ID
		f.Evidence = "commit " + cmp.Or(delta.New.ID, delta.Old.ID)
		c.add(f)
	}
}
