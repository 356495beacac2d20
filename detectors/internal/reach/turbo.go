package reach

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var turboTasks = &surface.Surface{Rule: catalog.NxTargets.Rule, Format: tree.JSON, Keys: []surface.Key{
	{Match: "{tasks,pipeline}/*/{dependsOn,with}", Role: surface.Controls, Set: true},
}}

// turboTask reaches a task in the packages that a selector picks, and those that any config of the workspace runs with it.
func (w *walker) turboTask(from trail, root, selector, task string) {
	if owner, name, ok := strings.Cut(task, "#"); ok {
		selector, task = owner, name
	} else if name, ok := strings.CutPrefix(task, "^"); ok {
		selector, task = "*", name
	}
	w.once(from, visit{turboTasks, root, task, selector}, "", func(from trail) {
		if selector == "//" {
			w.npmScript(from, "turbo", absolute(root), task)
		} else {
			w.workspaceScript(from, "turbo", absolute(root), []string{selector}, task)
		}
		for _, config := range w.existing([]string{files.Join(root, "**/turbo.json"), files.Join(root, "**/turbo.jsonc")}) {
			for _, section := range []string{"tasks", "pipeline"} {
				definitions := w.data(config).Get(section).Fields()
				w.spend(1 + len(definitions)/matchesPerStep)
				for _, definition := range definitions {
					if definition.Key == task || strings.HasSuffix(definition.Key, "#"+task) {
						w.mark(from, config, turboTasks, section+"/"+definition.Key)
						w.turboDefinition(from, root, selector, definition)
					}
				}
			}
		}
	})
}

func (w *walker) turboDefinition(from trail, root, selector string, definition *tree.Node) {
	if strings.HasPrefix(definition.Key, "//#") {
		w.turboTask(from, root, selector, definition.Key)
	}
	for _, need := range append(definition.Get("dependsOn").Strings(), definition.Get("with").Strings()...) {
		w.turboTask(from, root, selector, need)
	}
}
