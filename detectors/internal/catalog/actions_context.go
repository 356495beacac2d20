package catalog

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	shellcmd "github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// runSetting returns a step's shell or working-directory, or else the job's or the workflow's default.
func runSetting(it *surface.Item, name string) string {
	return cmp.Or(it.In("step").Text(name), it.In("job").Text("defaults", "run", name), it.Root().Text("defaults", "run", name))
}

// stepDir is the Dir of workflows and local actions. Defaults apply to `run` alone.
func stepDir(_ string, it *surface.Item) []string {
	folder := runSetting(it, "working-directory")
	if it.Parent != it.In("step") {
		folder, _ = nearestFolder(it, "working-directory", "working_directory", "workdir", "cwd")
	}
	return []string{path.Clean(folder)}
}

type checkouts []string

// checkoutFolders returns the folders of the workspace into which an item's job checks out this repository.
func checkoutFolders(it *surface.Item) []string {
	job := it.In("job")
	return surface.DeriveFrom(it, job.Value(), func(*tree.Node) (folders checkouts) {
		seen := map[string]bool{".": true}
		job.Walk(func(step *surface.Item) {
			if step.Unit() != "step" || !strings.Contains(strings.ToLower(step.Text("uses")), "/checkout@") {
				return
			}
			repository, folder := step.Text("with", "repository"), path.Clean(inWorkspace(step.Text("with", "path")))
			if (repository == "" || strings.Contains(repository, "${{")) && !seen[folder] {
				seen[folder], folders = true, append(folders, folder)
			}
		})
		return slices.Clip(folders)
	})
}

// inWorkspace drops the workspace from the start of a path.
func inWorkspace(name string) string {
	start, rest, _ := strings.Cut(name, "/")
	if strings.HasPrefix(start, "$") && strings.Contains(strings.ToLower(start), "workspace") {
		return rest
	}
	return name
}

// jobVars are the variables that the steps of a job, or of an action, share.
type jobVars map[string][]string

// stepVars is the Vars of workflows and local actions. An inner env hides an outer one.
func stepVars(file string, it *surface.Item) map[string][]string {
	root := it.Root()
	vars := surface.DeriveFrom(it, it.In("job").Value(), func(job *tree.Node) jobVars {
		vars := MatrixValues(job)
		for _, inputs := range []*tree.Node{root.Get("inputs"), root.Get("on", "workflow_call", "inputs"), root.Get("on", "workflow_dispatch", "inputs")} {
			for _, input := range inputs.Fields() {
				if value := input.Value("default"); value != "" {
					vars["inputs."+input.Key] = append(vars["inputs."+input.Key], value)
				}
			}
		}
		setVariables(vars, root.Get("env"))
		setVariables(vars, job.Get("env"))
		return vars
	})
	env, isAction := it.In("step").Get("env"), root.Get("runs") != nil
	own := computedPaths(vars, slices.Concat([]string{it.Node.Text}, env.Strings(), it.In("job").Get("env").Strings()))
	if env == nil && !isAction && len(own) == 0 {
		return vars
	}
	if isAction {
		folder := []string{path.Join(shellcmd.Top, path.Dir(file))}
		own["github.action_path"], own["GITHUB_ACTION_PATH"] = folder, folder
	}
	maps.Copy(own, vars)
	setVariables(own, env)
	return own
}

// computedPaths returns, by its source, each expression in the texts that chooses or puts together a path.
func computedPaths(vars map[string][]string, texts []string) map[string][]string {
	paths := map[string][]string{}
	for _, text := range texts {
		if !strings.Contains(text, "${{") || !clue.HasAny(text, "|| && format(") {
			continue
		}
		for _, part := range expression.Parse(text) {
			if !part.IsExpression || !clue.HasAny(part.Source, "|| && format(") {
				continue
			}
			values := expression.Text{part}.Values(func(name string) []string { return vars[name] })
			values = slices.DeleteFunc(values, func(value string) bool {
				first, _, _ := strings.Cut(value, " ")
				return !shellcmd.MayBeRun(first)
			})
			for i, value := range values {
				values[i] = strings.ReplaceAll(value, expression.Any, shellcmd.Unknown)
			}
			if len(values) > 0 {
				paths[strings.TrimSpace(part.Source)] = append(values, shellcmd.Unknown)
			}
		}
	}
	return paths
}

func setVariables(vars map[string][]string, env *tree.Node) {
	for _, variable := range env.Fields() {
		vars[variable.Key] = []string{variable.Text}
	}
}

// MatrixValues returns what each expression such as matrix.os or matrix.target.script may be in a job.
func MatrixValues(job *tree.Node) map[string][]string {
	values, seen := map[string][]string{}, map[[2]string]bool{}
	var add func(name string, node *tree.Node)
	add = func(name string, node *tree.Node) {
		for _, value := range node.Items() {
			if entry := [2]string{name, value.Text}; value.Kind != tree.Map && !seen[entry] {
				seen[entry], values[name] = true, append(values[name], value.Text)
			}
			for _, field := range value.Fields() {
				add(name+"."+field.Key, field)
			}
		}
	}
	for _, axis := range job.Get("strategy", "matrix").Fields() {
		if axis.Key == "include" {
			add("matrix", axis)
		} else if axis.Key != "exclude" {
			add("matrix."+axis.Key, axis)
		}
	}
	return values
}

// isPOSIXStep reports whether a step's script is known to be read by a POSIX shell.
func isPOSIXStep(it *surface.Item) bool {
	if shell := runSetting(it, "shell"); shell != "" {
		return posixShellLine().MatchString(shell)
	}
	return bool(surface.DeriveFrom(it, it.In("job").Value(), runsOnPOSIX))
}

type posixJob bool

func runsOnPOSIX(job *tree.Node) posixJob {
	labels := job.Get("runs-on").Strings()
	if len(labels) == 1 && strings.HasPrefix(labels[0], "${{") {
		matrix := MatrixValues(job)
		// An axis or an include that is itself an expression may add any runner.
		runners := expression.Parse(labels[0]).Values(func(path string) []string { return matrix[path] })
		if matrix["matrix"] == nil && !slices.ContainsFunc(runners, func(runner string) bool { return strings.Contains(runner, expression.Any) }) {
			return posixJob(!slices.ContainsFunc(runners, func(runner string) bool { return !isPOSIXRunner(runner) }))
		}
	}
	return posixJob(job.Get("container") != nil || isPOSIXRunner(strings.Join(labels, " ")))
}

func isPOSIXRunner(labels string) bool {
	labels = strings.ToLower(labels)
	names := func(system string) bool { return strings.Contains(labels, system) }
	return slices.ContainsFunc([]string{"ubuntu", "linux", "macos"}, names) && !names("${{") && !otherShellHint().MatchString(labels)
}
