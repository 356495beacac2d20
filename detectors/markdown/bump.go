package markdown

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// timeLayout is absolute, because a page is read long after it is written.
const timeLayout = "2006-01-02 15:04 UTC"

var standings = map[detectors.Standing]string{
	detectors.StandingDowngrade:  "**a downgrade**",
	detectors.StandingUnordered:  "not known to follow the old version",
	detectors.StandingMoved:      "**the tag has moved to a commit newer than its release**",
	detectors.StandingOwn:        "a release of this same repository, whose writers can move its tag",
	detectors.StandingUnreleased: "not a published release",
	detectors.StandingBranch:     "**a branch**, which can change at any time",
	detectors.StandingUnknown:    "release unknown",
}

var origins = map[detectors.Origin]string{
	detectors.OriginRepository:  "the commit belongs to that repository",
	detectors.OriginOutside:     "**the commit is at no tag and on no branch of that repository, so it may be a fork's**",
	detectors.OriginUnconfirmed: "**the commit was not found in that repository's tags or first branches, so it may be a fork's**",
}

// bumpLines returns the sub-items that tell of a finding's bump, if that was looked up.
func bumpLines(f detectors.Finding) string {
	bump := f.Bump
	if bump == nil || bump.Standing == "" {
		return ""
	}
	parts := []string{Code(bump.Action + "@" + bump.To)}
	if bump.Tag != "" {
		parts = append(parts, "tag "+Code(bump.Tag))
	}
	if !bump.Released.IsZero() {
		parts = append(parts, "released "+bump.Released.UTC().Format(timeLayout)+" ("+age(bump.Released)+")")
	}
	for _, text := range []string{standings[bump.Standing], origins[bump.Origin], compareLink(bump.CompareURL)} {
		if text != "" {
			parts = append(parts, text)
		}
	}
	lines := "  - Bump: " + strings.Join(parts, " · ") + "\n"
	switch {
	case bump.RoutineAt.IsZero():
		return lines
	case !f.Hold && time.Now().Before(bump.RoutineAt): // a notice only because its policy observes
		return lines
	case f.Hold:
		return lines + "  - Too young to be routine: judged again at " + bump.RoutineAt.UTC().Format(timeLayout) + "\n"
	}
	return lines + "  - Routine: the release is as old as the policy asks\n"
}

func age(released time.Time) string {
	switch days := int(time.Since(released).Hours() / 24); {
	case days < 1:
		return "under a day before this report"
	case days == 1:
		return "1 day before this report"
	default:
		return fmt.Sprintf("%d days before this report", days)
	}
}

// compareLink returns "" for anything but a plain web address.
func compareLink(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || len(address) > limit.CodeSpan.Max ||
		strings.ContainsAny(address, " ()<>`\\\"") || detectors.Printable(address) != address {
		return ""
	}
	return "[compare](" + address + ")"
}
