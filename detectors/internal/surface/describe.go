package surface

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Summary returns the change as one sentence.
func (c *Change) Summary() string {
	sentence := c.Action + " " + cmp.Or(c.Occasion, c.When.Words())
	for _, note := range c.Notes {
		sentence += "; " + note
	}
	return sentence
}

// Subject says where the change is, such as `job "build", step "Test": env.PATH`.
func (c *Change) Subject() string { return c.Item().Subject() }

// Subject says where the item is in its file.
func (it *Item) Subject() string {
	var units, keys []string
	for ; it.Parent != nil; it = it.Parent {
		if unit := it.Unit(); unit != "" {
			units = append(units, strings.TrimSpace(unit+" "+it.name()))
		} else if len(units) == 0 && it.position == 0 {
			keys = append(keys, it.Node.Key)
		}
	}
	slices.Reverse(units)
	slices.Reverse(keys)
	parts := []string{strings.Join(units, ", "), strings.Join(keys, ".")}
	return cmp.Or(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ": "), "the file")
}

// name tells a unit from its neighbours.
func (it *Item) name() string {
	if it.position == 0 {
		if strings.HasPrefix(it.Node.Key, it.Key.Unit) {
			return ""
		}
		return Quote(it.Node.Key)
	}
	for _, key := range []string{"label", "name", "displayName", "id", "repo"} {
		if name := it.Text(key); name != "" {
			return Quote(name)
		}
	}
	return strconv.Itoa(int(it.position))
}

var verbs = map[Role]string{Command: "runs", Program: "runs", Loads: "loads", Allows: "allows", Denies: "denies"}

// A deed is something that a value makes the tool do.
type deed struct {
	verb, object string
	line         int
}

// deeds lists what an item does. Units within it are left out if they are told apart.
func (it *Item) deeds(skipUnits bool) []deed {
	if it == nil {
		return nil
	}
	var deeds []deed
	switch verb := cmp.Or(it.Key.Verb, verbs[it.Role]); {
	case it.Node.Kind == tree.Code && verb != "":
		for _, statement := range it.Node.Kids {
			if strings.HasSuffix(statement.Text, "() {") && statement.Kind == tree.String {
				deeds = append(deeds, deed{"defines", statement.Text, statement.Line})
			} else {
				deeds = append(deeds, deed{verb, statement.Text, statement.Line})
			}
		}
	case it.Role == Program && it.Node.Kind != tree.Map:
		deeds = append(deeds, deed{verb, strings.Join(it.Words(), " "), it.Node.Line})
	case it.Node.Kind == tree.String && verb != "":
		for line := range strings.Lines(strings.ReplaceAll(it.Node.Text, "\\\n", "")) {
			if line = strings.TrimSpace(line); line != "" && (it.Role != Command || line[0] != '#') {
				deeds = append(deeds, deed{verb, line, it.Node.Line})
			}
		}
	default:
		for _, kid := range it.Kids {
			if !skipUnits || !kid.IsToldApart() {
				deeds = append(deeds, kid.deeds(skipUnits)...)
			}
		}
	}
	return deeds
}

// Words returns a Program with its arguments.
func (it *Item) Words() []string {
	words := it.Node.Strings()
	if it.Parent != nil && it.Node.Key != "args" {
		words = append(words, it.Parent.Get("args").Strings()...)
	}
	return words
}

// surplus returns the deeds that others does not have as often.
func surplus(deeds, others []deed) []deed {
	if len(deeds) == 0 || len(others) == 0 {
		return deeds
	}
	count := map[[2]string]int{}
	for _, d := range others {
		count[[2]string{d.verb, d.object}]++
	}
	return slices.DeleteFunc(slices.Clone(deeds), func(d deed) bool {
		count[[2]string{d.verb, d.object}]--
		return count[[2]string{d.verb, d.object}] >= 0
	})
}

func describe(c *Change) {
	if c.New != nil {
		c.Line = c.New.Node.Line
	} else if c.NewParent != nil {
		c.Line = max(c.Line, c.NewParent.Node.Line)
	}
	before, after := c.Old.deeds(false), c.New.deeds(c.header)
	gained, lost := surplus(after, before), surplus(before, after)
	told := c.Item()
	if len(gained)+len(lost) > 0 && (told.Node.Key == "run" || told.Node.Key == "uses") && told.Parent.Unit() != "" {
		// The verb says as much as the key.
		told = told.Parent
	}
	subject := told.Subject()
	c.Evidence = evidence(c, gained, lost)
	// Of a new script, the commands tell more than the interpreter does.
	if c.Old == nil && len(gained) > 1 && strings.HasPrefix(gained[0].object, "#!") {
		gained = gained[1:]
	}
	if len(gained) > 0 {
		c.Line = gained[0].line
	}
	switch node := c.Item().Node; {
	case c.Relocation == Renamed:
		c.Action, c.Line = c.Old.Subject()+" is renamed to "+Quote(node.Key)+", and still runs", node.Line
		c.Evidence = c.Old.Node.Key + " → " + node.Key
	case c.Relocation == Moved:
		c.Action = subject + " is moved, so it runs at another point"
	case c.New == nil && len(lost) > 0 && slices.Contains([]string{"job", "step"}, c.Old.Unit()):
		c.Action = subject + " is removed, and no longer " + tell(lost)
	case len(gained)+len(lost) > 0 && node.Kind == tree.Code && len(node.Kids) > 0 && node.Kids[0].Kind == tree.Literal:
		c.Action = edit(gained, lost) + ", and it runs"
	case len(gained) > 0 && len(lost) > 0 && gained[0].verb == lost[0].verb:
		c.Action = fmt.Sprintf("%s %s instead of %s", subject, tell(gained), strings.TrimPrefix(tell(lost), lost[0].verb+" "))
	case len(gained) > 0 && c.Old != nil:
		c.Action = subject + " now " + tell(gained)
	case len(gained) > 0:
		c.Action = subject + " " + tell(gained)
	case len(lost) > 0:
		c.Action = subject + " no longer " + tell(lost)
	case c.New == nil && node.Kind != tree.Code && (c.Old.position == 0 || c.Old.Unit() != ""):
		c.Action = subject + " " + setting(c) + ", and no longer applies"
	default:
		c.Action = subject + " " + setting(c) + ", which applies"
	}
}

// edit describes a change to a program, whose lines mean little one by one.
func edit(gained, lost []deed) string {
	verb := "gains"
	if len(gained) == 0 {
		verb, gained = "loses", lost
	}
	text := "the code " + verb + " " + Quote(gained[0].object)
	if others := len(gained) - 1; others == 1 {
		text += " and 1 more line"
	} else if others > 1 {
		text += fmt.Sprintf(" and %d more lines", others)
	}
	return text
}

// setting describes a change to a value that does nothing by itself.
func setting(c *Change) string {
	before, after := c.Old.brief(false), c.New.brief(c.header)
	switch {
	case c.Item().Node.Kind == tree.Code && c.Old != nil && len(c.New.Value().Strings()) > 0 && c.New.Role.Acts():
		return "changes in the order or the layout of its lines"
	case c.Item().Node.Kind == tree.Code:
		return "changes"
	case c.Old == nil && (after == "{}" || after == "null"):
		return "is added"
	case c.Old == nil && c.New.Unit() != "":
		return "is added with " + after
	case c.Old == nil && c.New.position > 0:
		return "gains " + after
	case c.Old == nil:
		return "is set to " + after
	case c.New == nil && (before == "{}" || before == "null"):
		return "is removed"
	case c.New == nil && c.Old.position > 0 && c.Old.Unit() == "":
		return "loses " + before
	case c.New == nil:
		return "is removed (it was " + before + ")"
	case before == after:
		return "changes"
	}
	return "changes from " + before + " to " + after
}

func tell(deeds []deed) string {
	var parts []string
	for i, d := range deeds[:min(len(deeds), limit.DeedsTold.Max)] {
		if i > 0 && d.verb == deeds[i-1].verb {
			parts = append(parts, Quote(d.object))
		} else {
			parts = append(parts, d.verb+" "+Quote(d.object))
		}
	}
	if len(deeds) > limit.DeedsTold.Max {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(deeds)-limit.DeedsTold.Max)
	}
	return strings.Join(parts, " and ")
}

// evidence shows the values themselves or, of a long script, the lines that differ.
func evidence(c *Change, gained, lost []deed) string {
	if node := c.Item().Node; len(gained)+len(lost) > 0 && (node.Kind == tree.Code || strings.Contains(strings.TrimSpace(node.Text), "\n")) {
		gained, lost = gained[:min(len(gained), limit.LinesQuoted.Max)], lost[:min(len(lost), limit.LinesQuoted.Max)]
		var lines []string
		for _, d := range gained {
			lines = append(lines, "+ "+d.object)
		}
		for _, d := range lost {
			lines = append(lines, "- "+d.object)
		}
		return strings.Join(lines, " ⏎ ")
	}
	var values []string
	for _, it := range []*Item{c.Old, c.New} {
		if it != nil && it.Node.Kind != tree.Code {
			values = append(values, it.render(c.header))
		}
	}
	text := strings.Join(values, " → ")
	if key := c.Item().Node.Key; key != "" {
		text = key + ": " + text
	}
	if c.New == nil && text != "" {
		return "removed " + text
	}
	return text
}

func (it *Item) brief(skipUnits bool) string {
	if it == nil {
		return ""
	}
	if it.Node.Kind == tree.String {
		return Quote(it.Node.Text)
	}
	return Shorten(it.render(skipUnits), limit.Quotation.Max)
}

// render writes what matters of a value on one line.
func (it *Item) render(skipUnits bool) string {
	var parts []string
	for _, kid := range it.Kids {
		switch {
		case skipUnits && (kid.IsToldApart() || kid.matched && kid.base.Unit != ""):
		case it.Node.Kind == tree.Map:
			parts = append(parts, kid.Node.Key+": "+kid.render(skipUnits))
		default:
			parts = append(parts, kid.render(skipUnits))
		}
	}
	switch it.Node.Kind {
	case tree.Null:
		return "null"
	case tree.Map:
		return "{" + strings.Join(parts, ", ") + "}"
	case tree.List, tree.Stream:
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return cmp.Or(strings.ReplaceAll(strings.TrimSpace(it.Node.Text), "\n", " ⏎ "), `""`)
}

// Texts returns the old and the new commands, and the other one-line values that may be one.
func (c *Change) Texts() (before, after string) {
	return strings.Join(c.Old.texts(false), "\n"), strings.Join(c.New.texts(c.header), "\n")
}

func (it *Item) texts(skipUnits bool) []string {
	switch {
	case it == nil:
		return nil
	case it.Role == Program && it.Node.Kind != tree.Map:
		return []string{strings.Join(it.Words(), " ")}
	case it.Node.Kind == tree.Code, it.Role == Command && len(it.Kids) == 0:
		return it.Node.Strings()
	case strings.Contains(it.Node.Text, " ") && !strings.Contains(it.Node.Text, "\n") && !strings.HasPrefix(it.Node.Text, "${{"):
		return []string{it.Node.Text}
	}
	var texts []string
	for _, kid := range it.Kids {
		if !skipUnits || !kid.IsToldApart() {
			texts = append(texts, kid.texts(skipUnits)...)
		}
	}
	return texts
}
