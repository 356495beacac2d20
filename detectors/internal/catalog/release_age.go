package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Package managers can wait before they install a new release, and exempt some packages from the wait.

// The names of the guards, in lower case.
var (
	releaseWaitNames = strings.Fields("minimumreleaseage minimum-release-age min-release-age npmminimalagegate exclude-newer")
	trustPolicyNames = strings.Fields("trustpolicy trust-policy")
)

// exemptions is the key for the packages that are spared one of the guards beside it.
func exemptions(match string, guards ...string) key {
	return key{Match: match, Role: controls, Set: true, Whole: true, Narrows: func(c *surface.Change) bool {
		had := map[string]bool{}
		// An .npmrc repeats the setting for each entry.
		for _, setting := range c.OldParent.Members() {
			if setting.Node.Key == c.Item().Node.Key {
				for _, entry := range exempted(setting) {
					had[entry] = true
				}
			}
		}
		added := slices.DeleteFunc(exempted(c.New), func(entry string) bool { return had[entry] })
		// A guard that comes with its exemptions takes nothing away, unless they undo the tool's own default.
		isNewGuard := !setsAnyOf(c.OldParent, guards) && (setsAnyOf(c.NewParent, guards) || c.Item().Node.Kind == tree.Map)
		return len(added) == 0 || isNewGuard && !slices.ContainsFunc(added, func(entry string) bool { return strings.Trim(entry, "@*/") == "" })
	}}
}

func exempted(setting *surface.Item) (entries []string) {
	for _, entry := range setting.Members() {
		entries = append(entries, entry.Node.Key+strings.Join(entry.Node.Strings(), " "))
	}
	return entries
}

func setsAnyOf(settings *surface.Item, names []string) bool {
	return slices.ContainsFunc(settings.Members(), func(it *surface.Item) bool { return slices.Contains(names, strings.ToLower(it.Node.Key)) })
}

// checksOlderReleases is the Narrows of the age past which pnpm's trust policy lets a release through.
func checksOlderReleases(c *surface.Change) bool {
	return c.New == nil || waitsLonger(c) || !setsAnyOf(c.OldParent, trustPolicyNames)
}

// keepsWait is the Narrows of uv's cut-off. A date there freezes the index rather than waits, so moving one is an ordinary upgrade.
func keepsWait(c *surface.Change) bool {
	_, waited := hoursOf(c.Old.Value().Value())
	return !waited || spansLonger(c)
}

// spansLonger is waitsLonger for values with units.
func spansLonger(c *surface.Change) bool {
	before, waited := hoursOf(c.Old.Value().Value())
	after, waits := hoursOf(c.New.Value().Value())
	return waited && waits && after >= before
}

var (
	spanPart  = clue.Pattern(`(\d+(?:\.\d+)?) *([a-z]+)`)
	unitHours = map[string]float64{
		"w": 168, "week": 168, "d": 24, "day": 24, "h": 1, "hr": 1, "hour": 1,
		"m": 1.0 / 60, "min": 1.0 / 60, "minute": 1.0 / 60, "s": 1.0 / 3600, "sec": 1.0 / 3600, "second": 1.0 / 3600,
	}
)

// hoursOf reads a span such as "3d", "1 week" or "P1DT12H".
func hoursOf(span string) (hours float64, ok bool) {
	if span = strings.ToLower(span); strings.HasPrefix(span, "p") {
		span = strings.Replace(span[1:], "t", " ", 1)
	}
	for _, part := range spanPart().FindAllStringSubmatch(span, -1) {
		unit := part[2]
		if len(unit) > len("ms") {
			unit = strings.TrimSuffix(unit, "s")
		}
		count, _ := strconv.ParseFloat(part[1], 64)
		hours += count * unitHours[unit]
	}
	return hours, hours > 0 && strings.Trim(spanPart().ReplaceAllString(span, ""), ", ") == ""
}
