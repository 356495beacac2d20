package reach

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// An entryPoint is a program that installing one of the repository's packages puts on PATH.
type entryPoint struct {
	language *imports.Language
	// module is a path from the package's folder, or a module of Python.
	folder, module string
}

// startEntryPoint follows a program that the repository's own packages may provide, up to the product.
func (w *walker) startEntryPoint(from trail, c *command.Call) {
	if c.Program != program.Of("") {
		return
	}
	if w.entryPoints == nil {
		w.listEntryPoints()
	}
	for _, e := range w.entryPoints[c.Name] {
		im := w.namedImporter(from, e.language, e.folder, c.Dir())
		w.deeper(from, intoCode, func() {
			if e.language == imports.Python {
				im.search(im.folder)
				im.search(im.folder + "/src")
				im.pythonModule(e.module)
			} else if im.complete(im.folder, e.module); path.Ext(e.module) == "" {
				im.importFile(im.folder, e.module)
			}
		})
	}
}

func (w *walker) listEntryPoints() {
	w.entryPoints = map[string][]entryPoint{}
	for _, found := range w.inventory {
		folder, manifest := files.Dir(found.Path), path.Base(found.Path)
		if manifest != "package.json" && manifest != "pyproject.toml" ||
			slices.ContainsFunc(strings.Split(folder, "/"), func(name string) bool { return clue.Among(name, testFolders) }) {
			continue
		}
		add := func(language *imports.Language, name, module string) {
			if name = program.Name(name); module != "" && w.spend(1) {
				w.entryPoints[name] = append(w.entryPoints[name], entryPoint{language, folder, module})
			}
		}
		if manifest == "package.json" {
			fields := w.packageFields(found.Path)
			add(imports.JavaScript, fields.Value("name"), fields.Value("bin"))
			for _, bin := range fields.Get("bin").Fields() {
				add(imports.JavaScript, bin.Key, bin.Text)
			}
			continue
		}
		project := w.data(found.Path)
		for _, script := range append(pythonScripts(project), project.Get("project", "gui-scripts").Fields()...) {
			// Poetry also takes a table.
			module, _, _ := strings.Cut(cmp.Or(script.Text, script.Value("reference"), script.Value("callable")), ":")
			add(imports.Python, script.Key, strings.TrimSpace(module))
		}
	}
}

// pythonScripts returns the programs that a pyproject.toml declares.
func pythonScripts(pyproject *tree.Node) []*tree.Node {
	return slices.Concat(pyproject.Get("project", "scripts").Fields(), pyproject.Get("tool", "poetry", "scripts").Fields())
}
