package reach

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/files"
)

// The words in a folder's name that say whether it has tools or the product.
const (
	toolWords = "script scripts tool tools tooling devtools ci bin build buildsrc hook hooks githooks xtask xtasks task tasks hack dev eng " +
		"config configs infra release releasing packaging automation bot bots codegen gen generator generators rakelib fastlane node_modules"
	testFolders    = "test tests spec specs __tests__ testdata fixtures e2e"
	productFolders = "src source sources lib app pkg internal " + testFolders
	// packageFolders say nothing of a package that they have.
	packageFolders = "internal pkg lib"
	// A folder with more files of one language than largeFolder is product, unless it is named for tools.
	largeFolder = 100
)

// A Stop is a file that runs with power and is not followed, since it is the project's own product or one of its tests.
type Stop struct {
	// By is the manifest, present or not, or the large folder that makes it product, or "" if its own path does. The top is ".".
	By     string
	Origin Origin
}

// Rests reports whether a change to a file may have brought the stop about.
func (s Stop) Rests(file string) bool {
	return file == s.By || strings.HasPrefix(file, s.By+"/") || s.By == "."
}

// StopsRestOn reports whether any stop Rests on a file.
func (g *Graph) StopsRestOn(file string) bool {
	for file != "" && !g.stoppers[file] {
		file = files.Dir(file)
	}
	return file != "" || g.stoppers["."]
}

// Stops yields the files at which the walk stopped, in order.
func (g *Graph) Stops() iter.Seq2[string, Stop] {
	return func(yield func(string, Stop) bool) {
		for _, file := range slices.Sorted(maps.Keys(g.stops)) {
			if !yield(file, g.stops[file]) {
				return
			}
		}
	}
}

// Imports reports whether the walk took a file for no product, and followed it.
func (g *Graph) Imports(file string) bool { return g.imported[file] }

// stopsAt reports whether a path or a pattern is product, and records the answer.
func (w *walker) stopsAt(from trail, file string) bool {
	by, isProduct := w.product(file)
	isProduct = isProduct && !isToolWithinProduct(from.file, file)
	if w.tree.Has(file) {
		w.noteStop(from, file, by, isProduct)
	}
	return isProduct
}

func (w *walker) noteStop(from trail, file, by string, stops bool) {
	if _, known := w.stops[file]; !stops {
		w.imported[file] = true
	} else if !known {
		w.stops[file], w.stoppers[by] = Stop{by, *from.origin}, true
	}
}

func isNamedForTools(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' })
	return strings.HasPrefix(name, ".") || clue.Among(name, toolWords) || slices.ContainsFunc(words, func(word string) bool { return clue.Among(word, toolWords) })
}

// isTooling reports whether a folder is named for tools before it is named for the product.
func isTooling(folder string) bool {
	for name := range strings.SplitSeq(folder, "/") {
		if clue.Among(name, productFolders) {
			return false
		} else if isNamedForTools(name) {
			return true
		}
	}
	return false
}

var buildPlugin = clue.Pattern(`(?i)/(?:src|lib|app)/(?:.*/)?(?:vite|rollup|rolldown|webpack|rspack|esbuild|babel|postcss|build)[-_.]?(?:plugin|loader)`)

// isToolWithinProduct reports whether a file is named as a bundler's plugin, or shares a folder that is named for tools
// with the file that imports it. Such a name is not enough by itself, since src/hooks and src/config are mostly product.
func isToolWithinProduct(importer, file string) bool {
	isWithin := false
	for own, rest := importer, file; ; {
		name, below, isFolder := strings.Cut(rest, "/")
		var isShared bool
		if own, isShared = strings.CutPrefix(own, name+"/"); !isFolder || !isShared {
			return buildPlugin().MatchString("/" + file)
		}
		if isWithin && isNamedForTools(name) {
			return true
		}
		isWithin, rest = isWithin || clue.Among(name, productFolders), below
	}
}

// product lets the first folder on a file's path that says anything decide.
func (w *walker) product(file string) (by string, isProduct bool) {
	w.spend(1 + len(file)/matchesPerStep)
	folder, outermost := "", ""
	for name := range strings.SplitSeq(file, "/") {
		next := files.Join(folder, name)
		manifest := w.productsOf(folder)[strings.TrimSuffix(strings.ToLower(name), path.Ext(name))]
		switch isFolder := next != file; {
		case isFolder && clue.Among(name, packageFolders):
			inner, _, isDeeper := strings.Cut(file[len(next)+1:], "/")
			if !isDeeper {
				return "", true
			} else if by = next + "/" + inner + "/package.json"; !w.tree.Has(by) {
				return by, true
			}
		case isFolder && clue.Among(name, productFolders):
			return "", true
		case isFolder && (clue.Among(name, toolWords) || strings.HasPrefix(name, ".")):
			return "", false
		case manifest != "" && (isFolder || w.tree.Has(file)):
			return manifest, true
		case isFolder && isNamedForTools(name):
			return "", false
		case isFolder && w.tree.Has(files.Join(next, "package.json")):
			// A package's folder is a top of its own, where its build files stand.
			outermost = ""
		case isFolder && outermost == "":
			outermost = next
		}
		folder = next
	}
	return outermost, outermost != "" && w.countLike(outermost, file) > largeFolder
}

// countLike counts the files under a folder that have the extension of another.
func (w *walker) countLike(folder, file string) int {
	key := visit{path: folder, part: path.Ext(file)}
	count, known := w.counts[key]
	if entry := w.tree.At(folder); !known && entry.Mode == files.Folder {
		below := w.filesUnder(entry.ID)
		w.spend(len(below) / matchesPerStep)
		for _, other := range below {
			if path.Ext(other.path) == key.part {
				count++
			}
		}
		w.counts[key] = count
	}
	return count
}

var setupName = clue.Pattern(`\bname\s*=\s*["']?([\w.-]+)`)

// productsOf returns the manifest for each name in a folder, without its extension, that one declares as product.
func (w *walker) productsOf(folder string) map[string]string {
	products, known := w.products[folder]
	if known || w.tree.At(folder).Mode != files.Folder {
		return products
	}
	products = map[string]string{}
	declare := func(manifest string, names ...[]string) {
		for _, name := range slices.Concat(names...) {
			first, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(name), "./"), "/")
			first, _, _ = strings.Cut(strings.TrimSuffix(first, "*"), ".")
			if first != "" {
				products[first], products[strings.ReplaceAll(first, "-", "_")] = manifest, manifest
			}
		}
	}
	npm, python := files.Join(folder, "package.json"), files.Join(folder, "pyproject.toml")
	fields, project := w.data(npm), w.data(python)
	declare(npm, fields.Get("main").Strings(), fields.Get("module").Strings(), fields.Get("exports").Strings())
	tool := project.Get("tool")
	declare(python, project.Get("project", "name").Strings(), tool.Get("poetry", "name").Strings(), tool.Get("poetry", "packages").Strings(),
		tool.Get("setuptools", "packages").Strings(), tool.Get("setuptools", "py-modules").Strings(), tool.Get("flit", "module", "name").Strings(),
		tool.Get("hatch", "build", "targets", "wheel", "packages").Strings(), tool.Get("uv", "build-backend", "module-name").Strings())
	for _, script := range pythonScripts(project) {
		if name, _, isInPackage := strings.Cut(script.Text, "."); isInPackage && !isNamedForTools(name) {
			declare(python, []string{name})
		}
	}
	for _, name := range []string{"setup.py", "setup.cfg"} {
		if place := w.tree.Resolve(files.Join(folder, name)); place.Entry.IsFile() {
			if match := setupName().FindStringSubmatch(w.text(place.Path, place.Entry)); match != nil {
				declare(place.Path, match[1:])
			}
		}
	}
	w.products[folder] = products
	return products
}
