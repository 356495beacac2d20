package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	gitlabPaths        = ".gitlab-ci.{yml,yaml}"
	gitlabIncludeKeys  = "include */trigger/include"
	gitlabSettingKeys  = "{,*/trigger/}include/{rules,inputs} variables */variables"
	gitlabScriptKeys   = "{,*/}{before_,after_,}script */hooks/pre_get_sources_script */run/script"
	gitlabReferenceTag = "!reference"
)

var (
	gitlabRule = pipelineRule("gitlab", "GitLab CI", "GitLab runs this pipeline on each push and merge request, with the project's variables. "+
		"Everything holds except descriptions and the pipeline's name, here and in each local file that `include` or `trigger` names.")
	gitlab = pipeline(gitlabRule, gitlabPaths,
		key{Match: "workflow/name {variables,spec/inputs}/*/description", Role: harmless},
		key{Match: gitlabIncludeKeys, Role: loads, As: surface.SameKind, Names: gitlabIncludes},
		key{Match: gitlabSettingKeys, Role: controls},
		pipelineScript(gitlabScriptKeys),
		key{Match: "*", Role: controls, Unit: "job", If: isGitLabJob},
	)
	// gitlabResolved is the same file with each !reference replaced by what it names, and each job merged with those that it extends.
	gitlabResolved = resolvedGitLab(gitlabPaths, resolvedGitLab("", surface.SameKind))
)

func isGitLabJob(it *surface.Item) bool {
	return it.Node.Kind == tree.Map && !slices.Contains([]string{"", "default", "workflow", "spec", "image", "cache"}, it.Node.Key)
}

func gitlabIncludes(_ string, it *surface.Item) []string {
	if !slices.Contains([]string{"", "include", "local"}, it.Node.Key) || strings.Contains(it.Node.Text, "://") {
		return nil
	}
	return []string{strings.ReplaceAll(strings.TrimLeft(it.Node.Text, "/"), "**.", "**/*.")}
}

// resolvedGitLab declares the top file of a pipeline or, with no paths, a file that another includes.
func resolvedGitLab(paths string, included *surface.Surface) *surface.Surface {
	return &surface.Surface{
		Rule: gitlabRule, Paths: paths, Format: tree.YAML, OnlyFollowed: true, Dir: pipelineDir, Vars: pipelineVars,
		Prepare: func(root *tree.Node) *tree.Node { return resolveReferences(root, paths == "") },
		Keys: []key{
			{Match: gitlabIncludeKeys, Role: loads, As: included, Names: gitlabIncludes},
			{Match: gitlabSettingKeys, Role: harmless},
			{Match: gitlabScriptKeys, Role: command},
		},
	}
}

// resolveReferences returns nothing for a file that stands alone and has no !reference or extends. What may be
// a script for a reference that it cannot resolve becomes the script of a job of its own.
func resolveReferences(root *tree.Node, isIncluded bool) *tree.Node {
	// The jobs come after a document that declares inputs.
	if root.Kind == tree.Stream {
		merged := &tree.Node{Kind: tree.Map, Line: root.Line}
		for _, document := range root.Kids {
			merged.Kids = append(merged.Kids, document.Fields()...)
		}
		root = merged
	}
	r := references{file: (&surface.Surface{Default: controls}).Project(root)}
	var named []*tree.Node
	isComposed := isIncluded
	root.Walk(func(n *tree.Node) {
		isComposed = isComposed || n.Key == "include" || n.Key == "extends"
		if n.Key == gitlabReferenceTag {
			named = append(named, r.lookUp(n.Strings()))
		}
	})
	if len(named) == 0 && !isComposed {
		return &tree.Node{}
	}
	resolved := r.resolve(root, 0)
	var scripts []*tree.Node
	if isIncluded || root.Get("include") != nil || r.lost {
		scripts = gitlabSnippets(resolved)
	}
	if r.cut {
		scripts = append(scripts, named...)
	}
	widened := &tree.Node{Kind: tree.Map, Line: root.Line}
	jobs := newInheritance(resolved)
	for _, job := range resolved.Fields() {
		whole := jobs.merged(job.Key)
		if whole.lacksParent {
			whole.Node, scripts = jobs.laidOver(inUnknownJob, whole.Node), append(scripts, variablesNamingScripts(whole.Node)...)
		}
		widened.Kids = append(widened.Kids, fillGaps(whole.Node))
	}
	seen := map[*tree.Node]bool{nil: true}
	for _, script := range scripts {
		if !seen[script] {
			seen[script] = true
			lines := &tree.Node{Kind: tree.List, Line: script.Line, Key: "script", Kids: []*tree.Node{inAnyFolder}}
			for _, line := range script.Items() {
				if !isPathPattern(line.Text) {
					lines.Kids = append(lines.Kids, line.Named(""))
				}
			}
			widened.Kids = append(widened.Kids, &tree.Node{Kind: tree.Map, Line: script.Line, Key: gitlabReferenceTag, Kids: []*tree.Node{lines}})
		}
	}
	return widened
}

// references resolves those of one file.
type references struct {
	file    *surface.Item
	brought int
	// cut is set once a cap has left a reference unresolved, and lost once it has left one unsearched.
	cut, lost bool
}

// resolve returns a copy of a node. depth counts the references that led to it.
func (r *references) resolve(n *tree.Node, depth int) *tree.Node {
	if depth > 0 {
		r.brought++
	}
	if fields := n.Fields(); len(fields) == 1 && fields[0].Key == gitlabReferenceTag {
		target := r.lookUp(fields[0].Strings())
		if target != nil && depth < limit.ReferenceNesting.Max && r.brought < limit.ReferencedValues.Max {
			return r.resolve(target, depth+1).Named(n.Key)
		}
		r.cut = r.cut || target != nil
		return &tree.Node{Key: n.Key, Line: n.Line}
	}
	if len(n.Kids) == 0 {
		return n
	}
	resolved := &tree.Node{Kind: n.Kind, Key: n.Key, Line: n.Line}
	for _, kid := range n.Kids {
		// GitLab flattens lists, so their commands share one shell.
		if kid = r.resolve(kid, depth); n.Kind == tree.List && kid.Kind == tree.List {
			resolved.Kids = append(resolved.Kids, kid.Kids...)
		} else {
			resolved.Kids = append(resolved.Kids, kid)
		}
	}
	return resolved
}

// lookUp returns what a reference names. GitLab has by then given each job the keys of those that it extends.
func (r *references) lookUp(keys []string) *tree.Node {
	if len(keys) == 0 {
		return nil
	}
	seen := map[string]bool{}
	for jobs := []string{keys[0]}; len(jobs) > 0; {
		job := jobs[len(jobs)-1]
		if jobs = jobs[:len(jobs)-1]; seen[job] {
			continue
		}
		if found := r.file.Get(append([]string{job}, keys[1:]...)...); found != nil {
			return found
		}
		if r.brought >= limit.ReferencedValues.Max {
			r.lost = true
			break
		}
		parents := r.file.Get(job, "extends").Strings()
		seen[job], jobs, r.brought = true, append(jobs, parents...), r.brought+len(parents)
	}
	return nil
}

// inAnyFolder stands for the part of a script that another file has.
var inAnyFolder = &tree.Node{Kind: tree.String, Text: `true || cd "$(another_file)"`}

// fillGaps lets each reference that is left unresolved in a job's scripts change the folder.
func fillGaps(job *tree.Node) *tree.Node {
	for _, key := range []string{"before_script", "script", "after_script"} {
		if script := job.Get(key); script != nil {
			lines := slices.Clone(script.Items())
			for i, line := range lines {
				if line.Kind == tree.Null {
					lines[i] = inAnyFolder
				}
			}
			if script.Kind == tree.Null {
				lines = []*tree.Node{inAnyFolder}
			}
			job = job.Rewrite(key, func(*tree.Node) *tree.Node {
				return &tree.Node{Kind: tree.List, Line: script.Line, Key: key, Kids: lines}
			})
		}
	}
	return job
}

// gitlabSettings are the keywords whose values may name files that do not run. Any other, such as
// "cache", may as well be the author's name for commands, and its own values lead nowhere.
var gitlabSettings = strings.Fields("changes exclude exists files include inputs path paths reports variables")

// gitlabSnippets returns the text that hidden jobs keep under names of the author's own, and their variables
// that name a script. These do nothing where they stand, so they are there for a reference, which may be in any file of the pipeline.
func gitlabSnippets(root *tree.Node) []*tree.Node {
	var snippets []*tree.Node
	var collect func(n *tree.Node)
	collect = func(n *tree.Node) {
		if n.Kind != tree.Map && !slices.ContainsFunc(n.Kids, func(kid *tree.Node) bool { return kid.Kind == tree.Map }) {
			snippets = append(snippets, n)
		}
		for _, field := range n.Fields() {
			if !slices.Contains(gitlabSettings, field.Key) {
				collect(field)
			}
		}
	}
	for _, job := range root.Fields() {
		if strings.HasPrefix(job.Key, ".") {
			collect(job)
			snippets = append(snippets, variablesNamingScripts(job)...)
		}
	}
	return snippets
}

// isPathPattern reports whether an entry of a shared list is for `changes` or the like, and is no command.
func isPathPattern(text string) bool {
	return strings.Contains(text, "*") && !strings.ContainsAny(text, " \n;$") && !strings.HasPrefix(text, "./")
}

func variablesNamingScripts(job *tree.Node) []*tree.Node {
	return slices.DeleteFunc(slices.Clone(job.Get("variables").Fields()), func(variable *tree.Node) bool {
		return !slices.ContainsFunc(strings.Fields(variable.Text), isScriptName)
	})
}
