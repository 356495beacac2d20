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
	c.Dir = a.Dir(c.Dir, c.DirFlags)
	for i, operand := range a.Operands {
		switch {
		case strings.HasSuffix(operand, ".go"):
			w.execute(from, c, operand, nil, byInterpreter)
			continue
		case i > 0:
		case !strings.HasPrefix(operand, "."):
			for _, folder := range w.folders(from, c.Dir) {
				if own, ok := w.goFolder(folder, operand); ok && own != "" {
					w.execute(from, c, absolute(own)+"/*.go", nil, byInterpreter)
				}
			}
		case command.Absolute(c.Dir, operand) != command.Top:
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

// goPackage follows a package that is among the tools, or below the folder of the tool. Any other is product.
func (im *importer) goPackage(importPath string) {
	own := files.Dir(im.from.file)
	if len(im.searched) == 0 && own != "" {
		im.search(im.folder)
	}
	folder, ok := im.goFolder(own, importPath)
	if !ok {
		return
	}
	first, _, _ := strings.Cut(strings.Replace(folder, "internal/", "", 1), "/")
	isTools := clue.Among(first, goToolFolders) || strings.HasPrefix(first, ".") ||
		slices.ContainsFunc(im.searched, func(tool string) bool { return strings.HasPrefix(absolute(folder)+"/", tool+"/") })
	if im.noteStop(im.from, folder, "", !isTools); isTools {
		im.enterCode(files.Join(folder, "*.go"))
	}
}

// Past manyGoFiles, only files with such words in their names are searched for the programs that their directives start.
const manyGoFiles, directiveFiles = 300, "gen generate generator codegen doc main tools embed"

// goGenerate reaches the directives of the packages that go generate is given.
func (w *walker) goGenerate(from trail, c *command.Call) {
	dir, packages := c.Dir, command.AllFlags(c.Args[1:], "-run -skip -tags").Operands
	if len(packages) == 0 {
		packages = []string{"."}
	}
	w.deeper(from, intoCode, func() {
		for _, name := range packages {
			if !strings.HasSuffix(name, ".go") {
				name = strings.Replace(name, "...", "**", 1) + "/*.go"
			}
			for _, pattern := range w.candidates(from, dir, name) {
				w.followDirectives(from, pattern)
			}
		}
	})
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
