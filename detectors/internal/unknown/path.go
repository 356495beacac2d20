package unknown

import (
	"path"
	"slices"
	"strings"
)

// A Kind is what a file may be to a tool, by its path.
type Kind uint8

// The kinds of file.
const (
	Other  Kind = iota
	Config      // settings, among which may be commands
	Plugin      // code that a tool finds by its place
)

var (
	isConfigExtension = oneOf(`.json .jsonc .json5 .yaml .yml .toml .ini .cfg .conf .cnf .config .xml .hcl .properties .plist .kdl .env .rc`)
	isDataExtension   = func(extension string) bool { return isConfigExtension(extension) || isInertExtension(extension) }
	isInertExtension  = oneOf(`.md .mdx .markdown .rst .adoc .html .htm .css .scss .svg .png .jpg .jpeg .gif .ico .webp .pdf .woff .woff2 .ttf .mp4
		.zip .gz .tgz .csv .tsv .jsonl .log .lock .sum .snap .patch .diff .po .pot .xsd .map .pem .crt .asc .sql .db .sqlite .dic
		.example .sample .code-snippets .go .rs .c .h .cpp .cs .java .kt .swift .vue .svelte .dockerfile .mk .gradle`)
	isConfigFolder = oneOf(`config configs conf conf.d etc settings`)
	isPluginFolder = oneOf(`hooks hook hooks.d plugins plugin plugins.d extensions`)
	isDataFolder   = oneOf(`testdata test-data test_data fixtures fixture __fixtures__ __snapshots__ snapshots locales locale i18n l10n
		translations schemas issue_template issue_templates discussion_template pull_request_template node_modules`)
	// isSiteFolder has the dot-folders that are the source of a site, built on demand.
	isSiteFolder = oneOf(`.vitepress .vuepress .storybook .well-known`)
	isDataWord   = oneOf(`schema openapi swagger asyncapi lock shrinkwrap data dataset messages strings translations locale changelog
		example examples sample samples fixture fixtures baseline license mailmap dictionary wordlist words faq metadata report results stats instructions`)
	// isOnDemand has the first words of the names of entry points that a person chooses to run.
	isOnDemand = oneOf(`makefile gnumakefile justfile taskfile dockerfile containerfile compose tox noxfile rakefile brewfile pom`)
	isBuilder  = oneOf(`vite vitest webpack rollup rolldown rspack esbuild tsup tsdown babel jest playwright cypress karma wdio next nuxt
		astro svelte vue tailwind postcss metro docusaurus gatsby remix`)
)

// KindOf classifies a folded path. isProject reports whether a folder is the top of a project.
func KindOf(file string, isProject func() bool) Kind {
	folders := strings.Split(file, "/")
	name := folders[len(folders)-1]
	folders = folders[:len(folders)-1]
	extension := path.Ext(strings.TrimPrefix(name, "."))
	stem := strings.TrimSuffix(name, extension)
	if isInertExtension(extension) || slices.ContainsFunc(folders, isDataFolder) || slices.ContainsFunc(folders, isSiteFolder) {
		return Other
	}
	dot := slices.IndexFunc(folders, isDotted)
	if dot >= 0 && slices.Contains(folders[dot:], "docs") {
		return Other
	}
	isCode := isScriptExtension(extension) || isCodeExtension(extension)
	if dot >= 0 && (isCode || extension == "" && !isDotted(name) && !isLabelName(name)) &&
		(slices.ContainsFunc(folders[dot:], isPluginFolder) || isEventName(stem) || isCode && isPluginFolder(stem)) {
		return Plugin
	}
	words := Words(stem)
	if len(words) > 0 && (isExempt(name, words, dot >= 0) || stem == "action" && (dot < 0 || folders[dot] == ".github")) {
		return Other
	}
	named := strings.HasSuffix(stem, "rc") && (extension == "" || isDotted(name)) || strings.HasSuffix(stem, ".config") || strings.HasSuffix(stem, ".conf")
	switch {
	case isCode:
		return configIf(named && len(words) > 0 && !isBuilder(words[0]))
	case named, dot >= 0, isDotted(name), extension == ".conf":
		return Config
	case extension == "":
		return configIf(strings.HasSuffix(name, "file") && isProject())
	}
	return configIf(isConfigExtension(extension) && (stem == "config" || slices.ContainsFunc(folders, isConfigFolder) || isProject()))
}

func configIf(is bool) Kind {
	if is {
		return Config
	}
	return Other
}

func isDotted(name string) bool { return strings.HasPrefix(name, ".") }

func isLabelName(name string) bool { return name == "readme" || name == "license" || name == "version" }

// isEventName recognises a script that is named for when it runs, such as "on-open" or "postsync".
func isEventName(stem string) bool {
	words := Words(stem)
	return len(words) > 1 && isEventStart(words[0]) || isJoinedEvent(stem) || stem == "startup" || stem == "autorun" || stem == "init"
}

// isExempt recognises data, lists of paths and on-demand entry points.
func isExempt(name string, words []string, inDotFolder bool) bool {
	first, last := words[0], words[len(words)-1]
	base, _, _ := strings.Cut(name, ".")
	switch {
	case strings.HasSuffix(last, "ignore"), isLabelName(first), name == "build.xml":
		return true
	case isOnDemand(base), base == "docker-compose", strings.HasPrefix(base, "docker-compose-"), last == "dockerfile":
		return true
	case isDotted(name) || inDotFolder:
		return isDataWord(last) && last != "data"
	}
	return isDataWord(last) || isDataWord(first) && !strings.Contains(name, ".config.")
}
