package agent

import (
	"testing"
)

func TestAPatchIsWorkedOutOnlyWhereItIsCertain(t *testing.T) {
	t.Parallel()
	const old, unknown = "a\nb\n\na\nb\n", "?"
	for chunks, want := range map[string]string{
		"-b\n+c":                      "a\nc\n\na\nb\n",
		"@@\n-b\n+c\n@@\n-b\n+d":      "a\nc\n\na\nd\n",
		"@@ b\n-a\n+c":                "a\nb\n\nc\nb\n",
		"@@\n b\n\n-a":                "a\nb\n\nb\n",
		"@@\n+c":                      old + "c\n",
		"@@\n-b\n+c\n*** End of File": unknown,
		"@@\n-  b\n+c":                unknown,
		"@@ absent\n-b":               unknown,
	} {
		writes, err := (&Event{Dir: "/top"}).readPatch("*** Begin Patch\n*** Update File: f\n" + chunks + "\n*** End Patch\n")
		if err != nil || len(writes) != 1 {
			t.Fatalf("%q: %v, %v", chunks, writes, err)
		}
		got, isKnown := writes[0].Result(old)
		if !isKnown {
			got = unknown
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", chunks, got, want)
		}
	}
}
