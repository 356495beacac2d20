package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
)

// runContent reaches the files whose content stands in text that a shell is to run.
func (w *walker) runContent(from trail, c *command.Call, text string) {
	for _, file := range command.ContentOf(text) {
		w.execute(from, c, file, nil, byShell)
	}
}

// install reaches a file that is put where programs are started from.
func (w *walker) install(from trail, c *command.Call) {
	operands := command.AllFlags(c.Args, "-m -o -g").Operands
	if len(operands) < 2 {
		return
	}
	if destination := operands[len(operands)-1] + "/"; strings.Contains(destination, "/bin/") || strings.Contains(destination, "/hooks/") {
		for _, source := range operands[:len(operands)-1] {
			w.execute(from, c, source, nil, byInterpreter)
		}
	}
}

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

// agent reaches the prompts that a coding agent is given.
func (w *walker) agent(from trail, c *command.Call) {
	prompts := command.AllFlags(c.Args, c.Obeys).Values(c.Obeys)
	for _, text := range slices.Concat(c.Args, c.Input.Texts) {
		prompts = append(prompts, command.ContentOf(text)...)
		for word := range strings.FieldsSeq(text) {
			word = strings.Trim(word, "\"'`.,:;()")
			if name, ok := strings.CutPrefix(word, "@"); ok || clue.Among(path.Ext(word), ".md .mdc .prompt") {
				prompts = append(prompts, name)
			}
		}
	}
	for _, prompt := range prompts {
		w.open(from, c.Dir, prompt, catalog.Prompt)
	}
}
