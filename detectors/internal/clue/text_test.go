package clue

import (
	"testing"
)

func TestAmongTakesWholeEntries(t *testing.T) {
	const list = "bash shell\n\tsh -c zsh"
	for word, want := range map[string]bool{
		"bash": true, "shell": true, "sh": true, "-c": true, "zsh": true,
		"": false, " ": false, "ash": false, "she": false, "c": false, "sh -c": false, "zsh ": false,
	} {
		if got := Among(word, list); got != want {
			t.Errorf("Among(%q) = %v, want %v", word, got, want)
		}
	}
}
