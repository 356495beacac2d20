package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// How JavaScript, Python and Ruby find a module.

// data returns all of a JSON, YAML or TOML file, or nil.
func (w *walker) data(file string) *tree.Node { return w.read(catalog.Loaded(file), file).Value() }

func (im *importer) scriptModule(name string) {
	name = strings.TrimPrefix(name, "file://")
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "/") || strings.HasPrefix(name, command.Unknown) {
		im.complete(im.folder, name)
		return
	}
	if strings.Contains(name, ":") || im.isInline {
		return
	}
	own := files.Dir(im.from.file)
	project := im.manifestFolder(own, "package.json")
	for configs, i := []string{files.Join(im.manifestFolder(own, "tsconfig.json"), "tsconfig.json")}, 0; i < len(configs) && im.spend(len(configs)); i++ {
		config, folder := im.data(configs[i]), absolute(files.Dir(configs[i]))
		im.aliased(name, command.Absolute(folder, config.Value("compilerOptions", "baseUrl")), config.Get("compilerOptions", "paths"))
		for _, base := range config.Get("extends").Strings() {
			for _, file := range im.candidates(im.from, folder, strings.TrimSuffix(base, ".json")+".json") {
				if !slices.Contains(configs, file) {
					configs = append(configs, file)
				}
			}
		}
	}
	im.aliased(name, absolute(project), im.data(files.Join(project, "package.json")).Get("imports"))
	im.importMap(name, im.manifestFolder(own, "deno.json", "deno.jsonc"))

	parts := strings.SplitN(name, "/", 3)
	packageName := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		packageName += "/" + parts[1]
	}
	// A folder of the same name nearer to the file stands in for the installed package.
	for at := own; at != "" && !im.tree.Has(files.Join(at, "package.json")); at = files.Dir(at) {
		im.mark(im.from, files.Join(at, "node_modules/"+packageName+"/**/*js"), catalog.Script, "")
	}
	if ws := im.workspace(project); ws.folder != project || project == "" && im.tree.Has("package.json") {
		for _, manifest := range ws.selectable[packageName] {
			im.workspacePackage(manifest, packageName, "."+name[len(packageName):])
		}
	}
}

// importMap imports what the config of Deno in a folder makes of a name, in any scope.
func (im *importer) importMap(name, folder string) {
	configs := []string{files.Join(folder, "deno.json"), files.Join(folder, "deno.jsonc")}
	for _, config := range configs {
		configs = append(configs, im.candidates(im.from, absolute(folder), im.data(config).Value("importMap"))...)
	}
	for _, config := range configs {
		if fields := im.data(config); fields != nil {
			for _, aliases := range append([]*tree.Node{fields.Get("imports")}, fields.Get("scopes").Fields()...) {
				im.aliased(name, absolute(files.Dir(config)), aliases)
			}
		}
	}
}

// workspacePackage imports a part, such as "." or "./cli", of a package that the repository has.
func (im *importer) workspacePackage(manifest, name, part string) {
	fields, folder := im.data(manifest), absolute(files.Dir(manifest))
	if !im.spend(1) || fields.Value("name") != name {
		return
	}
	im.complete(folder, part)
	im.aliased(part, folder, fields.Get("exports"))
	if part == "." {
		for _, main := range slices.Concat(fields.Get("main").Strings(), fields.Get("exports", "import").Strings(), []string{fields.Value("exports")}) {
			im.complete(folder, main)
		}
	}
}

// aliased imports what a map of patterns, each with at most one star or a last slash, makes of a name.
func (im *importer) aliased(name, dir string, aliases *tree.Node) {
	im.spend(len(aliases.Fields()) / matchesPerStep)
	for _, alias := range aliases.Fields() {
		prefix, suffix, hasStar := strings.Cut(alias.Key, "*")
		rest, starts := strings.CutPrefix(name, prefix)
		isFolder := !hasStar && strings.HasSuffix(prefix, "/")
		if star, ends := strings.CutSuffix(rest, suffix); starts && ends && (hasStar || isFolder || star == "") {
			for _, target := range alias.Strings() {
				if isFolder {
					target += "*"
				}
				im.complete(dir, strings.Replace(target, "*", star, 1))
			}
		}
	}
}

// pythonModule imports a module, and each package on the way to it. A file that would shadow it counts too.
func (im *importer) pythonModule(name string) {
	dotted := strings.TrimLeft(name, ".")
	if ups := len(name) - len(dotted); ups > 0 {
		folder := command.Absolute(im.folder, strings.Repeat("../", ups-1))
		im.importFile(folder, "__init__.py")
		im.pythonParts(folder, dotted)
		return
	}
	if name == "sys" || name == "builtins" {
		return
	}
	for _, folder := range im.searched {
		im.pythonParts(folder, name)
	}
	// An installed project adds its folders, after the standard library.
	project := absolute(im.manifestFolder(files.Dir(im.from.file), "pyproject.toml", "setup.py"))
	first, _, _ := strings.Cut(name, ".")
	for _, folder := range slices.Compact([]string{project, command.Top}) {
		for _, folder := range []string{folder, folder + "/src"} {
			if im.hasFolder(folder, first) {
				im.pythonParts(folder, name)
			}
		}
	}
}

func (im *importer) pythonParts(folder, dotted string) {
	for part := range strings.FieldsFuncSeq(dotted, func(r rune) bool { return r == '.' }) {
		im.importFile(folder, part+".py")
		if im.importFile(folder, part+"/__init__.py"); !im.hasFolder(folder, part) {
			return
		}
		folder = command.Absolute(folder, part)
	}
}

// pythonMain follows python -m. The module itself is named, and the packages on the way are imported.
func (im *importer) pythonMain(name string) {
	for _, folder := range append(slices.Clip(im.searched), command.Absolute(im.start.Dir, "src")) {
		for _, end := range []string{".py", "/__main__.py"} {
			im.importFile(folder, strings.ReplaceAll(name, ".", "/")+end)
		}
	}
	im.isInline = false
	im.pythonModule(name)
}

func (im *importer) rubyFeature(name string) {
	if path.IsAbs(name) || strings.HasPrefix(name, ".") || strings.HasPrefix(name, command.Unknown) {
		im.complete(im.start.Dir, name)
		return
	}
	for _, folder := range im.searched {
		im.complete(folder, name)
	}
}
