package tree

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// YAML has aliases and merge keys resolved. Keys are always strings, so `on` stays `on`. A value
// with a tag of the tool's own, such as !reference, is a map from the tag to the value.
var YAML = &Format{name: "YAML", parse: parseYAML, returnEndsLine: true}

func parseYAML(_, text string) (*Node, error) {
	if countYAMLMarks(text) > limit.Values.Max {
		return nil, Past(limit.Values)
	}
	// YAML 1.1 readers, ours among them, end a comment at these. YAML 1.2 readers do not.
	for line := range strings.Lines(text) {
		if _, comment, ok := strings.Cut(line, "#"); ok && strings.ContainsAny(comment, "\u0085\u2028\u2029") {
			return nil, errors.New("readers disagree on the Unicode line break in a comment")
		}
	}
	root, err := loadYAML(text, "")
	if err != nil && !IsLimit(err) {
		if respelled, mark := respellYAML(text); respelled != text {
			return loadYAML(respelled, mark)
		}
	}
	return root, err
}

// countYAMLMarks counts what may start a value, wherever it stands, before the parser builds them all.
func countYAMLMarks(text string) (count int) {
	for i := range len(text) {
		switch text[i] {
		case ',', ':', '?', '[', '{':
			count++
		case '-', '.':
			// An element of a list, or the edge of a document.
			if next := text[min(i+1, len(text)-1)]; next <= ' ' || next >= utf8.RuneSelf {
				count++
			}
		}
	}
	return count
}

func loadYAML(text string, mark standIn) (*Node, error) {
	loader, err := yaml.NewLoader(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	stream := &Node{Kind: Stream, Line: 1}
	resolver := yamlResolver{mark: mark}
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		node, err := resolver.resolve(&document, 0)
		if err != nil {
			return nil, err
		}
		if node.Kind != Null {
			stream.Kids = append(stream.Kids, node)
		}
	}
	switch len(stream.Kids) {
	case 0:
		return &Node{Line: 1}, nil
	case 1:
		return stream.Kids[0], nil
	}
	return stream, nil
}

// yamlResolver expands aliases within the limits, which also end a cycle.
type yamlResolver struct {
	nodes int
	mark  standIn
	// keys is the size of those that are lists or maps.
	keys Size
}

func (r *yamlResolver) resolve(source *yaml.Node, depth int) (*Node, error) {
	if r.nodes++; r.nodes > limit.Values.Max {
		return nil, Past(limit.Values)
	}
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	node := &Node{Line: source.Line}
	var err error
	switch source.Kind {
	case yaml.DocumentNode:
		if len(source.Content) > 0 {
			return r.resolve(source.Content[0], depth)
		}
	case yaml.AliasNode:
		if node, err = r.resolve(source.Alias, depth); err == nil {
			node.Line = source.Line
		}
		return node, err
	case yaml.ScalarNode:
		node.Kind, node.Text = yamlScalar(source)
		node.Text = r.mark.restore(node.Text)
	case yaml.SequenceNode:
		node.Kind, node.Kids = List, slices.Grow(node.Kids, len(source.Content))
		for _, element := range source.Content {
			kid, err := r.resolve(element, depth+1)
			if err != nil {
				return nil, err
			}
			node.Kids = append(node.Kids, kid)
		}
	case yaml.MappingNode:
		node.Kind = Map
		node.Kids, err = r.entries(source, depth+1)
	}
	if source.Style&yaml.TaggedStyle != 0 && !slices.Contains(plainTags, source.ShortTag()) {
		node = &Node{Kind: Map, Line: node.Line, Kids: []*Node{node.Named(r.mark.restore(source.Tag))}}
	}
	return node, err
}

var plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}

func (r *yamlResolver) entries(source *yaml.Node, depth int) ([]*Node, error) {
	var own, merged []*Node
	own = slices.Grow(own, len(source.Content)/2)
	taken := map[string]bool{}
	merging := false
	for pair := range slices.Chunk(source.Content, 2) {
		key := pair[0]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		name, err := r.keyName(key, depth)
		if err != nil {
			return nil, err
		}
		value, err := r.resolve(pair[1], depth)
		if err != nil {
			return nil, err
		}
		if key.ShortTag() == "!!merge" {
			for _, from := range value.Items() {
				merged = append(merged, from.Fields()...)
			}
			merging = true
			continue
		}
		// Some readers let a merge override the keys above it, so those keep both values.
		if merging {
			taken[name] = true
		}
		value.Key, value.Line = name, pair[0].Line
		own = append(own, value)
	}
	if !merging {
		return own, nil
	}
	var inherited []*Node
	for _, field := range merged {
		if !taken[field.Key] {
			taken[field.Key] = true
			inherited = append(inherited, field)
		}
	}
	return append(inherited, own...), nil
}

// keyName spells a key that is a list or a map in brackets. It refuses the keys that some readers
// take for a plain word and others do not: a binary one, and a list of one.
func (r *yamlResolver) keyName(key *yaml.Node, depth int) (string, error) {
	if key.ShortTag() == "!!binary" || key.Kind == yaml.SequenceNode && len(key.Content) == 1 {
		return "", fmt.Errorf("line %d: a key is not plain text", key.Line)
	}
	if key.Kind == yaml.ScalarNode {
		return r.mark.restore(key.Value), nil
	}
	node, err := r.resolve(key, depth)
	if err == nil {
		err = r.keys.Add(node)
	}
	if err != nil {
		return "", err
	}
	return string(appendFlow(nil, node)), nil
}

// appendFlow writes a node on one line. Lengths stand in for quotes, which would double at each level.
func appendFlow(out []byte, n *Node) []byte {
	word := func(text string) { out = append(append(strconv.AppendInt(out, int64(len(text)), 10), ':'), text...) }
	if n.Kind != Map && n.Kind != List {
		word(n.Text)
		return out
	}
	out = append(out, '[')
	for _, kid := range n.Kids {
		if n.Kind == Map {
			word(kid.Key)
			out = append(out, '=')
		}
		out = appendFlow(out, kid)
	}
	return append(out, ']')
}

// yamlScalar tells values apart only where quoting them changes what a tool sees: 20 and "20" are
// one value, while 3.10 and "3.10", or no and "no", are two.
func yamlScalar(source *yaml.Node) (Kind, string) {
	lower := strings.ToLower(source.Value[:min(len(source.Value), len("false")+1)])
	switch tag := source.ShortTag(); {
	case tag == "!!null":
		return Null, ""
	case tag == "!!bool", source.Style == 0 && slices.Contains([]string{"yes", "no", "on", "off"}, lower):
		return Literal, lower
	case tag == "!!float" && strings.HasSuffix(source.Value, "0"),
		tag == "!!int" && len(source.Value) > 1 && source.Value[0] == '0':
		return Literal, source.Value
	}
	return String, source.Value
}
