// Package expression reads the ${{ }} expressions of GitHub Actions: what they refer to, what they
// may come to, and whether two mean the same.
package expression

import (
	"strconv"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/rhysd/actionlint"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// A Text is a value of a workflow, as literal parts and expressions in their order.
type Text []Part

// A Part is a literal, or the source of an expression without its braces.
type Part struct {
	Source       string
	IsExpression bool
	// root is nil for an expression that does not parse.
	root actionlint.ExprNode
}

// Parse splits a value at its expressions.
func Parse(value string) Text {
	var text Text
	for {
		literal, rest, found := strings.Cut(value, "${{")
		if literal != "" {
			text = append(text, Part{Source: literal})
		}
		if !found {
			return text
		}
		end := closingBraces(rest)
		if end < 0 {
			return append(text, Part{Source: rest, IsExpression: true})
		}
		text, value = append(text, parse(rest[:end])), rest[end+len("}}"):]
	}
}

// Condition parses the value of an `if`, which is an expression even without braces.
func Condition(value string) Text {
	if strings.Contains(value, "${{") {
		return Parse(value)
	}
	return Text{parse(value)}
}

// closingBraces returns the index of the first "}}" outside a string, or -1.
func closingBraces(source string) int {
	quoted := false
	for i := range len(source) {
		if source[i] == '\'' {
			quoted = !quoted
		} else if !quoted && strings.HasPrefix(source[i:], "}}") {
			return i
		}
	}
	return -1
}

// recent has short expressions by their source, since workflows repeat them and several readers parse each.
var recent = sync.OnceValue(func() *lru.Cache[string, actionlint.ExprNode] {
	cache, _ := lru.New[string, actionlint.ExprNode](1024) // The only error is for a size below one.
	return cache
})

func parse(source string) Part {
	const usualLength = 200
	if len(source) > usualLength {
		return parseAnew(source)
	}
	root, isKnown := recent().Get(source)
	if !isKnown {
		// As a part of its file, it would keep the whole file in memory.
		source = strings.Clone(source)
		root = parseAnew(source).root
		recent().Add(source, root)
	}
	return Part{Source: source, IsExpression: true, root: root}
}

func parseAnew(source string) Part {
	part := Part{Source: source, IsExpression: true}
	if len(source) <= limit.Expression.Max && closingBraces(source) < 0 {
		if root, err := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(source + "}}")); err == nil {
			part.root = root
		}
	}
	return part
}

// IsBroken reports whether an expression does not parse, so that it may mean anything.
func (t Text) IsBroken() bool {
	for _, part := range t {
		if part.IsExpression && part.root == nil {
			return true
		}
	}
	return false
}

// A Reference is a context that an expression reads.
type Reference struct {
	// Path is in lower case, with dots, and with "*" for an index or a computed name: "github.event.commits.*.message".
	Path string
	// Flows is set if the value can become part of the result, and is not merely tested.
	Flows bool
}

// References returns those of every expression that parses.
func (t Text) References() []Reference {
	var found references
	for _, part := range t {
		found.add(part.root, "", true)
	}
	return found
}

type references []Reference

// add visits a node of whose value the properties in below are taken.
func (r *references) add(node actionlint.ExprNode, below string, flows bool) {
	switch n := node.(type) {
	case *actionlint.VariableNode:
		*r = append(*r, Reference{strings.ToLower(n.Name + below), flows})
	case *actionlint.ObjectDerefNode:
		r.add(n.Receiver, property(n.Property, below), flows)
	case *actionlint.ArrayDerefNode:
		r.add(n.Receiver, property("*", below), flows)
	case *actionlint.IndexAccessNode:
		name := "*"
		if literal, ok := n.Index.(*actionlint.StringNode); ok {
			name = strings.ReplaceAll(literal.Value, ".", "_")
		}
		r.add(n.Operand, property(name, below), flows)
		r.add(n.Index, "", false)
	case *actionlint.NotOpNode:
		r.add(n.Operand, "", false)
	case *actionlint.CompareOpNode:
		r.add(n.Left, "", false)
		r.add(n.Right, "", false)
	case *actionlint.LogicalOpNode:
		// The left of && is the result only if it is empty.
		r.add(n.Left, below, flows && n.Kind == actionlint.LogicalOpNodeKindOr)
		r.add(n.Right, below, flows)
	case *actionlint.FuncCallNode:
		switch strings.ToLower(n.Callee) {
		case "contains", "startswith", "endswith", "hashfiles":
			below, flows = "", false
		case "format", "join", "tojson":
			below = ""
		}
		for _, argument := range n.Args {
			r.add(argument, below, flows)
		}
	}
}

// property forgets the end of a path that is deeper than any context, which leaves one that covers it.
func property(name, below string) string {
	if strings.Count(below, ".") >= limit.Levels {
		below = ""
	}
	return "." + name + below
}

// Any stands for unknown text among Values.
const Any = "*"

// Values returns each text that a value may come to. lookUp returns those of a reference, or none if it does not know.
func (t Text) Values(lookUp func(path string) []string) []string {
	all := []string{""}
	for _, part := range t {
		tails := []string{part.Source}
		if part.IsExpression {
			tails = valuesOf(part.root, lookUp)
		}
		if len(all)*len(tails) > max(limit.Choices.Max, len(tails)) || len(t) > limit.Choices.Max {
			return []string{Any}
		}
		var longer []string
		for _, head := range all {
			for _, tail := range tails {
				longer = append(longer, head+tail)
			}
		}
		all = longer
	}
	return all
}

// valuesOf spells a false result as "".
func valuesOf(node actionlint.ExprNode, lookUp func(string) []string) []string {
	switch n := node.(type) {
	case *actionlint.StringNode:
		return []string{n.Value}
	case *actionlint.LogicalOpNode:
		values := valuesOf(n.Right, lookUp)
		if n.Kind == actionlint.LogicalOpNodeKindAnd {
			return append(values, "")
		}
		for _, value := range valuesOf(n.Left, lookUp) {
			if value != "" {
				values = append(values, value)
			}
		}
		if len(values) <= limit.Choices.Max {
			return values
		}
	case *actionlint.FuncCallNode:
		if strings.EqualFold(n.Callee, "format") && len(n.Args) > 0 {
			return formatted(n.Args, lookUp)
		}
	case *actionlint.VariableNode, *actionlint.ObjectDerefNode, *actionlint.IndexAccessNode:
		var read references
		if read.add(node, "", true); len(read) == 1 && isPath(node) {
			if values := lookUp(read[0].Path); len(values) > 0 {
				return append([]string(nil), values...)
			}
		}
	}
	return []string{Any}
}

func formatted(arguments []actionlint.ExprNode, lookUp func(string) []string) []string {
	template, isKnown := arguments[0].(*actionlint.StringNode)
	if !isKnown || strings.Contains(template.Value, "{{") {
		return []string{Any}
	}
	var text Text
	used := map[int]bool{}
	for i, piece := range strings.Split(template.Value, "{") {
		if i > 0 {
			number, rest, _ := strings.Cut(piece, "}")
			index, err := strconv.Atoi(number)
			if err != nil || index < 0 || index+1 >= len(arguments) || used[index] {
				return []string{Any}
			}
			// An argument that is used twice would be worked out twice, which nested calls could multiply.
			text, piece, used[index] = append(text, Part{IsExpression: true, root: arguments[index+1]}), rest, true
		}
		text = append(text, Part{Source: piece})
	}
	return text.Values(lookUp)
}

// isPath reports whether a node takes properties of a context, and does nothing else.
func isPath(node actionlint.ExprNode) bool {
	switch n := node.(type) {
	case *actionlint.ObjectDerefNode:
		return isPath(n.Receiver)
	case *actionlint.IndexAccessNode:
		return isPath(n.Operand)
	}
	_, isContext := node.(*actionlint.VariableNode)
	return isContext
}
