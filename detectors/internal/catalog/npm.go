package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/lockfile"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const npmDependencyMaps = "{dependencies,devDependencies,optionalDependencies,peerDependencies,overrides,resolutions,catalog,catalogs}"

var (
	npmScriptRule = rule{
		ID: "npm/install-script", Tool: "npm, pnpm, Yarn and Bun", When: surface.Install,
		Doc: "Installing a package or workspace runs its `preinstall`, `install`, `postinstall`, `prepare` and like scripts. " +
			"Adding, changing or removing one holds. Other scripts hold only if something automatic runs them.",
	}
	npmConfigRule = rule{
		ID: "npm/config", Tool: "npm, pnpm, Yarn and Bun", When: surface.Install,
		Doc: "These settings choose the registry and proxy, the shell and programs that the package manager starts, its plugins " +
			"and patches, and which dependencies may run install scripts. A change to one holds, unless it only switches " +
			"scripts off or certificate checks on. Settings for saving, hoisting and output do not, and a wait before new releases holds only if it is shortened " +
			"or more packages are exempt from it.",
	}
	npmScriptKeys = []key{{
		Match: "scripts/{{,pre,post}{install,prepare,dependencies},prepublish,pnpm:devPreinstall}", Role: command,
	}}
	npmSourceKeys = []key{
		{Match: "{,pnpm/,workspaces/}" + npmDependencyMaps + "/** {,pnpm/}packageExtensions/*/*/* configDependencies/*", If: isRemoteSpec},
		{Match: "packageManager devEngines/**/version", If: namesURL},
	}
	npmManifestKeys = []key{
		{Match: "pnpm/allowBuilds/*", Role: denies, If: isRefusedBuild},
		{Match: "trustedDependencies pnpm/{onlyBuiltDependencies,allowBuilds/*} {,lavamoat/}allowScripts/*", Role: allows, If: isGrantedBuild},
		{Match: "pnpm/{never,ignored}BuiltDependencies", Role: denies},
		{Match: "dependenciesMeta/*/built", Role: controls, Narrows: switchedTo("false")},
		{Match: "{,pnpm/}patchedDependencies/* pnpm/onlyBuiltDependenciesFile", Role: loads},
		{Match: "pnpm/{configDependencies,dangerouslyAllowAllBuilds} publishConfig/*registry", Role: controls},
	}
	// The tools share most settings, spelled with hyphens in some files and without in others.
	npmConfigKeys = []key{
		{Match: "{,install/,--*}ignore{-,}{scripts,pnpmfile} {,enable}strict{-,}ssl", Role: controls, Narrows: switchedTo("true")},
		{Match: "enableScripts dangerously*", Role: controls, Narrows: switchedTo("false")},
		{Match: "allowBuilds/*", Role: denies, If: isRefusedBuild},
		{Match: "allowBuilds/*", Role: allows},
		{Match: "only{-,}built{-,}dependencies{,[]}", Role: allows},
		{Match: "{never,ignored}{-,}built{-,}dependencies{,[]}", Role: denies},
		{
			Match: "{,global-,global}pnpmfile yarn{-,}path plugins/path script{-,}shell shell git onload-script extension-file node{-,}gyp {,test/}preload " +
				"patchedDependencies/* only{-,}built{-,}dependencies{-,}file",
			Role: loads,
		},
		{Match: "plugins", Role: controls, Unit: "plugin"},
		{Match: "plugins", Role: loads, Overlay: true, If: func(it *surface.Item) bool { return it.Node.Kind == tree.String }},
		{
			Match: "*registr* *proxy* *mirror* *disturl *{ca,cert,key}file* ca ca[] *_auth* *password npmAuth* *token{-,}helper npmScopes " +
				"node{-,}options {user,global}config prefix {pnpmfile,script-shell,git,node-options}[] init-module {editor,browser,viewer} " +
				"configDependencies enableConstraintsChecks checksumBehavior enableHardenedMode networkSettings unsafeHttpWhitelist " +
				"injectEnvironmentFiles approvedGitRepositories allow-{git,remote,scripts} verify{-,}store{-,}integrity blockExoticSubdeps " +
				"--*{registry,proxy,rc}* env{,.*} install/{registry,scopes,ca,cafile,security} run/shell",
			Role: controls,
		},
		{Match: "minimum{-,}release{-,}age min-release-age npmMinimalAgeGate trust{-,}policy install/minimumReleaseAge", Role: notice},
		exemptions("{,install/}min{,imum}{-,}release{-,}age{-,}exclude{,s,[]} npmPreapprovedPackages", releaseWaitNames...),
		exemptions("trust{-,}policy{-,}exclude{,[]}", trustPolicyNames...),
		{Match: "trust{-,}lockfile", Role: controls, Narrows: ladder("false - true")},
		{Match: "trust{-,}policy{-,}ignore{-,}after", Role: controls, Narrows: checksOlderReleases},
		{Match: "init* " + npmDependencyMaps + " packageExtensions", Role: harmless},
		{Match: "*", Role: controls, If: namesURL},
		// npm does not continue a line after a backslash, so such a value may be another setting.
		{Match: "*", Role: controls, If: func(it *surface.Item) bool { return strings.Contains(it.Node.Text, "=") }},
		{Match: "*", Role: command, If: isCommand},
	}
)

var npmSurfaces = []*surface.Surface{
	{Rule: npmScriptRule, Paths: "**/package.json", Format: tree.JSON, Keys: npmScriptKeys},
	{Rule: npmScriptRule, Paths: "**/package.yaml", Format: tree.YAML, Keys: npmScriptKeys},
	{Rule: npmScriptRule, Paths: "**/package.json5", Format: tree.JSON5, Keys: npmScriptKeys},
	packageSources("**/package.json", tree.JSON, npmSourceKeys...),
	packageSources("**/package.json5", tree.JSON5, npmSourceKeys...),
	packageSources("**/{pnpm-workspace.yaml,.yarnrc.yml}", tree.YAML, npmSourceKeys...),
	{Rule: npmConfigRule, Paths: "**/package.json", Format: tree.JSON, Keys: npmManifestKeys},
	{Rule: npmConfigRule, Paths: "**/.npmrc **/.config/pnpm/rc", Format: tree.INI, Keys: npmConfigKeys, WhenOf: npmSettingOccasion, Refine: holdYoungerReleases, Origins: registryOrigins},
	{Rule: npmConfigRule, Paths: "**/{pnpm-workspace.yaml,.yarnrc.yml}", Format: tree.YAML, Keys: npmConfigKeys, WhenOf: npmSettingOccasion, Refine: holdYoungerReleases, Origins: registryOrigins},
	{Rule: npmConfigRule, Paths: "**/.yarnrc", Format: tree.Lines, Prepare: yarnrcSettings, Keys: npmConfigKeys, WhenOf: npmSettingOccasion, Refine: holdYoungerReleases, Origins: registryOrigins},
	{Rule: npmConfigRule, Paths: "**/{,.}bunfig.toml", Format: tree.TOML, Keys: npmConfigKeys, WhenOf: npmSettingOccasion, Refine: holdYoungerReleases, Origins: registryOrigins},
	{
		Rule: rule{
			ID: "npm/hook-file", Tool: "npm, pnpm and Yarn", When: surface.Install,
			Doc: "pnpm loads `.pnpmfile.cjs` on every install, npm loads `.npm-extension.mjs` or `.cjs`, and Yarn may load `yarn.config.cjs`. They are " +
				"programs, so any change beyond comments and layout holds.",
		},
		Paths: "**/{,.}pnpmfile.{js,cjs,mjs} **/yarn.config.cjs **/.npm-extension.{mjs,cjs}", Format: tree.Script, Default: command,
	},
	{
		Rule: rule{
			ID: "npm/node-gyp", Tool: "node-gyp", When: surface.Install,
			Doc: "A `binding.gyp` beside a `package.json` makes npm run node-gyp on install, which runs the commands and actions " +
				"in the file. Any change beyond comments and layout holds.",
		},
		Paths: "**/binding.gyp", Beside: "package.json", Format: tree.Language("py"), Default: controls,
		Mentions: func(text string) []surface.Mention { return gypMentions(text, gypIncluded) },
	},
}

// npmSettingsBeyondInstall are for other commands: Bun's run and test, and npm's init, edit, docs and help.
var npmSettingsBeyondInstall = strings.Fields("preload test run init-module editor browser viewer")

func npmSettingOccasion(it *surface.Item) surface.When {
	if keys := it.Keys(); len(keys) > 0 && slices.Contains(npmSettingsBeyondInstall, strings.ToLower(keys[0])) {
		return surface.ToolRun
	}
	return ""
}

// holdYoungerReleases holds a shorter wait before a new release may be installed. A longer one stays a notice.
func holdYoungerReleases(c *surface.Change) {
	if key := strings.ToLower(c.Item().Node.Key); c.Old != nil && c.Old.Role == notice && (strings.Contains(key, "age") || strings.Contains(key, "trust")) {
		c.Hold = !waitsLonger(c) && !spansLonger(c) && c.Old.Node.Text != "0" && c.Old.Node.Text != "off"
	}
}

func isRemoteSpec(it *surface.Item) bool {
	return it.Node.Kind == tree.String && it.Node.Key != "//" && lockfile.IsRemote(it.Node.Text)
}

func isRefusedBuild(it *surface.Item) bool { return slices.Equal(it.Node.Strings(), []string{"false"}) }

func isGrantedBuild(it *surface.Item) bool { return !isRefusedBuild(it) }

// yarnrcSettings reads the `key value` lines of Yarn 1.
func yarnrcSettings(lines *tree.Node) *tree.Node {
	root := &tree.Node{Kind: tree.Map, Line: 1}
	for _, line := range lines.Kids {
		name, value, _ := strings.Cut(line.Text, " ")
		root.Kids = append(root.Kids, &tree.Node{
			Kind: tree.String, Line: line.Line, Key: yarnrcWord(strings.TrimSuffix(name, ":")), Text: yarnrcWord(value),
		})
	}
	return root
}

func yarnrcWord(word string) string {
	if decoded, rest, ok := tree.CutJSONString(word); ok && word[0] == '"' && rest == "" {
		return decoded
	}
	return word
}
