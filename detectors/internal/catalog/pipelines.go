package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// pipeline declares a YAML file in which everything but the harmless keys holds.
func pipeline(r rule, paths string, keys ...key) *surface.Surface {
	return &surface.Surface{
		Rule: r, Paths: paths, Format: tree.YAML, Default: controls, Keys: keys,
		Dir: pipelineDir, Vars: pipelineVars,
	}
}

func pipelineRule(id, tool, doc string) rule {
	return rule{ID: "ci/" + id, Tool: tool, When: surface.CI, Doc: doc}
}

// pipelineHooks declares scripts that a system runs because of their names.
func pipelineHooks(r rule, paths string) *surface.Surface {
	return &surface.Surface{
		Rule: r, Paths: paths, Except: "**/*.{md,txt,sample} **/.{gitkeep,keep,gitignore}",
		Format: tree.Script, Default: command, Hook: true,
	}
}

var buildkiteRule = pipelineRule("buildkite", "Buildkite",
	"Buildkite runs each step's commands and plugins, and its agent runs the repository's hooks around every job. Everything holds except labels.")

var majorPipelines = []*surface.Surface{
	gitlab, gitlabResolved,
	withLongRunSteps(pipeline(
		pipelineRule("circleci", "CircleCI", "CircleCI runs these jobs and orbs on each push, with the secrets of the contexts that they name. "+
			"Everything holds except the names of steps and descriptions."),
		".circleci/**/*.{yml,yaml}",
		key{Match: "**/steps/{run,deploy,save_cache,restore_cache}/name {jobs,commands,executors}/*/{,parameters/*/}description parameters/*/description", Role: harmless},
		key{Match: "jobs/*", Role: controls, Unit: "job"},
		key{Match: "**/{,pre-,post-}steps", Role: controls, Unit: "step"},
		key{Match: "orbs/*", Role: loads, If: isString},
		key{Match: "**/{configuration_path,config-path}", Role: loads, As: surface.SameKind, Names: fromTop},
		pipelineScript("**/*steps/*/{command,*-command}"),
	)),
	pipeline(
		buildkiteRule, "buildkite.{yml,yaml,json} {,.}buildkite/pipeline*.{yml,yaml,json} .buildkite/**/*.{yml,yaml}",
		key{Match: "{,steps/,steps/steps/}{label,name} steps/group", Role: harmless, If: isString},
		key{Match: "steps steps/steps", Role: controls, Unit: "step"},
		pipelineScript("{,steps/,steps/steps/}{command,commands,script}"),
	),
	pipelineHooks(buildkiteRule, ".buildkite/**/hooks/*"),
	pipeline(
		pipelineRule("azure", "Azure Pipelines", "Azure Pipelines runs these steps and tasks on each push and pull request. "+
			"Everything holds except display names, here and in each local file that `template` names."),
		"**/{azure-pipelines*,*.azure-pipelines,.vsts-ci}.{yml,yaml} {azure-pipelines,.azure-pipelines,.azurepipelines,.azuredevops/pipelines,.pipelines}/**/*.{yml,yaml}",
		key{Match: "**/displayName", Role: harmless, If: isFieldOfElement},
		key{Match: "**/steps", Role: controls, Unit: "step"},
		key{Match: "**/template", Role: loads, As: surface.SameKind, Names: azureTemplates},
		key{Match: "**/inputs/{filePath,scriptPath,filename,dockerfile}", Role: loads},
		key{Match: "**/{pwsh,powershell} **/inputs/{script,inlineScript,inline}", Role: command},
		key{Match: "**/bash", Role: command, If: isFieldOfElement, Ignores: sameScript(func(*surface.Item) bool { return true }, pipelineTemplate)},
		key{Match: "**/script", Role: command, Ignores: sameScript(isOnAzurePOSIXImage, pipelineTemplate)},
	),
	pipeline(
		pipelineRule("travis", "Travis CI", "Travis runs each phase on every push and pull request. "+
			"Everything holds except the names of jobs, here and in each local file that `import` names."),
		".travis.{yml,yaml}",
		key{Match: "{jobs,matrix}/include/name", Role: harmless, If: isUnusedTravisName},
		key{Match: "{jobs,matrix}/include", Role: controls, Unit: "job"},
		key{Match: "import", Role: loads, As: surface.SameKind, Names: fromTop},
		key{Match: "{,jobs/include/,matrix/include/}{install,script}", Role: controls, Overlay: true, If: isOneOf("skip")},
		pipelineScript("{,jobs/include/,matrix/include/}{install,script,before_*,after_*,deploy/script,deploy/run}"),
	),
	pipeline(
		pipelineRule("bitbucket", "Bitbucket Pipelines", "Bitbucket runs each step's script and pipes on every push. Everything holds except the names of steps and stages."),
		"bitbucket-pipelines.{yml,yaml}",
		key{Match: "**/{step,stage}/name", Role: harmless},
		key{Match: "**/step", Role: controls, Unit: "step"},
		key{Match: "**/{,after-}script/pipe", Role: loads},
		key{Match: "**/{,after-}script/variables", Role: controls},
		pipelineScript("**/{,after-}script"),
	),
}

func azureTemplates(file string, it *surface.Item) []string {
	name, repository, _ := strings.Cut(strings.ReplaceAll(it.Node.Text, `\`, "/"), "@")
	switch {
	case repository != "" && repository != "self":
		return nil
	case strings.HasPrefix(name, "/"):
		return []string{name[1:]}
	case repository == "self":
		return []string{name, path.Join(path.Dir(file), name)}
	}
	return []string{path.Join(path.Dir(file), name)}
}

// isOnAzurePOSIXImage needs the image to be named, since `script` is cmd on Windows.
func isOnAzurePOSIXImage(it *surface.Item) bool {
	for _, owner := range enclosing(it) {
		if pool := owner.Get("pool"); pool != nil {
			return isPOSIXRunner(pool.Value("vmImage"))
		}
	}
	return false
}

// isUnusedTravisName reports whether no rule can pick a job by its name, to let it fail or to drop it.
func isUnusedTravisName(it *surface.Item) bool {
	return !slices.ContainsFunc(enclosing(it), func(owner *surface.Item) bool {
		return surface.DeriveFrom(it, owner.Node, pickedTravisNames)[it.Node.Text]
	})
}

type travisNames map[string]bool

func pickedTravisNames(owner *tree.Node) travisNames {
	names := travisNames{}
	for _, job := range slices.Concat(owner.Get("allow_failures").Items(), owner.Get("exclude").Items()) {
		names[job.Value("name")] = true
	}
	return names
}

// withLongRunSteps reads CircleCI's `run: COMMAND` as `run: {command: COMMAND}`, which a step becomes to gain a name.
func withLongRunSteps(s *surface.Surface) *surface.Surface {
	var spellOut func(n *tree.Node, inSteps bool) *tree.Node
	spellOut = func(n *tree.Node, inSteps bool) *tree.Node {
		if inSteps && n.Key == "run" && n.Kind == tree.String {
			return &tree.Node{Kind: tree.Map, Line: n.Line, Key: n.Key, Kids: []*tree.Node{n.Named("command")}}
		}
		long := *n
		long.Kids = nil
		for _, kid := range n.Kids {
			long.Kids = append(long.Kids, spellOut(kid, strings.HasSuffix(n.Key, "steps") || inSteps && n.Key == ""))
		}
		return &long
	}
	s.Prepare = func(root *tree.Node) *tree.Node { return spellOut(root, false) }
	return s
}
