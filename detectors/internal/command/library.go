package command

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A Library is what a file leaves behind in the shell that sources it.
type Library struct {
	path        string
	source      *source
	definitions []*syntax.Stmt
}

// NewLibrary keeps the assignments at the top of a script, and the functions that run what they
// are given. The others start the same whoever calls them. path is absolute.
func NewLibrary(budget *limit.Budget, parses *Parses, path, text string) *Library {
	library := &Library{path: path, source: &source{text: forParser(text)}}
	file := library.source.parse(budget, parses)
	if file == nil {
		return library
	}
	for _, statement := range file.Stmts {
		isDefinition := false
		switch c := statement.Cmd.(type) {
		case *syntax.DeclClause:
			isDefinition = true
		case *syntax.FuncDecl:
			isDefinition = c.Name != nil && runsItsArguments(c)
		case *syntax.CallExpr:
			isDefinition = len(c.Args) == 0
		}
		if isDefinition {
			library.definitions = append(library.definitions, statement)
			budget.Spend(limit.ExpandedText, tokenSize*tree.ShellTokens(library.source.textOf(statement)))
		}
	}
	return library
}

// tokenSize is about what a token takes once it is parsed.
const tokenSize = 200

func runsItsArguments(function *syntax.FuncDecl) bool {
	for node := range syntax.Preorder(function) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		started := call.Args[0]
		if name := started.Lit(); len(call.Args) > 1 && (name == "eval" || program.Of(program.Name(name)).Is(program.Wrapper|program.Interpreter)) {
			started = call.Args[1]
		}
		for part := range syntax.Preorder(started) {
			if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil && strings.Trim(p.Param.Value, "@*123456789") == "" {
				return true
			}
		}
	}
	return false
}

// learnFrom takes on the variables and functions of a sourced file. What that file starts is
// left to whoever follows the call that sources it.
func (s *Shell) learnFrom(name string) {
	if s.start.Source == nil {
		return
	}
	var libraries []*Library
	for _, dir := range s.dirs {
		libraries = append(libraries, s.start.Source(dir, name)...)
	}
	for _, library := range libraries {
		learn := func() { s.nest(library.path, func() { s.learn(library) }) }
		if len(libraries) > 1 {
			s.branch(learn)
		} else {
			learn()
		}
	}
}

func (s *Shell) learn(library *Library) {
	outer, read := s.context, s.start.Read
	s.self, s.source, s.start.Read = library.path, library.source, (*Call).Printed
	for _, definition := range library.definitions {
		if function, ok := definition.Cmd.(*syntax.FuncDecl); ok {
			s.define(function.Name.Value, function.Body, library.source)
		} else {
			s.statement(definition)
		}
	}
	s.context, s.start.Read = outer, read
}
