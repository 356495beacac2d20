package clue

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func TestAllIsFindAll(t *testing.T) {
	t.Parallel()
	random, parts := rand.New(rand.NewPCG(1, 1)), []string{"a", "b", "A", " ", "\n", "é", "\xc3", "."}
	for _, expression := range []string{`(?m)^a|(b)$`, `(?i)\ba|é(\.)?`, `(?m)(^|[^.\w])ab?\b`, `a(?s:.*?)b|\s`} {
		search, plain := NewSearch(expression), regexp.MustCompile(expression)
		for range 2000 {
			text := ""
			for range random.IntN(12) {
				text += parts[random.IntN(len(parts))]
			}
			if got, want := slices.Collect(new(Meter).All(search, text)), plain.FindAllStringSubmatchIndex(text, -1); !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%s in %q: got %v, want %v", expression, text, got, want)
			}
		}
	}
}
