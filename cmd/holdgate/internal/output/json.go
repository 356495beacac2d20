package output

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

func writeJSON[Report any](w io.Writer, report Report) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return fmt.Errorf("encode the report: %w", err)
	}
	return writeText(w, escapeBeyondASCII(encoded.String()))
}

// escapeBeyondASCII leaves JSON with the same value, and with no C1, bidi or invisible character.
func escapeBeyondASCII(encoded string) string {
	var escaped strings.Builder
	escaped.Grow(len(encoded) + len(encoded)/16)
	done := 0
	for at, r := range encoded {
		if r < unicode.MaxASCII {
			continue
		}
		escaped.WriteString(encoded[done:at])
		done = at + utf8.RuneLen(r)
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	escaped.WriteString(encoded[done:])
	return escaped.String()
}
