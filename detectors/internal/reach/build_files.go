package reach

import (
	"path"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
)

// How Gradle, CMake, Meson and m4 start a program, with the arguments that follow.
var (
	buildCommand = clue.Pattern(`\b(?:commandLine|executable\s*[= ]|COMMAND|run_command|find_program|command\s*:|add_\w+_script|m4_e?syscmd\w*)[\s(\[]*[^\n]*`)
	buildWord    = clue.Pattern(`[\w./-]+`)
)

func isBuildFile(name string) bool {
	return clue.Among(extensionOf(name), ".gradle .kts .cmake .m4 .ac") || clue.Among(catalog.BaseName(name), "cmakelists.txt meson.build")
}

// loadInBuild loads code of the project at root. If that is in a build's own language, it follows the scripts that it starts.
func (w *walker) loadInBuild(from trail, root, name string) {
	w.load(from, name, catalog.Script)
	if !isBuildFile(name) {
		return
	}
	for _, file := range w.existing([]string{name}) {
		entry := w.tree.Resolve(file).Entry
		if !entry.IsFile() {
			continue
		}
		w.cache.Expect(w.tree, catalog.Script, file, entry)
		w.once(from, visit{path: file, part: "build commands", context: root}, file, func(from trail) {
			from.file = file
			text := w.text(file, entry)
			w.spend(len(text) / bytesPerStep)
			for _, line := range buildCommand().FindAllString(text, -1) {
				for _, word := range buildWord().FindAllString(line, -1) {
					w.runNamedInBuild(from, root, word)
				}
			}
		})
	}
}

// isGeneratedConfigure goes by code, since an edit to a comment would not hold.
func isGeneratedConfigure(text string) bool {
	return strings.Contains(text, "\nas_fn_exit ()\n") && strings.Contains(text, "\nac_unique_file=")
}

// markConfigureHelpers reaches what a generated configure searches several folders for.
func (w *walker) markConfigureHelpers(from trail) {
	for helper := range strings.FieldsSeq("config.guess config.sub config.site config.rpath install-sh ltmain.sh configure") {
		w.mark(from, files.Join(files.Dir(from.file), "**/"+helper), catalog.Script, "")
	}
}

// runNamedInBuild runs a script whose name may follow a variable for the project's folder or the file's own.
func (w *walker) runNamedInBuild(from trail, root, word string) {
	if !isScriptName(word) && (path.Ext(word) != "" || !strings.Contains(word, "/")) {
		return
	}
	_, afterVariable, _ := strings.Cut(word, "/")
	for _, folder := range []string{files.Dir(from.file), root} {
		for _, name := range []string{word, afterVariable} {
			if script := path.Join(".", folder, name); w.spend(1) && w.tree.Resolve(script).Entry.IsFile() {
				w.run(from, command.Quote([]string{absolute(script)}), command.POSIX, command.Start{Dir: absolute(folder)})
				return
			}
		}
	}
}
