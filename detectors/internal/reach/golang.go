package reach

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
)

// goRun reaches a tool kept in the repository. The project's own main package is ordinary source.
func (w *walker) goRun(from trail, c *command.Call) {
	a := command.LeadingFlags(c.Args, c.Valued)
	c.MoveTo(a.Dir(c.Dir(), c.DirFlags))
	for i, operand := range a.Operands {
		switch {
		case strings.HasSuffix(operand, ".go"):
			w.execute(from, c, operand, nil, byInterpreter)
			continue
		case i > 0:
		case !strings.HasPrefix(operand, "."):
			for _, folder := range w.folders(from, c.Dir()) {
				if own, ok := w.goFolder(folder, operand); ok && own != "" {
					w.execute(from, c, absolute(own)+"/*.go", nil, byInterpreter)
				}
			}
		case command.Absolute(c.Dir(), operand) != command.Top:
			w.execute(from, c, operand+"/*.go", nil, byInterpreter)
		}
		return
	}
}

// goFolder returns where a package is, if it is of the module that a folder is in.
func (w *walker) goFolder(folder, importPath string) (string, bool) {
	folder = w.manifestFolder(folder, "go.mod")
	manifest := files.Join(folder, "go.mod")
	module, known := w.outputs[visit{path: manifest}]
	if entry := w.tree.Resolve(manifest).Entry; !known && entry.IsFile() {
		module = modfile.ModulePath([]byte(w.text(manifest, entry)))
		w.outputs[visit{path: manifest}] = module
	}
	rest, ok := strings.CutPrefix(importPath+"/", module+"/")
	return strings.Trim(files.Join(folder, rest), "/"), ok && module != ""
}

// goToolFolders are fewer than other languages have, since config or release is an ordinary name for a package.
const goToolFolders = "tool tools tooling devtools script scripts hack ci build codegen magefiles"

func isAmongGoTools(folder string) bool {
	first, _, _ := strings.Cut(strings.Replace(folder, "internal/", "", 1), "/")
	return clue.Among(first, goToolFolders) || strings.HasPrefix(first, ".")
}

// goCommand follows the ways of running the repository's code, other than go run. A tool is built so that it can be run.
func (w *walker) goCommand(from trail, c *command.Call) {
	verb, dir, operands := c.Args[0], c.Dir(), command.AllFlags(c.Args[1:], "-run -skip -tags -o -ldflags -gcflags -modfile").Operands
	if !clue.Among(verb, "generate build install tool") {
		return
	}
	w.deeper(from, intoCode, func() {
		im := importer{walker: w, from: from, start: command.Start{Dir: dir}}
		switch {
		case verb == "generate":
			w.goGenerate(from, dir, operands)
		case verb == "tool" && len(operands) > 0:
			for _, folder := range w.folders(from, dir) {
				for _, tool := range w.read(catalog.GoModule, files.Join(w.manifestFolder(folder, "go.mod"), "go.mod")).Value().Get("tool").Strings() {
					if own, ok := w.goFolder(folder, tool); ok && (tool == operands[0] || path.Base(tool) == operands[0]) {
						im.enterCode(files.Join(own, "*.go"))
					}
				}
			}
		default:
			for _, operand := range operands {
				for _, own := range w.candidates(from, dir, operand) {
					if isAmongGoTools(own) {
						im.enterCode(goFiles(own))
					}
				}
			}
		}
	})
}

// goPackage follows a package that is among the tools, below the folder of the tool, or named after it. Any other is product.
func (im *importer) goPackage(importPath string) {
	own := files.Dir(im.from.file)
	if len(im.searched) == 0 && own != "" {
		im.search(im.folder)
	}
	folder, ok := im.goFolder(own, importPath)
	if !ok {
		return
	}
	isTools := isAmongGoTools(folder) || slices.ContainsFunc(im.searched, func(tool string) bool {
		name := path.Base(tool)
		return strings.HasPrefix(absolute(folder)+"/", tool+"/") || isNamedForTools(name) && strings.Contains("/"+folder+"/", "/internal/"+name+"/")
	})
	if im.noteStop(im.from, folder, "", !isTools); isTools {
		im.enterCode(files.Join(folder, "*.go"))
	}
}

// Past manyGoFiles, only files with such words in their names are searched for the programs that their directives start.
const manyGoFiles, directiveFiles = 300, "gen generate generator codegen doc main tools embed"

// goGenerate reaches the directives of the packages that go generate is given.
func (w *walker) goGenerate(from trail, dir string, packages []string) {
	if len(packages) == 0 {
		packages = []string{"."}
	}
	for _, name := range packages {
		for _, pattern := range w.candidates(from, dir, goFiles(name)) {
			w.followDirectives(from, pattern)
		}
	}
}

// goFiles returns a pattern for a file, a package or a tree of packages.
func goFiles(name string) string {
	if strings.HasSuffix(name, ".go") {
		return name
	}
	return strings.Replace(name, "...", "**", 1) + "/*.go"
}

func (w *walker) followDirectives(from trail, pattern string) {
	matches := w.matching(pattern)
	if len(matches) <= manyGoFiles {
		w.noteStop(from, pattern, "", false)
		w.load(from, pattern, catalog.GoDirectives)
		return
	}
	w.noteStop(from, pattern, path.Dir(pattern[:strings.IndexByte(pattern, '*')]), true)
	w.mark(from, pattern, catalog.GoDirectives, "")
	w.spend(len(matches) / matchesPerStep)
	for _, file := range matches {
		words := strings.FieldsFunc(path.Base(file), func(r rune) bool { return r == '_' || r == '.' })
		if slices.ContainsFunc(words, func(word string) bool { return clue.Among(word, directiveFiles) }) {
			w.load(from, file, catalog.GoDirectives)
		}
	}
}
