package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/files"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const (
	npmDirFlags = "--prefix -C --dir --cwd"
	// npmBuiltIns are commands that run no script of their own name. Install scripts are surfaces already.
	npmBuiltIns = "install add remove link init info why outdated audit"
)

// furtherBuiltIns are those that not every package manager has. npm itself needs `run` for any other script.
var furtherBuiltIns = map[string]string{
	"pnpm": "i ci rm uninstall update up upgrade config set view list ls dedupe store fetch",
	"yarn": "cache config",
	"bun":  "i ci rm update upgrade test",
}

// npmLifecycles lists the scripts that a command runs. Each also has its pre and post script.
var npmLifecycles = map[string]string{
	"test": "test", "t": "test", "tst": "test", "it": "test", "cit": "test", "install-test": "test", "install-ci-test": "test",
	"start": "start", "stop": "stop", "restart": "restart stop start", "version": "version", "pack": "pack", "publish": "publish pack prepublishOnly",
}

// packageManager follows npm, Yarn, pnpm and Bun.
func (w *walker) packageManager(from trail, c *command.Call) {
	name, _, _ := strings.Cut(c.Name, " ")
	words := command.Texts(c.Words[1:])
	selectors := "--filter -F --workspace"
	if name == "npm" {
		selectors += " -w"
	}
	valued := npmDirFlags + " " + selectors + " --registry --loglevel --include --exclude --from --jobs -j --workspace-concurrency"
	a := command.AllFlags(words, valued)
	c.MoveTo(a.Dir(c.Dir(), npmDirFlags))
	operands, selected := a.Operands, a.Values(selectors)
	switch {
	case len(operands) > 1 && operands[0] == "workspace":
		operands, selected = operands[2:], operands[1:2]
	case len(operands) > 1 && operands[0] == "workspaces":
		operands, selected = operands[1:], []string{"*"}
		if operands[0] == "foreach" {
			operands = operands[1:]
		}
	case len(selected) == 0 && a.Has("-r --recursive --workspaces -ws"):
		selected = []string{"*"}
	}
	if name == "bun" && a.Has(c.Inline) {
		w.interpret(from, c)
		return
	}
	if len(operands) == 0 || clue.Among(operands[0], npmBuiltIns) || clue.Among(operands[0], furtherBuiltIns[name]) {
		return
	}
	// onward returns the command line from an operand on, with the flags that follow it.
	onward := func(operand string) []string { return words[slices.Index(words, operand):] }
	scripts := strings.Fields(npmLifecycles[operands[0]])
	switch {
	case clue.Among(operands[0], "exec x dlx"):
		w.start(from, c, append([]string{"npx"}, onward(operands[0])[1:]...)...)
		return
	case clue.Among(operands[0], "run run-script rum urn"):
		operands = operands[1:]
		scripts = operands[:min(1, len(operands))]
	case len(scripts) == 0 && name != "npm":
		scripts = operands[:1]
	}
	for _, script := range scripts {
		if len(selected) > 0 {
			w.workspaceScript(from, name+" run", c.Dir(), selected, script)
		} else if !w.npmScript(from, name+" run", c.Dir(), script, scriptArguments(words, script)...) && name != "npm" && len(scripts) == 1 && script == operands[0] {
			// These also start a dependency's program, or a file, by its name.
			w.start(from, c, append([]string{"npx"}, onward(script)...)...)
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
func (w *walker) scriptRunner(from trail, c *command.Call) {
	name := c.Name
	a := command.AllFlags(c.Args, "--filter -F --scope -n --names -c")
	selected := a.Values("--filter -F --scope")
	if len(selected) == 0 {
		selected = []string{"*"}
	}
	operands, startsServer := a.Operands, clue.Among(name, program.ServerAndTest)
	if startsServer && len(operands) > 0 {
		// An address stands between two scripts, each of which has a default.
		if serverAddress().MatchString(operands[len(operands)-1]) {
			operands = append(operands, "test")
		}
		if serverAddress().MatchString(operands[0]) {
			operands = append(operands, "start")
		}
	} else if clue.Among(name, program.ScriptBySystem) {
		for _, script := range c.Variable(runningScript) {
			operands = append(operands, script+":*")
		}
	}
	for _, operand := range operands {
		script, _, _ := strings.Cut(operand, " ")
		switch runner, short, isShort := strings.Cut(script, ":"); {
		case name == "concurrently" && isShort && clue.Among(runner, "npm yarn pnpm bun"):
			w.npmScript(from, name, c.Dir(), short)
		case name == "concurrently", startsServer && (script != operand || isScriptName(script)):
			w.run(from, operand, command.POSIX, command.Start{Dir: c.Dir()})
		case name == "turbo":
			for _, folder := range w.folders(from, c.Dir()) {
				for _, selector := range selected {
					if script != "run" {
						w.turboTask(from, w.workspace(folder).folder, selector, script)
					}
				}
			}
		case name == "lerna":
			for script := range strings.SplitSeq(script, ",") {
				if script != "run" {
					w.workspaceScript(from, name, c.Dir(), selected, script)
				}
			}
		default:
			w.npmScript(from, name, c.Dir(), script)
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

// An npmPackage is a package.json, indexed.
type npmPackage struct {
	name string
	// scripts has each script's commands: more than one if its name is repeated. names is in file order.
	scripts map[string][]string
	names   []string
	wireit  map[string]string
	config  map[string][]string
}

// packageFields returns all of a package.json that has scripts or a name.
func (w *walker) packageFields(manifest string) *tree.Node {
	if root := w.read(catalog.NpmScripts, manifest); root != nil {
		return root.Value()
	}
	return w.read(projectName, manifest).Value()
}

func (w *walker) npmPackage(manifest string) *npmPackage {
	p := w.packages[manifest]
	if p != nil {
		return p
	}
	root := w.read(catalog.NpmScripts, manifest).Value()
	p = &npmPackage{name: w.packageFields(manifest).Value("name"), scripts: map[string][]string{}, wireit: map[string]string{}, config: map[string][]string{}}
	for _, field := range root.Get("config").Fields() {
		p.config[field.Key] = []string{field.Text}
	}
	for _, field := range root.Get("scripts").Fields() {
		if p.scripts[field.Key] == nil {
			p.names = append(p.names, field.Key)
		}
		p.scripts[field.Key] = append(p.scripts[field.Key], field.Text)
		w.tree.Spend(limit.ExpandedText, mapEntrySize+len(field.Text))
	}
	for _, field := range root.Get("wireit").Fields() {
		p.wireit[field.Key] = field.Value("command")
	}
	w.packages[manifest] = p
	return p
}

// named returns those of names that a pattern matches. known says whether a plain name is among them.
func (w *walker) named(pattern string, known bool, names []string) (matches []string) {
	switch {
	case isPattern(pattern) && w.spend(len(names)/matchesPerStep):
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !glob.Name(pattern, name) })
	case known:
		return []string{pattern}
	}
	return nil
}

func (w *walker) packageScript(from trail, runner, manifest, script string, args ...string) (found bool) {
	pattern := command.Pattern(script)
	if inner, ok := strings.CutPrefix(pattern, "/"); ok {
		// pnpm takes a regular expression; what it starts with is near enough.
		pattern = "*" + inner[strings.Count(inner[:min(1, len(inner))], "^"):strings.IndexAny(inner+"/", `/.*([\$`)] + "*"
	}
	// Only a script among the arguments can lead further.
	appended := ""
	if at := slices.IndexFunc(args, isScriptName); at >= 0 {
		appended = " " + command.Quote(args[:at+1])
	}
	p := w.npmPackage(manifest)
	scripts := func(stage string) []string { return w.named(stage+pattern, p.scripts[stage+pattern] != nil, p.names) }
	w.once(from, visit{catalog.NpmScripts, manifest, pattern, appended}, runner+" "+pattern, func(from trail) {
		from.file = manifest
		for _, stage := range []string{"", "pre", "post"} {
			w.mark(from, manifest, catalog.NpmScripts, "scripts/"+stage+pattern)
			for _, name := range scripts(stage) {
				for _, text := range p.scripts[name] {
					if text == "wireit" {
						w.mark(from, manifest, catalog.NpmScripts, "wireit/"+name)
						text = p.wireit[name]
					}
					if stage == "" {
						text += appended
					}
					w.runPackageScript(from, p, name, text)
				}
			}
		}
	})
	return len(scripts("")) > 0 || len(scripts("pre")) > 0 || len(scripts("post")) > 0
}

const runningScript = "npm_lifecycle_event"

var (
	configUse     = clue.Pattern(`npm_package_config_(\w+)`)
	serverAddress = clue.Pattern(`^:?\d|://`)
)

// runPackageScript gives a script only the package manager's variables that it is seen to read. With any that differs
// between scripts, all that they start would be followed again for each.
func (w *walker) runPackageScript(from trail, p *npmPackage, name, text string) {
	vars := map[string][]string{"npm_execpath": {"npm"}}
	if clue.HasAny(text, runningScript+" "+program.ScriptBySystem) {
		vars[runningScript] = []string{name}
	}
	for _, use := range configUse().FindAllStringSubmatch(text, -1) {
		w.mark(from, from.file, catalog.NpmScripts, "config/"+use[1])
		vars[use[0]] = p.config[use[1]]
	}
	w.runValue(from, text, command.Start{Dir: absolute(files.Dir(from.file)), Vars: vars}, nil)
}
