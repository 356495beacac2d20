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
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	cargoValued = "-p --package --bin --manifest-path --path --features -F --target --target-dir --example -j --jobs --color --profile --config -Z -C"
	// cargoCommands cannot be aliases, and make no tool.
	cargoCommands = "check test bench doc publish package fetch update metadata clean"
)

// cargo reaches a tool that cargo runs, or builds so that it can be run. The project's own programs are ordinary source.
func (w *walker) cargo(from trail, c *command.Call) {
	dir, args := c.Dir(), slices.DeleteFunc(slices.Clone(c.Args), func(word string) bool { return strings.HasPrefix(word, "+") })
	operands := command.AllFlags(args, cargoValued).Operands
	if len(operands) == 0 || clue.Among(operands[0], cargoCommands) {
		return
	}
	w.deeper(from, intoCode, func() {
		for _, folder := range w.folders(from, dir) {
			// An alias may stand for another, but cannot replace a command.
			a, words, met := command.AllFlags(args, cargoValued), args, map[string]bool{}
			for len(a.Operands) > 0 && !met[a.Operands[0]] && !clue.Among(a.Operands[0], cargoCommands+" run build install") && w.spend(len(words)) {
				met[a.Operands[0]], words = true, slices.Concat(w.cargoAlias(folder, a.Operands[0]), words)
				a = command.AllFlags(words, cargoValued)
			}
			if len(a.Operands) > 0 && clue.Among(a.Operands[0], "run r build b install") {
				w.cargoRun(from, folder, a, len(words) > len(args) && clue.Among(a.Operands[0], "run r"))
			}
		}
	})
}

var cargoAliases = &surface.Surface{Format: tree.TOML, Keys: []surface.Key{{Match: "alias", Role: surface.Controls}}}

// cargoAlias returns the words of an alias, from the nearest config that has it. The name without an extension comes first.
func (w *walker) cargoAlias(folder, name string) []string {
	for ; w.spend(1); folder = files.Dir(folder) {
		for _, config := range []string{".cargo/config", ".cargo/config.toml"} {
			if alias := w.read(cargoAliases, files.Join(folder, config)).Value().Get("alias", name); alias != nil {
				return strings.Fields(strings.Join(alias.Strings(), " "))
			}
		}
		if folder == "" {
			break
		}
	}
	return nil
}

func (w *walker) cargoRun(from trail, folder string, a command.Arguments, isAlias bool) {
	crates, dir := []string{w.manifestFolder(folder, "Cargo.toml")}, absolute(folder)
	for _, manifest := range a.Values("--manifest-path") {
		crates = w.candidates(from, dir, path.Dir(manifest))
	}
	for _, crate := range a.Values("--path") {
		crates = w.candidates(from, dir, crate)
	}
	for _, name := range slices.Concat(a.Values("--bin"), a.Values("-p --package")) {
		if named := w.crateIndex().folders[name]; len(named) > 0 {
			crates = named
		}
	}
	for _, crate := range crates {
		if !clue.Among(a.Operands[0], "run r") && (!w.tree.Has(files.Join(crate, "src/main.rs")) || !isTooling(strings.TrimPrefix(crate, "bin/"))) {
			// Neither a library nor a program that the project ships is built to be run.
			continue
		}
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
		for _, dependency := range dependenciesOf(w.data(files.Join(crate, "Cargo.toml")), "dependencies") {
			others := w.crateIndex().folders[cmp.Or(dependency.Value("package"), dependency.Key)]
			for _, other := range others {
				if w.spend(1) && isTooling(other) {
					w.toolCrate(next, other, dir)
				}
			}
		}
	})
}

// buildDependencies reaches the repository's crates that a build script links. One that the product links too is product.
func (w *walker) buildDependencies(from trail, crate string) {
	for _, dependency := range dependenciesOf(w.data(files.Join(crate, "Cargo.toml")), "build-dependencies") {
		home := crate
		for at, key := crate, dependency.Key; dependency.Value("workspace") == "true" && w.spend(1); at = files.Dir(at) {
			if shared := w.data(files.Join(at, "Cargo.toml")).Get("workspace", "dependencies", key); shared != nil || at == "" {
				home, dependency = at, shared
				break
			}
		}
		for _, other := range w.candidates(from, absolute(home), dependency.Value("path")) {
			user := w.crateIndex().users[w.data(files.Join(other, "Cargo.toml")).Value("package", "name")]
			isTool := user == "" || isTooling(other)
			if w.noteStop(from, files.Join(other, "src"), user, !isTool); isTool {
				w.toolCrate(from, other, absolute(crate))
			}
		}
	}
}

// dependenciesOf returns the entries of one of a manifest's tables, for every target.
func dependenciesOf(manifest *tree.Node, table string) (all []*tree.Node) {
	for _, section := range append([]*tree.Node{manifest}, manifest.Get("target").Fields()...) {
		all = append(all, section.Get(table).Fields()...)
	}
	return all
}

// A crateIndex has, by a crate's name, its folders and a manifest of the product that depends on it.
type crateIndex struct {
	folders map[string][]string
	users   map[string]string
}

func (w *walker) crateIndex() *crateIndex {
	if w.crates != nil {
		return w.crates
	}
	w.crates = &crateIndex{map[string][]string{}, map[string]string{}}
	for _, found := range w.inventory {
		if path.Base(found.Path) != "Cargo.toml" {
			continue
		}
		manifest, folder := w.data(found.Path), files.Dir(found.Path)
		name := manifest.Value("package", "name")
		if w.crates.folders[name] = append(w.crates.folders[name], folder); !isTooling(folder) {
			for _, dependency := range dependenciesOf(manifest, "dependencies") {
				w.crates.users[cmp.Or(dependency.Value("package"), dependency.Key)] = found.Path
			}
		}
	}
	return w.crates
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
