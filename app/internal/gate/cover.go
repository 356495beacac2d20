package gate

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors"
)

// HeldIDs returns the ids of the findings that hold. A hold of the floor has a second id,
// so that a release which the floor had no part in does not cover it.
func HeldIDs(report *detectors.Report) []string {
	var ids []string
	for _, finding := range report.Held() {
		ids = append(ids, finding.ID)
		if (Side{IsFloor: true}).holds(finding) {
			ids = append(ids, "floor:"+finding.ID)
		}
	}
	return ids
}

// isIDOf reports whether an id is one that HeldIDs may give a finding.
func isIDOf(f detectors.Finding, id string) bool { return strings.HasSuffix(id, f.ID) }

// Covers reports whether every finding that holds is among those approved. An id names a change with
// its whole old and new value, so what two approved changes add up to is covered by neither.
func Covers(approved []string, report *detectors.Report) bool {
	approved = slices.Sorted(slices.Values(approved))
	return !slices.ContainsFunc(HeldIDs(report), func(id string) bool {
		_, found := slices.BinarySearch(approved, id)
		return !found
	})
}

// sameChanges reports whether an act is about what holds now. The digest changes when an action bump
// comes of age, and an approval outlasts that: it covered all that is left, and only the bump besides.
func (c Case) sameChanges(act Act) bool {
	return act.Digest == c.Report.Digest || c.holds() && differsByAgeAlone(act.Findings, c.Report)
}

// differsByAgeAlone reports whether a report holds just the findings with some ids, but for bumps that have come of age.
func differsByAgeAlone(ids []string, report *detectors.Report) bool {
	return holdsJust(ids, report, func(f detectors.Finding) bool { return f.Hold || f.Bump != nil && !f.Bump.RoutineAt.IsZero() })
}

// holdsJust reports whether some ids cover all that a report holds, and each is still that of a finding which counts.
func holdsJust(ids []string, report *detectors.Report, counts func(detectors.Finding) bool) bool {
	isGone := func(id string) bool {
		return !slices.ContainsFunc(report.Findings, func(f detectors.Finding) bool { return isIDOf(f, id) && counts(f) })
	}
	return Covers(ids, report) && !slices.ContainsFunc(ids, isGone)
}
