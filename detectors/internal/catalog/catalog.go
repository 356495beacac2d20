// Package catalog declares the tools that holdgate knows, a file for each tool or family, and
// finds the surfaces that a path is.
//
// What declarations share is in conditions.go, narrowing.go, places.go and reading.go.
// README.md in this folder shows how to write one.
package catalog

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// All returns every surface.
func All() []*surface.Surface {
	return slices.Concat(vscode, editors, agents, git, gitHooks, shells, machine, githubActions, pipelines, deploys, packages, reached, runners, taskTables, toolConfigs, holdgate)
}

// The families that span several files.
var (
	editors  = slices.Concat(jetBrains, zed, textEditors, emacs, otherIDEs, devContainers, cloudWorkspaces, linters, pythonEnvironments)
	agents   = slices.Concat(agentInstructions, agentCode, agentMCP, agentTools)
	machine  = slices.Concat(devShells, ssh, loginJobs, chezmoi)
	packages = slices.Concat(npmSurfaces, pipSurfaces, cargoSurfaces, goSurfaces, jvmSurfaces, dotnetSurfaces,
		composerSurfaces, bundlerSurfaces, otherPackageSurfaces, lockfiles, pythonInterpreters)
	pipelines = slices.Concat(majorPipelines, hostedPipelines, pipelinesAsCode, repositoryBots, workflowCompanions)
)

// Short names for the declarations.
type (
	rule = surface.Rule
	key  = surface.Key
)

const (
	harmless = surface.Harmless
	notice   = surface.Notice
	controls = surface.Controls
	command  = surface.Command
	program  = surface.Program
	loads    = surface.Loads
	allows   = surface.Allows
	denies   = surface.Denies
)
