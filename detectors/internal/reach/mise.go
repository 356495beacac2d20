package reach

import (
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
	miseFiles = "mise.toml .mise.toml mise.local.toml mise/config.toml .mise/config.toml .config/mise.toml .config/mise/config.toml"
	// miseOverlays are read beside those, always or for an environment.
	miseOverlays = "mise.*.toml .mise.*.toml .config/mise.*.toml mise/config.*.toml .mise/config.*.toml .config/mise/config.*.toml " +
		"mise/conf.d/*.toml .mise/conf.d/*.toml .config/mise/conf.d/*.toml"
	miseTaskFolders = "mise-tasks .mise-tasks mise/tasks .mise/tasks .config/mise/tasks"
	miseBuiltIns    = "activate cache config doctor env exec x fmt generate install i lock ls outdated plugins prune reshim self-update set settings " +
		"tasks trust uninstall up upgrade use u version where which"
)

var (
	miseIncludes = &surface.Surface{Format: tree.TOML, Keys: []surface.Key{{Match: "task_config/includes", Role: surface.Controls}}}
	miseDepends  = clue.Pattern(`(?m)^(?:#|//)\s*(?:MISE|mise|\[MISE\])\s+depends(?:_post)?\s*=(.*)`)
	quotedName   = clue.Pattern(`["']([^"'\s]+)[^"']*["']`)
)

// miseTask looks for a task wherever else a project may define it: in its other configs, in included ones, and as a file.
func (w *walker) miseTask(from trail, t task, target string) {
	w.once(from, visit{path: t.dir, part: "mise " + target}, "", func(from trail) {
		for _, root := range w.folders(from, t.dir) {
			if project, name, ok := strings.Cut(target, ":"); ok && (project == "" || strings.HasPrefix(project, "//") || strings.HasPrefix(project, "./")) {
				w.miseProjectTask(from, t, root, project, name)
				continue
			}
			places := strings.Fields(miseTaskFolders)
			for _, config := range append(t.filesIn(root), w.existing(taskRunner{files: miseOverlays}.filesIn(root))...) {
				if w.tree.Has(config) {
					w.runTask(from, task{mise, t.program, config, t.dir}, target)
					places = append(places, w.read(miseIncludes, config).Value().Get("task_config", "includes").Strings()...)
				}
			}
			for _, place := range places {
				for _, place := range w.candidates(from, t.dir, strings.Replace(place, "{{config_root}}", ".", 1)) {
					if path.Ext(place) == ".toml" {
						included := task{mise, t.program, place, t.dir}
						included.surface = catalog.MiseIncludedTasks
						w.runTask(from, included, target)
					} else if w.tree.Resolve(place).Entry.Exists() || isPattern(place) {
						w.miseFileTask(from, t, files.Join(place, strings.ReplaceAll(target, ":", "/")))
					}
				}
			}
		}
	})
}

// miseProjectTask follows a task of a monorepo, such as //web:build or //...:build. See https://mise.jdx.dev/tasks/monorepo.html.
func (w *walker) miseProjectTask(from trail, t task, folder, project, target string) {
	for at := folder; strings.HasPrefix(project, "//") && at != "" && w.spend(1); {
		if at = files.Dir(at); slices.ContainsFunc(t.filesIn(at), w.tree.Has) {
			folder = at
		}
	}
	for config := range strings.FieldsSeq(miseFiles) {
		for _, file := range w.existing([]string{path.Join(".", folder, strings.ReplaceAll(project, "...", "**"), config)}) {
			if w.tree.Has(file) && len(file) >= len(config) {
				t.dir = absolute(file[:len(file)-len(config)] + ".")
				w.miseTask(from, t, target)
			}
		}
	}
}

func (w *walker) miseFileTask(from trail, t task, stem string) {
	for _, name := range []string{stem, stem + ".*", stem + "/_default", stem + "/_default.*"} {
		w.mark(from, name, catalog.Script, "")
		for _, name := range w.existing([]string{name}) {
			entry := w.tree.Resolve(name).Entry
			if !entry.IsFile() {
				continue
			}
			w.once(from, visit{path: name, part: "file task", context: t.dir}, "", func(from trail) {
				root := []string{t.dir}
				w.run(from, command.Quote([]string{absolute(name)}), command.POSIX, command.Start{
					Dir: t.dir, Vars: map[string][]string{"MISE_PROJECT_ROOT": root, "MISE_CONFIG_ROOT": root},
				})
				for _, header := range miseDepends().FindAllStringSubmatch(w.text(name, entry), -1) {
					for _, need := range quotedName().FindAllStringSubmatch(header[1], -1) {
						w.miseTask(from, t, need[1])
					}
				}
			})
		}
	}
}
