package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// A standIn is a word that marks what was respelled in a file. It is a hash of that file, so the
// file cannot spell it. The empty one marks nothing.
type standIn string

var (
	// yamlPrologue is what stands before a document, where a "%" can only start a directive.
	yamlPrologue  = clue.Pattern(`(?m)(?:\A|^\.\.\.(?:[ \t].*)?\n)(?:(?:%.*|[ \t]*(?:#.*)?)\n)+`)
	yamlDirective = clue.Pattern(`(?m)^%\S*`)
	// yamlRefused finds half of a surrogate pair, a lone "-" in brackets, and a name of an anchor that is not ASCII.
	yamlRefused = clue.Pattern(`\\(?:u|U0000)[dD][89a-fA-F][[:xdigit:]]{2}|[\s,\[]-[,\]}]|[&*][\w.-]*[\pL\pM\pN\p{So}\w.-]+`)
)

// respellYAML rewrites, line for line, what other readers accept and the parser does not. Only the
// parser knows where a quote or a comment starts, so each piece is rewritten wherever it stands,
// in a way that restore can undo.
func respellYAML(text string) (string, standIn) {
	sum := sha256.Sum256(readOnly(text))
	mark := standIn("Z" + hex.EncodeToString(sum[:8]))
	text = yamlPrologue().ReplaceAllStringFunc(text, func(prologue string) string {
		return yamlDirective().ReplaceAllStringFunc(prologue, func(name string) string {
			if name == "%TAG" {
				return name
			}
			return "#"
		})
	})
	text = yamlRefused().ReplaceAllStringFunc(text, func(piece string) string {
		switch {
		case piece[0] == '\\':
			return escapedBackslash + string(mark) + piece[1:]
		case piece[0] != '&' && piece[0] != '*':
			return piece[:1] + mark.hide("-") + piece[2:]
		case utf8.RuneCountInString(piece) < len(piece):
			return piece[:1] + mark.hide(piece[1:])
		}
		return piece
	})
	var valid strings.Builder
	for at, r := range text {
		switch {
		case r == '\ufffe' || r == '\uffff':
			valid.WriteString(mark.hide(string(r)))
		case r == utf8.RuneError && !strings.HasPrefix(text[at:], "\ufffd"):
			valid.WriteString(mark.hide(string(rune(text[at]))))
		default:
			valid.WriteRune(r)
		}
	}
	return valid.String(), mark
}

// escapedBackslash comes out of the parser as a backslash only where it starts an escape.
const escapedBackslash = `\x5C`

func (mark standIn) hide(text string) string {
	return string(mark) + "x" + hex.EncodeToString([]byte(text)) + "_"
}

// restore turns a scalar of the respelled file into that of the file itself.
func (mark standIn) restore(scalar string) string {
	if mark == "" || !strings.Contains(scalar, string(mark)) {
		return scalar
	}
	var out []byte
	var high rune // a half that was written last
	for {
		before, rest, found := strings.Cut(scalar, string(mark))
		if !found || rest == "" {
			return string(append(out, scalar...))
		}
		var half rune
		if start, isText := strings.CutSuffix(before, escapedBackslash); rest[0] == 'x' {
			digits, after, _ := strings.Cut(rest[1:], "_")
			out, _ = hex.AppendDecode(append(out, before...), []byte(digits)) // hide wrote them
			scalar = after
		} else if isText {
			out, scalar = append(append(out, start...), '\\'), rest
		} else {
			rest = strings.TrimLeft(rest[1:], "0")
			digits := rest[:min(len(rest), 4)]
			code, _ := strconv.ParseUint(digits, 16, 16) // yamlRefused found them
			half, scalar = rune(code), rest[len(digits):]
			if whole := utf16.DecodeRune(high, half); before == `\` && whole != utf8.RuneError {
				out, half = utf8.AppendRune(out[:len(out)-len(`\uD800`)], whole), 0
			} else {
				// A half that stays alone is no character, and keeps its spelling.
				out = append(append(append(out, before...), 'u'), strings.ToUpper(digits)...)
			}
		}
		high = half
	}
}
