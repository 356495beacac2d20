package reach

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const nxBuiltIns = "add connect daemon format format:check format:write g generate graph init list migrate release repair report reset show sync sync:check"

// nx follows run, run-many, affected, and a target that is given first.
func (w *walker) nx(from trail, c *command.Call) {
	if at := slices.Index(c.Args, "--"); at >= 0 && clue.Among(c.Args[0], "exec record") {
		w.start(from, c, c.Args[at+1:]...)
		return
	}
	// These flags take every word up to the next flag.
	var operands, targets, projects, ignored []string
	list := &operands
	for _, word := range c.Args {
		if strings.HasPrefix(word, "-") {
			var flag string
			switch flag, word, _ = strings.Cut(word, "="); {
			case clue.Among(flag, "-t --target --targets"):
				list = &targets
			case clue.Among(flag, "-p --project --projects"):
				list = &projects
			case len(operands) > 0:
				list = &ignored
			}
		}
		*list = append(*list, strings.FieldsFunc(word, func(r rune) bool { return r == ',' || r == ' ' })...)
	}
	switch {
	case len(operands) > 0 && operands[0] == "release" && isChosen(operands, "", "changelog plan plan:check"):
		// Images are built before they are given a version, unless nx.json names another command for that.
		targets = []string{"nx-release-publish", "docker:build"}
	case len(operands) == 0 || clue.Among(operands[0], nxBuiltIns):
		return
	case clue.Among(operands[0], "run-many affected"):
	case strings.HasPrefix(operands[0], "affected:"):
		targets = append(targets, operands[0][len("affected:"):])
	case operands[0] == "run" && len(operands) > 1:
		if project, target, ok := strings.Cut(operands[1], ":"); ok {
			// What follows a second colon is a configuration, or more of the name.
			short, _, _ := strings.Cut(target, ":")
			projects, targets = append(projects, project), append(targets, target, short)
		} else {
			targets = append(targets, project)
		}
	default:
		targets, projects = append(targets, operands[0]), append(projects, operands[1:min(2, len(operands))]...)
	}
	if len(projects) == 0 {
		projects = []string{"*"}
	}
	for _, folder := range w.folders(from, c.Dir()) {
		root := w.manifestFolder(folder, "nx.json")
		for _, target := range targets {
			for _, project := range projects {
				w.nxTargets(from, root, command.Pattern(project), command.Pattern(target))
			}
		}
	}
}

// nxProjects returns the folders of a workspace's projects by name.
func (w *walker) nxProjects(root string) *workspace {
	key := files.Join(root, "nx.json")
	if w.workspaces[key] != nil {
		return w.workspaces[key]
	}
	ws, packages := &workspace{folder: root, selectable: map[string][]string{}}, w.workspace(root)
	add := func(name, manifest string) {
		if w.spend(1); ws.selectable[name] == nil {
			ws.names = append(ws.names, name)
		}
		ws.selectable[name] = append(ws.selectable[name], files.Dir(manifest))
	}
	for _, name := range packages.names {
		for _, manifest := range packages.selectable[name] {
			add(name, manifest)
		}
	}
	for _, file := range w.matching(files.Join(root, "**/project.json")) {
		add(cmp.Or(w.read(projectName, file).Value().Value("name"), path.Base(files.Dir(file))), file)
	}
	w.workspaces[key] = ws
	return ws
}

var projectName = &surface.Surface{Format: tree.JSON, Keys: []surface.Key{{Match: "name", Role: surface.Controls}}}

// nxTargets reaches a target in the projects that a selector picks. One that names none, such as a tag, may pick any.
func (w *walker) nxTargets(from trail, root, selector, target string) {
	w.once(from, visit{catalog.NxTargets, root, "nx " + target, selector}, "", func(from trail) {
		ws := w.nxProjects(root)
		names := w.named(selector, ws.selectable[selector] != nil, ws.names)
		if len(names) == 0 {
			names = ws.names
		}
		for _, name := range names {
			for _, project := range ws.selectable[name] {
				if w.spend(1) {
					w.nxTarget(from, root, project, target)
				}
			}
		}
	})
}

func (w *walker) nxTarget(from trail, root, project, target string) {
	w.once(from, visit{catalog.NxTargets, project, target, root}, "", func(from trail) {
		manifest := files.Join(project, "package.json")
		hasScript := w.packageScript(from, "nx", manifest, target)
		from.node = w.add(from.node, "nx "+target)
		for _, place := range [][2]string{{files.Join(project, "project.json"), "targets"}, {manifest, "nx/targets"}, {files.Join(root, "nx.json"), "targetDefaults"}} {
			from.file = place[0]
			w.mark(from, from.file, catalog.NxTargets, place[1]+"/"+target)
			definitions := w.read(catalog.NxTargets, from.file).Value().Get(strings.Split(place[1], "/")...).Fields()
			w.spend(len(definitions) / matchesPerStep)
			for _, definition := range definitions {
				if glob.Name(target, definition.Key) {
					w.nxDefinition(from, root, project, definition)
				}
			}
		}
		if target != "build" || hasScript {
			return
		}
		// Plugins infer this target from a bundler's config.
		w.read(nxPlugins, from.file).Value().Get("plugins").Walk(func(n *tree.Node) { w.nxTool(from, project, n.Text) })
	})
}

var nxPlugins = &surface.Surface{Format: tree.JSON, Keys: []surface.Key{{Match: "plugins", Role: surface.Controls}}}

// nxTool starts the tool that a plugin or an executor is named after, as in @nx/vite:build.
func (w *walker) nxTool(from trail, project, name string) {
	if rest, ok := strings.CutPrefix(name, "@nx/"); ok && !strings.HasSuffix(name, ":test") {
		if name = rest[:strings.IndexAny(rest+":", ":/")]; toolsByName()[name] != nil {
			w.run(from, name+" build", command.POSIX, command.Start{Dir: absolute(project)})
		}
	}
}

// nxExecutor reaches an executor of the workspace's own, which is named after its package or its folder.
func (w *walker) nxExecutor(from trail, root, executor string) {
	plugin, name, ok := strings.Cut(executor, ":")
	if !ok || plugin == "nx" || strings.HasPrefix(plugin, "@nx/") {
		return
	}
	folders := w.nxProjects(root).selectable[plugin]
	if strings.HasPrefix(plugin, ".") {
		folders = w.candidates(from, absolute(root), plugin)
	}
	for _, source := range w.data(files.Join(root, "tsconfig.base.json")).Get("compilerOptions", "paths", plugin).Strings() {
		folders = append(slices.Clip(folders), w.manifestFolder(path.Join(root, source), "package.json"))
	}
	for _, folder := range folders {
		for _, list := range w.candidates(from, absolute(folder), w.packageFields(files.Join(folder, "package.json")).Value("executors")) {
			im := w.namedImporter(from, imports.JavaScript, files.Dir(list), absolute(root))
			im.isInline = true
			for _, key := range []string{"implementation", "batchImplementation"} {
				w.mark(from, list, catalog.Loaded(list), "executors/"+name+"/"+key)
				if module, _, _ := strings.Cut(w.data(list).Value("executors", name, key), "#"); module != "" {
					im.complete(im.folder, module)
				}
			}
		}
	}
}

func (w *walker) nxDefinition(from trail, root, project string, definition *tree.Node) {
	places := strings.NewReplacer("{workspaceRoot}", ".", "{projectRoot}", "."+strings.TrimPrefix(absolute(project), absolute(root)))
	start := command.Start{Dir: command.Absolute(absolute(root), places.Replace(definition.Value("options", "cwd")))}
	w.nxTool(from, project, definition.Value("executor"))
	w.nxExecutor(from, root, definition.Value("executor"))
	definition.Walk(func(n *tree.Node) {
		for _, value := range n.Items() {
			switch text := places.Replace(value.Text); {
			case !w.spend(1) || value.Kind != tree.String:
			case n.Key == "command" || n.Key == "commands":
				w.runValue(from, text, start, nil)
			case n.Key == "script":
				w.packageScript(from, "nx", files.Join(project, "package.json"), text)
			case clue.Among(n.Key, "webpackConfig rollupConfig configFile esbuildConfig") && isScriptName(text):
				w.deeper(from, intoTools, func() { w.open(from, absolute(root), text, catalog.Script) })
			}
		}
	})
	for _, need := range definition.Get("dependsOn").Items() {
		name, inOthers := strings.CutPrefix(cmp.Or(need.Text, need.Value("target")), "^")
		if inOthers || need.Get("projects") != nil || need.Get("dependencies") != nil {
			w.nxTargets(from, root, "*", name)
		} else if other, target, ok := strings.Cut(name, ":"); ok && w.nxProjects(root).selectable[other] != nil {
			w.nxTargets(from, root, other, target)
		} else {
			w.nxTarget(from, root, project, name)
		}
	}
}
