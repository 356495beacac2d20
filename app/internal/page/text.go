package page

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/holdgate/holdgate/detectors"
)

// maxNamed is how many entries of a list a sentence names.
const maxNamed = 10

// paragraphs joins those that are not empty.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.Trim(text, "\n"); text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

// join writes "a, b and c".
func join[T any](items []T, conjunction string, show func(T) string) string {
	var shown []string
	for _, item := range items[:min(len(items), maxNamed)] {
		shown = append(shown, show(item))
	}
	if len(items) > maxNamed {
		shown = append(shown, fmt.Sprint(len(items)-maxNamed, " more"))
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " " + conjunction + " " + shown[last]
	}
	return strings.Join(shown, "")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// plain returns text as one printable line of at most limit bytes.
func plain(text string, limit int) string {
	text = detectors.Printable(text)
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}

// plainName cuts a name at the first character that could be markup, or part one clause from the next. A title has no code spans.
func plainName(name string) string {
	rest := strings.TrimLeftFunc(name, func(r rune) bool {
		return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_./:-* ", r))
	})
	if rest == "" {
		return name
	}
	return name[:len(name)-len(rest)] + "…"
}
