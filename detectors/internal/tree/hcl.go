package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// HCL has the shape of its JSON spelling: a block is a map under its type and labels, and an
// expression is a string such as "${var.name}".
var HCL = &Format{name: "HCL", parse: parseHCL}

func parseHCL(_, text string) (*Node, error) {
	if countHCLTokens(text) > limit.HCLTokens.Max {
		return nil, Past(limit.HCLTokens)
	}
	source := []byte(text + "\n")
	tokens, faults := hclsyntax.LexConfig(source, "", hcl.InitialPos)
	if faults.HasErrors() {
		return nil, hclError(faults[0])
	}
	if err := checkHCLDepth(tokens); err != nil {
		return nil, err
	}
	file, faults := hclsyntax.ParseConfig(source, "", hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if faults.HasErrors() || !ok {
		return nil, hclError(faults[0])
	}
	return hclReader{tokens, sections{}}.body(body, 0)
}

// countHCLTokens counts words and marks, even in strings and comments, before the lexer builds them all.
func countHCLTokens(text string) (count int) {
	for i := range len(text) {
		if c := text[i]; c != ' ' && (i == 0 || !clue.IsWordByte(c) || !clue.IsWordByte(text[i-1])) {
			count++
		}
	}
	return count
}

func hclError(fault *hcl.Diagnostic) error {
	return fmt.Errorf("line %d: %s", cmp.Or(fault.Subject, &hcl.Range{}).Start.Line, strings.ToLower(fault.Summary))
}

var hclClosers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace: hclsyntax.TokenCBrace, hclsyntax.TokenOBrack: hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen: hclsyntax.TokenCParen, hclsyntax.TokenOQuote: hclsyntax.TokenCQuote,
	hclsyntax.TokenOHeredoc: hclsyntax.TokenCHeredoc, hclsyntax.TokenTemplateInterp: hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// checkHCLDepth bounds the parser's recursion: brackets, and within one value the chains of
// operators, splats and template directives.
func checkHCLDepth(tokens hclsyntax.Tokens) error {
	type bracket struct {
		closer hclsyntax.TokenType
		depth  int
	}
	open, depth := []bracket{{closer: hclsyntax.TokenNil}}, 0
	afterStar := false
	for _, token := range tokens {
		innermost := open[len(open)-1]
		switch token.Type {
		case innermost.closer:
			open, depth = open[:len(open)-1], innermost.depth-1
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = innermost.depth
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenTemplateControl:
			depth++
		}
		if token.Type == hclsyntax.TokenCBrack && afterStar {
			depth++
		}
		afterStar = token.Type == hclsyntax.TokenStar || afterStar && isHCLLayout(token)
		if closer, opens := hclClosers[token.Type]; opens {
			depth++
			open = append(open, bracket{closer, depth})
		}
		if depth > MaxDepth {
			return ErrTooDeep
		}
	}
	return nil
}

type hclReader struct {
	tokens hclsyntax.Tokens
	sections
}

func (r hclReader) body(body *hclsyntax.Body, depth int) (*Node, error) {
	node := &Node{Kind: Map, Line: body.SrcRange.Start.Line}
	for name, attribute := range body.Attributes {
		node.Kids = append(node.Kids, r.value(attribute.Expr).Named(name))
	}
	for _, block := range body.Blocks {
		keys := append([]string{block.Type}, block.Labels...)
		if depth+len(keys) > MaxDepth {
			return nil, ErrTooDeep
		}
		content, err := r.body(block.Body, depth+len(keys))
		if err != nil {
			return nil, err
		}
		parent, last := node, len(keys)-1
		for i, key := range keys[:last] {
			// Nested blocks, such as provisioners, run in order, so only those at the top are grouped.
			if depth > 0 && i == 0 {
				delete(r.sections, sectionKey{parent, key})
			}
			parent = r.open(parent, key, Map, content.Line)
		}
		parent.Kids = append(parent.Kids, content.Named(keys[last]))
	}
	slices.SortStableFunc(node.Kids, func(a, b *Node) int { return a.Line - b.Line })
	return node, nil
}

var hclTemplateEscapes = strings.NewReplacer("${", "$${", "%{", "%%{")

func (r hclReader) value(expression hclsyntax.Expression) *Node {
	node := &Node{Kind: String, Line: expression.Range().Start.Line}
	switch e := expression.(type) {
	case *hclsyntax.TupleConsExpr:
		node.Kind = List
		for _, element := range e.Exprs {
			node.Kids = append(node.Kids, r.value(element))
		}
	case *hclsyntax.ObjectConsExpr:
		node.Kind = Map
		for _, item := range e.Items {
			node.Kids = append(node.Kids, r.value(item.ValueExpr).Named(r.value(item.KeyExpr).Text))
		}
	case *hclsyntax.ObjectConsKeyExpr:
		if node.Text = hcl.ExprAsKeyword(e); node.Text == "" {
			node.Text = cmp.Or(r.value(e.Wrapped).Text, r.source(e))
		}
	case *hclsyntax.TemplateWrapExpr:
		return r.value(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			if value := r.value(part); value.Kind == String {
				text.WriteString(value.Text)
			} else {
				text.WriteString("${" + r.source(part) + "}")
			}
		}
		node.Text = text.String()
	case *hclsyntax.LiteralValueExpr:
		switch {
		case e.Val.IsNull():
			node.Kind = Null
		case e.Val.Type().FriendlyName() == "string":
			node.Text = hclTemplateEscapes.Replace(e.Val.AsString())
		default:
			node.Kind, node.Text = Literal, r.source(e)
		}
	default:
		node.Text = "${" + r.source(e) + "}"
	}
	return node
}

// source spells an expression without its comments and layout.
func (r hclReader) source(expression hclsyntax.Expression) string {
	span := expression.Range()
	first, _ := slices.BinarySearchFunc(r.tokens, span.Start.Byte, func(token hclsyntax.Token, offset int) int {
		return token.Range.Start.Byte - offset
	})
	var text strings.Builder
	afterWord := false
	for _, token := range r.tokens[first:] {
		if token.Range.Start.Byte >= span.End.Byte {
			break
		}
		if isHCLLayout(token) {
			continue
		}
		// A name may have a hyphen in it, so a minus sign is kept apart as a word is.
		word := token.Type == hclsyntax.TokenIdent || token.Type == hclsyntax.TokenNumberLit || token.Type == hclsyntax.TokenMinus
		if word && afterWord {
			text.WriteByte(' ')
		}
		text.Write(token.Bytes)
		afterWord = word
	}
	return text.String()
}

func isHCLLayout(token hclsyntax.Token) bool {
	return token.Type == hclsyntax.TokenComment || token.Type == hclsyntax.TokenNewline
}
