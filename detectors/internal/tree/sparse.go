package tree

import (
	"encoding/json"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// Keep chooses the scalars of a sparse tree. The key of a list's element is "".
//
// A sparse tree is for files too large to build whole. It has at least the scalars that are
// kept, under their parents. The quick readers know only the syntax that tools write, and leave
// a file with anything else, faults included, to the full parser.
type Keep func(key, value string) bool

// SparseJSON reads JSON, with trailing commas, as a sparse tree.
func SparseJSON(text string, keep Keep) (*Node, error) {
	r := quickJSON{text: text, keep: keep, line: 1}
	if root, ok := r.value("", 0); ok && r.peek() == 0 && root != nil {
		return root, nil
	}
	if r.kept > limit.LockValues.Max {
		return nil, Past(limit.LockValues)
	}
	return parseJSON("", text)
}

type quickJSON struct {
	text     string
	at, line int
	kept     int
	keep     Keep
}

// peek skips blanks and returns the next byte, or 0 at the end.
func (r *quickJSON) peek() byte {
	for ; r.at < len(r.text); r.at++ {
		switch c := r.text[r.at]; c {
		case '\n':
			r.line++
		case ' ', '\t':
		default:
			return c
		}
	}
	return 0
}

func (r *quickJSON) take(c byte) bool {
	if r.peek() != c {
		return false
	}
	r.at++
	return true
}

// value returns nil for a value of which nothing is kept.
func (r *quickJSON) value(key string, depth int) (node *Node, ok bool) {
	var text string
	kind := String
	switch r.peek() {
	case '{':
		return r.container(Map, '}', key, depth)
	case '[':
		return r.container(List, ']', key, depth)
	case '"':
		text, ok = r.quoted()
	default:
		size := max(strings.IndexAny(r.text[r.at:], ",]} \t\n"), 0)
		kind, text = Literal, r.text[r.at:r.at+size]
		r.at += size
		if ok = text == "true" || text == "false"; !ok {
			// Numbers are rare in lockfiles and slow to check, so they count even if they are not kept.
			r.kept++
			ok = r.kept <= limit.LockValues.Max && json.Valid([]byte(text))
		}
	}
	if ok && r.keep(key, text) {
		node = &Node{Kind: kind, Line: r.line, Key: key, Text: text}
	}
	return node, ok
}

func (r *quickJSON) container(kind Kind, end byte, key string, depth int) (node *Node, ok bool) {
	var kids []*Node
	line := r.line
	for r.at++; !r.take(end); {
		name := ""
		if kind == Map {
			if name, ok = r.quoted(); !ok || !r.take(':') {
				return nil, false
			}
		}
		if depth+1 >= MaxDepth {
			return nil, false
		}
		kid, ok := r.value(name, depth+1)
		if !ok || !r.take(',') && r.peek() != end {
			return nil, false
		}
		if kid != nil {
			if r.kept++; r.kept > limit.LockValues.Max {
				return nil, false
			}
			kids = append(kids, kid)
		}
	}
	if kids != nil || depth == 0 {
		node = &Node{Kind: kind, Line: line, Key: key, Kids: kids}
	}
	return node, true
}

func (r *quickJSON) quoted() (text string, ok bool) {
	if r.peek() != '"' {
		return "", false
	}
	text, rest, ok := CutJSONString(r.text[r.at:])
	r.at = len(r.text) - len(rest)
	return text, ok
}

// CutJSONString decodes the string that text starts with, from its opening quote.
func CutJSONString(text string) (value, rest string, ok bool) {
	escaped := false
	for i := 1; i < len(text) && text[i] >= ' '; i++ {
		switch {
		case text[i] == '\\':
			escaped = true
			i++
		case text[i] != '"':
		case escaped:
			var decoded string
			err := json.Unmarshal([]byte(text[:i+1]), &decoded)
			return decoded, text[i+1:], err == nil
		default:
			return text[1:i], text[i+1:], true
		}
	}
	return "", "", false
}
