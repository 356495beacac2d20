package catalog

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	cirrusRule = pipelineRule("cirrus", "Cirrus CI",
		"Cirrus runs every `script` of every task on each push, and evaluates `.cirrus.star` to make more. Everything holds but comments and layout.")
	droneRule = pipelineRule("drone", "Drone, Woodpecker or Vela",
		"Each step runs its commands or its plugin in the image that it names, on every push and pull request. Everything holds but comments and layout.")
	otherPipelineRule = pipelineRule("pipeline", "CI services",
		"Bitrise, Codemagic, Codefresh, Harness, Buddy, Bamboo, GoCD, Screwdriver, SourceHut, Taskcluster, Zuul, Prow, Packit, TeamCity, "+
			"Xcode Cloud and their like run what these files say on each push. Everything holds but comments, layout and descriptions.")
)

var hostedPipelines = []*surface.Surface{
	pipeline(
		droneRule, ".{drone,woodpecker,vela}.{yml,yaml} .woodpecker/*.{yml,yaml}",
		key{Match: "steps", Role: controls, Unit: "step", If: isList},
		key{Match: "**/entrypoint", Role: program},
		pipelineScript("**/commands"),
	),
	pipeline(
		pipelineRule("cloud-build", "Cloud Build", "Cloud Build runs each step in the image that its `name` gives, as the build's service account. "+
			"Everything holds except tags and timeouts."),
		"**/{cloudbuild,*.cloudbuild,cloudbuild.*,cloudbuild-*,cloudbuild_*,*-cloudbuild}.{yml,yaml,json}",
		key{Match: "tags timeout queueTtl steps/timeout", Role: harmless},
		key{Match: "steps", Role: controls, Unit: "step"},
		key{Match: "steps/{name,entrypoint,args}", Role: program},
		pipelineScript("steps/script"),
	),
	pipeline(
		pipelineRule("codebuild", "CodeBuild", "CodeBuild runs the commands of each phase with the project's role and the secrets that `env` names. "+
			"Everything holds but comments and layout."),
		"**/{buildspec*,*.buildspec,*-buildspec}.{yml,yaml} **/buildspec.json",
		key{Match: "batch/*/buildspec", Role: loads, As: surface.SameKind, Names: fromTop},
		pipelineScript("phases/*/{commands,finally}"),
	),
	pipeline(
		pipelineRule("tekton", "Tekton", "Pipelines as Code runs what is under `.tekton` on the events that its annotations name. "+
			"Everything holds except descriptions and display names, here and in each local task or pipeline that an annotation names."),
		".tekton/**/*.{yml,yaml}",
		key{Match: "**/{spec,taskSpec,pipelineSpec,tasks,finally,params,results,workspaces}/{description,displayName}", Role: harmless},
		key{Match: "metadata/annotations/*", Role: loads, If: isTektonReference, As: surface.SameKind, Names: tektonReferences},
		key{Match: "**/{steps,sidecars}", Role: controls, Unit: "step"},
		key{Match: "**/{steps,sidecars}/command", Role: program},
		pipelineScript("**/{steps,sidecars}/script"),
	),
	pipeline(cirrusRule, ".cirrus.{yml,yaml}", key{Match: "**/dockerfile", Role: loads}, pipelineScript("**/{script,*_script}")),
	{Rule: cirrusRule, Paths: ".cirrus.star", Format: tree.Script, Default: command},
	pipeline(
		pipelineRule("appveyor", "AppVeyor", "AppVeyor runs the commands of each phase on every push and pull request. Everything holds except the format of the build's version."),
		"{,.}appveyor.{yml,yaml}",
		key{Match: "version", Role: harmless},
		key{Match: "{,for/}{init,install,before_*,after_*,*_script,on_*}", Role: command},
	),
	pipeline(
		pipelineRule("semaphore", "Semaphore", "Semaphore runs each block's jobs on every push, and the pipelines that it promotes. Everything holds except the names of pipelines and jobs."),
		".semaphore/**/*.{yml,yaml}",
		key{Match: "name {blocks,after_pipeline}/task/jobs/name", Role: harmless},
		key{Match: "blocks", Role: controls, Unit: "block"},
		key{Match: "promotions/pipeline_file", Role: loads, As: surface.SameKind, Names: besideFile},
		key{Match: "**/commands_file", Role: loads, Names: besideFile},
		pipelineScript("**/commands"),
	),
	pipeline(
		otherPipelineRule,
		"{bitrise,codemagic,codefresh,buddy,screwdriver,wercker,.taskcluster,.build,.prow,.zuul,zuul,.packit,packit,.cnb}.{yml,yaml} **/*.gocd.{yml,yaml} "+
			"{.builds,.buddy,.harness,.prow,zuul.d,.zuul.d,bamboo-specs,.bitrise,.codefresh,.rwx,.codecatalyst/workflows,.depot/workflows,.eas/workflows}/**/*.{yml,yaml}",
		key{Match: "{,job/,workflows/*/,steps/*/,pipeline/}{description,title,summary}", Role: harmless},
		key{Match: "include/path", Role: loads, As: surface.SameKind, Names: fromTop},
		key{Match: "job/{run,pre-run,post-run}", Role: loads},
		key{Match: "**/{script,scripts,command,commands,execute_commands,run} **/inputs/content {tasks,actions}/* jobs/*/steps/*", Role: command, If: isString},
		key{Match: "**", Role: command, If: isCommand},
	),
	pipelineHooks(otherPipelineRule, "**/ci_scripts/ci_{post_clone,pre_xcodebuild,post_xcodebuild}.sh"),
}

func isTektonReference(it *surface.Item) bool {
	name := path.Base(it.Node.Key)
	return strings.HasPrefix(it.Node.Key, "pipelinesascode.") && (name == "pipeline" || strings.HasPrefix(name, "task"))
}

// tektonReferences reads a list such as "[git-clone, tasks/lint.yaml]".
func tektonReferences(_ string, it *surface.Item) []string {
	return strings.FieldsFunc(it.Node.Text, func(r rune) bool { return strings.ContainsRune("[], \n", r) })
}
