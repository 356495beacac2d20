package signal

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// A File is what is known of a file without reading it.
type File struct {
	// Path is in lower case.
	Path       string
	Executable bool
}

// A language is a kind of file that can carry a signal.
type language struct {
	// entryPoints are the names of files that are always run.
	entryPoints string
	// extensions and interpreters mark files that are run only if they are scripts rather than source.
	extensions, interpreters string
	read                     func(*finder, string)
}

var (
	shellLanguage   = &language{entryPoints: "*.{sh,bash,zsh,ksh,bats,command,fish} *.sh.in pkgbuild gradlew mvnw configure", interpreters: "sh bash zsh dash ksh ash fish csh tcsh", read: (*finder).shell}
	unknownLanguage = &language{read: func(f *finder, text string) { f.shell(text); f.code(text, anySyntax) }}
)

var languages = []*language{
	shellLanguage,
	{entryPoints: "{,gnu,bsd}makefile makefile.{am,in,common,inc,local,dev} *.{mk,make,mak,makefile}", interpreters: "make", read: (*finder).makefile},
	{entryPoints: "{,.}justfile *.just", interpreters: "just", read: (*finder).justfile},
	{entryPoints: "taskfile{,.*}.{yml,yaml} {docker-,}compose{,.*,-*}.{yml,yaml} melos.yaml", read: (*finder).yamlCommands},
	{entryPoints: "{package,composer,deno,project}.json deno.jsonc", read: (*finder).jsonCommands},
	{entryPoints: "{pyproject,makefile,pixi}.toml pipfile", read: (*finder).tomlCommands},
	{entryPoints: "tox.ini procfile procfile.*", read: (*finder).keyedLines},
	{entryPoints: "{pom,build}.xml *.{csproj,fsproj,vbproj,vcxproj,proj,targets,props}", read: (*finder).xmlCommands},
	{entryPoints: "cmakelists.txt *.cmake meson.build", read: inSyntax(hashSyntax)},
	{entryPoints: "*.{ps1,psm1}", interpreters: "pwsh powershell", read: (*finder).powerShell},
	{entryPoints: "*.{bat,cmd}", read: (*finder).batch},
	{
		entryPoints: "{setup,conftest,noxfile,fabfile,tasks,manage,dodo,pavement,conanfile,hatch_build,pdm_build}.py sconstruct sconscript wscript tiltfile snakefile *.{bzl,bazel}",
		extensions:  ".py", interpreters: "python pypy uv", read: inSyntax(pythonSyntax),
	},
	{
		entryPoints: "{*.config,*.config.*,*.conf,*.setup,*.workspace,gulpfile,gulpfile.*,gruntfile,jakefile,gatsby-node,gatsby-config,setuptests,global-setup,globalsetup,knexfile}.{js,cjs,mjs,ts,cts,mts}",
		extensions:  ".js .cjs .mjs .ts .cts .mts", interpreters: "node deno bun tsx ts-node zx npx", read: inSyntax(javaScriptSyntax),
	},
	{
		entryPoints: "{rake,gem,vagrant,pod,fast,brew,guard,cap,danger}file *.{rake,gemspec,podspec} {extconf,spec_helper,rails_helper,test_helper}.rb makefile.pl build.pl",
		extensions:  ".rb .pl", interpreters: "ruby perl", read: inSyntax(rubySyntax),
	},
	{entryPoints: "*.{gradle,kts,sbt,cake,csx} jenkinsfile magefile.go package.swift", extensions: ".groovy .php", interpreters: "groovy php", read: inSyntax(slashSyntax)},
	{entryPoints: "{docker,container}file {docker,container}file{.*,-*,_*} *.{docker,container}file earthfile", read: (*finder).dockerfile},
}

var entryPoints = sync.OnceValue(func() [][]glob.Pattern {
	patterns := make([][]glob.Pattern, len(languages))
	for i, lang := range languages {
		patterns[i] = glob.Compile(lang.entryPoints)
	}
	return patterns
})

// Scripts are told from source by their folder or their name.
const (
	scriptFolders = "scripts script .scripts bin hack ci .ci .github tools tooling tasks build-tools buildscripts devtools"
	sourceFolders = "src lib app pkg internal static assets public"
	scriptNames   = "build install postinstall preinstall bootstrap deploy release publish configure"
	// prose is never run, whatever its mode.
	prose = ".md .markdown .mdx .rst .adoc .html"
)

// named returns the language that a file's name tells of, and whether the file is run by its name and mode alone.
func (file File) named() (lang *language, runs bool) {
	folder, name := path.Split(file.Path)
	extension := path.Ext(name)
	if clue.Among(extension, prose) {
		return nil, false
	}
	for i, lang := range languages {
		// dockerfile.go is source, and no Dockerfile.
		if glob.Any(entryPoints()[i], []string{name}) && (i < len(languages)-1 || !clue.Among(extension, ".go .py .js .ts .rs .rb .java .json .yml .yaml .txt")) {
			return lang, true
		}
	}
	i := slices.IndexFunc(languages, func(lang *language) bool { return clue.Among(extension, lang.extensions) })
	inScripts := false
	for part := range strings.SplitSeq(folder, "/") {
		if clue.Among(part, sourceFolders) {
			break
		}
		inScripts = inScripts || clue.Among(part, scriptFolders)
	}
	switch {
	case i >= 0:
		return languages[i], file.Executable || inScripts || folder == "" && clue.Among(strings.TrimSuffix(name, extension), scriptNames)
	case extension == "":
		return shellLanguage, file.Executable || inScripts
	case file.Executable && !clue.Among(extension, ".txt .json .yml .yaml .xml .go .rs .c .h .cpp .java .cs"):
		return shellLanguage, true
	}
	return nil, false
}

func (file File) language(text string) *language {
	lang, runs := file.named()
	interpreted := byInterpreter(text)
	switch {
	case interpreted == nil && !runs:
		return nil
	case interpreted == nil:
		return lang
	case lang == nil || lang == interpreted || path.Ext(file.Path) == "" && lang == shellLanguage && interpreted != unknownLanguage:
		return interpreted
	}
	// The name and the first line disagree, and either may decide how it is run.
	return &language{read: func(f *finder, text string) { lang.read(f, text); interpreted.read(f, text) }}
}

func byInterpreter(text string) *language {
	if !strings.HasPrefix(text, "#!") || strings.HasPrefix(text, "#![") {
		return nil
	}
	line, _, _ := strings.Cut(text[2:], "\n")
	for word := range strings.FieldsSeq(line) {
		for _, lang := range languages {
			if clue.Among(program.Name(word), lang.interpreters) {
				return lang
			}
		}
	}
	return unknownLanguage
}

// IsNamedAsScript reports whether a file would be run as text even if it had bytes that are none.
func (file File) IsNamedAsScript() bool {
	_, runs := File{Path: path.Base(file.Path)}.named()
	return runs
}

// IsLike reports whether the same text has the same signals in both files.
func (file File) IsLike(other File) bool {
	lang, runs := file.named()
	otherLang, otherRuns := other.named()
	return lang == otherLang && runs == otherRuns
}
