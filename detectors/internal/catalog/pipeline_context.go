package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// pipelineDir is the Dir of every CI system but GitHub's: the top, unless a step says otherwise.
func pipelineDir(_ string, it *surface.Item) []string {
	folder, owner := nearestFolder(it, "working_directory", "workingDirectory", "workingDir", "working_dir", "directory", "dir", "appRoot")
	switch absolute := strings.TrimPrefix(folder, "~"); {
	case strings.HasPrefix(absolute, "/"):
		// The checkout is mounted at a name of the system's own, as in ~/project/web or /workspace/web.
		_, below, _ := strings.Cut(absolute[1:], "/")
		return []string{".", path.Clean(below)}
	case owner.Get("steps") != nil:
		// A job may check the repository out into its own folder.
		return []string{".", folder}
	}
	return []string{path.Clean(folder)}
}

// sharedShellPhases lead, in this order, to commands that run one after another in one shell.
var sharedShellPhases = [][]string{
	{"before_install"}, {"install"}, {"before_script"}, {"default", "before_script"}, {"script"},
	{"install", "commands"}, {"pre_build", "commands"}, {"preBuild", "commands"}, {"build", "commands"}, {"post_build", "commands"}, {"postBuild", "commands"},
}

// EarlierPhases returns the commands that run before an item's in the same shell, such as a before_script.
// Where a phase is given twice, the one nearer to the item counts.
func EarlierPhases(it *surface.Item) []string {
	if !slices.ContainsFunc(sharedShellPhases, func(keys []string) bool { return keys[len(keys)-1] == it.Node.Key }) {
		return nil
	}
	var earlier []string
	owners := enclosing(it)
	for _, keys := range sharedShellPhases {
		at := slices.IndexFunc(owners, func(owner *surface.Item) bool { return owner.Get(keys...) != nil })
		if at < 0 {
			continue
		}
		phase := owners[at].Get(keys...)
		if phase == it.Node {
			return earlier
		}
		if phase.Kind != tree.Map {
			earlier = append(earlier, phase.Strings()...)
		}
	}
	return nil
}

// pipelineVars is the Vars of every CI system but GitHub's. It keeps each value that a name is given.
func pipelineVars(_ string, it *surface.Item) map[string][]string {
	vars := map[string][]string{}
	for _, owner := range enclosing(it) {
		for _, keys := range [][]string{
			{"variables"}, {"env"}, {"environment"}, {"env_vars"}, {"envVars"}, {"substitutions"},
			{"env", "global"}, {"env", "variables"}, {"environment", "vars"}, {"parallel", "matrix"},
		} {
			addVariables(vars, "", owner.Get(keys...))
		}
		if parameters := owner.Get("parameters"); parameters != nil {
			addVariables(vars, "parameters.", parameters)
			for _, arguments := range surface.Derive(it, callsOf)[owner.Node.Key] {
				addVariables(vars, "parameters.", arguments)
			}
		}
	}
	return vars
}

// calls has, by the name of a job or a command of CircleCI, the arguments that each use of it gives.
type calls map[string][]*tree.Node

func callsOf(root *tree.Node) calls {
	found := calls{}
	root.Walk(func(list *tree.Node) {
		if list.Kind != tree.List || list.Key != "jobs" && list.Key != "steps" {
			return
		}
		for _, element := range list.Kids {
			if fields := element.Fields(); len(fields) == 1 && fields[0].Kind == tree.Map {
				found[fields[0].Key] = append(found[fields[0].Key], fields[0], fields[0].Get("matrix", "parameters"))
			}
		}
	})
	return found
}

// addVariables reads a map of variables, or a list of such maps, of NAME=VALUE, or of maps with a name.
func addVariables(vars map[string][]string, prefix string, table *tree.Node) {
	add := func(name string, value *tree.Node) {
		for _, key := range []string{"value", "default"} {
			if inner := value.Get(key); inner != nil {
				value = inner
			}
		}
		vars[prefix+name] = append(vars[prefix+name], value.Strings()...)
	}
	for _, entry := range table.Items() {
		if name, value, ok := strings.Cut(entry.Text, "="); ok {
			add(name, &tree.Node{Kind: tree.String, Text: strings.Trim(value, `"'`)})
		} else if name := entry.Value("name"); name != "" && entry != table {
			add(name, entry)
		} else {
			for _, field := range entry.Fields() {
				add(field.Key, field)
			}
		}
	}
}
