package catalog

import (
	"cmp"
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// What tools load, and what values start, where no command says so.

var (
	mkDocs = &surface.Surface{Rule: Script.Rule, Format: tree.YAML, Keys: []key{
		{Match: "hooks plugins/gen-files/scripts", Role: loads, Names: besideFile},
		{Match: "INHERIT", Role: loads, As: surface.SameKind, Names: besideFile},
		{Match: "plugins/macros/module_name", Role: loads, Names: macroModule},
		{Match: "plugins", Role: loads, If: func(it *surface.Item) bool { return it.Node.Text == "macros" }, Names: macroModule},
	}}
	releaseKeys = []key{
		{Match: "**/*Cmd {plugins,prepare,publish}/cmd hooks/*", Role: command},
		{Match: "plugins extends {before,after}{Pack,Sign,Build,Extract,AllArtifactBuild} artifactBuild* {win,mac}/sign win/*/sign", Role: loads, If: namesLocalFile},
	}
	releaseJSON = &surface.Surface{Rule: Script.Rule, Format: tree.JSON, Keys: releaseKeys}
	releaseYAML = &surface.Surface{Rule: Script.Rule, Format: tree.YAML, Keys: releaseKeys}

	changesets = &surface.Surface{Rule: Script.Rule, Format: tree.JSON, Keys: []key{
		{Match: "changelog commit", Role: loads, If: namesLocalFile, Names: func(file string, it *surface.Item) []string {
			return nodeModuleFiles(path.Join(path.Dir(file), it.Node.Text))
		}},
	}}
	nxRelease = &surface.Surface{Rule: Script.Rule, Format: tree.JSON, Keys: []key{
		{Match: "release/**/{preVersionCommand,groupPreVersionCommand}", Role: command},
		{Match: "release/**/{versionActions,renderer}", Role: loads, Names: func(file string, it *surface.Item) []string {
			stem := path.Join(path.Dir(file), strings.TrimPrefix(it.Node.Text, "{workspaceRoot}"))
			return append(nodeModuleFiles(stem), stem+".ts")
		}},
	}}

	// ImpliedCommand spells out what the values of these two run.
	nativeBackend = &surface.Surface{Rule: Script.Rule, Format: tree.TOML, Keys: []key{
		{Match: "build-system/requires", Role: loads, Ignores: onlyFollowed, Names: noFiles},
	}}
	wheelHooks = &surface.Surface{
		Rule: Script.Rule, Format: tree.TOML, Dir: func(file string, _ *surface.Item) []string { return []string{path.Dir(file), "."} },
		Keys: []key{
			{Match: "tool/cibuildwheel/overrides/inherit", Role: harmless},
			{Match: "tool/cibuildwheel/**/{before-*,*-command}", Role: loads, Verb: "runs", Names: noFiles},
		},
	}

	toolConfigs = []*surface.Surface{
		mkDocs, releaseJSON, releaseYAML, changesets, nxRelease, nativeBackend, wheelHooks, gypIncluded,
		{Rule: pythonBuildRule, Paths: "**/{pyproject.toml,setup.cfg,setup.py,manifest.in}", Format: tree.Opaque, OnlyFollowed: true, Mentions: shippedPathFiles},
		{Rule: pythonBuildRule, Paths: "**/{pyproject.toml,hatch.toml}", Format: tree.Opaque, OnlyFollowed: true, Mentions: bareHatchHook},
	}
)

// MkDocsConfig returns the surface for a config of MkDocs.
func MkDocsConfig(string) *surface.Surface { return mkDocs }

// WheelConfig returns the surface for a config of cibuildwheel.
func WheelConfig(string) *surface.Surface { return wheelHooks }

// ReleaseConfig returns the surface for a release tool's config that is data.
func ReleaseConfig(name string) *surface.Surface {
	switch base := path.Base(name); {
	case name == ".changeset/config.json":
		return changesets
	case base == "nx.json":
		return nxRelease
	case base == "pyproject.toml":
		return nativeBackend
	case path.Ext(name) == ".json":
		return releaseJSON
	}
	return releaseYAML
}

func noFiles(string, *surface.Item) []string { return nil }

func namesLocalFile(it *surface.Item) bool {
	return strings.HasPrefix(it.Node.Text, "./") || clue.Among(path.Ext(it.Node.Text), ".js .cjs .mjs .ts")
}

func macroModule(file string, it *surface.Item) []string {
	stem := path.Join(path.Dir(file), "main")
	if it.Node.Key == "module_name" {
		stem = path.Join(path.Dir(file), it.Node.Text)
	}
	return []string{stem + ".py", stem + "/__init__.py"}
}

var (
	pathFile     = clue.Pattern(`[\w*./-]+\.pth\b`)
	modelWeights = clue.Pattern(`(?i)weight|model|checkpoint|test|\*.*/|/.*\*`)
)

// shippedPathFiles finds the .pth files that a project installs, which Python then runs at every start.
func shippedPathFiles(text string) (mentions []surface.Mention) {
	if !strings.Contains(text, ".pth") {
		return nil
	}
	for _, name := range pathFile().FindAllString(text, -1) {
		if name = strings.TrimPrefix(name, "src/"); !modelWeights().MatchString(name) {
			mentions = append(mentions, surface.Mention{Role: loads, Text: besideSelf + name}, surface.Mention{Role: loads, Text: besideSelf + "src/" + name})
		}
	}
	return mentions
}

var emptyCustomHook = clue.Pattern(`\bhooks\.["']?custom["']?\s*\](?:\s|#.*\n)*(?:\[|(?:#.*)?\z)|\bcustom["']?\s*=\s*\{\s*\}`)

// bareHatchHook finds the script of a custom hook that has no options, and so no value that could name it.
func bareHatchHook(text string) []surface.Mention {
	if !strings.Contains(text, "custom") || !emptyCustomHook().MatchString(text) {
		return nil
	}
	return []surface.Mention{{Role: loads, Text: besideSelf + "hatch_build.py"}}
}

var extensionScript = clue.Pattern(`[\w*./-]*\b(?:extconf|mkrf_conf)\.rb\b`)

// gemExtensions finds the scripts that installing a gem runs to build it.
func gemExtensions(text string) (mentions []surface.Mention) {
	for _, name := range extensionScript().FindAllString(text, -1) {
		mentions = append(mentions, surface.Mention{Role: loads, Text: besideSelf + name})
	}
	return mentions
}

var (
	gypExpansion = clue.Pattern(`[<>^]!@?\(((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*)\)`)
	gypAction    = clue.Pattern(`["']action["']\s*:\s*\[([^\]]*)\]`)
	gypInclude   = clue.Pattern(`["']([\w./-]+\.gypi?)["':]`)
	gypAsShell   = strings.NewReplacer(`\"`, `"`, `\'`, `'`, "<(module_root_dir)", ".", "<(DEPTH)", ".")
	gypIncluded  = withMentions(gypMentions, &surface.Surface{Rule: Script.Rule, Format: tree.Language("py"), Default: controls})
)

// gypMentions finds the commands that gyp expands or runs as actions, and the files that it includes.
func gypMentions(text string, as *surface.Surface) (mentions []surface.Mention) {
	for _, match := range gypExpansion().FindAllStringSubmatch(text, -1) {
		mentions = append(mentions, surface.Mention{Role: command, Text: gypAsShell.Replace(match[1])})
	}
	for _, match := range gypAction().FindAllStringSubmatch(text, -1) {
		mentions = append(mentions, surface.Mention{Role: command, Text: clue.Squeeze(strings.ReplaceAll(gypAsShell.Replace(match[1]), ",", " "))})
	}
	for _, match := range gypInclude().FindAllStringSubmatch(text, -1) {
		mentions = append(mentions, surface.Mention{Role: loads, Text: besideSelf + match[1], As: as})
	}
	return mentions
}

// actionCommands has what actions start, with their inputs and those inputs' defaults in braces.
var actionCommands = map[string]string{
	"docker/build-push-action":               `docker build {file:-f} "{context=.}"`,
	"depot/build-push-action":                `docker build {file:-f} "{context=.}"`,
	"useblacksmith/build-push-action":        `docker build {file:-f} "{context=.}"`,
	"redhat-actions/buildah-build":           `docker build {containerfiles:-f} "{context=.}"`,
	"docker/bake-action":                     `cd "{workdir=.}"; docker bake {files:-f}`,
	"hoverkraft-tech/compose-action":         `docker compose {compose-file:-f} up`,
	"gradle/gradle-build-action":             `cd "{build-root-directory=.}"; {arguments:gradle}`,
	"gradle/actions/setup-gradle":            `cd "{build-root-directory=.}"; {arguments:gradle}`,
	"cycjimmy/semantic-release-action":       `cd "{working_directory=.}"; semantic-release`,
	"samuelmeuli/action-electron-builder":    `cd "{package_root=.}"; electron-builder`,
	"withastro/action":                       `cd "{path=.}"; astro build`,
	"magefile/mage-action":                   `cd "{workdir=.}"; {args:mage}`,
	"rubygems/release-gem":                   `rake release`,
	"js-devtools/npm-publish":                `npm publish --prefix "{package=.}"`,
	"codfish/semantic-release-action":        `semantic-release`,
	"pypa/cibuildwheel":                      `cibuildwheel {config-file:--config-file} "{package-dir=.}"`,
	"hynek/build-and-inspect-python-package": `pyproject-build "{path=.}"`,
	"ammaraskar/sphinx-action":               `sphinx-build "{docs-folder=docs}"`,
	"mhausenblas/mkdocs-deploy-gh-pages":     `mkdocs gh-deploy`,
	"maierj/fastlane-action":                 `cd "{subdirectory=.}"; fastlane`,
	"changesets/action":                      `cd "{cwd=.}"; changeset version`,
	"danger/danger-js":                       `danger ci`,
}

// actionInput is {name=default}, or {name:word} for the word and a line of the input, once for each line.
var actionInput = clue.Pattern(`\{([\w-]+)([=:])([^{}]*)\}`)

var (
	wheelHookVariable = clue.Pattern(`^CIBW_(?:BEFORE_|\w+_COMMAND)`)
	wheelPlaces       = strings.NewReplacer("{project}", ".", "{package}", ".")
)

// ImpliedCommand returns the command that a value stands for, such as a step's action, or "".
func ImpliedCommand(s *surface.Surface, it *surface.Item) string {
	switch {
	case it.Node.Key == "task" && s.ID == miseRule.ID && it.Role.Holds():
		return "mise run " + it.Node.Text
	case s.OnlyFollowed && s.ID == goReleaserRule.ID && it.Role == loads && strings.HasSuffix(it.Node.Key, "dockerfile"):
		return "docker build . -f " + it.Node.Text
	case s.OnlyFollowed && s.ID == goReleaserRule.ID && it.Role == loads && it.Parent.Parent != nil:
		return "docker build . -f " + cmp.Or(it.Parent.Parent.Text("dockerfile"), "Dockerfile")
	case s == nativeBackend && strings.HasPrefix(it.Node.Text, "scikit"):
		return "cmake -S " + cmp.Or(it.Root().Node.Value("tool", "scikit-build", "cmake", "source-dir"), ".")
	case s == nativeBackend && strings.HasPrefix(it.Node.Text, "meson"):
		return "meson setup"
	case s == wheelHooks && it.Role == loads, strings.HasPrefix(it.Node.Key, "CIBW_") && wheelHookVariable().MatchString(it.Node.Key):
		return wheelPlaces.Replace(it.Node.Text)
	case it.Node.Key != "uses" || s != Workflow && s != LocalAction:
		return ""
	}
	action, _, _ := strings.Cut(strings.ToLower(it.Node.Text), "@")
	return actionInput().ReplaceAllStringFunc(actionCommands[action], func(placeholder string) string {
		match := actionInput().FindStringSubmatch(placeholder)
		value := strings.TrimSpace(strings.NewReplacer("{{defaultContext}}:", "", "{{defaultContext}}", "", "cwd://", "").Replace(it.Parent.Text("with", match[1])))
		switch {
		case match[2] == "=":
			return cmp.Or(value, match[3])
		case value == "":
			return ""
		}
		return match[3] + " " + strings.ReplaceAll(value, "\n", " "+match[3]+" ")
	})
}
