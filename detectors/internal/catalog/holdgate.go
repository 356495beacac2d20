package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Policy is holdgate's own policy file.
var Policy = &surface.Surface{
	Rule: rule{
		ID: "holdgate/policy", Tool: "holdgate", When: surface.Merge, Grave: true,
		Doc: "The policy decides what holds and who may release it. A change to it is judged by the policy already in " +
			"force, and no `allow` entry applies to it.",
	},
	Paths: policy.Path, Format: tree.YAML, Default: controls,
}

var holdgate = []*surface.Surface{Policy}
