package signal

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

func (f *finder) shell(text string) { f.shellAt(1, text) }

func (f *finder) shellAt(line int, text string) { f.commands(command.POSIX, line, text) }

// commands has the shell front end read a script. All the scripts of a file share their variables.
func (f *finder) commands(dialect command.Dialect, line int, text string) {
	if f.frontEnd == nil {
		f.frontEnd = command.New(f.budget, command.Start{Read: f.call, Variable: f.variable})
	}
	if f.nesting > 0 {
		line = 0
	}
	f.frontEnd.Run(text, dialect, line)
}

// variable keeps the name of a variable whose value is not known, since that tells what it is.
func (f *finder) variable(name string, v command.Value) command.Value {
	isUnknown := func(text string) bool { return text == "" || text == command.Unknown }
	if len(v.Texts) == 0 || slices.ContainsFunc(v.Texts, isUnknown) {
		v.Texts = append(slices.DeleteFunc(slices.Clone(v.Texts), isUnknown), "${"+name+"}")
	}
	// A token that a server has just handed out is its own to have back.
	if v.Taint&downloaded == 0 && isSecretName(name) {
		v.Taint |= credential
	}
	return v
}

func operands(args []command.Word) []command.Word {
	return slices.DeleteFunc(slices.Clone(args), func(arg command.Word) bool { return strings.HasPrefix(arg.Text, "-") })
}

func flowOf(words []command.Word) (all command.Flow) {
	for _, word := range words {
		all = all.With(word.Flow)
	}
	return all
}

// call reads a program that a script starts, and the commands that it may start in turn. It returns what they print.
func (f *finder) call(c *command.Call) command.Value {
	output := f.program(c)
	for at := range innerCommands(c) {
		// Each is searched to the end of the arguments.
		if !f.spend(len(strings.Join(c.Args[at:], " ")) / matchedPerStep) {
			break
		}
		f.within(func() {
			words := slices.Clone(c.ArgWords()[at:])
			words[0].Text = withoutTag(c, words[0].Text)
			c.Start(words, func(inner *command.Call) { output.Flow = f.program(inner).With(output.Flow) })
		})
	}
	return output
}

func (f *finder) program(c *command.Call) (output command.Value) {
	defer func(outer *command.Call) { f.reading = outer }(f.reading)
	f.reading = c
	f.at(c.Line)
	f.runsProgram(c)
	if isDestructive(c) {
		f.report(Destroys, c.Pipeline)
	}
	switch args := c.ArgWords(); {
	case c.Name == "eval":
		f.run(flowOf(args), c.Pipeline)
	case c.Is(program.Interpreter):
		output.Flow = f.interprets(c)
	case c.Is(program.Downloader | program.Sender):
		output.Flow = f.transfers(c)
	case (c.Name == "env" || c.Name == "printenv" || c.Name == "set") && len(operands(args)) == 0:
		output.Taint = environment
	case c.Name == "printenv" && isSecretName(args[0].Text), printsToken(c):
		output.Taint = credential
	case c.Name == "git":
		if writesGitConfig(c.Args) {
			f.report(Persists, c.Pipeline)
		}
	case c.Name == "echo" || c.Name == "printf":
		text := strings.TrimSpace(strings.Join(command.Texts(operands(args)), " "))
		if output = (command.Value{Texts: []string{text}, Flow: flowOf(operands(args))}); strings.Contains(text, `\`) && escapedText().MatchString(text) {
			output.Taint |= decoded
		}
	case c.Name == "cat" && len(operands(args)) == 0:
		return c.Input
	default:
		output.Flow = f.filters(c)
	}
	return output
}

var (
	tokenCommand = clue.Pattern(`^(?:gh auth token|gcloud auth print-|aws configure (?:get aws_se|export-cred)|security find-\w+-password)`)
	escapedText  = clue.Pattern(`(?:\\x[2-7][0-9a-fA-F]|\\[01][0-7]{2}){4}`)
)

func printsToken(c *command.Call) bool {
	return clue.Among(c.Name, "gh gcloud aws security") && tokenCommand().MatchString(c.Name+" "+strings.Join(c.Args[:min(len(c.Args), 3)], " "))
}

// runsProgram looks at the first word of a command, which may be fetched text or a fetched file.
func (f *finder) runsProgram(c *command.Call) {
	word := c.Words[0]
	// A version that was looked up may be a part of the path.
	if !strings.Contains(word.Text, "/") {
		f.run(word.Flow, c.Pipeline)
	}
	if file := f.files[path.Base(word.Text)]; strings.ContainsAny(word.Text, "/$") || strings.Contains(file.Text, "bin/") || strings.HasSuffix(word.Text, ".exe") ||
		c.Dialect != command.POSIX && path.Ext(word.Text) != "" {
		f.run(file.Flow, c.Pipeline)
	}
}

var runsInput = clue.Pattern(`\b(?:exec|eval)\b.*(?i:stdin)|^(?:ba)?sh$|\$\(cat\)`)

// interprets looks at where an interpreter's code comes from, and returns what it passes on.
func (f *finder) interprets(c *command.Call) command.Flow {
	code := c.Code()
	if c.Is(program.PowerShell) && code.Own.Has("-e -ec -enc -encodedcommand") {
		f.report(RunsDecoded, c.Pipeline)
		return command.Flow{}
	}
	read := inSyntax(anySyntax)
	dialect, isShell := c.CodeDialect()
	if dialect == command.PowerShell {
		read = (*finder).powerShell
	} else if isShell {
		read = func(f *finder, text string) { f.commands(dialect, 0, text) }
	}
	switch code.Place {
	case command.Nowhere:
	case command.InModule:
		return c.Input.Flow
	case command.InArgument:
		// Fetched data may be spliced into a program that is written out here.
		if isShell && dialect != command.PowerShell || !strings.ContainsAny(strings.TrimPrefix(code.Text, "$"), "( ") {
			f.run(code.Flow, c.Pipeline)
		}
		if runsInput().MatchString(code.Text) {
			f.run(c.Input.Flow, c.Pipeline)
		}
		f.nested(code.Text, read)
		return c.Input.Flow
	case command.InFile:
		if clue.Among(code.Text, "/dev/stdin /dev/fd/0") {
			f.run(c.Input.Flow, c.Pipeline)
		} else if strings.Contains(code.Text, "://") && !strings.HasPrefix(code.Text, command.Stream) && c.Name != "source" {
			f.report(RunsDownload, c.Pipeline)
		}
		f.run(f.contentOf(code.Word), c.Pipeline)
	case command.InInput:
		// A here-document is a program of its own, whatever data is spliced into it.
		if len(c.Input.Texts) == 0 || !strings.Contains(c.Input.Texts[0], "\n") {
			f.run(c.Input.Flow, c.Pipeline)
		}
		for _, text := range c.Input.Texts {
			f.nested(text, read)
		}
	}
	return command.Flow{}
}

var decodeOption = clue.Pattern(`^(?:-[a-zA-Z]*[dDr][a-z]*|--decode|-decode)$`)

// filters reads any other program as one that passes on its input and files.
func (f *finder) filters(c *command.Call) command.Flow {
	output, files := c.Input.Flow, operands(c.ArgWords())
	for _, file := range files {
		if c.Is(program.Filter) {
			output = output.With(f.contentOf(file))
		}
	}
	switch {
	case c.Is(program.Decoder) && (clue.Among(c.Name, "uudecode gunzip zcat bunzip2 xzcat rev") || slices.ContainsFunc(c.Args, decodeOption().MatchString)):
		output = output.With(command.Flow{Taint: decoded, Origin: c.Pipeline})
		if i := slices.IndexFunc(c.Args, func(option string) bool { return option == "-o" || option == "-out" }); i >= 0 && i+1 < len(c.Args) {
			f.write(c, c.Args[i+1], output)
		}
	case c.Name == "tee":
		for _, file := range files {
			f.write(c, file.Text, output)
		}
	case c.Is(program.Copier) && len(files) > 1:
		target := files[len(files)-1].Text
		if strings.HasSuffix(target, "/") || strings.HasSuffix(target, "/hooks") {
			target = path.Join(target, path.Base(files[len(files)-2].Text))
		}
		f.write(c, target, output)
	case c.Name == "sed" && len(files) > 0 && slices.ContainsFunc(c.Args, func(option string) bool { return strings.HasPrefix(option, "-i") }):
		if isStartupFile(files[len(files)-1].Text) {
			f.report(Persists, c.Pipeline)
		}
	case c.Is(program.Digest):
		return command.Flow{}
	case c.Name == "ssh" && len(files) > 1:
		f.nested(files[len(files)-1].Text, (*finder).shell)
	}
	if c.IsRemoteShell() && !slices.Contains(c.Args, "--") {
		for _, text := range c.Input.Texts {
			f.nested(text, (*finder).shell)
		}
	}
	return output
}

func (f *finder) write(c *command.Call, file string, content command.Flow) {
	switch {
	case strings.HasPrefix(file, "/dev/tcp/") || strings.HasPrefix(file, "/dev/udp/"):
		if content.Taint&(credential|environment) != 0 {
			f.report(Leaks, c.Pipeline)
		}
	case strings.HasPrefix(file, "/dev/") || file == "":
	case isStartupFile(file):
		f.report(Persists, c.Pipeline)
	case content.Taint != 0:
		f.files[path.Base(file)] = command.Word{Text: file, Flow: content}
	default:
		delete(f.files, path.Base(file))
	}
}

// contentOf returns what is in the file that a word names, or in the process that stands for one.
func (f *finder) contentOf(file command.Word) command.Flow {
	if strings.HasPrefix(file.Text, command.Stream) {
		return file.Flow
	}
	content := f.files[path.Base(file.Text)].Flow
	if secretFile().MatchString(file.Text) {
		content.Taint |= environment
	}
	return content
}
