package command

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

func (s *Shell) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name == nil || a.Naked {
			s.word(a.Value)
			continue
		}
		s.isAssigning = true
		value, separator := s.word(a.Value), ""
		s.isAssigning = false
		if a.Array != nil {
			value = s.array(a.Array)
		}
		if a.Array != nil || a.Index != nil {
			separator = wordBreak
		}
		if a.Append || a.Index != nil {
			value = s.concat(s.variable(a.Name.Value), Known(separator), value)
		}
		s.set(s.slot(a.Name.Value), value)
	}
}

// array returns the lists that one may be. Once they are many, an element's values all stand in each.
func (s *Shell) array(a *syntax.ArrayExpr) Value {
	elements, lists := make([]Value, len(a.Elems), len(a.Elems)+1), 1
	for i, element := range a.Elems {
		elements[i] = s.splitWord(element.Value)
		if texts := elements[i].Texts; lists == 1 || lists*len(texts) <= limit.Outcomes.Max {
			lists *= len(texts)
		} else if s.spendText(texts) {
			elements[i].Texts = []string{strings.Join(texts, wordBreak)}
		}
	}
	return s.separated(wordBreak, append(elements, Known("")))
}

func (s *Shell) declare(c *syntax.DeclClause) Value {
	s.assign(c.Args)
	isLocal := c.Variant.Value == "local" && s.current != nil
	for _, a := range c.Args {
		if isLocal && a.Name != nil {
			if s.current.locals == nil {
				s.current.locals = map[*slot]bool{}
			}
			v := s.slot(a.Name.Value)
			if s.current.locals[v] = true; a.Naked {
				s.set(v, Known(Unknown))
			}
		}
	}
	// With no name, it prints every variable.
	if len(c.Args) == 0 || len(c.Args) == 1 && c.Args[0].Name == nil {
		return s.launch([]Word{{Text: "set"}})
	}
	return Value{}
}

func (s *Shell) simple(c *syntax.CallExpr) Value {
	if len(c.Args) == 0 {
		s.assign(c.Assigns)
		return Value{}
	}
	if s.isIdle(c) {
		for _, word := range c.Args {
			s.effectsOf(word)
		}
		return Value{}
	}
	if output, ok := s.expression(c.Args); ok {
		return output
	}
	return s.runWords(c.Args, c.Assigns)
}

// mayIdle reports whether the reader can do without the calls that lead to no file.
// It is always told of the first, from which it learns what the shell itself loads.
func (s *Shell) mayIdle() bool { return s.followsPaths() && s.hasLaunched && s.source.dialect == POSIX }

// isIdle reports whether a command can lead to no file, so that its words need not be worked out. Half of a long script is such.
func (s *Shell) isIdle(c *syntax.CallExpr) bool {
	if !s.mayIdle() || len(c.Assigns) > 0 {
		return false
	}
	switch name := s.plainText(c.Args[0]); name {
	case "echo":
		return !s.captured && s.defined[name] == nil
	case "printf":
		return !s.captured && s.defined[name] == nil && c.Args[min(1, len(c.Args)-1)].Lit() != "-v"
	case "set":
		return c.Args[min(1, len(c.Args)-1)].Lit() != "--"
	case "return", "exit", "break", "continue", "unset", "[", "test", ":", "true", "false":
		return s.defined[name] == nil
	}
	return false
}

func (s *Shell) runWords(words []*syntax.Word, assignments []*syntax.Assign) Value {
	if s.source.dialect == PowerShell && words[0].Lit() == callMark {
		words = words[1:]
	}
	commands := s.commands(words)
	// The assignments before a command last for it alone.
	for _, a := range assignments {
		if a.Name != nil {
			defer s.set(s.slot(a.Name.Value), s.get(s.slot(a.Name.Value)))
		}
	}
	s.assign(assignments)
	if len(commands) == 1 {
		return s.call(commands[0])
	}
	outputs, dirs := make([]Value, 0, len(commands)), make([]Value, 0, len(commands))
	var changes []change
	pushed := s.pushed
	for _, words := range commands {
		changed, ended := s.apart(func() { outputs, pushed = append(outputs, s.call(words)), s.pushed })
		changes, dirs = append(changes, changed...), append(dirs, Known(ended...))
	}
	s.allow(changes)
	if ended := s.either(dirs...).Texts; !slices.Equal(ended, s.dirs) {
		s.previous, s.dirs, s.pushed = s.dirs, s.fewDirs(ended), pushed
	}
	return s.either(outputs...)
}

// fewDirs merges folders that have multiplied.
func (s *Shell) fewDirs(dirs []string) []string {
	if len(s.dirs) > 1 && !timesFits(len(s.dirs), len(dirs)/len(s.dirs)) {
		return []string{wildcard(dirs)}
	}
	return dirs
}

// call runs one command: a function, a built-in or a program.
func (s *Shell) call(words []Word) Value {
	if len(words) == 0 {
		return Value{}
	}
	if f := s.defined[words[0].Text]; f != nil {
		// One that is named after a program stands for it, or may not be defined at all.
		output := s.callFunction(f, words[1:])
		return s.either(s.launch(words), output)
	}
	if words[0].Text == "builtin" || words[0].Text == "command" && len(words) > 1 && words[1].Text == "cd" {
		words = words[1:]
	}
	if len(words) == 0 || s.builtIn(strings.ToLower(words[0].Text), words[1:]) {
		return Value{}
	}
	output := s.launch(words)
	switch name, operands := words[0].Text, words[1:]; {
	case len(operands) == 0:
	case name == "." || name == "source":
		s.learnFrom(operands[0].Text)
	case name == "printf" && len(operands) > 2 && operands[0].Text == "-v":
		s.set(s.slot(operands[1].Text), s.printedBy(append([]Word{words[0]}, operands[2:]...)).orUnknown())
	case name == "trap":
		s.branch(func() { s.Run(operands[0].Text, POSIX, 0) })
	case name == "eval" && ContentOf(operands[0].Text) == nil:
		s.Run(strings.Join(Texts(operands), " "), POSIX, 0)
	case s.source.dialect == PowerShell && clue.Among(strings.ToLower(name), "iex invoke-expression"):
		if code := strings.Join(LeadingFlags(Texts(operands), "").Operands, " "); ContentOf(code) == nil {
			s.Run(code, PowerShell, 0)
		}
	}
	return output
}

// launch tells the reader of a program, in each folder that it may start in.
func (s *Shell) launch(words []Word) Value {
	outputs := make([]Value, 0, 1)
	texts, asked, read := Texts(words), s.dirsAsked, s.start.Read
	if s.mayIdle() && (texts[0] == "echo" || texts[0] == "printf") {
		read = (*Call).Printed
	}
	s.hasLaunched = true
	base := s.spareCall
	if s.spareCall = nil; base == nil {
		base = new(Call)
	}
	for i, dir := range s.dirs {
		if i > 0 && s.dirsAsked == asked {
			break
		}
		*base = Call{dir: dir, Input: s.input, Dialect: s.source.dialect, Pipeline: s.pipeline, Line: s.line, shell: s}
		base.unwrap(words, texts, func(c *Call) {
			if output := read(c); s.captured || c.Name == "cat" {
				outputs = append(outputs, output)
			}
		})
	}
	s.spareCall = base
	return s.either(outputs...)
}
