package command

import (
	"maps"
	"slices"
	"strings"
)

// LoaderVariables decide which files a command starts or loads.
var LoaderVariables = []string{"PATH", "PYTHONPATH", "NODE_OPTIONS", "BASH_ENV"}

// Variable returns the values of a variable in the program's environment. It is for use within Start.Read.
func (c *Call) Variable(name string) []string {
	for _, setting := range slices.Backward(c.settings) {
		if key, value, _ := strings.Cut(setting, "="); key == name {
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
	if last := &s.lastSearch; !slices.Equal(last.paths, searchPaths) {
		last.paths = searchPaths
		last.own = slices.Clip(slices.DeleteFunc(s.folders(searchPaths), func(folder string) bool { return folder == Unknown || IsElsewhere(folder) }))
	}
	return s.lastSearch.own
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
// The map is not to be changed.
func (c *Call) Environment() map[string][]string {
	if len(c.settings) > 0 {
		return c.environment()
	}
	if c.shell.passedOn == nil {
		c.shell.passedOn = c.environment()
	}
	return c.shell.passedOn
}

func (s *Shell) mayPassOn(v *slot) bool {
	_, isGiven := s.given[v.key]
	return v.isNaming || isGiven || slices.Contains(LoaderVariables, v.key)
}

func (c *Call) environment() map[string][]string {
	given := c.shell.givenVariables()
	names := make([]string, 0, len(c.shell.naming)+len(LoaderVariables)+len(given)+len(c.settings))
	names = slices.AppendSeq(append(append(names, c.shell.naming...), LoaderVariables...), maps.Keys(given))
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
		case len(values) > 0 && slices.Contains(LoaderVariables, name):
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
	hasPunctuation := false
	for i := range len(value) {
		switch value[i] {
		case ':', '\n', Unknown[0]:
			return false
		case '/', '.':
			hasPunctuation = true
		}
	}
	return hasPunctuation
}
