package surface

import (
	"strings"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/secret"
)

// Quote returns text from a file as it appears within a summary.
func Quote(text string) string {
	return `"` + Shorten(strings.TrimSpace(text), limit.Quotation.Max) + `"`
}

// Shorten cuts text to about length characters. Credentials are masked first, since a cut one
// would no longer be recognised, and padding is squeezed so that it cannot push the rest out.
func Shorten(text string, length int) string {
	if strings.Contains(text, "  ") || strings.Contains(text, "\t") {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' }), " ")
	}
	text = secret.Mask(strings.Trim(text, " "))
	if len(text) <= length || utf8.RuneCountInString(text) <= length {
		return text
	}
	end := 0
	for range length {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return text[:end] + "…"
}
