package command

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// variables can be undone to any earlier point, so that a subshell costs only what it changes.
type variables struct {
	bound   map[string]binding
	journal []change
	// serial counts assignments.
	serial int
	// given is Start.Vars by the names that a script uses. It is built on first use.
	given map[string][]string
	// naming has the variables that have had a value which may name a file.
	naming []string
}

type binding struct {
	Value
	serial int
	// isNaming is set once the variable is in naming.
	isNaming bool
}

// A change is a variable with a value: in the journal the one it had before, elsewhere the one it got.
type change struct {
	name string
	binding
}

// key folds a name where the dialect ignores letter case.
func (s *Shell) key(name string) string {
	if s.source != nil && s.source.dialect != POSIX {
		return strings.ToUpper(name)
	}
	return name
}

func (s *Shell) set(key string, value Value) {
	if s.bound == nil {
		s.bound = map[string]binding{}
	}
	// A program may come from any folder of any of the values, so they are as good as one.
	if len(value.Texts) > 1 && strings.HasSuffix(strings.ToUpper(key), "PATH") && slices.ContainsFunc(value.Texts, isSearchPath) {
		value.Texts = []string{strings.Join(s.folders(value.Texts), ":")}
	}
	old := s.bound[key]
	if !old.isNaming && s.start.Dir != "" && slices.ContainsFunc(value.Texts, mayNameFile) {
		old.isNaming, s.naming = true, append(s.naming, key)
	}
	if s.isCoarse() {
		s.remember(key, old.Value, value)
	}
	s.serial++
	s.journal, s.bound[key] = append(s.journal, change{key, old}), binding{value, s.serial, old.isNaming}
}

// get returns what the script itself has assigned to a variable.
func (s *Shell) get(key string) Value {
	b := s.bound[key]
	if b.serial < s.endedAt && len(s.everHad[key].Texts) > 0 {
		return s.either(b.Value, s.everHad[key])
	}
	return b.Value
}

// apart runs something in a subshell, and returns the variables that it would have changed and where it ended.
func (s *Shell) apart(run func()) (changes []change, dirs []string) {
	outer, mark, serial := s.context, len(s.journal), s.serial
	run()
	for _, entry := range s.journal[mark:] {
		if entry.serial <= serial {
			latest := s.bound[entry.name]
			entry.isNaming = latest.isNaming
			changes, s.bound[entry.name] = append(changes, change{entry.name, latest}), entry.binding
		}
	}
	s.spend(len(changes))
	dirs, s.context, s.journal = s.dirs, outer, s.journal[:mark]
	return changes, dirs
}

// branch runs what may not run. Within it changes are certain; after it both outcomes remain.
func (s *Shell) branch(run func()) {
	changes, dirs := s.apart(run)
	s.dirs = s.join(Known(dirs...), Known(s.dirs...)).Texts
	s.allow(changes)
}

// allow lets variables have new values as well as those that they have.
func (s *Shell) allow(changes []change) {
	for _, c := range changes {
		old := s.assigned(c.name)
		// On Windows this is how a script gives a default to what it may be started with.
		if s.source != nil && s.source.dialect != POSIX {
			old = old.orUnknown()
		}
		s.set(c.name, s.join(c.Value, old))
	}
}

// assigned returns a variable that the script has set or was started with.
func (s *Shell) assigned(key string) Value {
	if value := s.get(key); len(value.Texts) > 0 {
		return value
	}
	return Known(s.inherited(key)...)
}

func (s *Shell) givenVariables() map[string][]string {
	if s.given == nil && len(s.start.Vars) > 0 {
		s.given = make(map[string][]string, len(s.start.Vars))
		for name, values := range s.start.Vars {
			s.given[s.key(variableName(name))] = values
		}
		s.spend(len(s.given) / variablesPerStep)
	}
	return s.given
}

// variablesPerStep prices a look at a variable against following a command.
const variablesPerStep = 8

var withoutExpansions = strings.NewReplacer("$", "", "{", "")

// inherited returns a variable that the script started with. Its value may itself be written with variables.
func (s *Shell) inherited(key string) []string {
	if s.start.Asked != nil {
		s.start.Asked(key)
	}
	given := s.givenVariables()[key]
	if !slices.ContainsFunc(given, func(text string) bool { return strings.Contains(text, "$") || strings.Contains(text, "{") }) {
		return given
	}
	// Hidden meanwhile, so that it cannot refer to itself.
	delete(s.given, key)
	outer := New(s.budget, s.start)
	outer.given, outer.source, outer.nested = s.given, s.source, s.nested
	var values []Value
	outer.nest("$"+key, func() {
		for _, text := range given {
			values = append(values, Known(outer.Expand(text)...))
		}
	})
	s.given[key] = each(s.either(values...).Texts, withoutExpansions.Replace)
	return s.given[key]
}

// variable returns what a name stands for. It has no text if that is not known.
func (s *Shell) variable(name string) Value {
	if value := s.assigned(s.key(name)); len(value.Texts) > 0 {
		return value
	}
	// As templates spell them: ${{ env.NAME }}, {{ justfile_directory() }}.
	if bare := strings.TrimSuffix(strings.TrimPrefix(name, "env_"), "_"); len(bare) < len(name) && !strings.HasSuffix(bare, "_") && !strings.HasPrefix(bare, "env_") {
		return s.variable(bare)
	}
	args := s.args
	if position, err := strconv.Atoi(name); err == nil && position > 0 && position <= len(args) {
		args = args[position-1 : position]
	} else if name != "@" && name != "*" {
		return Known(s.ambient(name)...)
	}
	values := make([]Value, len(args))
	for i, arg := range args {
		values[i] = Value{[]string{arg.Text}, arg.Flow}
	}
	return s.separated(wordBreak, values)
}

// The files through which a step gives later ones folders of programs, variables and outputs.
const (
	JobPath      = "/elsewhere/github_path"
	JobVariables = "/elsewhere/github_env"
	StepOutputs  = "/elsewhere/github_output"
)

// topVariables name the checkout in CI systems and hooks.
const topVariables = `github_workspace ci_project_dir circle_working_directory buildkite_build_checkout_path workspace
	build_sourcesdirectory build_repository_localpath system_defaultworkingdirectory travis_build_dir bitbucket_clone_dir
	drone_workspace ci_workspace codebuild_src_dir cirrus_working_dir appveyor_build_folder`

// ambient returns a variable that the shell or the machine sets.
func (s *Shell) ambient(name string) []string {
	switch folded, key := strings.ToLower(name), s.key(name); {
	case s.start.Dir == "":
	case key == "PWD" || key == "CD" && s.source.dialect == Batch:
		return s.dirs
	case s.self != "" && (name == "0" || name == "BASH_SOURCE" || folded == "pscommandpath"):
		return []string{s.self}
	case s.self != "" && folded == "psscriptroot":
		return []string{path.Dir(s.self)}
	case key == "HOME" || key == "TMPDIR" || folded == "runner_temp":
		return []string{"/elsewhere"}
	case key == "GITHUB_PATH" || key == "GITHUB_ENV" || key == "GITHUB_OUTPUT":
		return []string{"/elsewhere/" + folded}
	case clue.Among(folded, topVariables):
		return []string{Top}
	}
	return nil
}

// Variable returns the values of a variable in the program's environment. It is for use within Start.Read.
func (c *Call) Variable(name string) []string {
	for _, setting := range slices.Backward(c.settings) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return []string{value}
		}
	}
	return c.shell.assigned(name).Texts
}

// Folders returns the folders in a variable such as PATH that may be in the repository.
func (c *Call) Folders(variable string) []string { return c.shell.ownFolders(c.Variable(variable)) }

// Folders is that of a Call, for the variable as the script has left it.
func (s *Shell) Folders(variable string) []string { return s.ownFolders(s.assigned(variable).Texts) }

func (s *Shell) ownFolders(searchPaths []string) []string {
	return slices.DeleteFunc(s.folders(searchPaths), func(folder string) bool { return folder == Unknown || IsElsewhere(folder) })
}

func (s *Shell) folders(searchPaths []string) (folders []string) {
	for _, list := range searchPaths {
		folders = slices.Grow(folders, 1+strings.Count(list, ":"))
		for folder := range strings.SplitSeq(strings.ReplaceAll(list, ";", ":"), ":") {
			if folder != "" {
				folders = append(folders, folder)
			}
		}
	}
	return s.distinct(folders)
}

func isSearchPath(text string) bool {
	return strings.Contains(text, ":") && !strings.Contains(text, "://")
}

// Environment returns the values of variables that may lead a script to a file of the repository, exported or not.
func (c *Call) Environment() map[string][]string {
	given, loaders := c.shell.givenVariables(), []string{"PATH", "PYTHONPATH", "NODE_OPTIONS", "BASH_ENV"}
	names := make([]string, 0, len(c.shell.naming)+len(loaders)+len(given)+len(c.settings))
	names = slices.AppendSeq(append(append(names, c.shell.naming...), loaders...), maps.Keys(given))
	for _, setting := range c.settings {
		names = append(names, setting[:strings.IndexByte(setting, '=')])
	}
	c.shell.spend(len(names) / variablesPerStep)
	// To pass a variable on is not to read it.
	defer func(asked func(string)) { c.shell.start.Asked = asked }(c.shell.start.Asked)
	c.shell.start.Asked = nil
	env := make(map[string][]string, len(names))
	for _, name := range names {
		switch values := c.Variable(name); {
		case name == "PATH":
			if folders := c.Folders(name); len(folders) > 0 {
				env[name] = folders
			}
		case len(values) > 0 && slices.Contains(loaders, name):
			env[name] = values
		case !slices.ContainsFunc(values, mayNameFile):
		case slices.ContainsFunc(values, namesNoFile):
			env[name] = slices.DeleteFunc(slices.Clone(values), namesNoFile)
		default:
			env[name] = values
		}
	}
	return env
}

// systemFolders never hold the checkout.
var systemFolders = strings.Fields("/usr/bin /usr/local /usr/lib /usr/share /usr/sbin /bin /sbin /etc /dev /proc /tmp /elsewhere")

// IsElsewhere reports whether a path is the machine's own.
func IsElsewhere(name string) bool {
	for _, folder := range systemFolders {
		if rest, ok := strings.CutPrefix(name, folder); ok && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return false
}

func namesNoFile(value string) bool { return !mayNameFile(value) }

func mayNameFile(value string) bool {
	if strings.HasPrefix(value, "/") {
		return strings.HasPrefix(value, Top)
	}
	return strings.ContainsAny(value, "/.") && !strings.ContainsAny(value, ":\n"+Unknown)
}
