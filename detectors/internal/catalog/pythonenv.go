package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	pythonEnvironmentRule = rule{
		ID: "python/environment", Tool: "Python", When: surface.PythonStart,
		Doc: "Editors find a virtual environment in the tree and run its interpreter to identify it, and every start of " +
			"Python runs the `.pth` and `sitecustomize` files in its `site-packages`. Any change to these, to " +
			"`pyvenv.cfg` or to the programs beside it holds. Installed packages do not.",
	}
	pythonEnvironmentProgram = &surface.Surface{
		Rule: pythonEnvironmentRule, Paths: "**/{.venv,venv,.virtualenv,.conda}/{bin,Scripts}/{python*,activate*}", Format: tree.Script, Default: command,
	}
)

var pythonEnvironments = []*surface.Surface{
	pythonEnvironmentProgram,
	{
		Rule: pythonEnvironmentRule, Paths: "**/pyvenv.cfg", Default: controls,
		Format: withoutCommentLines("pyvenv.cfg", func(line string) bool { return line[0] == '#' }),
		Mentions: func(string) []surface.Mention {
			return []surface.Mention{
				{Role: loads, Text: besideSelf + "bin/*", As: pythonEnvironmentProgram},
				{Role: loads, Text: besideSelf + "Scripts/*", As: pythonEnvironmentProgram},
			}
		},
	},
	{Rule: pythonEnvironmentRule, Paths: "**/{site,dist}-packages/*.pth", Format: tree.Lines, Default: loads},
	{
		Rule: pythonEnvironmentRule, Format: tree.Script, Default: command,
		Paths: "**/{site,dist}-packages/{site,user}customize{.py,/__init__.py} **/.pythonrc.py **/.ipython/*/startup/*.py",
	},
}
