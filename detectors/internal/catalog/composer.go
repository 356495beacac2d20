package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var composerSurfaces = []*surface.Surface{
	{
		Rule: rule{
			ID: "composer/install", Tool: "Composer", When: surface.Install,
			Doc: "Composer runs the scripts named after its events, the scripts that those call with `@`, and the plugins that " +
				"the config allows. These hold, as do repositories, patches and turning off TLS. Requirements and scripts that " +
				"only a person runs do not.",
		},
		Paths: "**/composer.json", Format: tree.JSON,
		Keys: []key{
			{Match: "scripts/*", Role: command, If: isComposerEventScript},
			{Match: "config/allow-plugins/*", Role: denies, If: isRefusedBuild},
			{Match: "config/allow-plugins/*", Role: allows},
			{Match: "config/allow-plugins", Role: controls, If: func(it *surface.Item) bool { return it.Node.Text == "true" }},
			{Match: "repositories", Role: controls, Unit: "repository"},
			{Match: "config/{secure-http,disable-tls,cafile,capath,*-domains} extra/{patches,patches-file,merge-plugin}", Role: controls},
		},
	},
}

var composerEvent = clue.Pattern(`^((pre|post)-((install|update|create-project)-cmd|autoload-dump|package-.*|root-package-install|file-download|` +
	`operations-exec|command-run|pool-create|dependencies-solving)|init|command)$`)

// composerEventScripts are the scripts that an event runs, by itself or through others.
type composerEventScripts map[string]bool

func isComposerEventScript(script *surface.Item) bool {
	return script.Parent.Node.Kind == tree.Map && surface.Derive(script, findComposerEventScripts)[script.Node.Key]
}

func findComposerEventScripts(root *tree.Node) composerEventScripts {
	var queue []string
	commands := map[string][]string{}
	for _, scripts := range root.Fields() {
		if scripts.Key != "scripts" {
			continue
		}
		for _, script := range scripts.Fields() {
			commands[script.Key] = append(commands[script.Key], script.Strings()...)
			if composerEvent().MatchString(script.Key) {
				queue = append(queue, script.Key)
			}
		}
	}
	run := composerEventScripts{}
	for ; len(queue) > 0; queue = queue[1:] {
		run[queue[0]] = true
		for _, line := range commands[queue[0]] {
			if words := strings.Fields(line); len(words) > 0 && (words[0] == "@composer" || words[0] == "composer") {
				queue = append(queue, words[1:]...)
			} else if strings.HasPrefix(line, "@") {
				queue = append(queue, words[0][1:])
			}
		}
		delete(commands, queue[0])
	}
	return run
}
