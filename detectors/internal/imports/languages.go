// Package imports finds what a program loads and starts, without running it. One reader serves
// every language, and a Language declares what differs.
package imports

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A Kind is what a program does with a name.
type Kind uint8

// The kinds.
const (
	// Module is looked up by the language's own rules.
	Module Kind = iota + 1
	// Beside is a path from the folder of the file, and File one from the working folder.
	Beside
	File
	// SearchPath is a folder in which modules are looked up from then on.
	SearchPath
	// Command is shell.
	Command
	// newFolder becomes the working folder. It is told of as the Dir of commands.
	newFolder
)

// A Reference is something that a program loads or starts. Its texts have the marks of package command.
type Reference struct {
	Kind Kind
	Text string
	// Dir is the working folder of a Command, if it has one of its own.
	Dir string
}

// A Language says how programs name other code. Its lists are separated by spaces.
type Language struct {
	syntax *tree.Syntax
	// names are its extensions and file names, and interpreters the programs that run it.
	names, interpreters string
	// calls has the functions whose arguments are each kind.
	calls map[Kind]string
	// statements reads what follows a keyword.
	statements map[string]func(*reader)
	// embed opens code within a string that has embedQuote, or the prefix f.
	embed      string
	embedQuote byte
	// slashJoins is set for Python's operators, of which / joins paths, dotJoins where . joins strings, and takesContext where a command may come second.
	slashJoins, dotJoins, takesContext bool
	// bareCalls is set where a call needs no parentheses, and backquotes then run a command.
	bareCalls bool

	// Completions are what a module's name may leave out.
	Completions string
	// PathVariable lists folders of modules.
	PathVariable string
}

// The languages whose modules are looked up in ways of their own.
var (
	JavaScript = &Language{
		syntax: tree.JavaScript, embed: "${", embedQuote: '`', names: ".js .mjs .cjs .ts .mts .cts .jsx .tsx",
		interpreters: "node nodejs deno bun tsx ts-node zx esno jiti",
		calls: map[Kind]string{
			Module: "require _require __require jiti",
			File:   "eval runInThisContext runInNewContext fork Worker execaNode",
			Command: "exec execSync execAsync execFile execFileSync execFileAsync spawn spawnSync spawnAsync execa execaSync execaCommand " +
				"execaCommandSync getExecOutput run runCommand runIfNotDry sh shell x $ Command",
			newFolder: "chdir cd",
		},
		statements: map[string]func(*reader){
			"import": (*reader).scriptImport, "export": (*reader).scriptImport, "from": (*reader).scriptFrom,
			"promisify": (*reader).promisify, "createRequire": (*reader).createRequire,
			"build": (*reader).scriptBuild, "createBuilder": (*reader).scriptBuild, "createServer": (*reader).scriptBuild,
		},
		Completions: ".js .mjs .cjs .ts .mts .cts .jsx .tsx /index.js /index.mjs /index.cjs /index.ts /index.tsx",
	}
	Python = &Language{
		syntax: tree.Python, embed: "{", slashJoins: true, names: ".py", interpreters: "python pypy py uv coverage",
		calls: map[Kind]string{
			Module: "import_module __import__ run_module",
			File:   "exec execfile run_path spec_from_file_location SourceFileLoader",
			Command: "run call check_call check_output Popen system popen getoutput getstatusoutput execv execvp execl execlp spawn " +
				"create_subprocess_exec create_subprocess_shell run_command run_cmd run_install run_always sh shell sudo",
			SearchPath: "addsitedir", newFolder: "chdir cd",
		},
		statements: map[string]func(*reader){
			"import": (*reader).pythonImport, "from": (*reader).pythonFrom, "if": (*reader).pythonIf, "path": (*reader).pythonPath,
		},
		Completions: ".py /__init__.py", PathVariable: "PYTHONPATH",
	}
	Ruby = &Language{
		syntax: tree.Ruby, embed: "#{", embedQuote: '"', bareCalls: true, interpreters: "ruby",
		names: ".rb .rake .thor .gemspec .podspec rakefile gemfile dangerfile vagrantfile podfile fastfile",
		calls: map[Kind]string{
			Module: "require autoload", Beside: "require_relative eval_gemfile", File: "load import eval instance_eval ruby",
			Command:   "system system! exec spawn sh popen popen2 popen2e popen3 capture2 capture2e capture3 run",
			newFolder: "chdir cd",
		},
		statements:  map[string]func(*reader){"$LOAD_PATH": (*reader).searchPath, "$": (*reader).searchPath, "Dir": (*reader).rubyGlob},
		Completions: ".rb", PathVariable: "RUBYLIB",
	}
	Go = &Language{
		syntax: tree.CFamily, names: ".go", takesContext: true,
		calls:      map[Kind]string{Command: "Command CommandContext RunV RunWith RunWithV", newFolder: "Chdir"},
		statements: map[string]func(*reader){"import": (*reader).goImport},
	}
	Rust = &Language{
		syntax: tree.CFamily, names: ".rs", takesContext: true,
		calls: map[Kind]string{Beside: "include", Command: "cmd", newFolder: "set_current_dir change_dir push_dir pushd"},
		statements: map[string]func(*reader){
			"mod": (*reader).rustModule, "path": (*reader).rustPath, "Command": (*reader).rustCommand,
			"arg": (*reader).rustArgument, "args": (*reader).rustArgument, "current_dir": (*reader).rustArgument,
		},
	}
	// Other is near enough to Perl, PHP, Lua, R and Julia.
	Other = &Language{
		syntax: tree.AnyLanguage, bareCalls: true, dotJoins: true, names: ".pl .pm .php .lua .r .jl",
		calls: map[Kind]string{
			File:      "require require_once include include_once load do dofile loadfile source",
			Command:   "system system2 popen exec execute run shell_exec passthru",
			newFolder: "chdir setwd cd",
		},
	}
)

var languages = []*Language{JavaScript, Python, Ruby, Go, Rust, Other}

// OfFile returns the language that a file's name tells, or nil.
func OfFile(file string) *Language {
	name := strings.ToLower(path.Base(file))
	if extension := path.Ext(name); extension != "" {
		name = extension
	}
	for _, language := range languages {
		if clue.Among(name, language.names) && !strings.HasSuffix(file, "_test.go") && !strings.HasSuffix(file, ".d.ts") {
			return language
		}
	}
	return nil
}

// OfInterpreter returns the language that a program, or a #! line, runs.
func OfInterpreter(line string) *Language {
	for word := range strings.FieldsSeq(line) {
		for _, language := range languages {
			if clue.Among(strings.TrimRight(path.Base(word), "0123456789."), language.interpreters) {
				return language
			}
		}
	}
	return Other
}
