package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/imports"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// An importer is a program in another language than shell, as it runs.
type importer struct {
	*walker
	from     trail
	language *imports.Language
	start    command.Start
	// folder is what its relative imports start from, and searched where its modules are looked up. Both are absolute.
	folder   string
	searched []string
	// isInline is set for code that stands in a command. What that names is reached, whatever it is.
	isInline bool
}

// modulePath is the variable in which an importer passes its search path on to what it imports. No shell has such a name.
const modulePath = "module path"

// yarnBundle matches the copy of itself that Yarn puts in a repository. The table of programs says what that starts.
var yarnBundle = clue.Pattern(`(?:^|/)\.yarn/releases/yarn-\d+\.\d+\.[\w.-]+\.c?js$`)

// followCode follows the program at from.file, once a route to it is deep enough.
func (w *walker) followCode(from trail, language *imports.Language, entry files.Entry, start command.Start) {
	if strings.Contains(from.file, ".yarn/") && yarnBundle().MatchString(from.file) {
		return
	}
	w.deeper(from, intoCode, func() {
		im := &importer{walker: w, from: from, language: language, start: start, folder: absolute(files.Dir(from.file))}
		if from.env != nil {
			from.env.ask(modulePath)
			from.env.ask(language.PathVariable)
		}
		for _, list := range slices.Concat(start.Vars[modulePath], start.Vars[language.PathVariable]) {
			for folder := range strings.SplitSeq(list, ":") {
				im.search(folder)
			}
		}
		if language == imports.Python && len(start.Vars[modulePath]) == 0 {
			im.search(im.folder)
		}
		if path.Base(from.file) == "build.rs" {
			w.buildDependencies(from, files.Dir(from.file))
		}
		language.Read(w.tree.Budget, absolute(from.file), w.text(from.file, entry), im.follow)
	})
}

// namedImporter returns the importer for modules that a config names, which are looked up from a folder.
func (w *walker) namedImporter(from trail, language *imports.Language, folder, dir string) *importer {
	return &importer{walker: w, from: from, language: language, start: command.Start{Dir: dir}, folder: absolute(folder)}
}

// inlineImporter returns the importer for code or a module that an interpreter is given.
func (w *walker) inlineImporter(from trail, c *command.Call) *importer {
	im := &importer{
		walker: w, from: from, language: imports.OfInterpreter(c.Name), folder: c.Dir(), isInline: true,
		start: command.Start{Dir: c.Dir(), Vars: c.Environment()},
	}
	for _, folder := range slices.Concat(c.Folders(im.language.PathVariable), c.Code().Own.Values("-I")) {
		im.search(folder)
	}
	if im.language == imports.Python {
		im.search(".")
	}
	return im
}

func (im *importer) search(folder string) {
	if folder = command.Absolute(im.start.Dir, folder); im.spend(1+len(im.searched)/matchesPerStep) && !slices.Contains(im.searched, folder) {
		im.searched = append(im.searched, folder)
	}
}

func (im *importer) follow(ref imports.Reference) {
	switch ref.Kind {
	case imports.Command:
		start := command.Start{Dir: im.start.Dir, Vars: im.start.Vars}
		if ref.Dir != "" {
			start.Dir = command.Absolute(start.Dir, ref.Dir)
		}
		im.run(im.from, ref.Text, command.POSIX, start)
	case imports.SearchPath:
		im.search(ref.Text)
	case imports.Beside:
		im.complete(im.folder, ref.Text)
	case imports.File:
		im.complete(im.start.Dir, ref.Text)
	case imports.Module:
		im.module(ref.Text)
	}
}

func (im *importer) module(name string) {
	switch im.language {
	case imports.JavaScript:
		im.scriptModule(name)
	case imports.Python:
		im.pythonModule(name)
	case imports.Ruby:
		im.rubyFeature(name)
	case imports.Go:
		im.goPackage(name)
	case imports.Rust:
		im.rustModule(name)
	}
}

// complete imports a file whose name may lack its end. Data is not followed.
func (im *importer) complete(dir, name string) {
	// With neither folder nor file known, it is no file in particular.
	if strings.HasPrefix(name, command.Unknown) && strings.HasPrefix(path.Base(name), command.Unknown) {
		return
	}
	// What is built is seldom in the repository, but its source is.
	if before, after, isBuilt := strings.Cut("/"+name, "/dist/"); isBuilt && im.language == imports.JavaScript && !im.isInline && !strings.Contains(after, "dist/") {
		im.complete(dir, (before + "/src/" + after)[1:])
	}
	extension := path.Ext(name)
	if imports.OfFile(name) != nil || isScriptName(name) {
		im.importFile(dir, name)
		// TypeScript names a file as it will be once compiled.
		if im.language == imports.JavaScript && strings.HasSuffix(extension, "js") {
			im.importFile(dir, strings.TrimSuffix(name, "js")+"ts")
		}
		return
	}
	for completion := range strings.FieldsSeq(im.language.Completions) {
		im.importFile(dir, name+completion)
	}
}

// importFile reaches a file, present or not, unless it is the project's own product.
func (im *importer) importFile(dir, name string) {
	for _, candidate := range im.candidates(im.from, dir, name) {
		if im.isInline || !strings.HasPrefix(candidate, "**") && !im.isConfigImport(candidate) && !im.stopsAt(im.from, candidate) {
			im.enterCode(candidate)
		}
	}
}

// isConfigImport reports whether a config that names its own imports has reached a file, which is then followed as one of its kind.
func (im *importer) isConfigImport(file string) bool {
	return slices.ContainsFunc(im.uses[files.Fold(file)], func(o opening) bool { return o.surface.Mentions != nil && o.surface.Format == tree.Script })
}

func (im *importer) enterCode(name string) {
	for _, file := range im.markEach(im.from, name, catalog.Script) {
		start := command.Start{Dir: im.start.Dir, Vars: map[string][]string{modulePath: slices.Clone(im.searched)}}
		im.startScript(im.from, file, start)
	}
}

// hasFolder reports whether a path names a folder of the repository.
func (im *importer) hasFolder(dir, name string) bool {
	return slices.ContainsFunc(im.candidates(im.from, dir, name), func(folder string) bool { return im.tree.At(folder).Mode == files.Folder })
}
