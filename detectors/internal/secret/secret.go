// Package secret recognises credentials by their shape, to report them and to mask them.
package secret

import (
	"cmp"
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

const (
	mask = "****"
	// keyIdentity is how much of a private key, from its header on, enters its id. The rest is still searched and compared.
	keyIdentity = 8 << 10
)

// An index leads from each hint to its shape.
type index struct {
	hints    *clue.Hints
	shapes   []*shape
	patterns []func() *regexp.Regexp
}

var indexed = sync.OnceValue(func() index {
	var x index
	var hints []string
	for i := range shapes {
		pattern := clue.Pattern("^" + shapes[i].pattern)
		for hint := range strings.FieldsSeq(shapes[i].hints) {
			hints, x.shapes, x.patterns = append(hints, hint), append(x.shapes, &shapes[i]), append(x.patterns, pattern)
		}
	}
	x.hints = clue.NewHints(hints...)
	return x
})

// A match is text[start:end], with its secret part at text[from:to].
type match struct {
	*shape
	start, from, to, end int
}

func matches(text string) iter.Seq[match] {
	return func(yield func(match) bool) {
		x, next := indexed(), 0
		for at, hint := range x.hints.All(text) {
			s := x.shapes[hint]
			if at < next || strings.HasPrefix(s.pattern, `\b`) && withinWord(text, at) {
				continue
			}
			rest := text[at:]
			if s.hints == "://" && !hasUserInfo(rest[len(s.hints):]) {
				continue
			}
			if found := x.patterns[hint]().FindStringSubmatchIndex(rest); found != nil {
				if !yield(match{s, at, at + found[2], at + found[3], at + found[1]}) {
					return
				}
				next = at + found[3]
			}
		}
	}
}

// withinWord reports whether a word goes on at an offset. An escape such as \n ends one.
func withinWord(text string, at int) bool {
	return at > 0 && clue.IsWordByte(text[at-1]) && (at < 2 || text[at-2] != '\\')
}

// hasUserInfo spares the many plain URLs of a lockfile a regular expression.
func hasUserInfo(authority string) bool {
	end := strings.IndexAny(authority, "/@\n")
	return end >= 0 && authority[end] == '@'
}

// Mask replaces the secret part of whatever has the shape of a credential, placeholder or not.
func Mask(text string) string {
	var masked strings.Builder
	done := 0
	for m := range matches(text) {
		masked.WriteString(text[done:m.from] + mask)
		done = m.to
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}

// Find returns the credentials in text, with masked evidence.
func Find(text string) []clue.Clue {
	s := search{lines: clue.Lines{Text: text}}
	s.within(0, len(text))
	return s.meter.Result(s.found, text)
}

type search struct {
	lines clue.Lines
	meter clue.Meter
	found []clue.Clue
}

func (s *search) within(start, end int) {
	text := s.lines.Text[start:end]
	for m := range matches(text) {
		if !s.meter.Keeps(s.found) {
			return
		}
		whole, body := text[m.start:m.end], text[m.from:m.to]
		isKey, searched := strings.Contains(whole, keyHeader), m.from
		if m.confirm == nil || m.confirm(whole, body) {
			c := clue.Clue{Tag: m.tag, What: cmp.Or(m.name, string(m.tag)), Identity: body, Line: s.lines.At(start + m.start)}
			if isKey {
				searched = min(max(m.start+keyIdentity, m.from), m.to)
				c.Identity, c.Rest = keyLines(text[m.from:searched]), keyLines(body)
				c.Identity = cmp.Or(c.Identity, c.Rest)
			}
			if !isPlaceholder(c.Identity) {
				c.Evidence = text[m.start:m.from] + mask
				s.found = append(s.found, c)
			}
		}
		// What only looked like a key's body, or follows a key that has no end, may have other credentials in it.
		if isKey {
			s.within(start+searched, start+m.to)
		}
	}
}

// keyLines returns a key without its layout.
func keyLines(body string) string {
	var joined strings.Builder
	for line := range base64Lines(strings.ReplaceAll(body, `\n`, "\n")) {
		joined.WriteString(line)
	}
	return joined.String()
}

// base64Lines yields the runs of Base64 that are long enough to be a line of a key.
func base64Lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		isOther := func(r rune) bool { return r != '+' && r != '/' && (r > 'z' || r == '_' || !clue.IsWordByte(byte(r))) }
		for run := range strings.FieldsFuncSeq(text, isOther) {
			if len(run) >= 40 && !yield(run) {
				return
			}
		}
	}
}

// MayBeInKey reports whether one of some lines may be part of a private key, the one credential
// that spans lines, so that they cannot be judged without the rest of their file.
func MayBeInKey(lines string) bool {
	for line := range strings.Lines(lines) {
		line = strings.TrimSuffix(strings.Trim(line, " \t\r\n\"'`,+#"), `\n`)
		if len(line) >= 60 && len(line) <= 76 && !strings.ContainsAny(line, " .:_(") && isKeyBody("", line) {
			return true
		}
	}
	return strings.Contains(lines, keyHeader+"--") || strings.Contains(lines, keyHeader+" BLOCK")
}

func isPlaceholder(body string) bool {
	// Further on, a long random text may spell anything.
	start := body[:min(len(body), 64)]
	for example := range strings.FieldsSeq(documented) {
		if strings.HasPrefix(start, example) {
			return true
		}
	}
	distinct := map[rune]bool{}
	for _, r := range start {
		distinct[r] = true
	}
	start = strings.ToLower(start)
	for word := range strings.FieldsSeq(placeholders) {
		// A token may start with the numeric id of an account.
		if strings.Contains(start, word) && (word[0] != '1' || !strings.Contains(start, "-")) {
			return true
		}
	}
	return len(distinct) < 6
}

var (
	percentEscape = clue.Pattern(`%[0-9A-Fa-f]{2}`)
	// keyPreamble matches blank space, and fields such as the cipher of an encrypted key.
	keyPreamble = clue.Pattern(`^(?:\s|\\[nr]|[A-Z][A-Za-z-]*: [^\n\\]*(?:\n|\\n))*`)
	// Names are made of words; random text changes between letters, capitals and digits all the time.
	wordLike = clue.NewSearch(`[A-Z]?[a-z]{2,}|[A-Z]{2,}|[a-zA-Z]|[0-9]+`)
)

func isRandom(_, body string) bool {
	if body == strings.ToLower(body) || body == strings.ToUpper(body) {
		return false
	}
	words := 0
	for range new(clue.Meter).All(wordLike, body) {
		words++
	}
	return words*9 >= len(body)*2
}

func hasDigits(_, body string) bool { return strings.ContainsAny(body, "0123456789") }

func isKeyBody(_, body string) bool {
	// A header that code only names has no key this near to it.
	const near = 300
	body = body[len(keyPreamble().FindString(body)):]
	for line := range base64Lines(body[:min(len(body), near)]) {
		return line != strings.ToLower(line) && line != strings.ToUpper(line) && hasDigits("", line)
	}
	return false
}

func isRemotePassword(match, body string) bool {
	return strings.HasSuffix(match, "@") && len(body) >= 12 && !strings.ContainsAny(body, "{}<>()[]\"'\\") &&
		!strings.Contains(strings.ToLower(body), "pass") && isRandom("", percentEscape().ReplaceAllString(body, ""))
}
