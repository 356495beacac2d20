package tree

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// JSON is JSON with comments and trailing commas, as editors read it.
var JSON = &Format{name: "JSON", parse: parseJSON, returnEndsLine: true}

// Microsoft's parser ends a comment at these, and hujson does not.
var jsonLineBreaks = strings.NewReplacer("\u2028", "\n", "\u2029", "\n")

func parseJSON(_, text string) (*Node, error) {
	text, empty, err := prescanJSON(text)
	if err != nil || empty {
		return &Node{Line: 1}, err
	}
	value, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, err
	}
	return fromJSON(&value, &clue.Lines{Text: text}), nil
}

// prescanJSON bounds the nesting and the values, notes a file with no value, and respells the
// comments that hujson would read otherwise than editors do.
func prescanJSON(text string) (normal string, empty bool, err error) {
	depth, values, empty := 0, 0, true
	var out strings.Builder
	copied := 0
	respell := func(at int, comment, as string) {
		out.WriteString(text[copied:at] + strings.ToValidUTF8(as, "?"))
		copied = at + len(comment)
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == ' ' || c == '\t' || c == '\n':
			continue
		case strings.HasPrefix(text[i:], "//"):
			comment := text[i:]
			if end := strings.IndexAny(comment, "\n\u2028\u2029"); end >= 0 {
				_, size := utf8.DecodeRuneInString(comment[end:])
				comment = comment[:end+size]
			}
			if !strings.HasSuffix(comment, "\n") || !utf8.ValidString(comment) {
				respell(i, comment, jsonLineBreaks.Replace(comment))
			}
			i += len(comment) - 1
			continue
		case strings.HasPrefix(text[i:], "/*"):
			body, _, closed := strings.Cut(text[i+2:], "*/")
			if !utf8.ValidString(body) {
				respell(i+2, body, body)
			}
			empty = empty && closed
			i += len(body) + 3
			continue
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case c == ',':
			values++
		case c == '[' || c == '{':
			values++
			if depth++; depth > MaxDepth {
				return "", false, ErrTooDeep
			}
		case c == ']' || c == '}':
			depth--
		}
		if empty = false; values > limit.Values.Max {
			return "", false, Past(limit.Values)
		}
	}
	return out.String() + text[copied:], empty, nil
}

func fromJSON(value *hujson.Value, lines *clue.Lines) *Node {
	node := &Node{Line: lines.At(value.StartOffset)}
	switch v := value.Value.(type) {
	case *hujson.Object:
		node.Kind, node.Kids = Map, slices.Grow(node.Kids, len(v.Members))
		for i := range v.Members {
			member := &v.Members[i]
			name, _ := member.Name.Value.(hujson.Literal)
			line, kid := lines.At(member.Name.StartOffset), fromJSON(&member.Value, lines)
			kid.Key, kid.Line = unquoteJSON(name), line
			node.Kids = append(node.Kids, kid)
		}
	case *hujson.Array:
		node.Kind, node.Kids = List, slices.Grow(node.Kids, len(v.Elements))
		for i := range v.Elements {
			node.Kids = append(node.Kids, fromJSON(&v.Elements[i], lines))
		}
	case hujson.Literal:
		switch v.Kind() {
		case '"':
			node.Kind, node.Text = String, unquoteJSON(v)
		case 'n':
		default:
			node.Kind, node.Text = Literal, string(v)
		}
	}
	return node
}

// unquoteJSON spares the decoder a string that stands for itself, as most do.
func unquoteJSON(quoted hujson.Literal) string {
	if bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		return string(quoted[1 : len(quoted)-1])
	}
	return quoted.String()
}
