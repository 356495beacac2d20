package command

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// functions runs each call exactly, until calls within calls have cost too much. From then on it
// is coarse: a call does what the function did with unknown arguments, and is run at the script's
// end, once for all the calls that are alike, with each value that a variable has had.
type functions struct {
	defined map[string]*function
	// current is the call being run.
	current *invocation
	// kept counts the tokens of the definitions, and cost the steps spent within calls.
	kept, cost int

	deferred   []*invocation
	isDeferred map[string]bool
	// endedAt is the serial of the script's last assignment, once deferred calls are being run.
	endedAt int
}

type function struct {
	name   string
	body   *syntax.Stmt
	source *source
	// tried is the call with unknown arguments. It is nil for a function of a library.
	tried *invocation
	// movesTo has the folders that it may leave its caller in, if it changes folder.
	movesTo []string
	// deferredCost counts the steps of its deferred calls.
	deferredCost int
}

// An invocation is one call of a function.
type invocation struct {
	*function
	caller *invocation
	depth  int
	// isTrial is set on the call with unknown arguments.
	isTrial bool
	// site is the pipeline that has the call.
	site string
	context
	locals map[*slot]bool

	changes []change
	output  Value
}

func (s *Shell) isCoarse() bool { return s.cost > limit.FunctionSteps.Max }

func (s *Shell) define(name string, body *syntax.Stmt, in *source) (f *function, isNew bool) {
	if known := s.defined[name]; known != nil && known.body == body {
		return known, false
	}
	if s.defined == nil {
		s.defined = map[string]*function{}
	}
	s.kept += 1 + tree.ShellTokens(in.textOf(body))
	s.budget.Allows(limit.ShellFunctions, s.kept)
	s.defined[name] = &function{name: name, body: body, source: in}
	return s.defined[name], true
}

// defineAndTry also runs a function, since another file may call it. What it assigns may then be so.
func (s *Shell) defineAndTry(c *syntax.FuncDecl) {
	name := ""
	if c.Name != nil {
		name = c.Name.Value
	}
	f, isNew := s.define(name, c.Body, s.source)
	if !isNew {
		return
	}
	trial := s.newInvocation(f, nil)
	trial.isTrial, trial.captured, trial.input = true, true, Value{}
	if ended := s.invoke(trial); !slices.Equal(ended, s.dirs) {
		// Where it leads may depend on where it is called.
		f.movesTo = append(slices.Clip(ended), Unknown)
	}
	for i, c := range trial.changes {
		if old := s.valueIn(c.of); len(old.Texts) == 0 || c.Taint != 0 {
			s.set(c.of, s.join(c.Value, old.orUnknown()))
		}
		trial.changes[i].Value = s.coarse(c.Value)
	}
	f.tried = trial
}

func (s *Shell) newInvocation(f *function, args []Word) *invocation {
	call := &invocation{function: f, caller: s.current, site: s.pipeline, context: s.context}
	if call.args, call.isShifted, call.context.source, call.pipeline = args, false, f.source, ""; s.current != nil {
		call.depth = s.current.depth + 1
	}
	return call
}

// IsFunction reports whether the script has a function of the call's name, whose own calls are told apart.
func (c *Call) IsFunction() bool {
	return len(c.Wrappers) == 0 && c.shell.defined[c.Words[0].Text] != nil
}

var usesArguments = clue.Pattern(`\$\{?[@*1-9]`)

// Caller returns the pipeline that wrote out what the call has from a function's arguments, or else the call's own.
// It is for use within Start.Read.
func (c *Call) Caller() (pipeline string, line int) {
	pipeline, line = c.Pipeline, c.Line
	for in := c.shell.current; in != nil && !in.isTrial && usesArguments().MatchString(pipeline); in = in.caller {
		pipeline, line = in.site, in.line
	}
	return pipeline, line
}

func (s *Shell) callFunction(f *function, args []Word) Value {
	// A function that calls itself was tried with those arguments where it is defined.
	for caller := s.current; caller != nil; caller = caller.caller {
		if caller.function == f && !caller.isTrial {
			return Value{}
		}
	}
	call := s.newInvocation(f, args)
	if s.isCoarse() {
		return s.deferCall(call)
	}
	dirs := s.invoke(call)
	for _, c := range call.changes {
		s.set(c.of, c.Value)
	}
	s.dirs = s.join(Known(dirs...), Known(s.dirs...)).Texts
	return call.output
}

// invoke runs a call apart, and returns where it ended.
func (s *Shell) invoke(call *invocation) (dirs []string) {
	outer := s.current
	if s.current = call; s.budget.Allows(limit.CommandNesting, call.depth) {
		call.changes, dirs = s.apart(func() {
			s.context = call.context
			call.output = s.statement(call.body)
		})
	}
	s.current = outer
	call.changes = slices.DeleteFunc(call.changes, func(c change) bool { return call.locals[c.of] })
	return dirs
}

func (s *Shell) deferCall(call *invocation) (output Value) {
	output.Flow = s.input.Flow
	call.args, call.input, call.captured = coarseWords(call.args), s.coarse(s.input), false
	s.postpone(call)
	if call.tried == nil {
		return output
	}
	if call.movesTo != nil {
		s.dirs = s.join(Known(s.dirs...), Known(call.movesTo...)).Texts
	}
	s.spend(len(call.tried.changes) / variablesPerStep)
	for _, c := range call.tried.changes {
		if old := s.get(c.of); !old.covers(c.Value) {
			s.set(c.of, s.join(c.Value, old))
		}
	}
	return Value{s.coarse(call.tried.output).Texts, call.tried.output.With(output.Flow)}
}

// postpone defers a call, unless one like it has been.
func (s *Shell) postpone(call *invocation) {
	key := slices.Concat([]string{call.name, strconv.Itoa(int(call.input.Taint))}, call.input.Texts, call.dirs)
	for _, arg := range call.args {
		key = append(key, arg.Text, strconv.Itoa(int(arg.Taint)))
	}
	if id := strings.Join(key, "\x00"); s.spendText(key) && !s.isDeferred[id] {
		if s.isDeferred == nil {
			s.isDeferred = map[string]bool{}
		}
		s.isDeferred[id], s.deferred = true, append(s.deferred, call)
	}
}

// remember notes the values of a variable that a deferred call may have seen.
func (s *Shell) remember(v *slot, values ...Value) {
	for _, value := range values {
		if value = s.coarse(value); !v.everHad.covers(value) {
			v.everHad = s.join(v.everHad, value)
		}
	}
}

func (s *Shell) runDeferred() {
	s.serial++
	s.endedAt, s.passedOn = s.serial, nil
	for ; len(s.deferred) > 0 && s.spend(1); s.deferred = s.deferred[1:] {
		call, before := s.deferred[0], s.cost
		if call.deferredCost > limit.FunctionSteps.Max && slices.ContainsFunc(call.args, isKnown) {
			s.runArguments(call)
			continue
		}
		s.invoke(call)
		call.deferredCost += s.cost - before
	}
	s.endedAt, s.passedOn = 0, nil
}

func isKnown(word Word) bool { return word.Text != Unknown }

// runArguments stands in for a call of a costly function. It may run each argument, in any folder,
// and does what it does with unknown ones.
func (s *Shell) runArguments(call *invocation) {
	s.apart(func() {
		s.context = call.context
		s.dirs = append(slices.Clip(s.dirs), Unknown)
		for i, arg := range call.args {
			if MayBeRun(arg.Text) {
				s.launch(call.args[i:])
			}
		}
	})
	for i := range call.args {
		call.args[i].Text = Unknown
	}
	call.args = coarseWords(call.args)
	s.postpone(call)
}

// coarse keeps the texts that may be run as they are. Any other is covered by Unknown, which is a wildcard within a name.
func (s *Shell) coarse(v Value) Value {
	v.Texts = s.distinct(each(v.Texts, func(text string) string {
		if first, _, _ := strings.Cut(strings.TrimLeftFunc(text, isBreak), " "); !MayBeRun(first) {
			return Unknown
		}
		return text
	}))
	return v
}

func coarseWords(args []Word) []Word {
	args = slices.Clone(args)
	end := 0
	for i, arg := range args {
		switch isRun := MayBeRun(arg.Text); {
		case isRun && program.Known(arg.Text):
			// The rest is its arguments.
			return args
		case !isRun:
			args[i].Text, args[i].Whole = Unknown, cmp.Or(arg.Whole, arg.Text)
		}
		if args[i].Text != Unknown || arg.Taint != 0 {
			end = i + 1
		}
	}
	return args[:end]
}

// ScriptExtensions are those of the files that shells run, and CodeExtensions those of other interpreters.
const (
	ScriptExtensions = ".sh .bash .zsh .ps1 .bat .cmd"
	CodeExtensions   = ".js .mjs .cjs .ts .mts .cts .py .rb .php .lua .pl"
)

// MayBeRun reports whether a word by itself may name a script of the repository, or a program that leads to one or to a signal.
func MayBeRun(word string) bool {
	if word == "" || word == Unknown || hasBlank(word) || strings.HasSuffix(word, "/") {
		return false
	}
	return clue.Among(path.Ext(word), ScriptExtensions+" "+CodeExtensions) || program.Of(word).Is(program.Launcher|program.Wrapper|program.Downloader) ||
		strings.Contains(word, "/") && path.Ext(word) == "" && mayNameFile(word)
}
