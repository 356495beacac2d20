package catalog

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var eclipseRule = rule{
	ID: "eclipse/builder", Tool: "Eclipse", When: surface.Build,
	Doc: "Eclipse runs a project's external tool builders on every build, which by default follows each save. A " +
		"builder that starts a launch configuration holds, as does the program or environment in one. Natures, " +
		"class paths and built-in builders do not.",
}

var otherIDEs = []*surface.Surface{
	{
		Rule: eclipseRule, Paths: "**/.project", Format: tree.XML,
		Keys: []key{{Match: "projectDescription/buildSpec/buildCommand", Role: controls, Whole: true, If: func(it *surface.Item) bool {
			return len(it.Node.Get("arguments").Fields()) > 0
		}}},
	},
	{Rule: eclipseRule, Paths: "**/.externalToolBuilders/*.launch", Format: tree.XML, Default: controls},
	{
		Rule: rule{
			ID: "xcode/scheme", Tool: "Xcode", When: surface.TaskRun,
			Doc: "An Xcode scheme can run a script before or after it builds, tests, launches or archives. Such actions " +
				"hold, as do a debugger start-up file and the launch environment. Targets and build configurations do not.",
		},
		Paths: "**/xcschemes/*.xcscheme", Format: tree.XML,
		Keys: []key{
			{Match: "**/ActionContent/scriptText", Role: command},
			{Match: "**/{shellToInvoke,customLLDBInitFile,customLaunchCommand,PathRunnable,EnvironmentVariables}", Role: controls},
		},
	},
	{
		Rule: rule{
			ID: "fleet/run", Tool: "Fleet", When: surface.TaskRun,
			Doc: "A Fleet run configuration starts a program with its arguments and environment. Any change to one holds.",
		},
		Paths: "**/.fleet/run.json", Format: tree.JSON, Dir: inNearestFolder("workingDir"),
		Keys: []key{
			{Match: "configurations", Role: controls, Unit: "configuration", Set: true},
			{Match: "configurations/program", Role: program},
		},
	},
}
