package tree

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// SparseYAML reads YAML as a sparse tree.
func SparseYAML(text string, keep Keep) (*Node, error) {
	o := outline{keep: keep, cutKey: cutYAMLKey, isYAML: true}
	if root, ok := o.read(text); ok || o.err != nil {
		return root, o.err
	}
	return o.parse(text)
}

// parse is the full parser. Aliases may make what it returns far longer than the text.
func (o *outline) parse(text string) (*Node, error) {
	root, err := parseYAML("", text)
	if err != nil {
		return nil, err
	}
	size := Size{Bytes: o.parsedBytes}
	err = size.Add(root)
	o.parsedBytes = size.Bytes
	return root, err
}

// SparseOutline reads maps and lists that nest by indentation, with one entry on each line, and
// reports whether the text is no more than that. cutKey splits an entry of a map.
func SparseOutline(text string, keep Keep, cutKey func(line string) (key, value string, ok bool)) (*Node, bool) {
	return (&outline{keep: keep, cutKey: cutKey}).read(text)
}

// A block is an open map or list of an outline. Its node is built once something in it is kept.
type block struct {
	key          string
	line, indent int
	kind         Kind
	node         *Node
}

type outline struct {
	keep   Keep
	cutKey func(line string) (key, value string, ok bool)
	// isYAML allows several documents, and leaves each entry that is not simple to the full parser.
	isYAML bool

	blocks []block
	line   int
	// opened is the entry of the line before, if its value is to follow.
	opened              block
	hasOpened           bool
	values, parsedBytes int
	err                 error // only ever a limit
}

func (o *outline) read(text string) (*Node, bool) {
	if !isPlainText(text) {
		return nil, false
	}
	stream := &Node{Kind: Stream, Line: 1}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		o.line++
		switch entry := strings.TrimLeft(line, " "); {
		case entry == "" || entry[0] == '#':
		case o.isYAML && line == "---":
			o.blocks, o.hasOpened = nil, false
		case strings.HasPrefix(line, "---") || strings.HasPrefix(line, "..."):
			return nil, false
		default:
			if o.blocks == nil {
				o.blocks = []block{{kind: Map, node: &Node{Kind: Map, Line: 1}}}
				stream.Kids = append(stream.Kids, o.blocks[0].node)
				o.values++
			}
			var ok bool
			rest, ok = o.entry(text, line, len(line)-len(entry))
			if o.values > limit.LockValues.Max {
				o.err = Past(limit.LockValues)
			}
			if !ok || o.err != nil {
				return nil, false
			}
		}
		text = rest
	}
	switch len(stream.Kids) {
	case 0:
		return &Node{Kind: Map, Line: 1}, true
	case 1:
		return stream.Kids[0], true
	}
	return stream, true
}

// entry reads the entry on the first line of text, and returns the text that is left.
func (o *outline) entry(text, line string, indent int) (rest string, ok bool) {
	rest = text[min(len(line)+1, len(text)):]
	value, isElement := strings.CutPrefix(line[indent:], "- ")
	kind := Map
	if isElement {
		kind = List
	}
	if !o.enter(kind, indent) {
		return "", false
	}
	// An element that is a map has its first entry on the same line.
	key, depth, keyIndent := "", len(o.blocks), indent
	if !isElement {
		key, value, ok = o.cutKey(value)
	} else if name, inner, isMap := o.cutKey(value); isMap && o.isYAML {
		key, value, ok, keyIndent = name, inner, true, indent+len("- ")
		o.blocks = append(o.blocks, block{line: o.line, indent: keyIndent, kind: Map})
	} else {
		ok = value != ""
	}
	if ok && value == "" {
		o.opened, o.hasOpened = block{key: key, line: o.line, indent: keyIndent}, true
		return rest, true
	}
	if ok && (!o.isYAML || continuation(rest, keyIndent) == 0) && o.value(key, value) {
		return rest, true
	}
	o.blocks = o.blocks[:depth]
	size := len(text) - len(rest) + continuation(rest, indent)
	// A line that is only a tag, or the value of an explicit key, is no entry by itself.
	if line[indent] == '!' || startsWithMark(line[indent:], ":") {
		return "", false
	}
	if after := text[size:]; startsWithMark(line[indent:], "?") && startsWithMark(after, line[:indent]+":") {
		_, after, _ = strings.Cut(after, "\n")
		size = len(text) - len(after) + continuation(after, indent)
	}
	return text[size:], o.isYAML && o.graft(text[:size], kind)
}

func startsWithMark(text, mark string) bool {
	rest, ok := strings.CutPrefix(text, mark)
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\n')
}

// enter opens and closes blocks for an entry, and reports whether it fits where it stands.
func (o *outline) enter(kind Kind, indent int) bool {
	// A list need not be indented under its key.
	if o.hasOpened && (indent > o.opened.indent || o.isYAML && indent == o.opened.indent && kind == List) {
		o.blocks = append(o.blocks, block{key: o.opened.key, line: o.opened.line, indent: indent, kind: kind})
	}
	o.hasOpened = false
	for last := len(o.blocks) - 1; last > 0; last-- {
		if in := o.blocks[last]; in.indent < indent || in.indent == indent && (in.kind == kind || o.blocks[last-1].indent < indent) {
			break
		}
		o.blocks = o.blocks[:last]
	}
	in := o.blocks[len(o.blocks)-1]
	return in.indent == indent && in.kind == kind && len(o.blocks) < MaxDepth
}

// continuation measures the lines at the start of text that belong to an entry before them. It
// is 0 if they are only blanks and comments at that entry's level.
func continuation(text string, indent int) int {
	size, goesOn := 0, false
	for line := range strings.Lines(text) {
		entry := strings.TrimLeft(line, " ")
		isFiller, isDeeper := entry == "" || entry[0] == '\n' || entry[0] == '#', len(line)-len(entry) > indent
		if !isFiller && !isDeeper {
			break
		}
		size, goesOn = size+len(line), goesOn || isDeeper
	}
	if !goesOn {
		return 0
	}
	return size
}

// graft has the full parser read one entry. That fails for one that depends on another, as an alias does.
func (o *outline) graft(text string, kind Kind) bool {
	const setUp = 8 // starting the parser takes as long as this many values
	root, err := o.parse(text)
	if IsLimit(err) {
		o.err = err
	}
	if err != nil || root.Kind != kind || len(root.Kids) != 1 || strings.Contains(text, "<<") {
		return false
	}
	root.Walk(func(n *Node) {
		n.Line += o.line - 1
		o.values++
	})
	o.values += setUp + len(text)/100
	o.add(root.Kids[0])
	o.line += strings.Count(text, "\n") - 1
	return true
}

// isPlainText reports whether text is free of tabs, control characters and Unicode line breaks.
func isPlainText(text string) bool {
	for _, r := range text {
		if r < ' ' && r != '\n' || r >= 0x7f && (r < 0xa0 || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r >= '\ufffd' && r <= '\uffff') {
			return false
		}
	}
	return true
}

// value reads a scalar, or a map or list of scalars in brackets. If it fails, it has added nothing.
func (o *outline) value(key, text string) bool {
	kind := List
	switch {
	case strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}"):
		kind = Map
	case strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]"):
	default:
		node, ok := o.scalar(key, text)
		if node != nil {
			o.add(node)
		}
		return ok
	}
	inner := text[1 : len(text)-1]
	if inner == "" {
		return true
	}
	var kids []*Node
	for entry := range strings.SplitSeq(inner, ", ") {
		name, ok := "", !strings.ContainsAny(entry, ",[]{}?")
		if ok && kind == Map {
			name, entry, ok = cutYAMLKey(entry)
		}
		kid, isSimple := o.scalar(name, entry)
		if !ok || !isSimple || len(kids) > limit.LockValues.Max {
			return false
		}
		if kid != nil {
			kids = append(kids, kid)
		}
	}
	if kids != nil {
		o.values += len(kids)
		o.add(&Node{Kind: kind, Line: o.line, Key: key, Kids: kids})
	}
	return true
}

// scalar returns nil for one that is not kept.
func (o *outline) scalar(key, text string) (node *Node, ok bool) {
	value, ok := simpleScalar(text)
	if !ok || !o.keep(key, value) {
		return nil, ok
	}
	return &Node{Kind: String, Line: o.line, Key: key, Text: value}, true
}

// add puts a node in the innermost block.
func (o *outline) add(node *Node) {
	for i := range o.blocks {
		if b := &o.blocks[i]; b.node == nil {
			b.node = &Node{Kind: b.kind, Line: b.line, Key: b.key}
			o.blocks[i-1].node.Kids = append(o.blocks[i-1].node.Kids, b.node)
			o.values++
		}
	}
	parent := o.blocks[len(o.blocks)-1].node
	parent.Kids = append(parent.Kids, node)
	o.values++
}

func cutYAMLKey(line string) (key, value string, ok bool) {
	if key, value, ok = strings.Cut(line, ": "); !ok {
		if key, ok = strings.CutSuffix(line, ":"); !ok {
			return "", "", false
		}
	}
	key, ok = simpleScalar(key)
	return key, value, ok && key != "<<"
}

// simpleScalar decodes a scalar that is complete, and has no escape, anchor, tag or comment.
func simpleScalar(text string) (value string, ok bool) {
	if text == "" {
		return "", false
	}
	if quote := text[0]; quote == '\'' || quote == '"' {
		value, closed := strings.CutSuffix(text[1:], text[:1])
		return value, closed && strings.IndexByte(value, quote) < 0 && strings.IndexByte(value, '\\') < 0
	}
	last := text[len(text)-1]
	return text, strings.IndexByte("-?:,[]{}#&*!|>%@` ", text[0]) < 0 && last != ' ' && last != ':' &&
		(strings.IndexByte(text, ' ') < 0 || !strings.Contains(text, ": ") && !strings.Contains(text, " #"))
}
