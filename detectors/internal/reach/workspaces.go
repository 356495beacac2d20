package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A workspace is the packages of a monorepo.
type workspace struct {
	folder string
	// selectable has the manifests by each name that a filter may pick them by: a package's own,
	// without its scope, and its folder with each start and end of that. names is in the order met.
	selectable map[string][]string
	names      []string
}

// workspaceScript reaches a script in each package of a monorepo that a selector may pick.
func (w *walker) workspaceScript(from trail, runner, dir string, selectors []string, script string) {
	for _, folder := range w.folders(from, dir) {
		ws := w.workspace(folder)
		for _, selector := range selectors {
			// One that follows dependencies or history may pick any.
			if strings.ContainsAny(selector, "[!{"+command.Unknown) || strings.Contains(selector, "...") {
				selector = "*"
			}
			selector = strings.Trim(strings.TrimPrefix(command.Pattern(selector), "."), "/")
			from, isNew := w.enter(from, visit{catalog.NpmScripts, ws.folder + "/*", script, selector}, "")
			if !isNew {
				continue
			}
			var manifests []string
			for _, name := range w.named(selector, true, ws.names) {
				manifests = append(manifests, ws.selectable[name]...)
			}
			slices.Sort(manifests)
			for _, manifest := range slices.Compact(manifests) {
				if w.spend(1) {
					w.packageScript(from, runner, manifest, script)
				}
			}
		}
	}
}

var (
	workspaceJSON = &surface.Surface{Format: tree.JSON, Keys: []surface.Key{{Match: "workspaces packages", Role: surface.Controls}}}
	workspaceYAML = &surface.Surface{Format: tree.YAML, Keys: []surface.Key{{Match: "packages", Role: surface.Controls}}}
)

// workspace returns the monorepo that a folder is in. With none declared, that is the whole tree.
func (w *walker) workspace(folder string) *workspace {
	ws := w.workspaces[folder]
	if ws != nil {
		return ws
	}
	listed := slices.Concat(
		w.read(workspaceJSON, files.Join(folder, "package.json")).Value().Get("workspaces").Strings(),
		w.read(workspaceYAML, files.Join(folder, "pnpm-workspace.yaml")).Value().Get("packages").Strings(),
		w.read(workspaceJSON, files.Join(folder, "lerna.json")).Value().Get("packages").Strings(),
	)
	if len(listed) == 0 && folder != "" {
		ws = w.workspace(files.Dir(folder))
	} else {
		ws = w.listPackages(folder, listed)
	}
	w.workspaces[folder] = ws
	return ws
}

func (w *walker) listPackages(folder string, listed []string) *workspace {
	var patterns []glob.Pattern
	exact := map[string]bool{}
	for _, entry := range listed {
		for _, pattern := range withWildcards(path.Join(folder, entry, "package.json")) {
			if exact[files.Fold(pattern)] = true; isPattern(pattern) {
				patterns = append(patterns, strings.Split(files.Fold(pattern), "/"))
			}
		}
	}
	ws := &workspace{folder: folder, selectable: map[string][]string{}}
	if !w.spend(len(w.inventory) * (1 + len(patterns)) / matchesPerStep) {
		return ws
	}
	for _, found := range w.inventory {
		if path.Base(found.Path) != "package.json" {
			continue
		}
		if folded := files.Fold(found.Path); len(exact) > 0 && !exact[folded] && !glob.Any(patterns, strings.Split(folded, "/")) {
			continue
		}
		name, home := w.npmPackage(found.Path).name, files.Dir(found.Path)
		names := []string{name, path.Base(name), home}
		for i := range len(home) {
			if home[i] == '/' {
				names = append(names, home[:i], home[i+1:])
			}
		}
		w.spend(len(names))
		for _, name := range names {
			if ws.selectable[name] == nil {
				ws.names = append(ws.names, name)
			}
			ws.selectable[name] = append(ws.selectable[name], found.Path)
		}
	}
	return ws
}
