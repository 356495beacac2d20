package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/files"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// extendJobPath follows a write to $GITHUB_PATH: any file in the folder may start, in any later step or action.
func (w *walker) extendJobPath(from trail, c *command.Call) {
	for _, text := range slices.Concat(c.Input.Texts, c.Args) {
		for folder := range strings.FieldsSeq(text) {
			if !strings.Contains(folder, command.Unknown) && folder != command.JobPath && folder[0] != '-' {
				w.execute(from, c, folder+"/*", nil, directly)
			}
		}
	}
}

// everydayPrograms are what a shell's user runs without thinking, beside those of the table.
const everydayPrograms = "less more man vi vim nano code top ps kill clear gcc cc clang rustc date df du"

// shadowingPrograms reaches the files, in a folder that comes first on a person's PATH, that have the name of a known program.
// The rest of such a folder is run by choice.
func (w *walker) shadowingPrograms(from trail, dir, name string) {
	for _, folder := range w.candidates(from, dir, name) {
		for _, file := range w.existing([]string{files.Join(folder, "*")}) {
			if name := program.Name(file); w.spend(1) && (program.Known(name) || clue.Among(name, everydayPrograms)) {
				w.load(from, file, catalog.Script)
			}
		}
	}
}
