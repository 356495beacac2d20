package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// document returns the top node of the one document in data, or nil if there is none. It is within
// the limits on any YAML file, so that its aliases and merges can be followed without counting.
func document(data []byte) (*yaml.Node, error) {
	if len(data) > limit.SurfaceSize.Max {
		return nil, &Error{Message: fmt.Sprintf("the policy is larger than %d MiB", limit.SurfaceSize.Max>>20)}
	}
	_, unreadable := tree.YAML.Parse("", data)
	if tree.IsLimit(unreadable) {
		return nil, &Error{Message: "the policy " + unreadable.Error() + "; make it shorter, and let no alias stand for itself"}
	}
	root, err := decode(data)
	if err == nil && unreadable != nil {
		return nil, &Error{Message: "the policy " + unreadable.Error()}
	}
	return root, err
}

func decode(data []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err)
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			return nil, &Error{Line: doc.Line, Message: `a second document starts here; remove the "---" and keep one policy`}
		default:
			root = doc.Content[0]
		}
	}
}

func syntaxError(err error) error {
	var cause *yaml.LoadError
	if !errors.As(err, &cause) {
		return &Error{Message: "not valid YAML: " + err.Error()}
	}
	message := fmt.Sprintf("not valid YAML: %.200s", cause.Message)
	if cause.ContextMark.Line > 0 && cause.ContextMark.Line != cause.Mark.Line {
		message += fmt.Sprintf(" %s from line %d", cause.ContextMsg, cause.ContextMark.Line)
	}
	switch about := cause.Message + cause.ContextMsg; {
	case strings.Contains(about, "cannot start any token"):
		message += `; indent with spaces, put quotes around a value that starts with "@", and remove any Markdown fence`
	case strings.Contains(about, "mapping values are not allowed"):
		message += "; check the indentation, and that a plain space follows each colon, here and on the line above"
	case strings.Contains(about, "alias"), strings.Contains(about, "unknown anchor"):
		message += `; put quotes around a glob that starts with "*"`
	case strings.Contains(about, "UTF-8"):
		message += "; save the file as UTF-8"
	}
	return &Error{Line: cause.Mark.Line, Message: message}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// A value is a node with its alias followed, and what an error should say of it.
type value struct {
	*yaml.Node
	key  string
	line int // of the alias, if there was one
}

func (v value) errorf(format string, args ...any) error {
	return &Error{Line: max(v.line, v.Line), Message: fmt.Sprintf(format, args...)}
}

// child returns a node that lies within v.
func (v value) child(node *yaml.Node, key string) (value, error) {
	child := value{Node: node, key: key, line: node.Line}
	if node.Kind == yaml.AliasNode {
		child.Node = node.Alias
	}
	// An unquoted "!docs/**" is a tag on an empty value, which must not pass for no value.
	if tag := child.ShortTag(); !strings.HasPrefix(tag, "!!") {
		return child, child.errorf(`%s: %.80q is a YAML tag; a value cannot start with "!"`, key, tag)
	}
	return child, nil
}

// A reader checks a value and stores it.
type reader func(value) error

type fields map[string]reader

func mapping(known fields) reader {
	return func(v value) error { return known.read(v, map[string]bool{}) }
}

// needsValue lists the keys whose default is the loosest setting, which nobody means by leaving one empty.
var needsValue = []string{"up_to"}

// read skips the keys that are done, so a mapping's own keys win over those that it merges.
func (known fields) read(v value, done map[string]bool) error {
	if v.Kind != yaml.MappingNode {
		return v.errorf("%s must be a mapping, with a space after each colon; %s", v.key, suggest("", known.names()))
	}
	var merged []value
	lines := map[string]int{}
	for pair := range slices.Chunk(v.Content, 2) {
		key, err := v.child(pair[0], v.key)
		if err != nil {
			return err
		}
		name := key.Value
		if first, repeated := lines[name]; repeated {
			return key.errorf("key %q is already set on line %d; keep one", name, first)
		}
		lines[name] = key.line
		read, isKnown := known[name]
		if !isKnown && name != "<<" {
			return key.errorf("unknown key %.80q in %s; %s", name, v.key, suggest(name, known.names()))
		}
		field, err := v.child(pair[1], name)
		switch {
		case err != nil:
		case !isKnown:
			merged, err = field.items()
		case !done[name] && (!isNull(field.Node) || slices.Contains(needsValue, name)):
			err = read(field)
		}
		if err != nil {
			return err
		}
		done[name] = true
	}
	for _, source := range merged {
		if err := known.read(source, done); err != nil {
			return err
		}
	}
	return nil
}

func (known fields) names() []string { return slices.Sorted(maps.Keys(known)) }

// items returns the entries of a list. Any other value stands for a list of itself.
func (v value) items() ([]value, error) {
	if v.Kind != yaml.SequenceNode {
		return []value{v}, nil
	}
	items := make([]value, len(v.Content))
	for i, node := range v.Content {
		var err error
		if items[i], err = v.child(node, v.key); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func list[T any](into *[]T, item func(*T) reader) reader {
	return func(v value) error {
		items, err := v.items()
		if err != nil {
			return err
		}
		*into = nil
		for _, entry := range items {
			var parsed T
			if err := item(&parsed)(entry); err != nil {
				return err
			}
			*into = append(*into, parsed)
		}
		return nil
	}
}

// notEmpty is for lists where "none" could be meant as "all" or as "nothing".
func notEmpty(read reader) reader {
	return func(v value) error {
		if v.Kind == yaml.SequenceNode && len(v.Content) == 0 {
			return v.errorf("%s is empty; list one at least, or remove the key to mean all", v.key)
		}
		return read(v)
	}
}

// scalar never hands parse an empty text.
func scalar[T any](into *T, parse func(string) (T, error)) reader {
	return func(v value) error {
		if v.Kind != yaml.ScalarNode {
			return v.errorf("%s: found a list or a mapping where a single value belongs; if it is text, put quotes around it", v.key)
		}
		text := strings.TrimSpace(v.Value)
		if text == "" || isNull(v.Node) {
			return v.errorf("%s has an empty value; fill it in or remove it", v.key)
		}
		parsed, err := parse(text)
		if err != nil {
			return v.errorf("%s: %.80q %v", v.key, text, err)
		}
		*into = parsed
		return nil
	}
}

func scalars[T any](into *[]T, parse func(string) (T, error)) reader {
	return list(into, func(item *T) reader { return scalar(item, parse) })
}
