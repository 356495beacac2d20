package tree

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

var errAddsContent = errors.New("the document type adds content of its own")

const (
	xmlRemark = `<!--.*?-->|<\?.*?\?>`
	xmlQuoted = `"[^"]*"|'[^']*'`
	xmlName   = `[^\s"'<>&%;#]+`
)

var (
	// xmlSubsetStart reaches to the bracket that opens the declarations of a document type.
	xmlSubsetStart = clue.Pattern(`^<!DOCTYPE\s(?:` + xmlQuoted + `|[^"'\[<>])*\[`)
	xmlRemarkAhead = clue.Pattern(`(?s)^(?:\s+|` + xmlRemark + `)`)
	xmlSubsetPart  = clue.Pattern(`(?s)^(?:\s+|` + xmlRemark + `|%` + xmlName + `;|<![A-Z]+\s(?:` + xmlQuoted + `|[^"'<>])*>)`)
	xmlEntity      = clue.Pattern(`^<!ENTITY\s+(%?)\s*(` + xmlName + `)\s+(` + xmlQuoted + `)\s*>`)
	xmlCharacter   = clue.Pattern(`&#(?:x[[:xdigit:]]+|\d+);`)

	// A carriage return reads as a line feed, but is not counted as a line.
	asMarkup = strings.NewReplacer("\n", "\r")
	asText   = strings.NewReplacer("\n", "&#10;", `"`, "&#34;", "'", "&#39;")
)

// entities has the values that a document type declares, by their references: "&name;" or "%name;".
type entities struct {
	values map[string]string
	// Size counts the references followed, and the text that they stand for.
	Size
}

// expandEntities writes out, line for line, the entities that a document declares, so that a
// changed declaration shows wherever it is used. It refuses those that are in other files, and
// default attributes, which only some readers add.
func expandEntities(text string) (string, error) {
	if !strings.Contains(text, "<!DOCTYPE") {
		return text, nil
	}
	rest := text
	for remark := "start"; remark != ""; rest = rest[len(remark):] {
		remark = xmlRemarkAhead().FindString(rest)
	}
	start := xmlSubsetStart().FindString(rest)
	if start == "" {
		return text, nil
	}
	e := entities{values: map[string]string{}}
	rest, err := e.declare(rest[len(start):], 0)
	if err != nil {
		return "", err
	}
	rest, closed := strings.CutPrefix(rest, "]")
	rest, ended := strings.CutPrefix(strings.TrimLeft(rest, " \t\n"), ">")
	if !closed || !ended {
		return "", errors.New("its document type is malformed")
	}
	var out strings.Builder
	out.WriteString(lineFeeds(text[:len(text)-len(rest)]))
	if err := e.expand(&out, rest, 0); err != nil {
		return "", err
	}
	if strings.Count(out.String(), "<")-strings.Count(out.String(), "</")+strings.Count(out.String(), "=") > limit.Values.Max {
		return "", Past(limit.Values)
	}
	return out.String(), nil
}

// declare reads declarations, and returns what follows them.
func (e *entities) declare(text string, depth int) (rest string, err error) {
	for {
		part := xmlSubsetPart().FindString(text)
		text = text[len(part):]
		switch {
		case part == "":
			return text, nil
		case part[0] == '%':
			err = e.include(part, depth)
		case strings.HasPrefix(part, "<!ENTITY"):
			err = e.add(part)
		case strings.HasPrefix(part, "<!ATTLIST") && strings.ContainsAny(part, `"'%`):
			err = errAddsContent
		}
		if err != nil {
			return "", err
		}
	}
}

// include reads the declarations that a parameter entity stands for.
func (e *entities) include(reference string, depth int) error {
	value, known := e.values[reference]
	// Declarations are slow to read, so each byte counts as a value.
	e.Values += len(value)
	if err := e.follow(value, depth); err != nil {
		return err
	}
	rest, err := e.declare(value, depth+1)
	if err == nil && (!known || rest != "") {
		return errAddsContent
	}
	return err
}

func (e *entities) add(declaration string) error {
	match := xmlEntity().FindStringSubmatch(declaration)
	if match == nil {
		return errAddsContent
	}
	reference, value := "&"+match[2]+";", match[3][1:len(match[3])-1]
	if match[1] != "" {
		reference = "%" + reference[1:]
	}
	if slices.Contains([]string{"&lt;", "&gt;", "&amp;", "&apos;", "&quot;"}, reference) {
		return nil
	}
	if e.usesParameter(value) {
		return errAddsContent
	}
	// Characters are decoded here, and so count as markup where the entity is used.
	value = xmlCharacter().ReplaceAllStringFunc(value, func(character string) string {
		digits, base := character[2:len(character)-1], 10
		if digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		code, _ := strconv.ParseInt(digits, base, 32) // too large a number gives U+FFFD
		return string(rune(code))
	})
	if known, twice := e.values[reference]; twice && known != value {
		return fmt.Errorf("it gives %.80s two values, and readers differ on which counts", reference)
	}
	e.values[reference] = value
	return nil
}

// usesParameter reports whether a value refers to a parameter entity, which only some readers write out there.
func (e *entities) usesParameter(value string) bool {
	for _, after := range strings.Split(value, "%")[1:] {
		name, _, _ := strings.Cut(after, ";")
		if _, known := e.values["%"+name+";"]; known {
			return true
		}
	}
	return false
}

func (e *entities) follow(value string, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	e.Values++
	e.Bytes += len(value)
	return e.Err()
}

// xmlVerbatim has the openers and closers of the parts in which nothing is a reference.
var xmlVerbatim = [][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}}

func (e *entities) expand(out *strings.Builder, text string, depth int) error {
	for text != "" {
		size := len(text)
		if next := strings.IndexAny(text[1:], "&<"); next >= 0 {
			size = next + 1
		}
		for _, ends := range xmlVerbatim {
			if inner, ok := strings.CutPrefix(text, ends[0]); ok {
				_, after, _ := strings.Cut(inner, ends[1])
				size = len(text) - len(after)
			}
		}
		piece := text[:size]
		text = text[size:]
		reference := piece[:strings.IndexByte(piece, ';')+1]
		if value, known := e.values[reference]; known && piece[0] == '&' {
			spelling := asText
			if strings.Contains(value, "<") {
				spelling = asMarkup
			}
			value, piece = spelling.Replace(value), piece[len(reference):]
			if err := e.follow(value, depth); err != nil {
				return err
			}
			if err := e.expand(out, value, depth+1); err != nil {
				return err
			}
		}
		out.WriteString(piece)
	}
	return nil
}
