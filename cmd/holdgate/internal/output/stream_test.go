package output

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func throughStream(t *testing.T, text string, chunk int) string {
	t.Helper()
	var printed strings.Builder
	stream := &Stream{to: &printed}
	for part := range slices.Chunk([]byte(text), chunk) {
		if n, err := stream.Write(part); n != len(part) || err != nil {
			t.Fatalf("Write(%q) = %d, %v", part, n, err)
		}
	}
	return printed.String()
}

func TestStreamFormsNoCommand(t *testing.T) {
	t.Parallel()
	command := regexp.MustCompile(`(?i)(^|[\r\n])[\s\v\x{85}\pZ]*::|##(vso)?\[`)
	pieces := []string{":", "::", "#", "##", "[", "vso", "VSO", "error", " ", "\t", "\u00a0", "\u3000", "\n", "\r", `\`, `"`}
	unescape := strings.NewReplacer(`\u003a`, ":", `\u005b`, "[")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text string
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))]
		}
		chunk := 1 + random.IntN(8)
		if printed := throughStream(t, text, chunk); command.MatchString(printed) || unescape.Replace(printed) != text {
			t.Fatalf("%q is printed as %q", text, printed)
		}
		var encoded strings.Builder
		if err := writeJSON(&encoded, map[string][]string{text: {text}}); err != nil {
			t.Fatal(err)
		}
		var decoded map[string][]string
		printed := throughStream(t, encoded.String(), chunk)
		if err := json.Unmarshal([]byte(printed), &decoded); err != nil || command.MatchString(printed) || !slices.Equal(decoded[text], []string{text}) {
			t.Fatalf("%q is printed as the JSON %s: %v", text, printed, err)
		}
	}
}

func TestStreamLeavesOtherTextAlone(t *testing.T) {
	t.Parallel()
	const text = "## holdgate: hold\nstd::vector a[0] #[test] ## [link]\n: :\n"
	if printed := throughStream(t, text, 1); printed != text {
		t.Errorf("printed %q", printed)
	}
}
