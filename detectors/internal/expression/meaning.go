package expression

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

var identifier = clue.Pattern(`^'[A-Za-z_][\w-]*'$`)

// words returns the tokens of an expression that parses, with one spelling for each name.
// Meaning is compared by these, since the parser's tree forgets parentheses that GitHub's would not.
func (p Part) words() []string {
	tokens, _, _ := actionlint.LexExpression(p.Source + "}}")
	var words []string
	for _, token := range tokens {
		switch last := len(words) - 1; {
		case token.Kind == actionlint.TokenKindEnd:
		case token.Kind == actionlint.TokenKindIdent:
			words = append(words, strings.ToLower(token.Value))
		case token.Kind == actionlint.TokenKindRightBracket && last > 0 && words[last-1] == "[" && identifier().MatchString(words[last]):
			words[last-1], words[last] = ".", strings.ToLower(strings.Trim(words[last], "'"))
		default:
			words = append(words, token.Value)
		}
	}
	return words
}

// Meaning returns a text that is the same for every layout of the value's expressions.
// renamed may give another name to a property of a context, by a path such as "needs.build".
func (t Text) Meaning(renamed map[string]string) string {
	var meaning strings.Builder
	for _, part := range t {
		if part.root == nil {
			meaning.WriteString(strconv.FormatBool(part.IsExpression) + strconv.Quote(part.Source))
			continue
		}
		words := part.words()
		for i := 2; i < len(words); i++ {
			if name, ok := renamed[words[i-2]+words[i-1]+words[i]]; ok && (i == 2 || words[i-3] != ".") {
				words[i] = name
			}
		}
		meaning.WriteString("expression" + strconv.Quote(strings.Join(words, " ")))
	}
	return meaning.String()
}

// IsTest reports whether a condition is one expression. Any text beside the braces, even a line feed, makes it a
// string, which is always true. And GitHub unwraps a lone string in braces, and reads its content as the condition.
func (t Text) IsTest() bool {
	if len(t) != 1 || t[0].root == nil {
		return false
	}
	_, isString := t[0].root.(*actionlint.StringNode)
	return !isString
}

// Loosens reports whether a new condition may be true where the old one was not. Either is "" if absent.
// Only a further && is known not to, and then only if it keeps the implied success().
func Loosens(before, after string) bool {
	had, has := conjuncts(before), conjuncts(after)
	overrides := func(terms map[string]bool) bool {
		for term := range terms {
			if term != "success ( )" && statusCall().MatchString(term) {
				return true
			}
		}
		return false
	}
	for term := range had {
		if !has[term] {
			return true
		}
	}
	return overrides(has) && !overrides(had)
}

var statusCall = clue.Pattern(`\b(?:always|failure|cancelled|success) ?\(`)

// conjuncts returns the terms that && joins at the top of a condition.
func conjuncts(condition string) map[string]bool {
	terms := map[string]bool{}
	if text := Condition(condition); text.IsTest() {
		splitAtAnd(text[0].words(), terms)
	} else if condition != "" {
		terms[condition] = true
	}
	return terms
}

func splitAtAnd(words []string, terms map[string]bool) {
	// Operators at the top, and whether one pair of parentheses encloses all.
	var ands []int
	depth, hasOr, isEnclosed := 0, false, words[0] == "("
	for i, word := range words {
		switch {
		case word == "(" || word == "[":
			depth++
		case word == ")" || word == "]":
			depth--
		case depth == 0 && word == "&&":
			ands = append(ands, i)
		case depth == 0 && word == "||":
			hasOr = true
		}
		isEnclosed = isEnclosed && (depth > 0 || i == len(words)-1)
	}
	switch {
	case isEnclosed:
		splitAtAnd(words[1:len(words)-1], terms)
	case hasOr || len(ands) == 0:
		terms[strings.Join(words, " ")] = true
	default:
		start := 0
		for _, end := range append(slices.Clip(ands), len(words)) {
			splitAtAnd(words[start:end], terms)
			start = end + 1
		}
	}
}
