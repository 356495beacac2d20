// Package hidden finds text that a program reads but a reviewer does not see, or sees in another order.
package hidden

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

const (
	// longRun is more invisible characters in a row than any script or emoji needs.
	longRun = 6
	// manyScattered counts those that follow ASCII, which needs none, within one line.
	manyScattered = 16

	tagBase   = 0xE0000
	blackFlag = "\U0001F3F4"
)

const (
	// spellsTag has a place for what is spelled.
	spellsTag            = `invisible tag characters that spell "%s"`
	overrideTag clue.Tag = "a bidirectional override, which shows text in another order than it is read"
	controlTag  clue.Tag = "a bidirectional control, which shows text in another order than it is read"
	runTag      clue.Tag = "a long run of zero-width characters or variation selectors"
)

const reorders = ", which shows text in another order than it is read"

// Find returns a clue for each line that hides something.
func Find(text string) []clue.Clue {
	var found []clue.Clue
	var meter clue.Meter
	number := 0
	for line := range strings.Lines(text) {
		number++
		if isASCII(line) {
			continue
		}
		if !meter.Keeps(found) {
			break
		}
		line = strings.TrimSpace(line)
		for _, search := range []func(string) (clue.Tag, string, int){tags, reordering, invisibles} {
			if tag, what, at := search(line); tag != "" {
				found = append(found, clue.Clue{Tag: tag, What: what, Identity: line, Evidence: excerpt(line, at), Line: number})
				break
			}
		}
	}
	return meter.Result(found, text)
}

func isASCII(line string) bool {
	var bits byte
	for i := range len(line) {
		bits |= line[i]
	}
	return bits < utf8.RuneSelf
}

// excerpt starts at a blank, since a credential that was cut would not be masked.
func excerpt(line string, at int) string {
	context := limit.HiddenContext.Max
	if at <= context {
		return line
	}
	if blank := strings.IndexByte(line[at-context:at], ' '); blank >= 0 {
		return "…" + line[at-context+blank:]
	}
	return "…" + line[at:]
}

func isTag(r rune) bool { return r >= tagBase && r <= tagBase+0x7F }

// tags reads out tag characters, except those of the three flags that Unicode recommends.
// Any other flag would be room for a word.
func tags(line string) (tag clue.Tag, what string, at int) {
	var message strings.Builder
	for offset := 0; ; {
		start := strings.IndexFunc(line[offset:], isTag)
		if start < 0 {
			break
		}
		start += offset
		offset = len(line) - len(strings.TrimLeftFunc(line[start:], isTag))
		spelled := strings.Map(func(r rune) rune { return r - tagBase }, line[start:offset])
		if strings.HasSuffix(line[:start], blackFlag) && clue.Among(spelled, "gbeng\x7f gbsct\x7f gbwls\x7f") {
			continue
		}
		if message.Len() == 0 {
			at = start
		}
		message.WriteString(spelled)
	}
	if message.Len() == 0 {
		return "", "", 0
	}
	return clue.Tag(fmt.Sprintf(spellsTag, &message)), `invisible tag characters that spell "` + message.String() + `"`, at
}

// reordering accepts the embeddings and isolates of right-to-left prose: those that are closed,
// in a line that has such letters.
func reordering(line string) (tag clue.Tag, what string, at int) {
	if at = strings.IndexAny(line, "\u202D\u202E"); at >= 0 {
		return overrideTag, "a bidirectional override" + reorders, at
	}
	if at = strings.IndexAny(line, "\u202B\u2067"); at < 0 {
		return "", "", 0
	}
	closed := strings.LastIndexAny(line, "\u202C\u2069") > strings.LastIndexAny(line, "\u202B\u2067")
	first := strings.IndexFunc(line, isRightToLeft)
	// Subtitles and messages often open an embedding before their first word and leave it open.
	leading := first > at && !strings.ContainsFunc(line[at:first], func(r rune) bool { return unicode.IsLetter(r) || r == '/' || r == '\'' || r == '"' })
	if first >= 0 && (closed || leading) {
		return "", "", 0
	}
	return controlTag, "a bidirectional control" + reorders, at
}

func isRightToLeft(r rune) bool {
	return unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}

func invisibles(line string) (tag clue.Tag, what string, at int) {
	run, scattered, afterASCII := 0, 0, false
	for i, r := range line {
		if !isZeroWidth(r) {
			run, afterASCII = 0, r < utf8.RuneSelf
			continue
		}
		if run++; run == 1 && scattered == 0 {
			at = i
		}
		// A keycap is a digit and the emoji selector, and isolates enclose the placeholders of messages.
		if afterASCII && r != '\uFE0F' && !unicode.Is(unicode.Bidi_Control, r) {
			scattered++
		}
		if run >= longRun || scattered >= manyScattered {
			return runTag, "a long run of zero-width characters or variation selectors", at
		}
	}
	return "", "", 0
}

func isZeroWidth(r rune) bool {
	return r > unicode.MaxLatin1 && !isTag(r) && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
