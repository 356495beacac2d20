package gain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/expression"
	"github.com/holdgate/holdgate/detectors/internal/lockfile"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// The ways in which files spell outside code, for the table in outside.go.

var login = clue.Pattern(`://[^/\s]*@`)

// withoutLogin takes the user and password out of an address while it is whole. A part of it could no longer be masked.
func withoutLogin(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return login().ReplaceAllLiteralString(text, "://")
}

// cutLast parts a name from the version after its last separator. A separator at the start belongs to the name.
func cutLast(sort surface.Sort, text, separator string) []Outside {
	text = withoutLogin(text)
	if at := strings.LastIndex(text, separator); at > 0 {
		return []Outside{{sort, text[:at], text[at+len(separator):]}}
	}
	return []Outside{{sort, text, ""}}
}

// packageNamed reads name@version, or Python's name==version.
func packageNamed(sort surface.Sort, text string) []Outside {
	return cutLast(sort, strings.Replace(text, "==", "@", 1), "@")
}

func used(it *surface.Item) []Outside {
	uses := strings.TrimSpace(it.Node.Text)
	if name, isImage := strings.CutPrefix(uses, "docker://"); isImage {
		return imageNamed(name)
	}
	if catalog.LocalActionFolder(uses) != "" || it.Node.Key == "image" {
		return nil
	}
	return cutLast(surface.Action, uses, "@")
}

func image(it *surface.Item) (found []Outside) {
	for _, text := range literalValues(it.Node.Text) {
		found = append(found, imageNamed(text)...)
	}
	return found
}

// literalValues returns what a value may come to, but for what is wholly computed.
func literalValues(text string) []string {
	values := expression.Parse(text).Values(func(string) []string { return nil })
	return slices.DeleteFunc(values, func(value string) bool { return strings.Trim(value, expression.Any+"/:@") == "" })
}

func imageNamed(text string) []Outside {
	name, _, _ := strings.Cut(text, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name = name[:colon]
	}
	return []Outside{{surface.Image, name, strings.TrimLeft(text[len(name):], ":@")}}
}

// matrixImage reads a value of a matrix from which the job's container, or a service, takes its image.
func matrixImage(it *surface.Item) (found []Outside) {
	job, key := it.In("job"), "."+strings.ToLower(lastKey(it))
	if len(it.Kids) > 0 || job == nil {
		return nil
	}
	for _, owner := range append([]*tree.Node{job.Get("container")}, job.Get("services").Fields()...) {
		isUsed := false
		values := expression.Parse(cmp.Or(owner.Value("image"), owner.Value())).Values(func(path string) []string {
			if !strings.HasPrefix(path, "matrix.") || !strings.HasSuffix(path, key) && key != ".image" {
				return nil
			}
			isUsed = true
			return []string{it.Node.Text}
		})
		for _, value := range values {
			if isUsed {
				found = append(found, imageNamed(value)...)
			}
		}
	}
	return found
}

func checkedOut(it *surface.Item) (found []Outside) {
	if ref := it.Parent.Text("ref"); it.Parent.Get("repository") == nil && isCommit(ref) {
		// GitHub serves a fork's commit under this repository's name too.
		return []Outside{{toolchain, "ref", ref}}
	}
	for _, name := range literalValues(it.Parent.Text("repository")) {
		if strings.Contains(strings.ToLower(it.In("step").Text("uses")), "checkout") && !strings.Contains(name, expression.Any) {
			found = append(found, Outside{surface.Source, name, it.Parent.Text("ref")})
		}
	}
	return found
}

func toolVersion(it *surface.Item) []Outside {
	if len(it.Kids) > 0 {
		return nil
	}
	return []Outside{{toolchain, lastKey(it), it.Node.Text}}
}

// versionAxes has the keys of a matrix that a job's steps take as a toolchain's version, in lower case.
type versionAxes map[string]bool

// matrixVersion reads a value of one of those.
func matrixVersion(it *surface.Item) []Outside {
	job := it.In("job")
	if job == nil || !surface.DeriveFrom(job, job.Node, versionAxesOf)[strings.ToLower(lastKey(it))] {
		return nil
	}
	return toolVersion(it)
}

func versionAxesOf(job *tree.Node) versionAxes {
	axes := versionAxes{}
	for _, step := range job.Get("steps").Items() {
		for _, in := range step.Get("with").Fields() {
			axis, ok := strings.CutPrefix(strings.ToLower(strings.Trim(in.Text, "${} ")), "matrix.")
			axes[axis] = axes[axis] || ok && (strings.HasSuffix(in.Key, "version") || in.Key == "toolchain")
		}
	}
	return axes
}

func machine(it *surface.Item) []Outside { return cutLast(toolchain, it.Node.Text, "-") }

func registryPackage(it *surface.Item) []Outside {
	if strings.Contains(it.Node.Text, "://") {
		return source(it)
	}
	return packageNamed(toolchain, it.Node.Text)
}

// beside reads a name and a version that are two entries of one map.
func beside(sort surface.Sort, nameKey, versionKey string) func(*surface.Item) []Outside {
	return func(it *surface.Item) []Outside {
		name := it.Parent.Text(nameKey)
		if name == "local" || name == "meta" || name == "builtin" {
			return nil
		}
		return []Outside{{sort, withoutScheme(name), it.Parent.Text(versionKey)}}
	}
}

func withoutScheme(address string) string {
	if _, rest, ok := strings.Cut(withoutLogin(address), "://"); ok {
		address = rest
	}
	return strings.TrimSuffix(strings.TrimSuffix(address, "/"), ".git")
}

// versioned reads a value that is a name and a version, or a key that is, over its settings.
func versioned(sort surface.Sort, separator string) func(*surface.Item) []Outside {
	return func(it *surface.Item) []Outside {
		if strings.Contains(it.Node.Key, separator) || it.Node.Kind == tree.Map && it.Node.Key != "" && it.Parent.Node.Key != "orbs" {
			return cutLast(sort, it.Node.Key, separator)
		}
		return cutLast(sort, it.Node.Text, separator)
	}
}

func feature(it *surface.Item) []Outside {
	found := imageNamed(it.Node.Key)
	found[0].Sort = surface.Plugin
	return found
}

func keyAlone(it *surface.Item) []Outside {
	if it.Node.Text == "false" {
		return nil
	}
	return []Outside{{surface.Plugin, it.Node.Key, ""}}
}

// server names an MCP server by its address, or by the package or the program that it starts.
func server(it *surface.Item) []Outside {
	owner := it.Parent
	if it.Node.Key == "" {
		return nil
	}
	if address := cmp.Or(owner.Text("url"), owner.Text("serverUrl"), owner.Text("httpUrl")); address != "" {
		return []Outside{{surface.Server, withoutScheme(address), ""}}
	}
	words := slices.Concat(owner.Get("command").Strings(), owner.Get("args").Strings())
	if len(words) > 0 && words[0] == "docker" {
		if at := slices.IndexFunc(words, func(word string) bool { return imageName().MatchString(word) }); at > 0 {
			found := imageNamed(words[at])
			found[0].Sort = surface.Server
			return found
		}
	}
	for _, word := range words {
		if word = strings.TrimPrefix(strings.TrimPrefix(word, "--package="), "--from="); !clue.Among(word, "npx bunx uvx pnpm yarn npm dlx exec pipx run uv tool node python python3 sh bash cmd /c") && !strings.HasPrefix(word, "-") {
			return packageNamed(surface.Server, word)
		}
	}
	return nil
}

var imageName = clue.Pattern(`^[\w.-]+(?:/[\w.-]+)+(?::[\w.-]+)?(?:@sha256:\w+)?$`)

func remote(it *surface.Item) []Outside {
	if !strings.Contains(it.Node.Text, "://") && !strings.HasPrefix(it.Node.Text, "git@") {
		return nil
	}
	return []Outside{{surface.Source, withoutScheme(it.Node.Text), ""}}
}

// source reads a package that comes from an address, whose ref may stand beside it.
func source(it *surface.Item) []Outside {
	if len(it.Kids) > 0 || it.Parent == nil || it.Node.Kind != tree.String || it.Node.Key == "path" {
		return nil
	}
	if section := it.Parent.Node.Key; section == lockfile.Registries || section == lockfile.CodeHosts {
		return []Outside{{surface.Source, withoutScheme(it.Node.Key), ""}}
	}
	ref := cmp.Or(it.Parent.Text("rev"), it.Parent.Text("tag"), it.Parent.Text("ref"), it.Parent.Text("branch"))
	if address := cmp.Or(it.Parent.Text("git"), it.Parent.Text("url")); ref != "" && address != "" {
		return []Outside{{surface.Source, withoutScheme(address), ref}}
	}
	if address := withoutScheme(it.Node.Text); strings.Contains(address, "#") || !strings.Contains(address, "/") {
		return cutLast(surface.Source, address, "#")
	} else if at := strings.LastIndex(address, "@"); at < strings.Index(address, "/") {
		return []Outside{{surface.Source, address, ""}}
	}
	return cutLast(surface.Source, withoutScheme(it.Node.Text), "@")
}
