package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// startTool follows what a program loads by itself.
func (w *walker) startTool(from trail, c *command.Call) {
	name, args := c.Name, c.Args
	if scope, ok := strings.CutSuffix(c.Words[0].Text, "/cli"); ok && strings.HasPrefix(scope, "@") {
		name = scope[1:]
	}
	switch name {
	case "gradle", "gradlew", "gradlew.bat":
		dir := c.Dir()
		w.deeper(from, intoTools, func() { w.gradle(from, dir, args) })
	case "docker", "podman", "buildah", "nerdctl", "depot", "docker-compose", "podman-compose":
		dir := c.Dir()
		w.deeper(from, intoTools, func() { w.container(from, name, dir, args) })
	case "fly", "flyctl":
		dir := c.Dir()
		w.deeper(from, intoTools, func() { w.flyDeploy(from, dir, args) })
	case "tsc":
		dir := c.Dir()
		w.deeper(from, intoCode, func() { w.compileTools(from, dir, args) })
	default:
		w.startEntryPoint(from, c)
	}
	w.publish(from, c)
	for _, t := range toolsByName()[name] {
		if !isChosen(args, t.only, t.unless) {
			continue
		}
		needs, dir := intoTools, c.Dir()
		if t.isRunner {
			needs = intoCode
		}
		w.deeper(from, needs, func() { w.runTool(from, t, name, dir, args) })
	}
}

// compileTools reaches a TypeScript project among the tools, since it is built so that it can be run.
func (w *walker) compileTools(from trail, dir string, args []string) {
	a := command.AllFlags(args, "-p --project --outDir")
	projects := a.Values("-p --project")
	if a.Has("-b --build") {
		projects = a.Operands
	}
	if len(projects) == 0 {
		projects = []string{"."}
	}
	for _, project := range projects {
		if !strings.HasSuffix(project, ".json") {
			project += "/tsconfig.json"
		}
		for _, config := range w.candidates(from, dir, project) {
			if isTooling(files.Dir(config)) && !a.Has("--noEmit") && (a.Has("--outDir") || w.data(config).Value("compilerOptions", "outDir") != "") {
				w.namedImporter(from, imports.JavaScript, "", dir).enterCode(files.Join(files.Dir(config), "**/*ts"))
			}
		}
	}
}

func (w *walker) runTool(from trail, t *tool, name, dir string, args []string) {
	a := command.AllFlags(args, t.fileFlags+" "+t.dirFlags)
	config := t.config
	for _, file := range a.Values(t.fileFlags) {
		for end := range strings.FieldsSeq(t.ends) {
			w.open(from, a.Dir(dir, t.dirFlags), file+end, catalog.Script)
		}
		// The flag may stand alone, or set one option. A name that is not known may be the usual one.
		if strings.ContainsAny(file, "./") && !strings.HasPrefix(file, "-") && !strings.Contains(file, "=") {
			w.open(from, dir, file, t.surfaceOf(file))
			for _, candidate := range w.candidates(from, dir, file) {
				w.followPlugins(from, candidate)
			}
			if strings.Contains(file, ".") && !strings.Contains(file, command.Unknown) {
				config = ""
			}
		}
	}
	folders := w.folders(from, a.Dir(dir, t.dirFlags))
	if t.inOperand && !a.Has(t.dirFlags) {
		var named []string
		for _, operand := range a.Operands {
			for _, folder := range w.candidates(from, dir, operand) {
				if w.hasConfig(t, folder) {
					named = append(named, folder)
				}
			}
		}
		if named != nil {
			folders = named
		}
	}
	for _, folder := range folders {
		if t.upwards {
			folder = w.manifestFolder(folder, completed(t.config)...)
		}
		w.once(from, visit{path: folder, part: "tool " + name + t.only, context: config + t.also + t.names}, name, func(from trail) {
			for _, file := range completed(config) {
				w.load(from, files.Join(folder, file), t.surfaceOf(file))
				w.followPlugins(from, files.Join(folder, file))
			}
			for _, file := range completed(t.also) {
				if !strings.HasPrefix(file, "**") || w.hasConfig(t, folder) {
					w.loadInBuild(from, folder, files.Join(folder, file))
					w.followPlugins(from, files.Join(folder, file))
				}
			}
		})
	}
}

func (w *walker) hasConfig(t *tool, folder string) bool {
	return w.spend(1) && slices.ContainsFunc(completed(t.config), func(name string) bool { return w.tree.Has(files.Join(folder, name)) })
}

func (t *tool) surfaceOf(file string) *surface.Surface {
	if t.as == nil || isScriptName(file) {
		return catalog.Loaded(file)
	}
	return t.as(file)
}

// completed returns a list's names, with each extension of a module on those that end in a dot.
func completed(list string) (names []string) {
	for name := range strings.FieldsSeq(list) {
		if !strings.HasSuffix(name, ".") {
			names = append(names, name)
			continue
		}
		for extension := range strings.FieldsSeq(moduleExtensions) {
			names = append(names, name+extension)
		}
	}
	return names
}

// followImplied follows what a value starts without spelling out a command.
func (w *walker) followImplied(from trail, s *surface.Surface, item *surface.Item) {
	if item.Node.Kind != tree.String {
		return
	}
	if script := catalog.ImpliedCommand(s, item); script != "" {
		for _, start := range w.startsOf(from, s, item) {
			if item.Node.Key == "uses" {
				// A job's working folder is only that of its scripts.
				start.Dir = command.Top
			}
			w.runValue(from, script, start, nil)
		}
	}
	if folder, ok := catalog.SearchedFolder(s, from.file, item); ok {
		w.shadowingPrograms(from, command.Top, folder)
	}
	if item.Role == surface.Loads && item.Key.Names != nil {
		w.followWorkspaceImage(from, item)
	}
}
