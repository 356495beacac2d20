package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// configFlags name code that any program loads.
const configFlags = "-c --config --config-file --configuration --require --import --plugin --preload --bootstrap"

// interpreterFlag matches the usual switches of Python, Node.js and the shells.
var interpreterFlag = clue.Pattern(`^(?:-[bBeEIOsSux]*m?|-[WX].+|--(?:experimental|no|max-old|enable|trace|import|require|loader|env)\b.*)$`)

func isScriptName(word string) bool {
	return clue.Among(strings.ToLower(path.Ext(word)), command.ScriptExtensions+" "+command.CodeExtensions) && !strings.ContainsAny(word, " \n")
}

// call follows one program that a script starts.
func (w *walker) call(from trail, c *command.Call) {
	w.nesting++
	defer func() { w.nesting-- }()
	if !w.tree.Allows(limit.CommandNesting, w.nesting) {
		return
	}
	first := c.Words[0].Text
	for _, wrapper := range c.Wrappers {
		w.startProgram(from, c, wrapper.Words[0], wrapper.Words[1:])
		for extension := range strings.FieldsSeq(wrapper.Extensions) {
			w.execute(from, c, first+extension, nil, byInterpreter)
		}
	}
	if len(c.Wrappers) > 0 && isScriptName(first) && !strings.Contains(first, "/") {
		w.startProgram(from, c, "./"+first, command.Texts(c.Words[1:]))
	}
	args := c.Args
	if len(args) < len(c.Words)-1 {
		args = command.Texts(c.Words[1:])
	}
	w.startProgram(from, c, first, args)
	w.preload(from, c)
	w.startTool(from, c)
	w.runWrappedTasks(from, c)
	switch {
	case c.Name == "cargo":
		w.cargo(from, c)
	case c.Name == "go" && len(c.Args) > 0:
		w.goCommand(from, c)
	case c.Name == "tee":
		w.write(from, c)
	case c.Name == "scp" || c.Name == "rsync":
		w.noteCopy(from, c, command.AllFlags(c.Args, "-i -o -P -e --exclude").Operands)
	case c.IsRemoteShell():
		for _, text := range w.input(c) {
			w.runContent(from, c, text)
		}
	default:
		w.noteFiltered(c)
	}

	switch {
	case c.Is(program.PackageManager):
		w.packageManager(from, c)
	case c.Is(program.Interpreter):
		w.interpret(from, c)
	case taskRunners[c.Name] != nil && w.runTasks(from, c.Name, c.Dir(), withChosenEnvironments(c)):
	case c.Name == "nx":
		w.nx(from, c)
	case c.Is(program.ScriptRunner):
		w.scriptRunner(from, c)
	case c.Is(program.Make):
		w.make(from, c)
	case c.Is(program.Agent):
		w.agent(from, c)
	case c.Is(program.Copier):
		w.install(from, c)
	case c.Name == "find":
		w.find(from, c)
	case c.Name == "parallel" && slices.Contains(c.Args, ":::"):
		w.parallel(from, c)
	case c.Name == "go run":
		w.goRun(from, c)
	case c.Name == "eval":
		w.runContent(from, c, strings.Join(c.Args, " "))
	case c.Name == "run-parts":
		for _, folder := range command.AllFlags(c.Args, "-a --arg --regex -u --umask").Operands {
			w.execute(from, c, folder+"/*", nil, byInterpreter)
		}
	case c.Name == "pip" || c.Name == "uv pip":
		for _, name := range command.AllFlags(c.Args, c.Obeys).Values(c.Obeys) {
			w.open(from, c.Dir(), name, catalog.Requirements)
		}
	case slices.Contains(c.Args, command.JobPath):
		w.extendJobPath(from, c)
	case !c.Is(program.Passive|program.Wrapper) && (len(c.Args) == 0 || c.Args[0] != "cp"):
		w.unknownProgram(from, c)
	}
}

// start follows a command that a call starts.
func (w *walker) start(from trail, c *command.Call, words ...string) {
	c.StartTexts(words, func(inner *command.Call) { w.call(from, inner) })
}

// shellBuiltIns are never looked for on PATH.
const shellBuiltIns = ": . [ source echo printf test true false set unset exit return break continue pwd eval exec command builtin trap type wait"

// startProgram reaches the program itself, if it may be a file of the repository.
func (w *walker) startProgram(from trail, c *command.Call, name string, args []string) {
	if c.Dialect != command.PowerShell {
		w.runContent(from, c, name)
	}
	extension, isPath := strings.ToLower(path.Ext(name)), strings.ContainsAny(name, `/\`)
	if isPath || windowsScripts[extension] != command.POSIX {
		w.execute(from, c, name, args, directly)
	} else if folders := c.Folders("PATH"); len(folders) > 0 && !clue.Among(name, shellBuiltIns) {
		for _, folder := range w.fewFolders(from, folders, name) {
			if name != command.Unknown || !strings.HasPrefix(folder, command.Unknown) {
				w.execute(from, c, folder+"/"+name, args, directly)
			}
		}
	}
	// Windows completes a name, and cmd also looks for it in the working folder.
	completions := ""
	switch {
	case isScriptName(name) || extension == ".exe" || name == command.Unknown:
	case c.Dialect == command.Batch && (isPath || !c.Is(program.Passive)):
		completions = ".bat .cmd"
	case c.Dialect == command.PowerShell && isPath, strings.Contains(name[min(1, len(name)):], `\`):
		completions = ".ps1 .bat .cmd"
	}
	for completion := range strings.FieldsSeq(completions) {
		w.execute(from, c, name+completion, args, byInterpreter)
	}
}

// fewFolders stands in for a long PATH: a program may be in any folder of the tree, or where the job has put it.
func (w *walker) fewFolders(from trail, folders []string, name string) []string {
	if len(folders) <= limit.PathFolders.Max || isPattern(command.Pattern(name)) {
		return folders
	}
	w.spend(len(folders) / matchesPerStep)
	written := w.written[from.job()]
	return append(slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return written == nil || written[folder] == nil && written[folder+"/"+name] == nil
	}), command.Top+"/**")
}

// unknownProgram follows what plainly is code or a command among a program's arguments.
func (w *walker) unknownProgram(from trail, c *command.Call) {
	valued := configFlags
	if c.Obeys != "" {
		valued += " " + c.Obeys
	}
	for _, f := range command.AllFlags(c.Args, valued).Flags {
		if clue.Among(f.Name, c.Obeys) || clue.Among(f.Name, configFlags) && isScriptName(f.Value) {
			w.open(from, c.Dir(), f.Value, catalog.Loaded(f.Value))
		}
	}
	// A program that a variable hides may be an interpreter, whose script follows its flags.
	linting, scriptAt := c.Is(program.Linter), -1
	if c.Words[0].Text == command.Unknown {
		scriptAt = slices.IndexFunc(c.Args, func(word string) bool { return word != command.Unknown && !interpreterFlag().MatchString(word) })
		if scriptAt > 0 && c.Args[scriptAt-1] == "-m" {
			w.start(from, c, append([]string{"python"}, c.Args[scriptAt-1:]...)...)
		}
	}
	for i, word := range c.Args {
		before := ""
		if i > 0 {
			before = c.Args[i-1]
		}
		first, _, spaced := strings.Cut(word, " ")
		startsCommand := clue.Among(before, "-- -c --command --run --entrypoint")
		switch {
		case program.Of(program.Name(word)).Is(program.Linter):
			linting = true
		case spaced && (isLauncher(first) || isScriptName(first) && strings.Contains(first, "/") || startsCommand && strings.HasPrefix(first, "./")):
			if w.run(from, word, command.POSIX, command.Start{Dir: c.Dir()}); len(c.Input.Texts) > 0 && c.Is(program.Remote) {
				// It reads this call's input.
				w.start(from, c, strings.Fields(word)...)
			}
		case spaced || strings.HasPrefix(word, "-") || strings.ContainsAny(word, "=:"):
		case isLauncher(word) && (startsCommand || !strings.HasPrefix(before, "--") || before == "--rm"), startsCommand && strings.HasPrefix(word, "./") && !isPattern(word):
			w.start(from, c, c.Args[i:]...)
			return
		case linting:
		case clue.Among(path.Ext(word), command.ScriptExtensions) && !isPattern(word), i == scriptAt && isScriptName(word):
			w.spend((len(c.Args) - i) / matchesPerStep)
			w.execute(from, c, word, c.Args[i+1:], byInterpreter)
		}
	}
}

// isLauncher reports whether a word is a program that runs what its arguments name.
func isLauncher(word string) bool {
	return program.Of(program.Name(word)).Is(program.Launcher) && !strings.Contains(word, "$") && (!strings.Contains(word, "/") || strings.Contains(word, "bin/"))
}

// find follows the command that find starts for each file.
func (w *walker) find(from trail, c *command.Call) {
	next := 0
	for i, word := range c.Args {
		if i < next || !clue.Among(word, "-exec -execdir") || !w.spend(len(c.Args)/matchesPerStep) {
			continue
		}
		words := c.Args[i+1:]
		if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
			words = words[:end]
		}
		// An inner find has the commands that follow it. To start them here too would double the work at each level.
		isNested := len(words) > 0 && words[0] == "find"
		if isNested {
			next = i + len(words)
		}
		found := c.Found(c.Args[:i])
		w.startForEach(from, c, words, found)
		if word != "-execdir" || isNested || slices.Contains(words, word) {
			continue
		}
		for _, file := range found {
			beside := *c
			beside.MoveTo(command.Absolute(c.Dir(), strings.ReplaceAll(path.Dir(file), "**", command.Several)))
			w.startForEach(from, &beside, words, []string{command.Unknown})
		}
	}
}

// parallel follows GNU parallel, whose operands are commands if it is given none.
func (w *walker) parallel(from trail, c *command.Call) {
	words := command.LeadingFlags(c.Args, c.Valued).Operands
	if at := slices.Index(words, ":::"); at >= 0 {
		w.startForEach(from, c, strings.Fields(strings.Join(words[:at], " ")), words[at+1:])
	}
}

// startForEach starts a command with each operand, in place of {} or else at its end.
func (w *walker) startForEach(from trail, c *command.Call, words, operands []string) {
	at := slices.Index(words, "{}")
	if at < 0 {
		at, words = len(words), append(slices.Clip(words), "")
	}
	for _, operand := range operands {
		w.start(from, c, slices.Concat(words[:at], []string{operand}, words[at+1:])...)
	}
}
