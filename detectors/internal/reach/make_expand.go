package reach

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/catalog"
	"github.com/holdgate/holdgate/detectors/internal/command"
	"github.com/holdgate/holdgate/detectors/internal/glob"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// expansion is the state of a maker that fills in variables.
type expansion struct {
	// bound has the variables of a rule, a call or a foreach, and bindable the names of all so far.
	bound    map[string]makeBinding
	bindable map[string]bool
	// scopes counts the sets of bound variables that are in force.
	scopes int
	// values has what each variable came to last, and working is the one that is being worked out.
	values  map[makeKey]*makeValue
	working *makeValue
	// Assignments that replace one another may stand under conditions. choice picks one of each
	// variable's, from the last, and choices is the most that any has.
	choice, choices int
	active          map[string]bool
	depth           int
	// passingText counts the bytes that have been expanded for the present target, which are dropped with it.
	passingText int
	// quiet reaches nothing.
	quiet bool
}

// A makeBinding is the value that a scope gives a variable. The zero one is for a variable that is not bound.
type makeBinding struct {
	text  string
	scope int
}

// A makeKey is a variable under one choice, or under anyChoice if it has met none.
type makeKey struct {
	name   string
	choice int
}

const anyChoice = -1

// A makeValue is an expanded variable, with the node that leads to all that it reached.
type makeValue struct {
	text string
	*node
	// outerScopes counts the scopes that were in force before it. It stands while the names that it reads from them are bound alike.
	outerScopes int
	reads       map[string]makeBinding
	// choices is the most options that it has had to choose among.
	choices int
}

func newExpansion() expansion {
	return expansion{bindable: map[string]bool{}, values: map[makeKey]*makeValue{}, working: &makeValue{}, active: map[string]bool{}}
}

func (e *expansion) forget() { e.values = map[makeKey]*makeValue{} }

func (m *maker) spendPassingText(size int) bool {
	m.passingText += size
	return m.tree.Spend(limit.ExpandedText, size)
}

// dropPassingText counts as work, and no longer as memory, what was expanded on the way. What is kept has been counted apart.
func (m *maker) dropPassingText() {
	m.tree.Spend(limit.ExpandedText, -m.passingText)
	m.spend(m.passingText / (4 * bytesPerStep))
	m.passingText = 0
}

// dependOn records that the value being worked out depends on a bindable name.
func (e *expansion) dependOn(name string) {
	if binding := e.bound[name]; binding.scope <= e.working.outerScopes {
		if e.working.reads == nil {
			e.working.reads = map[string]makeBinding{}
		}
		e.working.reads[name] = binding
	}
}

// known returns a variable's last value, if that still stands.
func (m *maker) known(name string) *makeValue {
	value := cmp.Or(m.values[makeKey{name, m.choice}], m.values[makeKey{name, anyChoice}])
	if value == nil || !m.spend(len(value.reads)/4) {
		return nil
	}
	for read, was := range value.reads {
		if is := m.bound[read]; is.text != was.text || (is.scope == 0) != (was.scope == 0) {
			return nil
		}
	}
	return value
}

// with runs something with more variables bound.
func (m *maker) with(bound map[string]string, run func()) {
	outer := m.bound
	m.bound, m.scopes = make(map[string]makeBinding, len(outer)+len(bound)), m.scopes+1
	maps.Copy(m.bound, outer)
	for name, value := range bound {
		if m.bound[name] = (makeBinding{value, m.scopes}); !m.bindable[name] {
			m.bindable[name] = true
			m.forget()
		}
	}
	if m.spend(1 + len(m.bound)/4) {
		run()
	}
	m.bound, m.scopes = outer, m.scopes-1
}

// inEachChoice runs something until each variable that it meets has had each of its values.
func (m *maker) inEachChoice(bound map[string]string, run func()) {
	choice, choices := m.choice, m.choices
	for m.choice, m.choices = 0, 1; m.choice < m.choices && m.tree.Err() == nil; m.choice++ {
		m.with(bound, run)
	}
	m.choice, m.choices = choice, choices
}

// choose returns which of so many options the present choice takes, the last one first.
func (m *maker) choose(options int) int {
	m.working.choices, m.choices = max(m.working.choices, options), max(m.choices, options)
	return options - 1 - m.choice%options
}

// expand fills in references as far as the text tells, reaching each variable on the way.
func (m *maker) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	m.depth++
	defer func() { m.depth-- }()
	if !m.tree.Allows(limit.MakeNesting, m.depth) || !m.spend(1+len(text)/bytesPerStep) {
		return command.Unknown
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		if out.WriteString(before); !found || rest == "" {
			return out.String()
		}
		value := "$"
		switch text = rest[1:]; rest[0] {
		case '$':
		case '(', '{':
			end := closingBracket(rest)
			value, text = m.reference(rest[1:end]), rest[min(end+1, len(rest)):]
		default:
			value = m.variable(rest[:1])
		}
		if m.spendPassingText(len(value)) {
			out.WriteString(value)
		}
	}
}

func closingBracket(text string) int {
	closer, depth := map[byte]byte{'(': ')', '{': '}'}[text[0]], 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

func (m *maker) expandWith(text string, bound map[string]string) (expanded string) {
	m.with(bound, func() { expanded = m.expand(text) })
	return expanded
}

func (m *maker) reference(inner string) string {
	if at := tree.IndexOutsideReferences(inner, " \t"); at >= 0 {
		return m.function(inner[:at], strings.TrimSpace(inner[at:]))
	}
	name, substitution, substituted := strings.Cut(m.expand(inner), ":")
	if from, to, ok := strings.Cut(substitution, "="); substituted && ok {
		if !strings.Contains(from, "%") {
			from, to = "%"+from, "%"+to
		}
		return m.substitute(from, to, m.variable(name))
	}
	return m.variable(name)
}

func (m *maker) substitute(from, to, text string) string {
	return m.eachWord(text, func(word string) string {
		stem, mayMatch := stemOf(from, word)
		if !mayMatch {
			return word
		}
		changed := strings.Replace(to, "%", stem, 1)
		if strings.Contains(word, anyStem) && !glob.Name(makeWildcards.Replace(from), word) {
			// Some of the files that it stands for may not match.
			return changed + " " + word
		}
		return changed
	})
}

func (m *maker) eachWord(text string, change func(string) string) string {
	if !m.spend(strings.Count(text, " ") / 4) {
		return command.Unknown
	}
	words := strings.Fields(text)
	for i, word := range words {
		if words[i] = change(word); !m.spendPassingText(len(words[i]) + len(" ")) {
			return command.Unknown
		}
	}
	return strings.Join(words, " ")
}

// variable reaches a variable and returns its value.
func (m *maker) variable(name string) string {
	m.reachPart("variables/" + command.Pattern(name))
	if m.bindable[name] {
		m.dependOn(name)
	}
	if binding, ok := m.bound[name]; ok {
		return binding.text
	}
	if strings.Contains(name, anyStem) {
		return m.anyVariable(name)
	}
	if m.active[name] || m.variables[name] == nil && m.overrides[name] == nil && len(m.settingsOf(name)) == 0 {
		return m.builtIn(name)
	}
	value := m.known(name)
	if value == nil {
		value = m.workOut(name)
	} else {
		m.link(m.from.node, value.node)
	}
	m.choose(max(1, value.choices))
	for read := range value.reads {
		m.dependOn(read)
	}
	return value.text
}

func (m *maker) workOut(name string) *makeValue {
	// If all is forgotten meanwhile, so is this value.
	from, outer, values := m.from.node, m.working, m.values
	// What it reaches is the same in every scope, or near enough, so the scopes share a node.
	m.from, _ = m.enter(m.from, visit{catalog.Makefile, strconv.FormatBool(m.quiet), "variables/" + name, m.id}, "")
	value, key := &makeValue{node: m.from.node, outerScopes: m.scopes}, makeKey{name, m.choice}
	m.working, m.active[name] = value, true
	value.text = m.assigned(name)
	m.from.node, m.working, m.active[name] = from, outer, false
	if value.choices <= 1 {
		delete(values, key)
		key.choice = anyChoice
	}
	if old := values[key]; old == nil || len(old.text) < len(value.text) {
		m.tree.Spend(limit.ExpandedText, len(value.text))
	}
	values[key] = value
	return value
}

func (m *maker) builtIn(name string) string {
	switch name {
	case "MAKE":
		return "make"
	case "CURDIR", "PWD":
		return m.dir
	case "SHELL":
		return "sh"
	case "MAKEFILE_LIST":
		return absolute(m.lastFile)
	case "HOME":
		return "/elsewhere"
	}
	if values := m.environment[name]; len(values) > 0 && !m.active[name] {
		return append([]string{command.Unknown}, values...)[m.choose(1+len(values))]
	}
	return command.Unknown
}

func (m *maker) assigned(name string) string {
	// Each option is an assignment with those that append to it, or to a later one.
	var options, appended []string
	var appendedBefore []int
	for _, assignment := range slices.Concat(m.variables[name], m.settingsOf(name), m.overrides[name]) {
		assigned, operator, text, ok := tree.Assignment(assignment)
		if !m.spend(1) || strings.HasPrefix(assignment, "#if") {
			m.expand(assignment)
			continue
		}
		if !ok || assigned[strings.LastIndexByte(assigned, ' ')+1:] != name {
			continue
		}
		if text = m.expand(text); strings.HasSuffix(assignment, "\n") {
			text += "\n"
		}
		if operator == "!=" {
			text = m.shell(text)
		}
		if operator == "+=" && len(options) > 0 {
			appended = append(appended, text)
		} else {
			options, appendedBefore = append(options, text), append(appendedBefore, len(appended))
		}
	}
	if len(options) == 0 {
		return m.builtIn(name)
	}
	chosen := m.choose(len(options))
	return strings.TrimLeft(strings.Join(append([]string{options[chosen]}, appended[appendedBefore[chosen]:]...), " "), " ")
}

// shell follows a command, and returns what it prints as far as that is known.
func (m *maker) shell(script string) string {
	m.runOnce(script)
	key := visit{path: m.dir, context: script}
	output, known := m.outputs[key]
	if !known {
		output = append(m.walker.expand("$("+script+")", command.Start{Dir: m.dir}), command.Unknown)[0]
		m.outputs[key] = output
	}
	return output
}

// runOnce follows a command unless an earlier run of make has.
func (m *maker) runOnce(script string) {
	if !m.quiet && strings.TrimSpace(script) != "" {
		m.once(m.from, visit{path: m.dir, part: m.exportsID, context: script}, "", func(from trail) {
			m.walker.run(from, script, command.POSIX, command.Start{Dir: m.dir, Vars: m.environment})
		})
	}
}

func (m *maker) function(name, rest string) string {
	if name == "shell" {
		return m.shell(m.expand(rest))
	}
	var args []string
	for at := tree.IndexOutsideReferences(rest, ","); at >= 0; at = tree.IndexOutsideReferences(rest, ",") {
		args, rest = append(args, rest[:at]), rest[at+1:]
	}
	args = append(args, rest)
	if name == "foreach" && len(args) == 3 {
		return m.eachWord(m.expand(args[1]), func(word string) string {
			return m.expandWith(args[2], map[string]string{strings.TrimSpace(args[0]): word})
		})
	}
	for i, arg := range args {
		args[i] = m.expand(arg)
	}
	last := args[len(args)-1]
	switch name {
	case "call":
		bound := map[string]string{}
		for i, arg := range args {
			bound[strconv.Itoa(i)] = arg
		}
		return m.expandWith("$("+strings.TrimSpace(args[0])+")", bound)
	case "eval":
		// The rules that it makes are out of sight, so their recipes count as run.
		m.runRecipe(strings.Split(last, "\n"))
		return ""
	case "if":
		if len(args) < 3 {
			return last
		}
		return args[1+m.choose(2)]
	case "or":
		return cmp.Or(slices.DeleteFunc(args, func(arg string) bool { return arg == command.Unknown })...)
	case "info", "warning", "error":
		return ""
	case "wildcard", "strip", "sort", "firstword", "lastword", "filter", "filter-out", "value":
		return last
	case "abspath", "realpath":
		return m.eachWord(last, func(word string) string { return command.Absolute(m.dir, word) })
	case "dir":
		return m.eachWord(last, func(word string) string { return path.Dir(word) + "/" })
	case "notdir":
		return m.eachWord(last, path.Base)
	case "addprefix":
		return m.substitute("%", args[0]+"%", last)
	case "addsuffix":
		return m.substitute("%", "%"+args[0], last)
	case "patsubst":
		return m.substitute(args[0], args[min(1, len(args)-1)], last)
	}
	return command.Unknown
}
