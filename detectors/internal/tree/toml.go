package tree

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// TOML has dotted keys and tables as nested maps.
var TOML = &Format{name: "TOML", parse: parseTOML}

// tomlReader is the only user of go-toml's unstable parser, which alone gives positions.
type tomlReader struct {
	lines  clue.Lines
	values int // built so far, besides tables
	tables sections
	keep   Keep // nil keeps all
}

func parseTOML(_, text string) (*Node, error) { return SparseTOML(text, nil) }

// SparseTOML reads TOML as a sparse tree.
func SparseTOML(text string, keep Keep) (*Node, error) {
	if err := prescanTOML(text); err != nil {
		return nil, err
	}
	var parser unstable.Parser
	parser.Reset(readOnly(text))
	r := tomlReader{lines: clue.Lines{Text: text}, tables: sections{}, keep: keep}
	root := &Node{Kind: Map, Line: 1}
	table, depth := root, 0
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			if err := r.assign(table, expression, depth); err != nil {
				return nil, err
			}
			continue
		}
		keys, line := r.keys(expression)
		if depth = len(keys); depth > MaxDepth {
			return nil, ErrTooDeep
		}
		if err := r.count(); err != nil {
			return nil, err
		}
		if expression.Kind == unstable.ArrayTable {
			list := r.tables.open(r.descend(root, keys[:depth-1], line), keys[depth-1], List, line)
			list.Kids = append(list.Kids, &Node{Kind: Map, Line: line})
		}
		table = r.descend(root, keys, line)
	}
	return root, parser.Error()
}

// prescanTOML bounds the values of each expression, which the parser builds whole.
func prescanTOML(text string) error {
	depth, values := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '\'':
			i += tomlStringLength(text[i:]) - 1
		case '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
		case '\n':
			if depth <= 0 {
				values = 0
			}
		case ']', '}':
			depth--
		case '[', '{':
			depth++
			fallthrough
		case ',', '.':
			if values++; values > limit.Values.Max {
				return Past(limit.Values)
			}
		}
	}
	return nil
}

// tomlStringLength measures the string that text starts with, quotes included.
func tomlStringLength(text string) int {
	quote := text[:1]
	if len(text) > 2 && text[1] == text[0] && text[2] == text[0] {
		quote = text[:3]
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote[0] == '"':
			i++
		case text[i] != quote[0]:
		case len(quote) == 1:
			return i + 1
		case strings.HasPrefix(text[i:], quote):
			// Quotes of the string's own may stand before the last three.
			return len(text) - len(strings.TrimLeft(text[i:], quote))
		}
	}
	return len(text)
}

// count counts one more value. An open table takes the room of two.
func (r *tomlReader) count() error {
	most := limit.Values
	if r.keep != nil {
		most = limit.LockValues
	}
	if r.values++; r.values+2*len(r.tables) > most.Max {
		return Past(most)
	}
	return nil
}

// text returns a key or a scalar, as a part of the file if it has no escape.
func (r *tomlReader) text(source *unstable.Node) string {
	raw := r.lines.Text[source.Raw.Offset:][:source.Raw.Length]
	if raw = strings.Trim(raw, `"'`); raw == string(source.Data) {
		return raw
	}
	return string(source.Data)
}

func (r *tomlReader) keys(expression *unstable.Node) (keys []string, line int) {
	for it := expression.Key(); it.Next(); {
		keys, line = append(keys, r.text(it.Node())), r.lines.At(int(it.Node().Raw.Offset))
	}
	return keys, line
}

// descend opens nested tables. The name of an array of tables means its latest element.
func (r *tomlReader) descend(table *Node, keys []string, line int) *Node {
	for _, key := range keys {
		if table = r.tables.open(table, key, Map, line); table.Kind == List {
			table = table.Kids[len(table.Kids)-1]
		}
	}
	return table
}

func (r *tomlReader) assign(table *Node, pair *unstable.Node, depth int) error {
	keys, line := r.keys(pair)
	if v := pair.Value(); r.keep != nil && v.Kind != unstable.InlineTable && v.Kind != unstable.Array && !r.keep(keys[len(keys)-1], r.text(v)) {
		return nil
	}
	value, err := r.value(pair.Value(), line, depth+len(keys))
	if err != nil {
		return err
	}
	value.Key, value.Line = keys[len(keys)-1], line
	table = r.descend(table, keys[:len(keys)-1], line)
	table.Kids = append(table.Kids, value)
	return nil
}

func (r *tomlReader) value(source *unstable.Node, line, depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	if err := r.count(); err != nil {
		return nil, err
	}
	if source.Raw.Length > 0 {
		line = r.lines.At(int(source.Raw.Offset))
	}
	node := &Node{Line: line}
	switch source.Kind {
	case unstable.InlineTable:
		node.Kind = Map
		for it := source.Children(); it.Next(); {
			if err := r.assign(node, it.Node(), depth); err != nil {
				return nil, err
			}
		}
	case unstable.Array:
		node.Kind = List
		for it := source.Children(); it.Next(); {
			kid, err := r.value(it.Node(), line, depth+1)
			if err != nil {
				return nil, err
			}
			node.Kids = append(node.Kids, kid)
		}
	case unstable.String:
		node.Kind, node.Text = String, r.text(source)
	default:
		node.Kind, node.Text = Literal, r.text(source)
	}
	return node, nil
}
