package command

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A Library is what a file leaves behind in the shell that sources it.
type Library struct {
	path        string
	definitions []*syntax.Stmt
}

// NewLibrary keeps the assignments at the top of a script, and the functions that run what they
// are given. The others start the same whoever calls them. path is absolute.
func NewLibrary(path, text string) *Library {
	library := &Library{path: path}
	file, err := tree.ParseShell(withoutTemplates(text))
	if err != nil {
		return library
	}
	for _, statement := range file.Stmts {
		switch c := statement.Cmd.(type) {
		case *syntax.DeclClause:
			library.definitions = append(library.definitions, statement)
		case *syntax.FuncDecl:
			if runsItsArguments(c) {
				library.definitions = append(library.definitions, statement)
			}
		case *syntax.CallExpr:
			if len(c.Args) == 0 {
				library.definitions = append(library.definitions, statement)
			}
		}
	}
	return library
}

var launchers = strings.Fields("sh bash source . exec eval env command time sudo node python python3")

func runsItsArguments(function *syntax.FuncDecl) bool {
	for node := range syntax.Preorder(function) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		program := call.Args[0]
		if len(call.Args) > 1 && slices.Contains(launchers, program.Lit()) {
			program = call.Args[1]
		}
		for part := range syntax.Preorder(program) {
			if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil && strings.Trim(p.Param.Value, "@*123456789") == "" {
				return true
			}
		}
	}
	return false
}

// learnFrom takes on the variables and functions of a sourced file. What that file starts is
// left to whoever follows the call that sources it.
func (s *shell) learnFrom(name string) {
	if s.source == nil || s.depth >= maxCallDepth {
		return
	}
	library := s.source(s.dirs[0], name)
	if library == nil {
		return
	}
	sourced := *s
	sourced.self, sourced.depth, sourced.calls = library.path, s.depth+1, new([]Call)
	for _, definition := range library.definitions {
		if function, ok := definition.Cmd.(*syntax.FuncDecl); !ok {
			sourced.statement(definition)
		} else if function.Name != nil {
			s.functions[function.Name.Value] = function.Body
		}
	}
}
