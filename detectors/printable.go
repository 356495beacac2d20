package detectors

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/secret"
)

// Printable returns text as one line that is safe to show: control and invisible characters
// become escapes, and credentials are masked. A second call changes nothing.
func Printable(text string) string {
	text = secret.Mask(text)
	if isAllVisible(text) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case isVisible(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
		text = text[size:]
	}
	return out.String()
}

func isAllVisible(text string) bool {
	for _, r := range text {
		if (r < ' ' || r > '~') && (r == utf8.RuneError || !isVisible(r)) {
			return false
		}
	}
	return true
}

func isVisible(r rune) bool {
	const brailleBlank = 0x2800
	if r < utf8.RuneSelf {
		return r >= ' ' && r <= '~'
	}
	return unicode.IsPrint(r) && r != brailleBlank && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
