package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	npmDirFlags = "--prefix -C --dir --cwd"
	// npmBuiltIns are commands that run no script of their own name. Install scripts are surfaces already.
	npmBuiltIns = "install i ci add remove rm uninstall update up upgrade audit cache config set link init info view why list ls outdated dedupe store fetch"
)

// npmLifecycles lists the scripts that a command runs. Each also has its pre and post script.
var npmLifecycles = map[string]string{
	"test": "test", "t": "test", "tst": "test", "it": "test", "cit": "test", "install-test": "test", "install-ci-test": "test",
	"start": "start", "stop": "stop", "restart": "restart stop start", "version": "version", "pack": "pack", "publish": "publish pack prepublishOnly",
}

// packageManager follows npm, Yarn, pnpm and Bun.
func (w *walker) packageManager(from trail, name string, c command.Call) {
	selectors := "--filter -F --workspace"
	if name == "npm" {
		selectors += " -w"
	}
	valued := npmDirFlags + " " + selectors + " --registry --loglevel --include --exclude --from --jobs -j --workspace-concurrency"
	a := allFlags(c.Words, valued)
	c.Dir = a.dir(c.Dir, npmDirFlags)
	operands, selected := a.operands, a.values(selectors)
	switch {
	case len(operands) > 1 && operands[0] == "workspace":
		operands, selected = operands[2:], operands[1:2]
	case len(operands) > 1 && operands[0] == "workspaces":
		operands, selected = operands[1:], []string{"*"}
		if operands[0] == "foreach" {
			operands = operands[1:]
		}
	case len(selected) == 0 && a.has("-r --recursive --workspaces -ws"):
		selected = []string{"*"}
	}
	if len(operands) == 0 || clue.Among(operands[0], npmBuiltIns) || name == "bun" && operands[0] == "test" {
		return
	}
	// onward returns the command line from an operand on, with the flags that follow it.
	onward := func(operand string) []string { return c.Words[slices.Index(c.Words, operand):] }
	scripts := strings.Fields(npmLifecycles[operands[0]])
	switch {
	case clue.Among(operands[0], "exec x dlx"):
		w.call(from, with(c, append([]string{"npx"}, onward(operands[0])[1:]...)))
		return
	case clue.Among(operands[0], "run run-script rum urn"):
		operands = operands[1:]
		scripts = operands[:min(1, len(operands))]
	case len(scripts) == 0 && name != "npm":
		scripts = operands[:1]
	}
	for _, script := range scripts {
		if len(selected) > 0 {
			w.workspaceScript(from, name+" run", c.Dir, selected, script)
		} else if !w.npmScript(from, name+" run", c.Dir, script, scriptArguments(c.Words, script)...) && name != "npm" && len(scripts) == 1 && script == operands[0] {
			// These also start a dependency's program, or a file, by its name.
			w.call(from, with(c, append([]string{"npx"}, onward(script)...)))
		}
	}
}

// scriptArguments returns the words after a script's name, which are appended to its command.
func scriptArguments(words []string, script string) []string {
	at := slices.Index(words, script)
	if at < 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(words[at+1:]), func(word string) bool { return word == "--" })
}

// scriptRunner follows the programs that run several npm scripts, in one package or in all.
func (w *walker) scriptRunner(from trail, name string, c command.Call) {
	const targetFlags = "-t --target --targets"
	a := allFlags(c.Words, targetFlags+" --filter -F --scope -n --names -c")
	for _, operand := range append(a.operands, a.values(targetFlags)...) {
		script, _, _ := strings.Cut(operand, " ")
		switch runner, short, isShort := strings.Cut(script, ":"); {
		case name == "concurrently" && isShort && clue.Among(runner, "npm yarn pnpm bun"):
			w.npmScript(from, name, c.Dir, short)
		case name == "concurrently":
			w.run(from, operand, command.Start{Dir: c.Dir})
		case clue.Among(name, "turbo lerna nx"):
			if name == "nx" && isShort {
				script = short
			}
			for script := range strings.SplitSeq(script[strings.LastIndexByte(script, '#')+1:], ",") {
				if !clue.Among(script, "run run-many affected") {
					w.workspaceScript(from, name, c.Dir, append(a.values("--filter -F --scope"), "*")[:1], script)
				}
			}
		default:
			w.npmScript(from, name, c.Dir, script)
		}
	}
}

// npmScript reaches a script of the package at dir, and reports whether there is one.
func (w *walker) npmScript(from trail, runner, dir, script string, args ...string) (found bool) {
	for _, folder := range w.folders(from, dir) {
		found = w.packageScript(from, runner, files.Join(w.manifestFolder(folder, "package.json"), "package.json"), script, args...) || found
	}
	return found
}

func (w *walker) packageScript(from trail, runner, manifest, script string, args ...string) (found bool) {
	pattern := strings.ReplaceAll(script, command.Unknown, "*")
	if inner, ok := strings.CutPrefix(pattern, "/"); ok {
		// pnpm takes a regular expression; what it starts with is near enough.
		pattern = "*" + inner[strings.Count(inner[:min(1, len(inner))], "^"):strings.IndexAny(inner+"/", `/.*([\$`)] + "*"
	}
	from = from.then(runner + " " + pattern)
	var root *surface.Item
	for _, name := range []string{pattern, "pre" + pattern, "post" + pattern} {
		entry, exists := w.mark(from, manifest, catalog.NpmScripts, "scripts/"+name)
		if exists && root == nil {
			root, _ = w.cache.Read(w.tree, catalog.NpmScripts, manifest, entry)
		}
		for _, field := range root.Value().Get("scripts").Fields() {
			if !glob.Name(name, field.Key) {
				continue
			}
			found = true
			text := field.Text
			if text == "wireit" {
				w.mark(from, manifest, catalog.NpmScripts, "wireit/"+field.Key)
				text = root.Node.Value("wireit", field.Key, "command")
			}
			// Only a script among the arguments can lead further, and a recursion must not grow them.
			if at := slices.IndexFunc(args, isScriptName); at >= 0 && name == pattern {
				text += " " + command.Quote(args[:at+1])
			}
			w.once(visit{catalog.NpmScripts, manifest, field.Key, text}, func() {
				next := from
				next.file = manifest
				w.run(next, text, command.Start{Dir: absolute(files.Dir(manifest)), Vars: map[string][]string{"npm_execpath": {"npm"}}})
			})
		}
	}
	return found
}

var (
	wholeJSON = &surface.Surface{Format: tree.JSON, Default: surface.Controls}
	wholeYAML = &surface.Surface{Format: tree.YAML, Default: surface.Controls}
)

// workspaceScript reaches a script in each package of a monorepo that a selector may pick.
func (w *walker) workspaceScript(from trail, runner, dir string, selectors []string, script string) {
	for _, folder := range w.folders(from, dir) {
		for _, manifest := range w.workspaces(folder) {
			root := w.read(catalog.NpmScripts, manifest)
			if root != nil && slices.ContainsFunc(selectors, func(selector string) bool { return selects(selector, root.Value("name"), manifest) }) {
				w.packageScript(from, runner, manifest, script)
			}
		}
	}
}

// workspaces returns the manifests of the monorepo that a folder is in.
func (w *walker) workspaces(folder string) []string {
	var patterns []glob.Pattern
	for at := folder; ; at = files.Dir(at) {
		listed := slices.Concat(
			w.read(wholeJSON, files.Join(at, "package.json")).Get("workspaces").Strings(),
			w.read(wholeYAML, files.Join(at, "pnpm-workspace.yaml")).Get("packages").Strings(),
			w.read(wholeJSON, files.Join(at, "lerna.json")).Get("packages").Strings(),
		)
		for _, entry := range listed {
			for _, pattern := range withWildcards(path.Join(at, entry, "package.json")) {
				patterns = append(patterns, strings.Split(files.Fold(pattern), "/"))
			}
		}
		if len(listed) > 0 || at == "" {
			break
		}
	}
	var manifests []string
	for _, found := range w.cache.Inventory(w.tree) {
		if path.Base(found.Path) == "package.json" && (patterns == nil || glob.Any(patterns, strings.Split(files.Fold(found.Path), "/"))) {
			manifests = append(manifests, found.Path)
		}
	}
	return manifests
}

// selects reports whether a filter may pick a package. One that follows dependencies or history may pick any.
func selects(selector, name, manifest string) bool {
	if strings.ContainsAny(selector, "[!{"+command.Unknown) || strings.Contains(selector, "...") {
		return true
	}
	selector, folder := strings.Trim(strings.TrimPrefix(selector, "."), "/"), files.Dir(manifest)
	return glob.Name(selector, name) || glob.Name(selector, path.Base(name)) || glob.Name(selector, folder) ||
		glob.Name("*/"+selector, folder) || strings.HasPrefix(folder, selector+"/")
}
