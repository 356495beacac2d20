package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	uvSettings = "{index,*index-url,index-strategy,find-links,*-proxy,*-mirror,python-downloads-json-url," +
		"no-build-package,no-binary,keyring-provider,native-tls,extra-build-variables}"
	pythonDependencyLists = "project/{dependencies,optional-dependencies/*} dependency-groups/* build-system/requires " +
		"{,tool/uv/}{*-dependencies,extra-build-dependencies/*} tool/pdm/dev-dependencies/* tool/hatch/**/*dependencies"
	pythonDependencyTables = "{tool/poetry/{dependencies,dev-dependencies,group/*/dependencies,requires-plugins},tool/uv/sources," +
		"{,tool/pixi/}{,feature/*/}{,pypi-}dependencies,packages,*-packages}/*"
)

var pythonBuildRule = rule{
	ID: "python/build", Tool: "Python build backends", When: surface.Install,
	Doc: "Installing a Python project imports its build backend, with the backend's requirements, hooks and plugins. Changing " +
		"any of these holds. A new version of a build requirement does not, nor do metadata and other tools' settings.",
}

var pipSurfaces = []*surface.Surface{
	Requirements,
	packageSources("**/{pyproject.toml,uv.toml,pixi.toml,pipfile}", tree.TOML,
		key{Match: pythonDependencyLists, If: isPythonURL},
		key{Match: pythonDependencyTables + "/{git,hg,svn,bzr,url,file,rev,tag,branch,ref,index,source,channel}"},
		key{Match: pythonDependencyTables, If: isPythonURL},
	),
	scriptSources("**/setup.cfg", `^((?:[^#;:]*@\s*|(?:index_url|dependency_links)\s*=\s*)[\w+]+://.*)`),
	packageSources("**/{environment{,-*,_*,.*},conda}.{yml,yaml}", tree.YAML, key{Match: "dependencies dependencies/pip", If: isCondaSource}),
	{
		Rule: packageRegistryRule, Paths: "**/{pyproject.toml,uv.toml,pixi.toml,pdm.toml,poetry.toml,pipfile}", Format: tree.TOML,
		Origins: registryOrigins,
		Keys: []key{
			{Match: "{,tool/uv/}index tool/{poetry,pdm}/source tool/rye/sources source", Role: controls, Unit: "index"},
			{Match: "{,tool/uv/}{,pip/}no-build", Role: controls, Narrows: switchedTo("true")},
			{Match: "{,tool/uv/}{,pip/}exclude-newer", Role: controls, Narrows: keepsWait},
			exemptions("{,tool/uv/}{,pip/}exclude-newer-package", releaseWaitNames...),
			{Match: "{,tool/uv/}{,pip/}{allow-insecure-host,trusted-host}", Role: allows},
			{Match: "{,tool/uv/}{,pip/}" + uvSettings + " repositories certificates pypi", Role: controls},
			{Match: "{,tool/pixi/}{workspace,project,feature/*}/{channels,pypi-options} {,tool/pixi/}pypi-options", Role: controls},
		},
	},
	{
		Rule: packageRegistryRule, Paths: "**/pip.{conf,ini} **/.pydistutils.cfg", Format: tree.IndentedINI, Origins: registryOrigins,
		Keys: []key{{Match: "*/*{index,links,trusted,proxy,cert,keyring,python,requirement,constraint,editable}*", Role: controls}, {Match: "*/*", Role: controls, If: namesURL}},
	},
	{
		Rule: packageRegistryRule, Paths: "**/{,.}{conda,mamba}rc **/{environment{,-*,_*,.*},conda}.{yml,yaml}", Format: tree.YAML, Origins: registryOrigins,
		Keys: []key{{Match: "{,default_,custom_,custom_multi}channels channel_alias proxy_servers ssl_verify", Role: controls}},
	},
	{
		Rule: pythonBuildRule, Paths: "**/pyproject.toml", Format: tree.TOML, Prepare: unpinBuildRequirements,
		Keys: []key{
			{Match: "build-system/build-backend", Role: loads, Names: pythonBackendFiles},
			{Match: "build-system/requires", Role: controls, Set: true},
			{Match: "tool/poetry/build/script tool/pdm/build/custom-hook", Role: loads},
			{Match: "tool/poetry/build", Role: loads, If: isString},
			{Match: "tool/hatch/{build,build/targets/*,metadata}/hooks/custom", Role: loads, Whole: true, Names: hatchHookFiles, Ignores: bumpsHookRequirements},
			{Match: "tool/hatch/{build,build/targets/*,metadata}/hooks/*", Role: controls, Whole: true, Ignores: bumpsHookRequirements},
			{Match: "tool/pdm/scripts/{pre,post}_{install,lock} tool/hatch/envs/*/{pre,post}-install-commands", Role: command},
			{Match: "build-system/backend-path tool/{poetry/requires-plugins,pdm/plugins,pdm/build/run-setuptools,setuptools/cmdclass}", Role: controls},
		},
	},
	{
		Rule: pythonBuildRule, Paths: "**/hatch.toml", Format: tree.TOML,
		Keys: []key{
			{Match: "{build,build/targets/*,metadata}/hooks/custom", Role: loads, Whole: true, Names: hatchHookFiles, Ignores: bumpsHookRequirements},
			{Match: "{build,build/targets/*,metadata}/hooks/*", Role: controls, Whole: true, Ignores: bumpsHookRequirements},
			{Match: "envs/*/{pre,post}-install-commands", Role: command},
		},
	},
	{Rule: pythonBuildRule, Paths: "**/pdm_build.py", Beside: "pyproject.toml", Format: tree.Script, Default: command},
}

var (
	pythonURL  = clue.Pattern(`(?i)://|\b(https?|ftp):|\b(git|hg|svn|bzr)\+|@\s*\$\{`)
	pythonName = clue.Pattern(`^\s*[\w.-]*`)
	pipComment = clue.Pattern(`(^|\s)#.*`)
)

// namesPythonURL reports whether a requirement is fetched from an address, and not from a folder of the project.
func namesPythonURL(requirement string) bool {
	return strings.ContainsAny(requirement, ":+@") && pythonURL().MatchString(strings.Replace(requirement, "file:///", "", 1))
}

func isPythonURL(it *surface.Item) bool { return namesPythonURL(it.Node.Text) }

func isCondaSource(it *surface.Item) bool {
	return isPythonURL(it) || strings.HasPrefix(it.Node.Text, "--") && !strings.HasPrefix(it.Node.Text, "--editable")
}

// unpinBuildRequirements leaves the names of build requirements, so that a bump is no change.
func unpinBuildRequirements(root *tree.Node) *tree.Node {
	return root.Rewrite("build-system", func(system *tree.Node) *tree.Node {
		return system.Rewrite("requires", func(requires *tree.Node) *tree.Node {
			names := &tree.Node{Kind: tree.List, Line: requires.Line}
			for _, requirement := range requires.Items() {
				name := strings.ToLower(strings.TrimSpace(pythonName().FindString(requirement.Text)))
				names.Kids = append(names.Kids, &tree.Node{Kind: tree.String, Line: requirement.Line, Text: strings.ReplaceAll(name, "_", "-")})
			}
			return names
		})
	})
}

var versionConstraint = clue.Pattern(`^([A-Za-z][\w.-]*(?:\[[\w,-]+\])?) *(?:[~<>=!]=? *\d[\d.*]*,? *)+$`)

// bumpsHookRequirements reports whether a hook of Hatch changes in nothing but the versions of its dependencies.
func bumpsHookRequirements(c *surface.Change) bool {
	var same func(before, after *tree.Node, isRequirement bool) bool
	same = func(before, after *tree.Node, isRequirement bool) bool {
		old, current := before.Text, after.Text
		if isRequirement {
			old, current = versionConstraint().ReplaceAllString(old, "$1"), versionConstraint().ReplaceAllString(current, "$1")
		}
		return before.Kind == after.Kind && before.Key == after.Key && old == current &&
			slices.EqualFunc(before.Kids, after.Kids, func(a, b *tree.Node) bool {
				return same(a, b, before.Key == "dependencies" && before.Kind == tree.List)
			})
	}
	return c.Old != nil && c.New != nil && same(c.Old.Node, c.New.Node, false)
}

// pythonBackendFiles returns where a backend may be within the project, which takes a backend-path.
func pythonBackendFiles(file string, backend *surface.Item) []string {
	module, _, _ := strings.Cut(backend.Node.Text, ":")
	var names []string
	for _, folder := range backend.Parent.Node.Get("backend-path").Strings() {
		stem := path.Join(path.Dir(file), folder, strings.ReplaceAll(module, ".", "/"))
		names = append(names, stem+".py", stem+"/__init__.py")
	}
	return names
}

// hatchHookFiles returns the script of the custom hook that a value is an option of.
func hatchHookFiles(file string, hook *surface.Item) []string {
	for hook.Parent != nil && hook.Parent.Node.Key != "hooks" {
		hook = hook.Parent
	}
	return []string{path.Join(path.Dir(file), cmp.Or(hook.Node.Value("path"), "hatch_build.py"))}
}
