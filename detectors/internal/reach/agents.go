package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
)

// agent reaches the prompts that a coding agent is given.
func (w *walker) agent(from trail, c *command.Call) {
	prompts := command.AllFlags(c.Args, c.Obeys).Values(c.Obeys)
	for _, text := range slices.Concat(c.Args, w.input(c)) {
		prompts = append(prompts, command.ContentOf(text)...)
		for word := range strings.FieldsSeq(text) {
			word = strings.Trim(word, "\"'`.,:;()")
			if name, ok := strings.CutPrefix(word, "@"); ok || clue.Among(path.Ext(word), ".md .mdc .prompt") {
				prompts = append(prompts, name)
			}
		}
	}
	for _, prompt := range prompts {
		w.open(from, c.Dir(), prompt, catalog.Prompt)
	}
}
