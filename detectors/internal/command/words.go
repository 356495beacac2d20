package command

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// A Word is one argument of a call.
type Word struct {
	Text string
	Flow
	// Whole is the value that the word was split from, if any. All its words share its flow.
	Whole string
}

func plainWords(texts []string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i].Text = text
	}
	return words
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = word.Text
	}
	return all
}

func (s *Shell) spendText(texts []string) bool {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	return s.spendBytes(size)
}

// A quoting says what happens to the parts of a word.
type quoting uint8

const (
	unquoted quoting = iota
	// splitting is unquoted where white space in a variable parts words.
	splitting
	inQuotes
)

var blanks, expanding = clue.BytesOf(" \t\n"), clue.BytesOf(`~\{[` + wordBreak)

// wordsPerStep prices a word against following a command.
const wordsPerStep = 8

// commands returns the word lists that words may expand to.
func (s *Shell) commands(words []*syntax.Word) [][]Word {
	lists := [][]Word{make([]Word, 0, len(words))}
	// aside has lists that are no longer multiplied.
	var aside [][]Word
	for at, word := range words {
		if text := s.plainText(word); text != "" && len(lists)+len(aside) == 1 && s.budget.Allows(limit.CommandWords, 1+len(lists[0])) {
			lists[0] = append(lists[0], Word{Text: text})
			continue
		}
		choices := s.choices(word, len(lists))
		if len(choices) > 1 && len(lists) == 1 && s.takesAnyOrder(lists[0]) {
			choices = [][]Word{slices.Concat(choices...)}
		} else if len(choices) > 1 && len(lists) == 1 && s.followsPaths() && isEnv(lists[0]) && !slices.ContainsFunc(choices, saysAnything) {
			continue
		}
		if !timesFits(len(lists), len(choices)) {
			var samples [][]Word
			lists, samples = s.fewLists(lists)
			aside = append(aside, samples...)
		}
		for i := 0; i < len(aside) && len(choices) > 0 && s.budget.Allows(limit.CommandWords, len(aside)*len(aside[i])); i++ {
			aside[i] = append(aside[i], choices[i%len(choices)]...)
		}
		longer := lists[:0]
		if len(choices) > 1 {
			longer = nil
		}
		size := 0
		for _, list := range lists {
			for _, choice := range choices {
				if size += len(choice); len(choices) > 1 {
					size += len(list)
				}
				if !s.budget.Allows(limit.CommandWords, size+len(list)*len(lists)) {
					return nil
				}
				if len(choices) > 1 {
					list = append(make([]Word, 0, len(list)+len(choice)+min(len(words)-at-1, fewParts)), list...)
				}
				longer = append(longer, append(list, choice...))
			}
		}
		if lists = longer; size >= wordsPerStep && !s.spend(size/wordsPerStep) {
			return nil
		}
	}
	return append(lists, aside...)
}

// fewLists merges lists that differ only in words which cannot be run into one shape, with those words unknown.
// The samples are some of the old lists, enough that each word which differs is still in one.
func (s *Shell) fewLists(lists [][]Word) (shapes, samples [][]Word) {
	// inAll counts the lists, from the first, that have a text.
	inAll := map[string]int{}
	for i, list := range lists {
		for _, word := range list {
			if inAll[word.Text] == i {
				inAll[word.Text]++
			}
		}
	}
	seenShapes, seenWords := map[string]bool{}, map[Word]bool{}
	for _, list := range lists {
		shape, isSample := slices.Clone(list), false
		for i, word := range list {
			name, _, _ := strings.Cut(word.Text, "=")
			switch {
			case inAll[word.Text] == len(lists):
				continue
			case IsAssignment(word.Text):
				shape[i].Text = name + "=" + Unknown
			case i > 0 && !MayBeRun(word.Text):
				shape[i].Text = Unknown
			}
			isSample, seenWords[word] = isSample || !seenWords[word], true
		}
		if isSample {
			samples = append(samples, slices.Clip(list))
		}
		if key := strings.Join(slices.Compact(Texts(shape)), wordBreak); s.spend(1+len(list)/wordsPerStep) && !seenShapes[key] {
			seenShapes[key], shapes = true, append(shapes, shape)
		}
	}
	if len(shapes) == len(lists) {
		return lists, nil
	}
	return shapes, samples
}

// plainText returns a word that stands for itself, as most do, and "" for any other.
func (s *Shell) plainText(word *syntax.Word) string {
	literal, ok := word.Parts[0].(*syntax.Lit)
	if !ok || len(word.Parts) > 1 || s.source.dialect == Batch || literal.Value != "[" && expanding.In(literal.Value) {
		return ""
	}
	return literal.Value
}

// takesAnyOrder reports whether a command that starts with these words does the same with all the
// values of its arguments at once as with each combination of them.
func (s *Shell) takesAnyOrder(start []Word) bool {
	if len(start) == 0 || s.captured || s.defined[start[0].Text] != nil {
		return false
	}
	return clue.Among(start[0].Text, "echo printf [ test : rm rmdir mkdir touch unset return exit compgen") || start[0].Text == "command" && s.takesAnyOrder(start[1:])
}

// isEnv reports whether the next word may be a setting for env.
func isEnv(start []Word) bool {
	return len(start) <= 3 && slices.Contains([]string{"env", "env -i", "exec env", "exec env -i"}, strings.Join(each(Texts(start), program.Name), " "))
}

// saysAnything is false for settings that only pass on what is not known, as a script's own environment.
func saysAnything(settings []Word) bool {
	return slices.ContainsFunc(settings, func(word Word) bool {
		_, value, _ := strings.Cut(word.Text, "=")
		return word.Text != "" && (!IsAssignment(word.Text) || value != Unknown)
	})
}

// choices returns the words that one may expand to, few enough to combine with so many others.
func (s *Shell) choices(word *syntax.Word, others int) [][]Word {
	// Each argument keeps its own flow.
	if args := s.argumentsOf(word); len(args) > 0 {
		return append([][]Word{args}, s.onceSet[s.current]...)
	}
	value := s.splitWord(word)
	if !timesFits(others, len(value.Texts)) || len(value.Texts) > 1 && len(value.Texts)*len(value.Texts[0]) > limit.CombinedText.Max {
		value.Texts = each(s.merge(value.Texts), breaks.Replace)
	}
	choices, words := make([][]Word, len(value.Texts)), make([]Word, len(value.Texts))
	for i, text := range value.Texts {
		if !strings.Contains(text, wordBreak) && (text != "" || isQuoted(word)) {
			words[i], choices[i] = Word{Text: text, Flow: value.Flow}, words[i:i+1:i+1]
			continue
		}
		whole := strings.ReplaceAll(text, wordBreak, " ")
		if !s.spendText([]string{whole}) || !s.budget.Allows(limit.CommandWords, strings.Count(text, wordBreak)) {
			return nil
		}
		for field := range strings.FieldsFuncSeq(text, isWordBreak) {
			choices[i] = append(choices[i], Word{field, value.Flow, whole})
		}
	}
	return choices
}

// isQuoted reports whether a word that expands to nothing is an argument all the same.
func isQuoted(word *syntax.Word) bool {
	switch word.Parts[0].(type) {
	case *syntax.DblQuoted, *syntax.SglQuoted:
		return true
	}
	return false
}

func isWordBreak(r rune) bool { return r == rune(wordBreak[0]) }

// word returns the value of a word. It has at least one text.
func (s *Shell) word(word *syntax.Word) Value { return s.wordAs(word, unquoted) }

// splitWord is word for an argument: its texts have a wordBreak wherever the shell parts them.
func (s *Shell) splitWord(word *syntax.Word) Value { return s.wordAs(word, splitting) }

func (s *Shell) wordAs(word *syntax.Word, how quoting) Value {
	if word == nil {
		return Known("")
	}
	value := s.parts(word.Parts, how)
	if strings.HasPrefix(value.Texts[0], "~/") {
		if home := s.variable("HOME"); len(home.Texts) > 0 {
			return s.concat(home, value.each(func(text string) string { return strings.TrimPrefix(text, "~") }))
		}
	}
	return value
}

func (s *Shell) parts(parts []syntax.WordPart, how quoting) Value {
	if len(parts) == 1 {
		return s.part(parts[0], how)
	}
	values := make([]Value, 0, fewParts)
	var literal strings.Builder // The parser splits one at each [.
	for i, part := range parts {
		text, isLiteral := part.(*syntax.Lit)
		if !isLiteral {
			values = append(values, s.part(part, how))
			continue
		}
		literal.WriteString(text.Value)
		if _, continues := parts[min(i+1, len(parts)-1)].(*syntax.Lit); !continues || i+1 == len(parts) {
			values = append(values, s.literal(literal.String(), how))
			literal.Reset()
		}
	}
	return s.concat(values...)
}

func (s *Shell) part(part syntax.WordPart, how quoting) (value Value) {
	switch p := part.(type) {
	case *syntax.Lit:
		return s.literal(p.Value, how)
	case *syntax.SglQuoted:
		if p.Dollar && strings.Contains(p.Value, `\`) {
			// printf reads the same escapes.
			value.Flow = s.printedBy([]Word{{Text: "printf"}, {Text: p.Value}}).Flow
		}
		return Value{[]string{p.Value}, value.Flow}
	case *syntax.DblQuoted:
		return s.parts(p.Parts, inQuotes)
	case *syntax.ProcSubst:
		return s.concat(Known(Stream), s.substitution(p.Stmts))
	case *syntax.ParamExp:
		value = s.parameter(p)
	case *syntax.CmdSubst:
		value = s.substitution(p.Stmts)
	default:
		s.substitutions(part)
	}
	if value = value.orUnknown(); how == splitting && slices.ContainsFunc(value.Texts, hasBlank) && s.spendText(value.Texts) {
		return value.each(breaks.Replace)
	}
	return value
}

var breaks = strings.NewReplacer(" ", wordBreak, "\t", wordBreak, "\n", wordBreak)

func hasBlank(text string) bool { return blanks.In(text) }

// substitution leaves out the flow of the input, which every program would pass on, though few read it here.
func (s *Shell) substitution(statements []*syntax.Stmt) Value {
	flow := s.input.Flow
	s.input.Flow = Flow{}
	output := s.output(statements...)
	s.input.Flow = flow
	return output
}

func (s *Shell) printedBy(words []Word) Value {
	captured := s.captured
	s.captured = true
	output := s.launch(words)
	s.captured = captured
	return output
}

var (
	// Outside quotes a backslash before a letter is far more often Windows's separator than an escape.
	bareEscapes    = strings.NewReplacer(`\ `, " ", `\"`, `"`, `\'`, "'", `\$`, "$", `\;`, ";", `\(`, "(", `\)`, ")", `\\`, `\`)
	quotedEscapes  = strings.NewReplacer(`\"`, `"`, `\$`, "$", "\\`", "`", `\\`, `\`)
	braces         = clue.Pattern(`\{([^{}]*,[^{}]*)\}|\{\w+\.\.\w+\}`)
	characterClass = clue.Pattern(`(?:\*?\[[\w!^-]+\])+\*?`)
)

// literal expands the {a,b} of an unquoted word, and widens its {1..9} and a path's [ab] to wildcards.
func (s *Shell) literal(text string, how quoting) Value {
	switch {
	case s.source.dialect == Batch:
		return s.batchLiteral(text)
	case !expanding.In(text):
		return Known(text)
	case how == inQuotes:
		return Known(quotedEscapes.Replace(text))
	}
	if text = bareEscapes.Replace(text); strings.Contains(text, "/") && strings.Contains(text, "[") {
		text = characterClass().ReplaceAllString(text, "*")
	}
	if !strings.Contains(text, "{") {
		return Known(text)
	}
	return s.fillIn(text, braces().FindAllStringIndex(text, -1), func(list string) Value {
		if !strings.Contains(list, ",") {
			return Known(Unknown)
		}
		return Known(strings.Split(list[1:len(list)-1], ",")...)
	})
}

// fillIn returns a text with values in place of some spans.
func (s *Shell) fillIn(text string, spans [][]int, valueOf func(string) Value) Value {
	var parts []Value
	end := 0
	for _, span := range spans {
		parts, end = append(parts, Known(text[end:span[0]]), valueOf(text[span[0]:span[1]])), span[1]
	}
	return s.concat(append(parts, Known(text[end:]))...)
}

// substitutions runs the commands within a construct whose own value is of no interest.
func (s *Shell) substitutions(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.output(node)
			return false
		case *syntax.Word:
			return !s.onlyReads(node.Parts)
		}
		return true
	})
}

// effectsOf expands a word for what that runs or assigns.
func (s *Shell) effectsOf(word *syntax.Word) {
	if word != nil && !s.onlyReads(word.Parts) {
		s.word(word)
	}
}

// onlyReads reports whether parts are only text and plain variables.
func (s *Shell) onlyReads(parts []syntax.WordPart) bool {
	if s.partsSeen += len(parts); s.partsSeen >= wordsPerStep {
		s.spend(s.partsSeen / wordsPerStep)
		s.partsSeen = 0
	}
	for _, part := range parts {
		reads := false
		switch p := part.(type) {
		case *syntax.Lit:
			reads = true
		case *syntax.SglQuoted:
			reads = !p.Dollar
		case *syntax.DblQuoted:
			reads = s.onlyReads(p.Parts)
		case *syntax.ParamExp:
			reads = p.Param != nil && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil
		}
		if !reads {
			return false
		}
	}
	return true
}
