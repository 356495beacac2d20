package tree

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// Make reads a makefile into the shape that all task files share:
//
//	targets:   {NAME: {needs: [...], run: [...], set: [...]}}
//	variables: {NAME: ["NAME := value", ...]}
//	setup:     {run: [...], include: [...]}   what is done while the file is read
//	default:   the first target
//
// Lines under a conditional follow a line "#if CONDITIONS". A line that is not understood is setup.
var Make = &Format{name: "a makefile", parse: parseMake}

// A taskFile builds the shape that Make describes.
type taskFile struct {
	root       *Node
	opened     sections
	conditions []string
	// guarded is the conditions under which each list's last line stands.
	guarded map[*Node]string
	// lastAdded is the line of the last add.
	lastAdded int
}

func newTaskFile() *taskFile {
	return &taskFile{root: &Node{Kind: Map, Line: 1}, opened: sections{}, guarded: map[*Node]string{}}
}

// add appends a line to the list that keys lead to.
func (f *taskFile) add(line int, text string, keys ...string) {
	list := f.root
	f.lastAdded = line
	for i, key := range keys {
		kind := Map
		if i == len(keys)-1 {
			kind = List
		}
		list = f.opened.open(list, key, kind, line)
	}
	if guard := strings.Join(f.conditions, " and "); guard != f.guarded[list] {
		f.guarded[list] = guard
		list.Kids = append(list.Kids, &Node{Kind: String, Line: line, Text: "#if " + guard})
	}
	if text != "" {
		list.Kids = append(list.Kids, &Node{Kind: String, Line: line, Text: text})
	}
}

func (f *taskFile) setDefault(line int, target string) {
	if f.root.Get("default") == nil {
		f.root.Kids = append(f.root.Kids, &Node{Kind: String, Line: line, Key: "default", Text: target})
	}
}

type makeReader struct {
	*taskFile
	rule     []string // the targets whose recipe is being read
	defining string
	defines  int // how many define blocks are open
	// lastCondition is the line of the last ifeq or ifneq.
	lastCondition int
}

func parseMake(_, text string) (*Node, error) {
	r := makeReader{taskFile: newTaskFile()}
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		first := i
		for i+1 < len(lines) && (len(lines[i])-len(strings.TrimRight(lines[i], `\`)))%2 == 1 {
			i++
		}
		r.line(first+1, lines[first:i+1])
		if len(r.conditions) > MaxDepth {
			return nil, ErrTooDeep
		}
	}
	return r.root, nil
}

// mayBeIndented matches what may follow a tab outside a rule: a comment, a directive or an assignment.
var mayBeIndented = clue.Pattern(`^(?:#|(?:if|else|endif|-?s?include|export|unexport|override|private|define|undefine|vpath)|[^\s=]*\$|\S+\s*[:+?!]*=)`)

func (r *makeReader) line(number int, pieces []string) {
	isIndented := strings.HasPrefix(pieces[0], "\t")
	isRecipe := r.rule != nil && isIndented
	for i, piece := range pieces {
		pieces[i] = strings.TrimFunc(piece, isBlank)
	}
	text := strings.Join(pieces, "\n")
	words := strings.Fields(text)
	switch {
	case len(words) == 0:
	case r.defines > 0:
		switch words[0] {
		case "define":
			r.defines++
		case "endef":
			r.defines--
		}
		if r.defines > 0 {
			r.add(number, r.defining+" += "+text+"\n", "variables", r.defining)
		}
	case isRecipe:
		r.recipe(number, text)
	case isIndented && !mayBeIndented().MatchString(text):
		// make refuses it. In the part of a file that a patch shows, it is a recipe's line.
		r.add(number, text, "setup", "run")
	default:
		r.directive(number, strings.ReplaceAll(strings.ReplaceAll(text, " \\\n", " "), "\\\n", " "))
	}
}

func (r *makeReader) recipe(number int, text string) {
	// make expands a comment in a recipe before the shell drops it.
	if strings.HasPrefix(strings.TrimLeft(text, "@ \t"), "#") && !strings.ContainsAny(text, "$\n") {
		return
	}
	for _, target := range r.rule {
		r.add(number, strings.TrimLeft(text, "@ \t"), "targets", target, "run")
	}
}

func (r *makeReader) directive(number int, whole string) {
	text := whole
	if at := IndexOutsideReferences(text, "#"); at >= 0 {
		text = text[:at]
	}
	text = strings.TrimSpace(text)
	word, rest, _ := strings.Cut(strings.Replace(text, "\t", " ", 1), " ")
	word, _, _ = strings.Cut(word, "(")
	last := len(r.conditions) - 1
	switch {
	case text == "":
	case slices.Contains([]string{"ifeq", "ifneq"}, word):
		r.conditions, r.lastCondition = append(r.conditions, text), number
	case word == "ifdef" || word == "ifndef":
		r.conditions = append(r.conditions, word+" $("+strings.TrimSpace(rest)+")")
	case word == "else" && last >= 0:
		r.conditions[last] += " " + text
	case word == "endif" && last >= 0:
		// A condition is expanded even if nothing stands under it.
		if callsOut(r.conditions[last]) && r.lastAdded < r.lastCondition {
			r.add(number, "", "setup", "run")
		}
		r.conditions = r.conditions[:last]
	case word == "include" || word == "-include" || word == "sinclude":
		r.add(number, rest, "setup", "include")
	default:
		r.rule = nil
		r.statement(number, text, whole)
	}
}

// statement reads an assignment or a rule. whole is the line with its comment.
func (r *makeReader) statement(number int, text, whole string) {
	if name, operator, value, ok := Assignment(text); ok && !strings.HasPrefix(text, "define ") {
		r.assignment(number, name, operator, value)
		return
	}
	if words := strings.Fields(text); slices.Contains(words[:min(2, len(words)-1)], "define") {
		r.defining, r.defines = strings.TrimRight(words[slices.Index(words, "define")+1], ":+?!="), 1
		r.add(number, strings.Join(words, " "), "variables", r.defining)
		if words[0] == "export" || strings.HasSuffix(text, ":=") || strings.HasSuffix(text, "!=") {
			r.add(number, "$("+r.defining+")", "setup", "run")
		}
		return
	}
	colon := IndexOutsideReferences(text, ":")
	if colon < 0 {
		r.add(number, text, "setup", "run")
		return
	}
	needs, recipe := strings.TrimLeft(text[colon:], ": \t"), ""
	if at := IndexOutsideReferences(needs, ";"); at >= 0 {
		recipe = whole[IndexOutsideReferences(whole, ";")+1:]
		needs = needs[:at]
	}
	r.rule = fieldsOutsideReferences(text[:colon])
	for _, target := range r.rule {
		if _, _, _, isSetting := Assignment(needs); isSetting {
			r.add(number, needs, "targets", target, "set")
			continue
		}
		r.add(number, strings.Join(strings.Fields(needs), " "), "targets", target, "needs")
		if !strings.Contains(target, "%") && (target[0] != '.' || strings.Contains(target, "/")) {
			r.setDefault(number, target)
		}
	}
	if recipe = strings.TrimSpace(recipe); recipe != "" {
		r.recipe(number, recipe)
	}
	// Both sides of a rule are expanded as it is read.
	if callsOut(text) {
		r.add(number, text, "setup", "run")
	}
}

func (r *makeReader) assignment(number int, name, operator, value string) {
	words := strings.Fields(name)
	bare := words[len(words)-1]
	r.add(number, strings.TrimSpace(strings.Join(words, " ")+" "+operator+" "+value), "variables", bare)
	if callsOut(name) || operator == "!=" || operator != "=" && operator != "?=" && callsOut(value) || slices.Contains(words, "export") {
		r.add(number, "$("+bare+")", "setup", "run")
	}
}

// callsOut reports whether expanding text can do more than give text.
func callsOut(text string) bool {
	return slices.ContainsFunc([]string{"shell", "eval", "call", "file", "guile"}, func(function string) bool {
		return strings.Contains(text, "("+function) || strings.Contains(text, "{"+function)
	})
}

// Assignment splits a line such as "export A := b". name includes words such as export.
func Assignment(text string) (name, operator, value string, ok bool) {
	equals := IndexOutsideReferences(text, "=")
	if equals < 0 {
		return "", "", "", false
	}
	name = strings.TrimRight(text[:equals], ":+?!")
	ok = strings.TrimSpace(name) != "" && IndexOutsideReferences(name, ":") < 0
	return strings.TrimSpace(name), text[len(name) : equals+1], strings.TrimSpace(text[equals+1:]), ok
}

// IndexOutsideReferences finds the first of chars that is not escaped or within brackets, or -1.
func IndexOutsideReferences(text, chars string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(chars, c) >= 0:
			return i
		case c == '\\' && strings.HasPrefix(text[i+1:], "#"):
			i++
		case (c == '(' || c == '{') && (depth > 0 || i > 0 && text[i-1] == '$'):
			depth++
		case (c == ')' || c == '}') && depth > 0:
			depth--
		}
	}
	return -1
}

func fieldsOutsideReferences(text string) []string {
	fields := []string{}
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		end := IndexOutsideReferences(text, " \t")
		if end < 0 {
			end = len(text)
		}
		fields, text = append(fields, text[:end]), text[end:]
	}
	return fields
}
