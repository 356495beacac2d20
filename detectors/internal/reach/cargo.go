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
)

const (
	cargoValued = "-p --package --bin --manifest-path --features -F --target --profile --config -Z -C"
	// cargoCommands cannot be aliases.
	cargoCommands = "build check test bench doc fmt clippy install publish package fetch update metadata clean"
)

// cargo reaches a tool that cargo run builds. The project's own programs are ordinary source.
func (w *walker) cargo(from trail, c *command.Call) {
	dir, args := c.Dir(), slices.DeleteFunc(slices.Clone(c.Args), func(word string) bool { return strings.HasPrefix(word, "+") })
	operands := command.AllFlags(args, cargoValued).Operands
	if len(operands) == 0 || clue.Among(operands[0], cargoCommands) {
		return
	}
	w.deeper(from, intoCode, func() {
		for _, folder := range w.folders(from, dir) {
			config := w.manifestFolder(folder, ".cargo/config.toml")
			alias := strings.Join(w.data(files.Join(config, ".cargo/config.toml")).Get("alias", operands[0]).Strings(), " ")
			if a := command.AllFlags(slices.Concat(strings.Fields(alias), args), cargoValued); len(a.Operands) > 0 && clue.Among(a.Operands[0], "run r") {
				w.cargoRun(from, folder, a, alias != "")
			}
		}
	})
}

func (w *walker) cargoRun(from trail, folder string, a command.Arguments, isAlias bool) {
	crates, dir := []string{w.manifestFolder(folder, "Cargo.toml")}, absolute(folder)
	for _, manifest := range a.Values("--manifest-path") {
		crates = w.candidates(from, dir, path.Dir(manifest))
	}
	for _, name := range slices.Concat(a.Values("--bin"), a.Values("-p --package")) {
		if named := w.cratesNamed(name); len(named) > 0 {
			crates = named
		}
	}
	for _, crate := range crates {
		isNamedTool := isAlias && crate != "" && w.data(files.Join(crate, "Cargo.toml")).Value("package", "publish") == "false"
		isTool := isTooling(crate) || isNamedTool
		if isTool {
			w.toolCrate(from, crate, dir)
		} else if !isAlias {
			continue
		}
		w.noteStop(from, files.Join(crate, "src"), files.Join(crate, "Cargo.toml"), !isTool)
	}
	for _, bin := range a.Values("--bin") {
		for _, crate := range crates {
			if isAlias || isNamedForTools(bin) {
				im := importer{walker: w, from: from, start: command.Start{Dir: dir}}
				im.enterCode(files.Join(crate, "src/bin/"+bin+".rs"))
				im.enterCode(files.Join(crate, "src/bin/"+bin+"/**/*.rs"))
			}
		}
	}
}

// toolCrate reaches all the source of a crate, and of the tools that it depends on.
func (w *walker) toolCrate(from trail, crate, dir string) {
	w.once(from, visit{catalog.Script, crate, "crate", dir}, "", func(next trail) {
		im := importer{walker: w, from: next, start: command.Start{Dir: dir}}
		im.enterCode(files.Join(crate, "**/*.rs"))
		for _, dependency := range w.data(files.Join(crate, "Cargo.toml")).Get("dependencies").Fields() {
			others := w.cratesNamed(cmp.Or(dependency.Value("package"), dependency.Key))
			for _, other := range others {
				if w.spend(1) && isTooling(other) {
					w.toolCrate(next, other, dir)
				}
			}
		}
	})
}

// cratesNamed returns the folders of the crates that have a name.
func (w *walker) cratesNamed(name string) []string {
	if w.crates == nil {
		w.crates = map[string][]string{}
		for _, found := range w.inventory {
			if path.Base(found.Path) == "Cargo.toml" {
				crate := w.data(found.Path).Value("package", "name")
				w.crates[crate] = append(w.crates[crate], files.Dir(found.Path))
			}
		}
	}
	return w.crates[name]
}

// rustModule looks beside the file, as for a crate's root, and in the folder that is named after the file.
func (im *importer) rustModule(name string) {
	for _, folder := range []string{im.folder, strings.TrimSuffix(absolute(im.from.file), ".rs")} {
		if im.hasFolder(folder, ".") {
			im.importFile(folder, name+".rs")
			im.importFile(folder, name+"/mod.rs")
		}
	}
}
