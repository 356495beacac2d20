package command

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// statements runs them in turn, and returns what they print.
func (s *Shell) statements(statements []*syntax.Stmt) Value {
	if len(statements) == 1 {
		return s.statement(statements[0])
	}
	outputs := make([]Value, 0, fewParts)
	for _, statement := range statements {
		if output := s.statement(statement); s.captured && !output.equal(Value{}) {
			outputs = append(outputs, output)
		}
	}
	return s.inTurn(outputs...)
}

// inTurn joins what commands print, so that it still reads as separate words or commands.
func (s *Shell) inTurn(outputs ...Value) Value {
	if !s.captured {
		return Value{}
	}
	// Where the combinations are many, each command prints all that it may.
	combinations, printing := 1, 0
	for _, output := range outputs {
		if len(output.Texts) > 0 {
			combinations, printing = min(combinations*len(output.Texts), limit.Choices.Max+1), printing+1
		}
	}
	for i, output := range outputs {
		if printing > 1 && combinations > limit.Choices.Max && len(output.Texts) > 1 && s.spendText(output.Texts) {
			outputs[i].Texts = []string{strings.Join(output.Texts, " ; ")}
		}
	}
	return s.separated(" ; ", outputs)
}

// optional runs statements that may not run.
func (s *Shell) optional(statements ...*syntax.Stmt) (output Value) {
	s.branch(func() { output = s.statements(statements) })
	return output
}

// output runs statements in a subshell, and returns what they print.
func (s *Shell) output(statements ...*syntax.Stmt) (output Value) {
	s.apart(func() {
		s.captured, s.isAssigning = true, false
		output = s.statements(statements)
	})
	return output
}

// quote makes a statement the one that calls quote, unless it stands within such a one. It returns what unquote takes.
func (s *Shell) quote(statement *syntax.Stmt, at syntax.Pos) (outer string) {
	if outer = s.pipeline; outer == "" {
		s.pipeline = strings.TrimRight(s.source.textOf(statement), ";&")
		if s.source.firstLine > 0 {
			s.line = s.source.firstLine + int(at.Line()) - 1
		}
	}
	return outer
}

func (s *Shell) unquote(outer string) { s.pipeline = outer }

func isPipe(command syntax.Command) bool {
	binary, ok := command.(*syntax.BinaryCmd)
	return ok && (binary.Op == syntax.Pipe || binary.Op == syntax.PipeAll)
}

func (s *Shell) statement(statement *syntax.Stmt) Value {
	if statement == nil || !s.spend(1) {
		return Value{}
	}
	if _, isSimple := statement.Cmd.(*syntax.CallExpr); isSimple || isPipe(statement.Cmd) {
		defer s.unquote(s.quote(statement, statement.Pos()))
	}
	input, captured := s.input, s.captured
	for _, redirect := range statement.Redirs {
		s.redirectInput(redirect)
		s.captured = s.captured || takesOutput(redirect)
	}
	output := s.command(statement.Cmd)
	for _, redirect := range statement.Redirs {
		if takesOutput(redirect) {
			outer := s.quote(statement, redirect.Pos())
			output = s.redirectOutput(redirect.Word, output)
			s.unquote(outer)
		}
	}
	s.input, s.captured = input, captured
	return output
}

func (s *Shell) command(command syntax.Command) (output Value) {
	switch c := command.(type) {
	case nil:
		return s.input
	case *syntax.CallExpr:
		return s.simple(c)
	case *syntax.DeclClause:
		return s.declare(c)
	case *syntax.BinaryCmd:
		return s.binary(c)
	case *syntax.Block:
		return s.statements(c.Stmts)
	case *syntax.Subshell:
		s.apart(func() { output = s.statements(c.Stmts) })
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			output.Flow = output.With(s.statements(c.Cond).Flow)
			output = s.join(output, s.optional(c.Then...))
		}
	case *syntax.WhileClause:
		return s.loop(c)
	case *syntax.ForClause:
		if loop, ok := c.Loop.(*syntax.WordIter); ok {
			s.set(s.slot(loop.Name.Value), s.items(loop))
		}
		return s.optional(c.Do...)
	case *syntax.CaseClause:
		return s.cases(c)
	case *syntax.FuncDecl:
		s.defineAndTry(c)
	case *syntax.TimeClause:
		return s.statement(c.Stmt)
	case *syntax.CoprocClause:
		return s.statement(c.Stmt)
	default:
		s.substitutions(c)
	}
	return output
}

// items returns each value of a loop's variable.
func (s *Shell) items(loop *syntax.WordIter) Value {
	values := []Value{{}}
	if !loop.InPos.IsValid() {
		values = append(values, s.variable("@"))
	}
	for _, item := range loop.Items {
		values = append(values, s.splitWord(item))
	}
	return s.elements(s.either(values...)).orUnknown()
}

// elements returns the value that may be any one word of a list.
func (s *Shell) elements(list Value) Value {
	var words []string
	for _, text := range list.Texts {
		words = append(words, strings.FieldsFunc(text, isWordBreak)...)
	}
	return Value{s.distinct(words), list.Flow}
}

func (s *Shell) binary(c *syntax.BinaryCmd) (output Value) {
	switch {
	case isPipe(c):
		input := s.output(c.X)
		if s.source.dialect == PowerShell && s.followsPaths() {
			// The block that it is piped to stands on a line of its own.
			s.set(s.slot("_"), input.orUnknown())
		}
		// Some shells run the last command of a pipeline themselves, so what it reads may last.
		changes, _ := s.apart(func() {
			s.input = input
			output = s.statement(c.Y)
		})
		s.allow(changes)
		return output
	case c.Op == syntax.OrStmt:
		return s.join(s.statement(c.X), s.optional(c.Y))
	case isTest(c.X), onlyAssigns(c.Y):
		return s.inTurn(s.statement(c.X), s.optional(c.Y))
	}
	// Scripts stop when the left side fails, unless it is a test, or decides what a variable is.
	return s.inTurn(s.statement(c.X), s.statement(c.Y))
}

func onlyAssigns(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0
}

func isTest(statement *syntax.Stmt) bool {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit() == "[" || call.Args[0].Lit() == "test"
	}
	_, ok := statement.Cmd.(*syntax.TestClause)
	return ok
}

func (s *Shell) redirectInput(redirect *syntax.Redirect) {
	switch redirect.Op {
	case syntax.RdrIn:
		s.input = s.onEachFile("cat", s.word(redirect.Word), Value{})
	case syntax.WordHdoc:
		s.input = s.word(redirect.Word)
	case syntax.Hdoc, syntax.DashHdoc:
		if s.input = Known(""); redirect.Hdoc != nil {
			s.input = s.parts(redirect.Hdoc.Parts, inQuotes)
		}
	default:
		if !takesOutput(redirect) {
			s.effectsOf(redirect.Word)
		}
	}
}

func takesOutput(redirect *syntax.Redirect) bool {
	return strings.Contains(redirect.Op.String(), ">") && redirect.Op != syntax.DplOut && (redirect.N == nil || redirect.N.Value == "1")
}

// redirectOutput returns what is still printed.
func (s *Shell) redirectOutput(target *syntax.Word, output Value) Value {
	if consumer, ok := target.Parts[0].(*syntax.ProcSubst); ok {
		s.input = output
		return s.output(consumer.Stmts...)
	}
	if target.Lit() != "/dev/null" {
		s.onEachFile("tee", s.word(target), output)
	}
	return Value{}
}

// onEachFile tells the reader of a redirection, as the call of a program that does the same.
func (s *Shell) onEachFile(program string, files, input Value) Value {
	s.input = input
	outputs := make([]Value, len(files.Texts))
	for i, file := range files.Texts {
		outputs[i] = s.launch([]Word{{Text: program}, {Text: file, Flow: files.Flow}})
	}
	return s.either(outputs...)
}
