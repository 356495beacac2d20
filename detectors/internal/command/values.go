package command

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/program"
)

// A Taint is a set of facts on where a value came from. The reader of calls gives the bits their meaning.
type Taint uint8

// A Flow is what travels with a value through variables, words and pipes.
type Flow struct {
	Taint Taint
	// Origin is the code that first tainted it.
	Origin string
}

// With returns the flow of a value that is made of two.
func (f Flow) With(other Flow) Flow {
	if f.Taint |= other.Taint; f.Origin == "" {
		f.Origin = other.Origin
	}
	return f
}

// A Value is each text that a variable, a word or a stream may have. It has none if nothing is known.
type Value struct {
	Texts []string
	Flow
}

// Known returns the value that has these texts.
func Known(texts ...string) Value { return Value{Texts: texts} }

func (v Value) orUnknown() Value {
	if len(v.Texts) == 0 {
		v.Texts = []string{Unknown}
	}
	return v
}

func (v Value) equal(other Value) bool {
	return v.Flow == other.Flow && slices.Equal(v.Texts, other.Texts)
}

// covers reports whether v has all that another has. It may say no for a long one that it does cover.
func (v Value) covers(other Value) bool {
	return v.Taint|other.Taint == v.Taint && len(other.Texts) <= limit.Choices.Max &&
		!slices.ContainsFunc(other.Texts, func(text string) bool { return !slices.Contains(v.Texts, text) })
}

func (v Value) each(change func(string) string) Value {
	v.Texts = each(v.Texts, change)
	return v
}

func each(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

// either returns the value that may be any of these. A list that is written out may have any length.
func (s *Shell) either(values ...Value) (all Value) {
	if len(values) == 1 {
		return values[0]
	}
	count := 0
	for _, v := range values {
		count += len(v.Texts)
	}
	all.Texts = slices.Grow(all.Texts, count)
	for _, v := range values {
		all.Texts, all.Flow = append(all.Texts, v.Texts...), all.With(v.Flow)
	}
	all.Texts = s.distinct(all.Texts)
	return all
}

// Union returns the texts of both lists, each once.
func Union(budget *limit.Budget, a, b []string) []string {
	return (&Shell{budget: budget}).distinct(slices.Concat(a, b))
}

func (s *Shell) distinct(texts []string) []string {
	// Comparing texts is far cheaper than following a command.
	const textsPerStep, shortList = 8, 16
	if len(texts) > shortList {
		s.spend(len(texts) / textsPerStep)
		seen := make(map[string]bool, len(texts))
		return slices.DeleteFunc(texts, func(text string) bool {
			repeated := seen[text]
			seen[text] = true
			return repeated
		})
	}
	kept := texts[:0]
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

// join is either for the two outcomes of a branch. Branches that add one text each make a list.
// Those that add more can double it, so past the cap the texts are merged.
func (s *Shell) join(a, b Value) Value {
	if a.equal(b) {
		return a
	}
	all := s.either(a, b)
	if len(all.Texts) <= max(limit.Outcomes.Max, len(a.Texts)+1, len(b.Texts)+1) {
		return all
	}
	all.Texts = s.merge(all.Texts)
	return all
}

// timesFits reports whether every combination of two lists may be kept.
func timesFits(a, b int) bool { return a <= 1 || b <= 1 || a*b <= limit.Choices.Max }

// concat returns the value of parts that stand one after another.
func (s *Shell) concat(parts ...Value) Value {
	if len(parts) == 1 {
		return parts[0]
	}
	all := Known("")
	var plain strings.Builder // the parts with one text since the last with more
	extend := func(tails ...string) {
		longer := make([]string, 0, len(all.Texts)*len(tails))
		for _, head := range all.Texts {
			for _, tail := range tails {
				if s.spendBytes(len(head) + plain.Len() + len(tail)) {
					longer = append(longer, head+plain.String()+tail)
				}
			}
		}
		all.Texts = longer
		plain.Reset()
	}
	hasRoom := func(tails []string) bool {
		return len(tails) <= 1 || len(all.Texts) <= 1 || len(all.Texts)*len(tails)*(len(all.Texts[0])+plain.Len()) <= limit.CombinedText.Max
	}
	for _, part := range parts {
		tails := part.Texts
		if !timesFits(len(all.Texts), len(tails)) || !hasRoom(tails) {
			tails = s.merge(tails)
		}
		if !hasRoom(tails) {
			tails = []string{mergeTexts(tails)}
		}
		switch all.Flow = all.With(part.Flow); {
		case len(tails) == 0 || !s.budget.Allows(limit.ExpandedText, plain.Len()):
		case len(tails) == 1:
			plain.WriteString(tails[0])
		default:
			extend(tails...)
		}
	}
	if plain.Len() > 0 {
		extend("")
	}
	return all.orUnknown()
}

// fewParts is room for most lists of values, and little enough for them to stay off the heap.
const fewParts = 4

// separated is concat with a separator between the parts that have a text.
func (s *Shell) separated(separator string, parts []Value) Value {
	spaced, between := make([]Value, 0, 2*fewParts), Known(separator)
	var flow Flow
	for _, part := range parts {
		if flow = flow.With(part.Flow); len(part.Texts) > 0 {
			spaced = append(spaced, between, part)
		}
	}
	if len(spaced) == 0 {
		return Value{Flow: flow}
	}
	return Value{s.concat(spaced[1:]...).Texts, flow}
}

// merge returns a few texts that cover all of these. It keeps apart what starts with different programs
// of interest, the kinds of script, the paths in the repository, and what is partly unknown.
func (s *Shell) merge(texts []string) (merged []string) {
	if !s.spend(len(texts)) || !s.spendText(texts) {
		return []string{Unknown}
	}
	var groups [][]string
	byProgram := map[string]int{}
	for _, text := range texts {
		words, name := fields(text), ""
		if len(words) > 0 && program.Of(words[0]).Is(program.Launcher|program.Downloader) {
			name = words[0]
		} else {
			if extension := path.Ext(text); clue.Among(extension, ScriptExtensions+" "+CodeExtensions) {
				name = extension
			}
			for _, mark := range []string{Top, Unknown, Unknown + "/"} {
				if strings.Contains(text, mark) {
					name += mark
				}
			}
		}
		if _, ok := byProgram[name]; !ok {
			byProgram[name], groups = len(groups), append(groups, nil)
		}
		groups[byProgram[name]] = append(groups[byProgram[name]], text)
	}
	for _, group := range groups {
		merged = append(merged, mergeTexts(group))
	}
	return merged
}

// mergeTexts covers them word by word. The words that only some have become one.
func mergeTexts(texts []string) string {
	lists := make([][]string, len(texts))
	for i, text := range texts {
		lists[i] = fields(text)
	}
	shortest := len(slices.MinFunc(lists, func(a, b []string) int { return len(a) - len(b) }))
	columns := make([][]string, shortest+1)
	for _, words := range lists {
		for i, word := range words {
			columns[min(i, shortest)] = append(columns[min(i, shortest)], word)
		}
	}
	var merged []string
	for _, column := range columns {
		if len(column) > 0 {
			merged = append(merged, wildcard(column))
		}
	}
	return strings.Join(merged, " ")
}

// wildcard returns what words start and end with, round Several.
func wildcard(words []string) string {
	first := words[0]
	prefix, suffix, shortest := len(first), len(first), len(first)
	for _, word := range words {
		shortest = min(shortest, len(word))
		start, end := 0, 0
		for start < min(prefix, shortest) && word[start] == first[start] {
			start++
		}
		for end < min(suffix, shortest) && word[len(word)-1-end] == first[len(first)-1-end] {
			end++
		}
		prefix, suffix = start, end
	}
	if !slices.ContainsFunc(words, func(word string) bool { return word != first }) {
		return first
	}
	suffix, between := min(suffix, shortest-prefix), Several
	if slices.ContainsFunc(words, func(word string) bool {
		middle := word[prefix : len(word)-suffix]
		return strings.Contains(middle, "/") || strings.Contains(middle, Several+Several)
	}) {
		between += Several
	}
	// Words that are all guesses are covered by a guess.
	if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(word, Unknown) }) {
		between = Unknown
	}
	return first[:prefix] + between + first[len(first)-suffix:]
}

func isBreak(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == rune(wordBreak[0]) }

func fields(text string) []string { return strings.FieldsFunc(text, isBreak) }
