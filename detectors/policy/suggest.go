package policy

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// suggest names the choice that word is a slip for, or else all of them.
func suggest(word string, choices []string) string {
	word = fmt.Sprintf("%.40s", strings.ToLower(word))
	best, least := "", len(word)/3+2
	for _, choice := range choices {
		if d := levenshtein.Distance(word, choice, nil); d < least && d < len(choice) {
			best, least = choice, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "expected one of: " + strings.Join(choices, ", ")
}
