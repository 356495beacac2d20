package catalog

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	pythonInterpreterRule = rule{
		ID: "python/interpreter", Tool: "uv and pyenv", When: surface.Install,
		Doc: "`.python-version` and uv's `python` setting may give a path in place of a version, and uv then starts that program. " +
			"A new path holds, as does a change to the file that it leads to. Another version, or the name of an environment, does not.",
	}
	pythonInterpreters = []*surface.Surface{
		{
			Rule: pythonInterpreterRule, Paths: "**/.python-version{,s}", Format: tree.Lines, Prepare: underKey("python"),
			Keys: []key{pythonRequest("python")},
		},
		{Rule: pythonInterpreterRule, Paths: "**/{uv,pyproject}.toml", Format: tree.TOML, Keys: []key{pythonRequest("{,tool/uv/}{,pip/}python")}},
	}
)

// pythonRequest follows every value, as uv takes even a bare name for a file or folder if there is one.
func pythonRequest(match string) key {
	return key{Match: match, Role: loads, Set: true, Verb: "starts", As: Script, Names: pythonPrograms, Ignores: namesNoPythonPath}
}

// pyenvEnvironment is how pyenv-virtualenv spells one of its environments.
var pyenvEnvironment = clue.Pattern(`^\w[\w.-]*/envs/\w[\w.-]*$`)

func namesNoPythonPath(c *surface.Change) bool {
	request := c.New.Value().Value()
	return !strings.ContainsAny(request, `/\`) || pyenvEnvironment().MatchString(request)
}

// pythonPrograms takes a value as a program, or as the folder of an installation.
func pythonPrograms(file string, request *surface.Item) []string {
	name := path.Join(path.Dir(file), strings.ReplaceAll(request.Node.Text, `\`, "/"))
	return []string{name, name + "/bin/python", name + "/bin/python3", name + "/Scripts/python.exe"}
}
