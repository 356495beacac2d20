package gain

import (
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var baseImage = clue.Pattern(`(?m)^(FROM (?:--platform=\S+ )?)([\w./:@-]+)((?: [aA][sS] [\w.-]+)?)$`)

// onlyUpgradesImages reports whether two versions of a Dockerfile differ by newer versions of its base images alone.
func onlyUpgradesImages(c *surface.Change) bool {
	if c.Old == nil || c.New == nil || c.New.Node.Kind != tree.Code {
		return false
	}
	before, after := c.Old.Node.Text, c.New.Node.Text
	had, has := baseImage().FindAllStringSubmatch(before, -1), baseImage().FindAllStringSubmatch(after, -1)
	if len(had) == 0 || len(had) != len(has) || baseImage().ReplaceAllString(before, "$1\x00$3") != baseImage().ReplaceAllString(after, "$1\x00$3") {
		return false
	}
	for i := range had {
		if had[i][2] != has[i][2] && !isUpgrade(imageNamed(had[i][2])[0], imageNamed(has[i][2])[0]) {
			return false
		}
	}
	return true
}
