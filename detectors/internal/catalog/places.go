package catalog

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Shared values for Dir, Vars, Names and Mentions, which say where a command runs and what a path means.

// OpenedFolder returns the folder that a person opens for a file to take effect: the one that has
// the file's dot-folder, or else the file.
func OpenedFolder(file string) string {
	folder := path.Dir(file)
	for at := folder; at != "." && at != "/"; at = path.Dir(at) {
		if strings.HasPrefix(path.Base(at), ".") {
			return path.Dir(at)
		}
	}
	return folder
}

// fromOpenedFolder resolves a path that may instead start with a variable for that folder.
func fromOpenedFolder(file, name string) string {
	if strings.HasPrefix(name, "$") || strings.HasPrefix(name, "{") || path.IsAbs(name) {
		return name
	}
	return path.Join(OpenedFolder(file), name)
}

// inFolder joins a path to a folder, unless it starts with a variable, which is taken to be absolute.
func inFolder(folder, name string) string {
	if strings.HasPrefix(name, "$") {
		return name
	}
	return path.Join(folder, name)
}

// besideFile is the Names of a path that starts at its own file's folder.
func besideFile(file string, item *surface.Item) []string {
	return []string{path.Join(path.Dir(file), item.Node.Text)}
}

// fromTop is the Names of a path that starts at the top of the repository, with or without a slash.
func fromTop(_ string, it *surface.Item) []string {
	return []string{strings.TrimLeft(it.Node.Text, "/")}
}

// inNearestFolder is a Dir for a working folder that any map around a command may set, the nearest
// one winning. Each setting is keys joined by "/".
func inNearestFolder(settings ...string) func(string, *surface.Item) []string {
	return func(file string, item *surface.Item) []string {
		for ; item != nil; item = item.Parent {
			for _, setting := range settings {
				if folder := item.Text(strings.Split(setting, "/")...); folder != "" {
					return []string{fromOpenedFolder(file, folder)}
				}
			}
		}
		return []string{OpenedFolder(file)}
	}
}

// nearestEnvironment is a Vars for an environment that any map around a command may add to.
func nearestEnvironment(keys ...string) func(string, *surface.Item) map[string][]string {
	return func(_ string, item *surface.Item) map[string][]string {
		vars := map[string][]string{}
		for ; item != nil; item = item.Parent {
			for _, variable := range item.Get(keys...).Fields() {
				vars[variable.Key] = append(vars[variable.Key], variable.Text)
			}
		}
		return vars
	}
}

// enclosing returns the maps around an item, innermost first.
func enclosing(it *surface.Item) []*surface.Item {
	var owners []*surface.Item
	for it = it.Parent; it != nil; it = it.Parent {
		if it.Node.Kind == tree.Map {
			owners = append(owners, it)
		}
	}
	return owners
}

// nearestFolder returns the innermost setting of one of keys around an item, and the map that has it.
func nearestFolder(it *surface.Item, keys ...string) (string, *surface.Item) {
	for _, owner := range enclosing(it) {
		for _, key := range keys {
			if folder := owner.Text(key); folder != "" {
				return folder, owner
			}
		}
	}
	return "", nil
}

// nodeModuleFiles returns the files that Node may load for a path.
func nodeModuleFiles(name string) []string {
	if path.Ext(name) != "" {
		return []string{name}
	}
	return []string{name + ".js", name + ".cjs", name + "/index.js", name + "/index.mjs", name + "/index.ts"}
}

// besideSelf starts the path of a Mention that is relative to its own file.
const besideSelf = "${0%/*}/"

// withMentions sets the Mentions of a surface whose files load more of their own kind.
func withMentions(find func(text string, as *surface.Surface) []surface.Mention, s *surface.Surface) *surface.Surface {
	s.Mentions = func(text string) []surface.Mention { return find(text, s) }
	return s
}
