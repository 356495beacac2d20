package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
)

var (
	gradleSettings = []string{"settings.gradle", "settings.gradle.kts"}
	includedBuild  = clue.Pattern(`\bincludeBuild[\s(]*(?:file\()?["']([^"'\n]+)`)
	gradlePlugin   = clue.Pattern(`kotlin-dsl|(?:java|groovy)-gradle-plugin|\bgradlePlugin\s*\{|\bgradleApi\(`)
)

// gradle follows a run of Gradle, which evaluates every script of its build whatever the task.
func (w *walker) gradle(from trail, dir string, args []string) {
	const dirFlags = "-p --project-dir"
	a := command.AllFlags(args, dirFlags)
	if a.Has("--version -v --stop --status") {
		return
	}
	for _, folder := range w.folders(from, a.Dir(dir, dirFlags)) {
		w.gradleBuild(from, w.manifestFolder(folder, gradleSettings...), false)
	}
}

// gradleBuild reaches the scripts of one build, and the builds that it includes. If it is included itself, its plugins run too.
func (w *walker) gradleBuild(from trail, root string, isIncluded bool) {
	part, label := "gradle", "gradle"
	if isIncluded {
		part, label = "included build", root
	}
	w.once(from, visit{path: root, part: part}, label, func(from trail) {
		isBuildSrc := strings.EqualFold(path.Base(root), "buildSrc")
		if isBuildSrc {
			w.gradlePlugins(from, root)
		} else {
			w.gradleBuild(from, files.Join(root, "buildSrc"), true)
		}
		for _, script := range slices.Concat(w.matching(files.Join(root, "**/*.gradle")), w.matching(files.Join(root, "**/*.gradle.kts"))) {
			if !w.isOfBuild(script, root) {
				continue
			}
			w.loadInBuild(from, root, script)
			entry, isSettings := w.tree.Resolve(script).Entry, strings.Contains(catalog.BaseName(script), "settings")
			if !entry.IsFile() || !isIncluded && !isSettings {
				continue
			}
			text := w.text(script, entry)
			w.spend(len(text) / bytesPerStep)
			if isIncluded && (isBuildSrc || gradlePlugin().MatchString(text)) {
				w.gradlePlugins(from, files.Dir(script))
			}
			for _, match := range includedBuild().FindAllStringSubmatch(text, -1) {
				name := strings.NewReplacer("${rootDir}", ".", "$rootDir", ".", "$settingsDir", ".").Replace(match[1])
				for _, folder := range w.candidates(from, absolute(root), name) {
					if folder != root && !isPattern(folder) {
						w.gradleBuild(from, folder, true)
					}
				}
			}
		}
	})
}

// isOfBuild rules out the scripts of samples and test data: those among sources, or under settings of their own.
func (w *walker) isOfBuild(script, root string) bool {
	for folder := files.Dir(script); len(folder) > len(root) && w.spend(1); folder = files.Dir(folder) {
		if strings.HasSuffix(files.Dir(folder)+"/", "src/") && clue.Among(path.Base(folder), "main test functionalTest integTest integrationTest") ||
			slices.ContainsFunc(gradleSettings, func(name string) bool { return w.tree.Has(files.Join(folder, name)) }) {
			return false
		}
	}
	return true
}

func (w *walker) gradlePlugins(from trail, project string) {
	for extension := range strings.FieldsSeq("kt kts java groovy gradle properties") {
		w.load(from, files.Join(project, "src/main/**/*."+extension), catalog.Script)
	}
}
