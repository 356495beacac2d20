// Package suggest finds what a mistyped name may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/holdgate/holdgate/detectors"
)

// Rules returns a few ids that word is a slip for, in whole or in either half.
func Rules(rules []detectors.Rule, word string) []string {
	const shown = 3
	var near []string
	distance := map[string]int{}
	for _, rule := range rules {
		family, thing, _ := strings.Cut(rule.ID, "/")
		d := min(levenshtein.Distance(word, rule.ID, nil), levenshtein.Distance(word, family, nil), levenshtein.Distance(word, thing, nil))
		if d <= len(word)/3 {
			near, distance[rule.ID] = append(near, rule.ID), d
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return near[:min(len(near), shown)]
}
