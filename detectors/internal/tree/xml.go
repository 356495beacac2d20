package tree

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// XMLText is the key of the text of an element that also has attributes or children.
const XMLText = "#text"

// XML is a Map that holds the root element. An element with neither attributes nor children is a
// String, its text trimmed. Any other is a Map of its attributes, then its children in file order,
// then its text under XMLText. Names lose their namespace.
//
// Children that share a name are repeated keys and not a List, so that an element has one shape
// however many siblings it has: use Every to get them all. A Unit names each of them.
var XML = &Format{name: "XML", parse: parseXML, returnEndsLine: true}

// Plist is a property list in XML, with each dict as a Map and each array as a List.
var Plist = &Format{name: "a property list", parse: parsePlist, returnEndsLine: true}

var (
	xmlDeclaration  = clue.Pattern(`^\s*<\?xml\s[^>]*\?>`)
	foreignEncoding = clue.Pattern(`(?i)utf-7|ibm`)
	dosEncoding     = clue.Pattern(`(?i)^[^"']*(["'][\d.]+["'])?\s*encoding\s*=\s*["']ibm-?(437|85[0278]|86[0-6])["']`)
)

func lineFeeds(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

func parseXML(_, text string) (*Node, error) {
	// The decoder refuses other versions and encodings, yet needs nothing from the declaration.
	if declaration := xmlDeclaration().FindString(text); declaration != "" {
		if foreignEncoding().MatchString(declaration) && !dosEncoding().MatchString(declaration) {
			return nil, errors.New("its declared encoding gives ASCII another meaning")
		}
		text = lineFeeds(declaration) + text[len(declaration):]
	}
	text, err := expandEntities(strayBytesAsLatin1(text))
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity // Maven knows these without a declaration.
	root := &Node{Line: 1}
	if err := readElement(decoder, root, 0); !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(root.Kids) > 0 {
		root.Kind = Map
	}
	return root, nil
}

// readElement fills in an element whose start tag has been read. For the top it ends with io.EOF.
func readElement(decoder *xml.Decoder, element *Node, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	var text []byte
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			kid := &Node{Kind: Map, Line: line, Key: token.Name.Local}
			for _, attribute := range token.Attr {
				kid.Kids = append(kid.Kids, &Node{Kind: String, Line: line, Key: attribute.Name.Local, Text: attribute.Value})
			}
			if err := readElement(decoder, kid, depth+1); err != nil {
				return err
			}
			element.Kids = append(element.Kids, kid)
		case xml.CharData:
			if depth == 0 && strings.TrimSpace(string(token)) != "" {
				return fmt.Errorf("line %d: text outside the root element", line)
			}
			text = append(text, token...)
		case xml.Directive:
			if strings.Contains(string(token), "<!ENTITY") || strings.Contains(string(token), "<!ATTLIST") {
				return fmt.Errorf("line %d: %w", line, errAddsContent)
			}
		case xml.EndElement:
			if trimmed := strings.TrimSpace(string(text)); len(element.Kids) == 0 {
				element.Kind, element.Text = String, trimmed
			} else if trimmed != "" {
				element.Kids = append(element.Kids, &Node{Kind: String, Line: element.Line, Key: XMLText, Text: trimmed})
			}
			return nil
		}
	}
}

// strayBytesAsLatin1 makes text valid UTF-8 and keeps bytes that differ apart.
func strayBytesAsLatin1(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var valid strings.Builder
	for i, r := range text {
		if r == '\ufffd' && !strings.HasPrefix(text[i:], "\ufffd") {
			r = rune(text[i])
		}
		valid.WriteRune(r)
	}
	return valid.String()
}

func parsePlist(name, text string) (*Node, error) {
	root, err := parseXML(name, text)
	if err != nil || root.Kind == Null {
		return root, err
	}
	return fromPlist(root.Kids[0]), nil
}

func fromPlist(element *Node) *Node {
	node := &Node{Line: element.Line}
	switch element.Key {
	case "plist":
		for _, kid := range element.Kids {
			if kid.Key != "version" {
				return fromPlist(kid)
			}
		}
	case "dict":
		node.Kind = Map
		key := element
		for _, kid := range element.Kids {
			if kid.Key == "key" {
				key = kid
				continue
			}
			value := fromPlist(kid)
			value.Key, value.Line = key.Text+key.Value(XMLText), key.Line
			node.Kids = append(node.Kids, value)
		}
	case "array":
		node.Kind = List
		for _, kid := range element.Kids {
			node.Kids = append(node.Kids, fromPlist(kid))
		}
	case "true", "false":
		node.Kind, node.Text = Literal, element.Key
	default:
		node.Kind, node.Text = String, element.Text+element.Value(XMLText)
	}
	return node
}
