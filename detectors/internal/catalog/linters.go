package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	scriptExtensions = "{js,cjs,mjs,ts,cts,mts}"
	nodeLinters      = "{eslint,prettier,stylelint,commitlint,remark,textlint,secretlint,oxlint,xo}"
	nodeLinterKeys   = "{plugins,jsPlugins,parser,extends,processor,processors,customSyntax,require,formatter,parserPreset,customRules," +
		"markdownItPlugins,outputFormatters,modulePaths,rulesDirectory,rulePaths,settings/import*resolver}"
	pythonLinterKeys = "{init-hook,init_hook,load-plugins,load_plugins,extension-pkg-*,unsafe-load-any-extension,evaluation}"
)

var (
	lintCodeRule = rule{
		ID: "lint/code", Tool: "Linters", When: surface.FileOpen,
		Doc: "A lint or format config that is written as code is run by the editor when a source file opens, and by " +
			"commit hooks. Any change beyond comments and formatting holds, in the config and in the files that it imports. " +
			"Plain values in the config, such as a rule's level, do not.",
	}
	lintDataRule = rule{
		ID: "lint/plugin", Tool: "Linters", When: surface.FileOpen,
		Doc: "A lint config that is plain data can still load code: plugins, parsers, shared configs, Pylint's " +
			"`init-hook`, RuboCop's `require` and ERB tags. Only those hold. Rule levels and ignore lists do not.",
	}
	lintCode = withMentions(relativeImports, &surface.Surface{
		Rule: lintCodeRule, Format: tree.Script, Default: command,
		Paths: "**/{" + nodeLinters + ".config,." + nodeLinters + "rc,.markdownlint,.markdownlint-cli2,.xo-config}." + scriptExtensions +
			" **/.config/" + nodeLinters + "rc." + scriptExtensions,
	})
	lintData = &surface.Surface{
		Rule: lintDataRule, Format: lintJSONOrYAML,
		Paths: "**/{.,.config/}" + nodeLinters + "rc{,.json,.jsonc,.yaml,.yml} **/.markdownlint-cli2.{jsonc,yaml} **/tslint.json",
		Keys:  nodeLintKeys("{,overrides/,overrides/options/}"+nodeLinterKeys+" parserOptions/parser", surface.SameKind),
	}
	lintPackageKeys = &surface.Surface{
		Rule: lintDataRule, Paths: "**/package.json", Format: tree.JSON,
		Keys: append(
			nodeLintKeys("{eslintConfig,prettier,stylelint,commitlint,remarkConfig,xo}/{,overrides/,overrides/options/}"+nodeLinterKeys, lintData),
			key{Match: "prettier", Role: loads, If: hasText, As: lintCode, Names: lintModuleFiles},
		),
	}
	rubocop = &surface.Surface{
		Rule: lintDataRule, Paths: "**/.{rubocop,standard}.yml", Format: rubocopYAML,
		Keys: []key{
			{Match: "require plugins", Role: loads, Set: true, Names: func(file string, item *surface.Item) []string {
				return []string{path.Join(path.Dir(file), strings.TrimSuffix(item.Node.Text, ".rb")+".rb")}
			}},
			// A local file, such as the to-do list, counts by what it loads in turn.
			{Match: "inherit_from extend_config", Role: loads, Set: true, As: surface.SameKind, Names: besideFile},
			{Match: "inherit_gem erb", Role: controls},
		},
	}
)

var linters = []*surface.Surface{
	lintCode, lintData, lintPackageKeys, rubocop, Tailwind,
	{
		Rule: lintCodeRule, Format: tree.Script, Default: command,
		Paths: "**/.{php-cs-fixer,php-cs-fixer.dist}.php **/.{credo,formatter,iex}.exs **/.mdl_style.rb",
	},
	{Rule: lintCodeRule, Paths: "**/.php_cs{,.dist}", Format: tree.Verbatim, Default: command},
	{Rule: lintDataRule, Paths: "**/.prettierrc.toml", Format: tree.TOML, Keys: []key{{Match: "**/plugins", Role: loads, Set: true}}},
	{
		Rule: lintDataRule, Paths: "**/{,.}pylintrc **/{setup.cfg,tox.ini,.flake8} **/{,.}mypy.ini", Format: tree.IndentedINI,
		Keys: []key{
			{Match: "*/" + pythonLinterKeys + " mypy/python_executable flake8:local-plugins", Role: loads},
			{Match: "*/init{-,_}hook", Role: loads, Overlay: true, Verb: "runs"},
			{Match: "mypy/plugins", Role: loads, Names: mypyPluginFiles},
		},
	},
	{
		Rule: lintDataRule, Paths: "**/pyproject.toml **/{,.}pylintrc.toml", Format: tree.TOML,
		Keys: []key{
			{Match: "tool/pylint/**/" + pythonLinterKeys + " tool/mypy/python_executable tool/flake8/local-plugins", Role: loads, Set: true},
			{Match: "tool/pylint/**/init{-,_}hook", Role: loads, Overlay: true, Verb: "runs"},
			{Match: "tool/mypy/plugins", Role: loads, Set: true, Names: mypyPluginFiles},
		},
	},
	{
		Rule: lintDataRule, Paths: "**/.golangci.{yml,yaml} **/.custom-gcl.{yml,yaml}", Format: tree.YAML,
		Keys: []key{{Match: "{linters-settings,linters/settings}/custom/*/{path,type} plugins", Role: loads}},
	},
	{
		Rule: lintDataRule, Paths: "**/{ts,js}config.json", Format: tree.JSON,
		Keys: []key{{Match: "compilerOptions/plugins/{name,transform}", Role: loads}},
	},
}

// nodeLintKeys takes the surface that a loaded config of plain data is read as.
func nodeLintKeys(match string, data *surface.Surface) []key {
	return []key{
		{Match: match, Role: harmless, If: isBuiltInLintPart},
		{Match: match, Role: loads, If: isLintDataFile, As: data, Names: besideFile},
		{Match: match, Role: loads, As: lintCode, Names: lintModuleFiles},
	}
}

func isLintDataFile(it *surface.Item) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(it.Node.Text)) || strings.HasSuffix(it.Node.Text, "rc")
}

// isBuiltInLintPart reports whether a value names one of Prettier's own parsers, which loads nothing.
func isBuiltInLintPart(it *surface.Item) bool {
	return it.Node.Key == "parser" && slices.Contains(strings.Fields(
		"babel babel-ts flow typescript css scss less json json5 jsonc json-stringify graphql markdown mdx html vue angular yaml"), it.Node.Text)
}

func lintModuleFiles(file string, item *surface.Item) []string {
	var paths []string
	for _, name := range moduleSpellings(item.Node.Text) {
		paths = append(paths, path.Join(path.Dir(file), name))
	}
	return paths
}

// moduleSpellings returns the code files that a relative import may mean.
func moduleSpellings(name string) []string {
	switch extension := path.Ext(name); {
	case !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../"), extension == ".json":
		return nil
	case extension == ".js":
		return []string{name, strings.TrimSuffix(name, ".js") + ".ts"}
	case slices.Contains([]string{".cjs", ".mjs", ".ts", ".cts", ".mts"}, extension):
		return []string{name}
	}
	return []string{name + ".js", name + ".cjs", name + ".mjs", name + ".ts", name + "/index.js", name + "/index.ts"}
}

var importPattern = clue.Pattern(`\b(?:from|import|require|require\.resolve)\s*\(?\s*["'\x60](\.\.?/[^"'\x60\n]*)["'\x60]`)

func relativeImports(text string, as *surface.Surface) []surface.Mention {
	var mentions []surface.Mention
	for _, match := range importPattern().FindAllStringSubmatch(text, -1) {
		for _, name := range moduleSpellings(match[1]) {
			mentions = append(mentions, surface.Mention{Role: loads, Text: besideSelf + name, As: as})
		}
	}
	return mentions
}

// mypyPluginFiles reads a list of modules and of "file.py:function".
func mypyPluginFiles(file string, item *surface.Item) []string {
	var paths []string
	for plugin := range strings.FieldsSeq(strings.ReplaceAll(item.Node.Text, ",", " ")) {
		if name, _, _ := strings.Cut(plugin, ":"); strings.HasSuffix(name, ".py") {
			paths = append(paths, path.Join(path.Dir(file), name))
		}
	}
	return paths
}

// lintJSONOrYAML reads an rc file, which may be either. A file that is one string names the config to load.
var lintJSONOrYAML = tree.NewFormat("a lint config", func(text string) (*tree.Node, error) {
	root, err := tree.JSON.Parse("", []byte(text))
	if err != nil {
		root, err = tree.YAML.Parse("", []byte(text))
	}
	if err == nil && root.Kind == tree.String {
		root = underKey("extends")(root)
	}
	return root, err
})

var erbTag = clue.Pattern(`(?s)<%.*?%>`)

// rubocopYAML lists under "erb" the tags that RuboCop evaluates before it reads the YAML, in comments too.
var rubocopYAML = tree.NewFormat("RuboCop's YAML", func(text string) (*tree.Node, error) {
	tags := &tree.Node{Kind: tree.List, Line: 1, Key: "erb"}
	root, err := tree.YAML.Parse("", []byte(erbTag().ReplaceAllStringFunc(text, func(tag string) string {
		tags.Kids = append(tags.Kids, &tree.Node{Kind: tree.String, Line: 1, Text: tag})
		return strings.Repeat("\n", strings.Count(tag, "\n"))
	})))
	if err != nil {
		return nil, err
	}
	if root.Kind == tree.Stream && len(root.Kids) > 0 {
		root = root.Kids[0]
	}
	return &tree.Node{Kind: tree.Map, Line: 1, Kids: append(slices.Clone(root.Fields()), tags)}, nil
})
