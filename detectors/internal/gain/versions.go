package gain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
)

// A pin is how firmly a version fixes the code.
type pin uint8

const (
	// floating is a branch, "latest" or no version at all.
	floating pin = iota
	numbered
	// exact is a commit's id, or an image's digest.
	exact
)

var (
	// versionForm takes "v1.2", "1.x", "release/v1" and "20-alpine" apart.
	versionForm = clue.Pattern(`^((?:[A-Za-z]+[/_-])*[vV]?)(\d+(?:[.-]\d+)*)((?:\.x|\.\*)?(?:[-+.]?[A-Za-z][\w.-]*)?)(?:@sha256:\w+)?$`)
	digestForm  = clue.Pattern(`^(?:[\w.-]+@)?sha256:\w+$`)
)

// isCommit takes a run of digits for one too, unless it may be a date.
func isCommit(version string) bool {
	const shortest = 7
	return len(version) >= shortest && strings.Trim(version, "0123456789abcdefABCDEF") == "" &&
		(len(version) != len("20060102") || !strings.HasPrefix(version, "20") || strings.Trim(version, "0123456789") != "")
}

func pinOf(version string) pin {
	switch {
	case strings.Contains(version, "sha256:") && digestForm().MatchString(version) || len(version) >= 40 && isCommit(version):
		return exact
	case isCommit(version) || strings.IndexAny(strings.TrimLeft(version, "vV"), "0123456789") == 0 && versionForm().MatchString(version):
		return numbered
	}
	return floating
}

// IsPinned reports whether outside code can change only by a change of the repository.
func (o Outside) IsPinned() bool { return pinOf(o.Version) == exact }

// IsToolchain reports whether it is only the version of something that other code installs.
func (o Outside) IsToolchain() bool { return o.Sort == toolchain }

// isUpgrade reports whether outside code is at a newer version. Commits have no order that a file shows, so any other counts.
func isUpgrade(before, after Outside) bool {
	if before.Name != after.Name || before.Version == after.Version || pinOf(after.Version) < pinOf(before.Version) {
		return false
	}
	if order, ok := compareVersions(before.Version, after.Version); ok {
		return order < 0 || order == 0 && pinOf(after.Version) == exact
	}
	return pinOf(after.Version) == exact && (isCommit(after.Version) || !versionForm().MatchString(before.Version) || !versionForm().MatchString(after.Version))
}

// IsDowngrade reports whether two versions are numbered alike, and the second is the earlier.
func IsDowngrade(before, after string) bool {
	order, ok := compareVersions(before, after)
	return ok && order > 0
}

// compareVersions reports false unless both are numbers of one series, such as the same variant of an image.
func compareVersions(before, after string) (order int, ok bool) {
	a, b := versionForm().FindStringSubmatch(before), versionForm().FindStringSubmatch(after)
	if a == nil || b == nil || isCommit(before) || isCommit(after) {
		return 0, false
	}
	series := func(parts []string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune("0123456789.vVx*", r) {
				return -1
			}
			return r
		}, parts[1]+" "+parts[3])
	}
	numbers := func(parts []string) (all []int) {
		for field := range strings.FieldsFuncSeq(parts[2]+" "+parts[3], func(r rune) bool { return r < '0' || r > '9' }) {
			number, _ := strconv.Atoi(field)
			all = append(all, number)
		}
		return all
	}
	return slices.Compare(numbers(a), numbers(b)), series(a) == series(b)
}
