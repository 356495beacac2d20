package output

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors"
)

type inventory struct {
	Schema    int                  `json:"schema"`
	Exposure  []detectors.Exposure `json:"exposure"`
	Occasions []inventoryOccasion  `json:"occasions"`
}

type inventoryOccasion struct {
	When     string              `json:"when"`
	Findings []detectors.Finding `json:"findings"`
}

// WriteAudit prints a revision's exposure, and then what runs by itself there, by occasion:
// first those that opening the repository brings about.
func WriteAudit(w io.Writer, format Format, revision string, exposure []detectors.Exposure, findings []detectors.Finding) error {
	stage := map[bool]int{true: 0, false: 1}
	findings = slices.SortedStableFunc(slices.Values(findings), func(a, b detectors.Finding) int {
		return cmp.Or(stage[a.RunsOnOpen()]-stage[b.RunsOnOpen()], cmp.Compare(a.When, b.When),
			cmp.Compare(len(a.Via), len(b.Via)), cmp.Compare(a.Path, b.Path))
	})
	listed := inventory{Schema: 1, Exposure: exposure, Occasions: []inventoryOccasion{}}
	for _, group := range groupBy(findings, func(f detectors.Finding) string { return f.When }) {
		listed.Occasions = append(listed.Occasions, inventoryOccasion{group[0].When, group})
	}
	if format == JSON {
		return writeJSON(w, listed)
	}
	var text strings.Builder
	writeExposure(&text, exposure, paletteFor(w))
	byPath := func(f detectors.Finding) string { return f.Path }
	for _, occasion := range listed.Occasions {
		words, paths := cmp.Or(occasion.Findings[0].Occasion(), "at other times"), groupBy(occasion.Findings, byPath)
		fmt.Fprintf(&text, "%s%s (%s):\n\n", strings.ToUpper(words[:1]), words[1:], Count(len(paths), "file"))
		for _, ofFile := range paths {
			writeInventoryFile(&text, ofFile)
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "%s: tools act on %s\n", detectors.Printable(revision), Count(len(groupBy(findings, byPath)), "file"))
	return writeText(w, text.String())
}

// writeInventoryFile shows a file with the most power that it has, and a reached file with its chain.
func writeInventoryFile(text *strings.Builder, findings []detectors.Finding) {
	powers := []detectors.Power{"", detectors.Contained, detectors.Privileged, detectors.Workstation}
	first := slices.MaxFunc(findings, func(a, b detectors.Finding) int { return slices.Index(powers, a.Power) - slices.Index(powers, b.Power) })
	fmt.Fprintf(text, "  %s (%s)\n", detectors.Printable(first.Path), strings.TrimSuffix(first.Tool+", "+string(first.Power), ", "))
	switch {
	case len(first.Via) > 0:
		fmt.Fprintf(text, "      via: %s\n", detectors.Printable(strings.Join(first.Via, " → ")))
	case first.Power == detectors.Workstation:
		// What CI may do is under the exposure.
		const shown = 2
		for _, f := range findings[:min(len(findings), shown)] {
			fmt.Fprintf(text, "      line %d: %.110s\n", f.Line, cmp.Or(f.Evidence, f.Summary))
		}
		if more := len(findings) - shown; more > 0 {
			fmt.Fprintf(text, "      and %d more\n", more)
		}
	}
}

// groupBy keeps the order of the entries, and of each key's first use.
func groupBy[Entry any](entries []Entry, key func(Entry) string) (groups [][]Entry) {
	places := map[string]int{}
	for _, f := range entries {
		if _, known := places[key(f)]; !known {
			places[key(f)], groups = len(groups), append(groups, nil)
		}
		groups[places[key(f)]] = append(groups[places[key(f)]], f)
	}
	return groups
}
