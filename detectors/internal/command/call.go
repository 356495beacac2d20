package command

import (
	"slices"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// A Call is a program that a script may start, with its wrappers taken off.
type Call struct {
	// Name is the program as the table has it, with its subcommand if the table has that: "go run".
	Name string
	*program.Program
	// Words is the command, from the program's own word on. Args is the texts after its Name.
	Words []Word
	Args  []string
	// Wrappers has the command as each wrapper had it, outermost first.
	Wrappers []Wrapper
	Input    Value
	Dialect  Dialect
	// Pipeline is the source of the outermost pipeline that has the call, and Line is where that starts.
	Pipeline string
	Line     int

	shell *Shell
	dir   string
	// settings are the NAME=value among the words before the program.
	settings []string
}

// A Wrapper is a program that only starts the next.
type Wrapper struct {
	*program.Program
	Words []string
}

// Dir returns the working folder: under Top, or starting with Unknown. A reader that does not ask
// is told of the call once, however many folders it may start in.
func (c *Call) Dir() string {
	c.shell.dirsAsked++
	return c.dir
}

// MoveTo changes the working folder, as a program's flag does.
func (c *Call) MoveTo(dir string) { c.dir = dir }

// Set gives the program a variable, as a flag of its own may.
func (c *Call) Set(name, value string) { c.settings = append(slices.Clip(c.settings), name+"="+value) }

// ArgWords returns the words that Args has the texts of.
func (c *Call) ArgWords() []Word { return c.Words[len(c.Words)-len(c.Args):] }

// IsRemoteShell reports whether it is an ssh that may have no command, and so run its input.
func (c *Call) IsRemoteShell() bool {
	return c.Name == "ssh" && len(AllFlags(c.Args, "-i -o -p -l -F -J -c -b -D -E -L -R -S -m").Operands) == 1
}

// Start tells read of the calls that this one makes when it starts a command.
func (c *Call) Start(words []Word, read func(*Call)) {
	inner := *c
	inner.Wrappers = nil
	inner.unwrap(words, Texts(words), read)
}

// StartTexts is Start for a command that carries no flow.
func (c *Call) StartTexts(words []string, read func(*Call)) { c.Start(plainWords(words), read) }

// IsAssignment reports whether a word has the form NAME=value.
func IsAssignment(word string) bool {
	at := strings.IndexByte(word, '=')
	return at > 0 && !strings.ContainsAny(word[:at], "/-. ")
}

// unwrap takes the wrappers off a command, and tells read of what is left. rest has the texts of words.
func (c *Call) unwrap(words []Word, rest []string, read func(*Call)) {
	s := c.shell
	for s.spend(1+len(rest)/wordsPerStep) && s.budget.Allows(limit.CommandNesting, len(c.Wrappers)) {
		for len(rest) > 0 && IsAssignment(rest[0]) {
			c.settings, rest = append(c.settings[:len(c.settings):len(c.settings)], rest[0]), rest[1:]
			s.spend(len(c.settings) / wordsPerStep)
		}
		if len(rest) == 0 {
			return
		}
		// A wrapper that is given one word with spaces hands it to a shell.
		if len(c.Wrappers) > 0 && len(rest) == 1 && hasBlank(rest[0]) {
			words, rest = []Word{{Text: "sh"}, {Text: "-c"}, words[len(words)-1]}, []string{"sh", "-c", rest[0]}
		}
		if strings.Contains(rest[0], Several) && !strings.Contains(rest[0], "/") {
			c.asEachLauncher(words[len(words)-len(rest):], read)
			return
		}
		c.Words = words[len(words)-len(rest):]
		c.identify(rest)
		own, command := c.wrapped()
		if len(command) == 0 && own.Has(c.OnInput) {
			words, command = []Word{{Text: "sh"}}, []string{"sh"}
		}
		if len(command) == 0 {
			read(c)
			return
		}
		if own.Has(c.Inert) {
			return
		}
		c.Wrappers, c.dir = append(slices.Clip(c.Wrappers), Wrapper{c.Program, rest}), own.Dir(c.dir, c.DirFlags)
		rest = command
		switch inner := words[len(words)-len(rest):]; {
		case c.Name == "xargs":
			c.onInput(inner, append(own.Values("-I"), "{}")[0], read)
			return
		case own.Has(c.Module):
			words = slices.Concat(plainWords([]string{"python", "-m"}), inner)
			rest = Texts(words)
		case own.Has(c.Inline):
			words = slices.Concat(plainWords([]string{"sh", "-c"}), inner)
			rest = Texts(words)
		}
	}
}

// asEachLauncher starts a command whose name is a wildcard: as an unknown program, and as each that the name may spell.
func (c *Call) asEachLauncher(words []Word, read func(*Call)) {
	names, pattern := []string{Unknown}, Pattern(words[0].Text)
	if strings.Trim(pattern, "*") != "" {
		for _, name := range launchers() {
			if glob.Name(pattern, name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		command := append([]Word{{Text: name, Flow: words[0].Flow}}, words[1:]...)
		new(*c).unwrap(command, Texts(command), read)
	}
}

var launchers = sync.OnceValue(func() []string { return slices.Sorted(program.Names(program.Launcher)) })

// identify looks a command up in the table.
func (c *Call) identify(words []string) {
	// What is unknown before a name may be nothing, or make's @ as in $(Q)curl.
	name := words[0]
	if at := max(strings.LastIndexByte(name, '}'), strings.LastIndexByte(name, Unknown[0])); at+1 < len(name) {
		name = name[at+1:]
	}
	c.Name, c.Args = program.Name(name), words[1:]
	c.Program = program.Of(c.Name)
	global := Arguments{Operands: c.Args}
	if c.Valued != "" && !c.Is(program.Wrapper|program.Interpreter) {
		global = LeadingFlags(c.Args, c.Valued)
	}
	if len(global.Operands) > 0 && program.Known(c.Name+" "+global.Operands[0]) {
		c.Name, c.Args, c.dir = c.Name+" "+global.Operands[0], global.Operands[1:], global.Dir(c.dir, c.DirFlags)
		c.Program = program.Of(c.Name)
	}
}

// wrapped returns a wrapper's own flags and the command that it starts, if the program is a wrapper.
func (c *Call) wrapped() (own Arguments, command []string) {
	if !c.Is(program.Wrapper) {
		return own, nil
	}
	own = LeadingFlags(c.Args, c.Valued)
	for operands := c.Operands; len(own.Operands) > 0; operands-- {
		// No program is named by a count or a duration, as in "retry 3", or by a switch or title of cmd's start.
		word := own.Operands[0]
		isSetting := word == "" || word[0] >= '0' && word[0] <= '9' && strings.Trim(word, "0123456789.smh") == "" || c.Name == "start" && strings.LastIndexByte(word, '/') == 0
		if operands <= 0 && !isSetting {
			break
		}
		more := LeadingFlags(own.Operands[1:], c.Valued)
		own = Arguments{append(own.Flags, more.Flags...), more.Operands}
	}
	return own, own.Operands
}

// onInput starts a command for each name on the input, as xargs does.
func (c *Call) onInput(words []Word, placeholder string, read func(*Call)) {
	flow, names := c.Input.Flow, Known(listing(c.Input)...).orUnknown().Texts
	c.Input.Texts = nil
	at := slices.IndexFunc(words, func(word Word) bool { return word.Text == placeholder })
	for _, name := range names {
		command := append(slices.Clip(words), Word{Text: name, Flow: flow})
		if at >= 0 {
			command[at] = command[len(words)]
			command = command[:len(words)]
		}
		if new(*c).unwrap(command, Texts(command), read); c.shell.budget.Err() != nil {
			return
		}
	}
}

// listing returns the names in the texts that are wholly known, and so may be lists of files.
func listing(input Value) (names []string) {
	for _, text := range input.Texts {
		if !strings.ContainsAny(text, Unknown+contentMark) {
			names = append(names, fields(text)...)
		}
	}
	return names
}
