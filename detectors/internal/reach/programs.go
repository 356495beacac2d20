package reach

import (
	"slices"
	"strings"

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

// shadowPrograms reaches the files that would stand in for a well-known program in folders of a person's PATH.
// The rest of such a folder is run by choice.
func (w *walker) shadowPrograms(from trail, dir string, folders []string) {
	for _, folder := range folders {
		w.once(from, visit{catalog.Script, folder, "programs", dir}, "", func(next trail) {
			for _, name := range append(slices.Sorted(program.All()), strings.Fields(everydayPrograms)...) {
				if !clue.Among(name, shellBuiltIns) && !strings.Contains(name, " ") {
					w.startNamed(next, command.Start{Dir: dir}, noVariables, folder+"/"+name, directly)
				}
			}
		})
	}
}
