package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var deploys = slices.Concat(
	deployConfig(
		vercelRule, "**/{vercel.json,vercel.toml}",
		pipelineScript("**/{build,install,ignore,dev}Command"),
		key{Match: "builds/use functions/*/runtime", Role: loads},
		key{Match: "builds env build/env git/deploymentEnabled", Role: controls},
	),
	deployConfig(
		deployRule("netlify", "Netlify", "Netlify runs the build command, the ignore command and each plugin for every preview and deploy. "+
			"Those hold in every context, with the base folder and the environment. Headers, redirects and the publish folder do not, and a toolchain's version is a notice."),
		"**/netlify.toml",
		pipelineScript("{build,context/*,context/*/build}/{command,ignore} dev/command"),
		key{Match: "{build,dev,context/*}/environment/*_version", Role: notice, If: isToolchainVersion},
		key{Match: "{,context/*/}plugins/package", Role: loads, Names: netlifyPluginFiles},
		key{Match: "{,context/*/}plugins", Role: controls, Unit: "plugin"},
		key{Match: "{build,dev,context/*}/{base,environment} integrations", Role: controls},
		key{Match: "headers redirects template", Role: harmless},
	),
	deployConfig(
		railwayRule, "**/railway.{json,toml}",
		pipelineScript("**/{build,preDeploy,start}Command"),
		key{Match: "**/{dockerfilePath,nixpacksConfigPath}", Role: loads},
		key{Match: "**/{cronSchedule,nixpacksPlan}", Role: controls},
	),
	deployConfig(
		deployRule("render", "Render", "Render runs a service's build, pre-deploy and start commands for every preview and deploy. "+
			"Those hold, with its source, image and variables. Plans, regions and health checks do not."),
		"render.{yaml,yml}",
		pipelineScript("**/{*Command,initialDeployHook,afterFirstDeploy}"),
		key{Match: "**/dockerfilePath", Role: loads},
		key{Match: "**/{envVars,repo,branch,image,rootDir,dockerContext,schedule,registryCredential}", Role: controls},
	),
	deployConfig(
		deployRule("fly", "Fly.io", "Fly runs the release command and each process with the app's secrets. "+
			"Those hold, with the image, the builder, variables and injected files. Regions, machine sizes and health checks do not."),
		"**/{fly,fly.*,fly-*}.toml **/fly.{json,yaml}",
		pipelineScript("deploy/{release,seed}_command processes/* console_command"),
		key{Match: "experimental/{cmd,entrypoint,exec} **/machine_checks/{command,entrypoint}", Role: program},
		key{Match: "build/dockerfile", Role: loads},
		key{Match: "build/args/*_version", Role: notice, If: isToolchainVersion},
		key{Match: "build env files machine_config **/machine_checks/image", Role: controls},
	),
	deployConfig(
		herokuRule, "app.json heroku.{yml,yaml}",
		key{Match: "expo name description keywords env/*/description", Role: harmless},
		pipelineScript("{,environments/*/}scripts/* run/* release/command"),
		key{Match: "build/docker/*", Role: loads},
		key{Match: "buildpacks env image environments/*/{buildpacks,env} build release setup/config", Role: controls},
	),
	deployConfig(
		deployRule("wrangler", "Wrangler", "Wrangler runs `build.command` before each deploy and preview. "+
			"That holds in every environment, with its folder. Bindings, routes and compatibility dates do not."),
		"**/wrangler.{toml,json,jsonc}",
		pipelineScript("{,env/*/}build/command"),
		key{Match: "{,env/*/}build/cwd", Role: controls},
		key{Match: "{,env/*/}vars", Role: harmless},
	),
	deployConfig(
		deployRule("amplify", "Amplify", "Amplify runs the commands of each phase for every preview and deploy. "+
			"Those hold, with their folder and variables. Artifacts, caches and headers do not."),
		"amplify.{yml,yaml}",
		pipelineScript("**/phases/*/commands"),
		key{Match: "{,applications/}env applications/appRoot **/buildPath", Role: controls},
	),
	deployConfig(
		deployRule("firebase", "Firebase", "The Firebase CLI runs `predeploy` and `postdeploy` on the machine that deploys, and App Hosting runs its build and run commands. "+
			"Hosting rules and emulator ports do not hold."),
		"**/firebase.json **/apphosting{,.*}.yaml",
		key{Match: "**/{predeploy,postdeploy,startCommand*} scripts/*Command", Role: command},
		key{Match: "env", Role: controls},
	),
	deployConfig(
		deployRule("readthedocs", "Read the Docs", "Read the Docs runs build jobs, installs packages and executes Sphinx's configuration for every push and pull request. "+
			"Formats and search settings do not hold, and a toolchain's version is a notice."),
		"**/{,.}readthedocs.{yml,yaml}",
		pipelineScript("build/{jobs,commands}"),
		key{Match: "sphinx/configuration", Role: loads, Names: fromTop},
		key{Match: "python/install/requirements", Role: loads, As: Requirements, Names: fromTop},
		key{Match: "build/{os,tools}", Role: notice},
		key{Match: "build/apt_packages python/install conda mkdocs/configuration submodules", Role: controls},
	),
	deployConfig(
		otherDeployRule,
		"**/{serverless,appspec,apprunner,.platform.app,skaffold}.{yml,yaml} azure.yaml .upsun/*.yaml .do/{app,deploy.template}.yaml "+
			"**/{nixpacks.toml,nixpacks.json,railpack.json} **/.ebextensions/*.config",
		key{Match: "hooks/*/location", Role: loads, Names: besideFile},
		key{Match: "plugins", Role: loads, Set: true},
		key{Match: "**/hooks/*/run **/{command,commands,cmd,cmds,*_command,startCommand} custom/{scripts,scriptHooks} {,applications/*/}hooks/*", Role: command, If: isString},
		key{Match: "**/hooks container_commands commands files", Role: controls},
	),
	deployConfig(
		goReleaserRule, goReleaserFiles,
		key{Match: "**/hooks/**/{dir,env,if} {,builds/}env {*signs,sboms,publishers,before_publish}/{args,env,dir} env_files includes *_urls", Role: controls},
		key{Match: "builds/{flags,ldflags}", Role: controls, If: func(it *surface.Item) bool { return strings.Contains(it.Node.Text, "-toolexec") }},
		key{Match: "**/hooks/**/output changelog release/{header,footer} builds/command", Role: harmless},
		key{Match: "{before,after}/hooks builds/{tool,gobinary} **/hooks/{pre,post,before,after} {*signs,sboms,publishers,before_publish}/cmd", Role: command},
	),
	[]*surface.Surface{
		{
			Rule: goReleaserRule, Paths: deployConfig(goReleaserRule, goReleaserFiles)[0].Paths, Format: tree.YAML, OnlyFollowed: true,
			Keys: []key{{Match: "dockers{,_v2}/{images,image_templates,dockerfile,templated_dockerfile}", Role: loads, Names: noFiles}},
		},
		{Rule: vercelRule, Paths: "**/vercel.{ts,mts}", Format: tree.Script, Default: command},
		{Rule: railwayRule, Paths: "**/.railway/railway.{ts,py,go}", Format: tree.Script, Default: command},
		{
			Rule: herokuRule, Paths: "**/procfile", Format: tree.Lines, Prepare: spellOutProcfile,
			Keys: []key{{Match: "*", Role: command, Unit: "process"}},
		},
		{Rule: herokuRule, Paths: "package.json", Format: tree.JSON, Keys: []key{{Match: "scripts/heroku-{prebuild,postbuild,cleanup}", Role: command}}},
		{Rule: vercelRule, Paths: "**/package.json", Format: tree.JSON, Keys: []key{{Match: "scripts/{vercel,now}-build", Role: command}}},
		{Rule: otherDeployRule, Paths: "**/cdk.json", Format: tree.JSON, Keys: []key{{Match: "app build", Role: command}, {Match: "plugin", Role: loads}}},
		pipelineHooks(otherDeployRule, "**/.kamal/{hooks/*,secrets,secrets-common,secrets.*} **/.platform/{hooks,confighooks}/*/*"),
	},
	terraform,
)

const goReleaserFiles = "**/{,.}goreleaser{,.*,-*}.{yml,yaml}"

var (
	goReleaserRule = deployRule("goreleaser", "GoReleaser", "GoReleaser runs hooks, signers and publishers during a release, with its tokens. "+
		"Those hold, with their folder and variables, the build tool and included configs. Targets, archives and changelogs do not.")
	vercelRule = deployRule("vercel", "Vercel", "Vercel runs the install, build and ignore commands for every preview and deploy, with the project's variables. "+
		"Those hold, with builders, variables and a config written as code. Routes, headers and regions do not.")
	railwayRule = deployRule("railway", "Railway", "Railway runs the build, pre-deploy and start commands with the service's variables. "+
		"Those hold in every environment, with the Dockerfile, the schedule and a config written as code. Health checks and restart policies do not.")
	herokuRule = deployRule("heroku", "Heroku", "Heroku runs every process of the Procfile, the scripts of `app.json` and `heroku.yml`, and the `heroku-` scripts of `package.json`. "+
		"Those hold, with buildpacks and variables. Names and descriptions do not, nor does an Expo app's `app.json`.")
	otherDeployRule = deployRule("hooks", "Deploy tools", "Serverless, CDK, CodeDeploy, Elastic Beanstalk, App Runner, the Azure Developer CLI, Upsun, DigitalOcean, "+
		"Nixpacks, Skaffold and Kamal run hooks, plugins and commands during a deploy. Their other settings do not hold.")
)

func deployRule(id, tool, doc string) rule {
	return rule{ID: "deploy/" + id, Tool: tool, When: surface.Deploy, Doc: doc}
}

// deployConfig declares a file that is mostly data, in the format that each path's extension names.
// Only keys hold, and commands under keys that nobody listed.
func deployConfig(r rule, paths string, keys ...key) []*surface.Surface {
	keys = append(keys, key{Match: "**", Role: command, If: isCommand})
	var surfaces []*surface.Surface
	for _, pattern := range glob.Compile(paths) {
		format := cmp.Or(deployFormats[path.Ext(pattern[len(pattern)-1])], tree.YAML)
		at := slices.IndexFunc(surfaces, func(s *surface.Surface) bool { return s.Format == format })
		if at < 0 {
			at = len(surfaces)
			surfaces = append(surfaces, &surface.Surface{
				Rule: r, Format: format, Keys: keys, Dir: deployDir, Vars: pipelineVars,
			})
		}
		surfaces[at].Paths = strings.TrimSpace(surfaces[at].Paths + " " + strings.Join(pattern, "/"))
	}
	return surfaces
}

var deployFormats = map[string]*tree.Format{".json": tree.JSON, ".jsonc": tree.JSON, ".toml": tree.TOML}

// deployDir is the folder of the config, or the one that it names from there or from the top.
func deployDir(file string, it *surface.Item) []string {
	folder, _ := nearestFolder(it, "base", "cwd", "rootDir", "appRoot", "source_dir")
	if folder == "" {
		folder = it.Root().Node.Value("build", "base")
	}
	folder = strings.TrimPrefix(folder, "/")
	dirs := []string{path.Join(path.Dir(file), folder)}
	if folder != "" || strings.Contains(file, "readthedocs.") || strings.HasPrefix(file, ".") {
		dirs = append(dirs, path.Clean(folder))
	}
	return dirs
}

func isToolchainVersion(it *surface.Item) bool {
	return strings.Trim(strings.TrimPrefix(it.Node.Text, "v"), "0123456789.x") == "" && it.Node.Text != ""
}

// netlifyPluginFiles returns the entry points of a plugin that is a folder of the repository.
func netlifyPluginFiles(file string, it *surface.Item) []string {
	if !strings.HasPrefix(it.Node.Text, ".") && !strings.HasPrefix(it.Node.Text, "/") {
		return nil
	}
	return slices.Concat(nodeModuleFiles(path.Join(path.Dir(file), it.Node.Text)), nodeModuleFiles(path.Join(".", it.Node.Text)))
}

// spellOutProcfile turns lines of NAME: COMMAND into a map.
func spellOutProcfile(root *tree.Node) *tree.Node {
	processes := &tree.Node{Kind: tree.Map, Line: root.Line}
	for _, line := range root.Kids {
		name, text, _ := strings.Cut(line.Text, ":")
		processes.Kids = append(processes.Kids, &tree.Node{Kind: tree.String, Line: line.Line, Key: name, Text: strings.TrimSpace(text)})
	}
	return processes
}
