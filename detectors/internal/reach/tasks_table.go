package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A taskRunner runs named targets from a file that it looks for upwards from the working folder.
type taskRunner struct {
	surface             *surface.Surface
	files               string
	fileFlags, dirFlags string
	// targetFlags name the targets, with commas between them, where operands do not. valued has other flags with a value.
	targetFlags, valued string
	// builtIns are subcommands that run no target.
	builtIns string
	// fallback is the target run when none is given, unless the file names its own.
	fallback string
	// base is the target whose commands are run by one that has none.
	base string
	// asShell turns a command into shell.
	asShell func(string) string
}

var (
	composer = taskRunner{surface: catalog.ComposerScripts, files: "composer.json", dirFlags: "-d --working-dir"}
	mise     = taskRunner{
		surface: catalog.MiseTasks, files: miseFiles, dirFlags: "-C --cd", valued: "-j --jobs -E --env -t --tool -o --output -s --shell", fallback: "default",
		asShell: strings.NewReplacer("{{config_root}}", ".", "{{ config_root }}", ".").Replace,
	}
	bareMise  = taskRunner{surface: mise.surface, files: mise.files, dirFlags: mise.dirFlags, valued: mise.valued, asShell: mise.asShell, builtIns: miseBuiltIns}
	cargoMake = taskRunner{
		surface: catalog.CargoMakeTasks, files: "Makefile.toml", fileFlags: "--makefile", dirFlags: "--cwd", valued: "-p --profile -e --env", fallback: "default",
	}
	poe = []taskRunner{
		pythonRunner(catalog.PoeTasks, "pyproject.toml poe_tasks.toml", poeDirFlags),
		pythonRunner(catalog.PoeYAML, "poe_tasks.yaml poe_tasks.yml", poeDirFlags), pythonRunner(catalog.PoeJSON, "poe_tasks.json", poeDirFlags),
	}
	pdm     = pythonRunner(catalog.PDMScripts, "pyproject.toml", "-p --project")
	barePDM = taskRunner{surface: pdm.surface, files: pdm.files, dirFlags: pdm.dirFlags, asShell: pdm.asShell, builtIns: pdmBuiltIns}

	// taskRunners is keyed by the name of a call, or of a wrapper that takes a target in place of a command.
	taskRunners = map[string][]taskRunner{
		"just": {{surface: catalog.Justfile, files: "justfile .justfile mod.just", fileFlags: "-f --justfile", dirFlags: "-d --working-directory"}},
		"task": {{
			surface: catalog.Taskfile, files: "Taskfile.yml Taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml",
			fileFlags: "-t --taskfile", dirFlags: "-d --dir", fallback: "default",
		}},
		"composer": {composer}, "composer run": {composer}, "composer run-script": {composer},
		"mise": {bareMise}, "mise run": {mise}, "mise r": {mise},
		"deno task":  {{surface: catalog.DenoTasks, files: "deno.json deno.jsonc", fileFlags: "-c --config", dirFlags: "--cwd"}},
		"cargo make": {cargoMake}, "makers": {cargoMake},
		"tox": {tox(catalog.ToxINI, "tox.ini"), tox(catalog.ToxSetup, "setup.cfg"), tox(catalog.ToxTOML, "tox.toml pyproject.toml")},
		"poe": poe, "poetry poe": poe, "poethepoet": poe,
		"pdm":        {barePDM},
		"pdm run":    {pdm},
		"hatch run":  {pythonRunner(catalog.HatchScripts, "pyproject.toml hatch.toml", "")},
		"pipenv run": {pythonRunner(catalog.PipenvScripts, "Pipfile", "")},
		"pixi run":   {pythonRunner(catalog.PixiTasks, "pixi.toml pyproject.toml", "")},
	}
)

const (
	poeDirFlags = "-C --directory --root"
	pdmBuiltIns = "add build cache config export info init install list lock publish python remove self show sync update use venv"
)

// withChosenEnvironments returns a call's arguments, with the environments that a variable, a label or a factor gives tox.
func withChosenEnvironments(c *command.Call) []string {
	if c.Name != "tox" || slices.Contains(c.Args, "-e") {
		return c.Args
	}
	var flags []string
	if command.AllFlags(c.Args, "-m -f").Has("-m -f") {
		// Either may pick any.
		flags = []string{"-e", command.Unknown}
	}
	for _, names := range c.Variable("TOXENV") {
		if names != command.Unknown {
			flags = append(flags, "-e", names)
		}
	}
	return append(flags, c.Args...)
}

func pythonRunner(s *surface.Surface, files, dirFlags string) taskRunner {
	return taskRunner{surface: s, files: files, dirFlags: dirFlags, asShell: pythonTaskAsShell}
}

func tox(s *surface.Surface, files string) taskRunner {
	return taskRunner{
		surface: s, files: files, fileFlags: "-c --conf", targetFlags: "-e --env", fallback: "default", base: "testenv",
		asShell: func(line string) string { return pythonTaskAsShell(toxCondition().ReplaceAllString(line, "")) },
	}
}

var (
	toxCondition     = clue.Pattern(`(?m)^(?:[\w!,{}.-]+:\s+)?(?:[-!]\s+)?`)
	pythonCallable   = clue.Pattern(`^([\w.]+):[\w.]+(?:\(.*\))?$`)
	passedArguments  = clue.Pattern(`\{(?:pos)?args(?::([^{}]*))?\}`)
	pythonTaskPlaces = strings.NewReplacer(
		"{toxinidir}", ".", "{tox_root}", ".", "{root}", ".", "${POE_ROOT}", ".", "{envpython}", "python", "{env_python}", "python", "{/}", "/",
	)
)

func pythonTaskAsShell(line string) string {
	line = passedArguments().ReplaceAllString(pythonTaskPlaces.Replace(line), "$1")
	return pythonCallable().ReplaceAllString(line, `python -c "import $1"`)
}
