package tree

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// YAML has aliases and merge keys resolved. Keys are always strings, so `on` stays `on`. A value
// with a tag of the tool's own, such as !reference, is a map from the tag to the value.
var YAML = &Format{name: "YAML", parse: parseYAML, returnEndsLine: true}

func parseYAML(_, text string) (*Node, error) {
	// The parser refuses this directive, and reads such files correctly without it.
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		text = "#" + rest
	}
	// YAML 1.1 readers, ours among them, end a comment at these. YAML 1.2 readers do not.
	for line := range strings.Lines(text) {
		if _, comment, ok := strings.Cut(line, "#"); ok && strings.ContainsAny(comment, "\u0085\u2028\u2029") {
			return nil, errors.New("readers disagree on the Unicode line break in a comment")
		}
	}
	loader, err := yaml.NewLoader(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	stream := &Node{Kind: Stream, Line: 1}
	var resolver yamlResolver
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
type yamlResolver struct{ nodes int }

func (r *yamlResolver) resolve(source *yaml.Node, depth int) (*Node, error) {
	if r.nodes++; r.nodes > maxNodes {
		return nil, errTooMany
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
	case yaml.SequenceNode:
		node.Kind = List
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
		node = &Node{Kind: Map, Line: node.Line, Kids: []*Node{node.Named(source.Tag)}}
	}
	return node, err
}

var plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}

func (r *yamlResolver) entries(source *yaml.Node, depth int) ([]*Node, error) {
	var own, merged []*Node
	taken := map[string]bool{}
	merging := false
	for pair := range slices.Chunk(source.Content, 2) {
		key := pair[0]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Kind != yaml.ScalarNode || key.ShortTag() == "!!binary" {
			return nil, fmt.Errorf("line %d: a key is not plain text", key.Line)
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
			taken[key.Value] = true
		}
		value.Key, value.Line = key.Value, pair[0].Line
		own = append(own, value)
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
