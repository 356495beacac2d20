package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

func writeJSON[Report any](w io.Writer, report Report) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return fmt.Errorf("encode the report: %w", err)
	}
	_, err := w.Write(escapeBeyondASCII(encoded.Bytes()))
	return err
}

// escapeBeyondASCII leaves JSON with the same value, and with no C1, bidi or invisible character.
func escapeBeyondASCII(encoded []byte) []byte {
	escaped := make([]byte, 0, len(encoded)+len(encoded)/16)
	done := 0
	for at := 0; at < len(encoded); at++ {
		if encoded[at] < unicode.MaxASCII {
			continue
		}
		r, size := utf8.DecodeRune(encoded[at:])
		escaped = append(escaped, encoded[done:at]...)
		at, done = at+size-1, at+size
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return append(escaped, encoded[done:]...)
}
