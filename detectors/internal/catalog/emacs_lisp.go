package catalog

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/tree"
)

func printLisp(out *strings.Builder, n *tree.Node) {
	switch n.Kind {
	case tree.String:
		out.WriteString(`"` + n.Text + `"`)
	case tree.List:
		out.WriteByte('(')
		for i, kid := range n.Kids {
			if i > 0 {
				out.WriteByte(' ')
			}
			printLisp(out, kid)
		}
		out.WriteByte(')')
	default:
		out.WriteString(n.Text)
	}
}

func isLispDot(n *tree.Node) bool { return n.Kind == tree.Literal && n.Text == "." }

// A lispReader reads symbols as Literal, and strings with their escapes left in.
type lispReader struct {
	rest string
	line int
}

func (r *lispReader) take(size int) string {
	taken := r.rest[:min(size, len(r.rest))]
	r.rest, r.line = r.rest[len(taken):], r.line+strings.Count(taken, "\n")
	return taken
}

// until takes text up to the first character that ends it and that no backslash escapes.
func (r *lispReader) until(ends func(rune) bool) string {
	escaped := false
	for i, c := range r.rest {
		if !escaped && ends(c) {
			return r.take(i)
		}
		escaped = !escaped && c == '\\'
	}
	return r.take(len(r.rest))
}

// list reads up to a closing bracket, spelling (a . (b)) as (a b).
func (r *lispReader) list(depth int) (*tree.Node, error) {
	if depth > tree.MaxDepth {
		return nil, tree.ErrTooDeep
	}
	list := &tree.Node{Kind: tree.List, Line: r.line}
	for r.rest != "" {
		line := r.line
		switch c, size := utf8.DecodeRuneInString(r.rest); {
		case isLispBlank(c):
			r.take(size)
		case c == ';':
			comment, _, _ := strings.Cut(r.rest, "\n")
			r.take(len(comment))
		case c == ')':
			r.take(1)
			return list, nil
		case c == '(':
			r.take(1)
			inner, err := r.list(depth + 1)
			if err != nil {
				return nil, err
			}
			if last := len(list.Kids) - 1; last > 0 && isLispDot(list.Kids[last]) {
				list.Kids = append(list.Kids[:last], inner.Kids...)
			} else {
				list.Kids = append(list.Kids, inner)
			}
		case c == '"':
			r.take(1)
			list.Kids = append(list.Kids, &tree.Node{Kind: tree.String, Line: line, Text: r.until(func(c rune) bool { return c == '"' })})
			r.take(1)
		default:
			atom, err := r.atom()
			if err != nil {
				return nil, err
			}
			list.Kids = append(list.Kids, &tree.Node{Kind: tree.Literal, Line: line, Text: atom})
		}
	}
	return nil, errors.New("a bracket or a string is not closed")
}

func isLispBlank(c rune) bool { return c <= ' ' || unicode.IsSpace(c) }

func (r *lispReader) atom() (string, error) {
	switch {
	case strings.HasPrefix(r.rest, "#'"):
		return r.take(2), nil
	case r.rest[0] == '#':
		return "", errors.New("# syntax can make one form stand for another")
	case strings.IndexByte("'`,[]", r.rest[0]) >= 0:
		return r.take(1), nil
	}
	character := ""
	if r.rest[0] == '?' && !strings.HasPrefix(r.rest, `?\`) {
		character = r.take(2)
	}
	atom := character + r.until(func(c rune) bool { return isLispBlank(c) || strings.ContainsRune("()[]\";'`,#", c) })
	// Escaping a letter changes nothing, so ev\al is eval.
	if plain := strings.ReplaceAll(atom, `\`, ""); atom[0] != '?' && !strings.ContainsAny(plain, " \t\n()[]\";'`,#.") {
		return plain, nil
	}
	return atom, nil
}
