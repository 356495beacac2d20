package policy

import (
	"errors"
	"slices"
	"strings"
)

// A Floor is an operator's policy, which every repository must satisfy besides its own.
type Floor struct {
	policy *Policy
	// observe and enforce list globs of "owner/name", with letter case folded.
	observe, enforce []string
}

// ParseFloor reads a floor: the keys of a policy, `repos` under `allow`, `observe` and `enforce`. Every error is an *Error.
func ParseFloor(data []byte) (*Floor, error) {
	f := &Floor{policy: Default()}
	keys := f.policy.operatorSchema()
	keys["observe"], keys["enforce"] = scalars(&f.observe, parseRepositoryGlob), scalars(&f.enforce, parseRepositoryGlob)
	if err := keys.parse(data, "the floor"); err != nil {
		return nil, err
	}
	return f, nil
}

// For returns the floor as it applies to a repository, named "owner/name": enforced if `enforce` may list it, as
// with Defaults, and else in observe mode if `observe` does. A nil Floor gives nil. The result shares the floor's lists.
func (f *Floor) For(repository string) *Policy {
	if f == nil {
		return nil
	}
	applied := f.policy.within(repository)
	if mayList(f.enforce, repository) {
		applied.Mode = ModeEnforce
	} else if firstMatch(f.observe, fold(repository)) >= 0 {
		applied.Mode = ModeObserve
	}
	return applied
}

// AsWritten returns the file's policy with all its entries, and the globs under `observe` and `enforce`. The caller must not change them.
func (f *Floor) AsWritten() (_ *Policy, observe, enforce []string) {
	return f.policy, f.observe, f.enforce
}

// mayList takes an empty name for an unknown repository, which may be any.
func mayList(globs []string, repository string) bool {
	return repository == "" && len(globs) > 0 || firstMatch(globs, fold(repository)) >= 0
}

func parseRepositoryGlob(glob string) (string, error) {
	if parts := strings.Split(glob, "/"); len(parts) != 2 || slices.Contains(parts, "") {
		return "", errors.New(`is not a repository; write one an entry, as "owner/name", "owner/*" or "*/*"`)
	}
	return parseGlob(fold(glob))
}

// InForce says which of a repository's policy and a floor, which may be nil, have a say in a verdict.
// One in observe mode has none beside one that enforces. If neither enforces, both report.
func InForce(own, floor *Policy) (ownCounts, floorCounts bool) {
	if floor == nil {
		return true, false
	}
	alike := own.Mode == floor.Mode
	return alike || own.Mode == ModeEnforce, alike || floor.Mode == ModeEnforce
}
