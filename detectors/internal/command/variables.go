package command

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// variables can be undone to any earlier point, so that a subshell costs only what it changes.
type variables struct {
	slots   map[string]*slot
	journal []change
	// serial counts assignments.
	serial int
	// given is Start.Vars by the names that a script uses. It is built on first use.
	given map[string][]string
	// naming has the variables that have had a value which may name a file.
	naming []string
	// passedOn is the Environment of a call without settings, until a variable in it changes.
	passedOn map[string][]string
	// lastSearch has what ownFolders last worked out, since each call asks for PATH.
	lastSearch struct{ paths, own []string }
}

// A slot is a variable that the script assigns.
type slot struct {
	key string
	binding
	// everHad has the coarse values that it has had since calls became coarse.
	everHad Value
	// isNaming is set once it is in naming.
	isNaming bool
}

type binding struct {
	Value
	serial int
}

// A change is a variable with a value: in the journal the one it had before, elsewhere the one it got.
type change struct {
	of *slot
	binding
}

// key folds a name where the dialect ignores letter case.
func (s *Shell) key(name string) string {
	if s.source != nil && s.source.dialect != POSIX {
		return strings.ToUpper(name)
	}
	return name
}

// slot returns the variable of a name, to assign to.
func (s *Shell) slot(name string) *slot {
	key := s.key(name)
	v := s.slots[key]
	if v == nil {
		if s.slots == nil {
			s.slots = map[string]*slot{}
		}
		v = &slot{key: key}
		s.slots[key] = v
	}
	return v
}

func (s *Shell) set(v *slot, value Value) {
	// A program may come from any folder of any of the values, so they are as good as one.
	if len(value.Texts) > 1 && strings.EqualFold(v.key[max(0, len(v.key)-len("PATH")):], "PATH") && slices.ContainsFunc(value.Texts, isSearchPath) {
		value.Texts = []string{strings.Join(s.folders(value.Texts), ":")}
	}
	if !v.isNaming && s.followsPaths() && slices.ContainsFunc(value.Texts, mayNameFile) {
		v.isNaming, s.naming = true, append(s.naming, v.key)
	}
	if s.isCoarse() {
		s.remember(v, v.Value, value)
	}
	s.serial++
	s.journal = append(s.journal, change{v, v.binding})
	s.bind(v, binding{value, s.serial})
}

func (s *Shell) bind(v *slot, to binding) {
	if s.passedOn != nil && (s.endedAt > 0 || !slices.Equal(v.Texts, to.Texts)) && s.mayPassOn(v) {
		s.passedOn = nil
	}
	v.binding = to
}

// get returns what the script itself has assigned to a variable.
func (s *Shell) get(v *slot) Value {
	if v.serial < s.endedAt && len(v.everHad.Texts) > 0 {
		return s.either(v.Value, v.everHad)
	}
	return v.Value
}

// apart runs something in a subshell, and returns the variables that it would have changed and where it ended.
func (s *Shell) apart(run func()) (changes []change, dirs []string) {
	outer, mark, serial := s.context, len(s.journal), s.serial
	run()
	if len(s.journal) > mark {
		changes = make([]change, 0, min(len(s.journal)-mark, fewParts))
		for _, entry := range s.journal[mark:] {
			if entry.serial <= serial {
				changes = append(changes, change{entry.of, entry.of.binding})
				s.bind(entry.of, entry.binding)
			}
		}
		s.spend(len(changes))
	}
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
		old := s.valueIn(c.of)
		// On Windows this is how a script gives a default to what it may be started with.
		if s.source != nil && s.source.dialect != POSIX {
			old = old.orUnknown()
		}
		s.set(c.of, s.join(c.Value, old))
	}
}

// assigned returns a variable that the script has set or was started with.
func (s *Shell) assigned(key string) Value {
	if v := s.slots[key]; v != nil {
		return s.valueIn(v)
	}
	return Known(s.inherited(key)...)
}

func (s *Shell) valueIn(v *slot) Value {
	if value := s.get(v); len(value.Texts) > 0 {
		return value
	}
	return Known(s.inherited(v.key)...)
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
	if name != "@" && name != "*" && positionOf(name) == 0 {
		return Known(s.ambient(name)...)
	}
	value := s.positional(name, s.args)
	for _, args := range s.onceSet[s.current] {
		value = s.either(value.orUnknown(), s.positional(name, args))
	}
	return value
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
	case !s.followsPaths():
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
