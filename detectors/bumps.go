package detectors

import (
	"context"
	"fmt"
	"time"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/gain"
	"github.com/holdgate/holdgate/detectors/internal/limit"
)

// describeBumps describes each bump, and makes notices of the routine ones.
func (s *scan) describeBumps(ctx context.Context, releases Releases) {
	if releases == nil || s.session.Err() != nil {
		return
	}
	age := s.policy.Routine.ActionBumps
	versions := map[Bump]Version{}
	for i, f := range s.findings {
		if f.Bump == nil || f.isHook && !coversHooks(releases) {
			continue
		}
		bump := *f.Bump
		version, asked := versions[bump]
		if !asked {
			version.Standing = StandingUnknown
		}
		if !asked && len(versions) < limit.BumpLookups.Max {
			found, err := releases.Lookup(ctx, bump.Action, bump.From, bump.To)
			if err == nil {
				version = found
			} else if age > 0 {
				// The answer decides the digest, so a guess would change it under its approver.
				s.session.Fail(fmt.Errorf("look up %s@%s: %w", bump.Action, bump.To, err))
				return
			}
			versions[bump] = version
		}
		bump.Version = version
		if f.Hold && len(f.Gains) == 0 && age > 0 && version.Standing == StandingRelease && version.Origin == OriginRepository && !version.Released.IsZero() {
			if bump.RoutineAt = version.Released.Add(age); !time.Now().Before(bump.RoutineAt) {
				f = f.asNotice()
			}
		}
		f.Bump = &bump
		s.findings[i] = f
	}
}

// coversHooks reports whether releases is about github.com, which the address of a hook repository names.
func coversHooks(releases Releases) bool {
	server, mayBeOwn := releases.(interface{ IsOwnServer() bool })
	return !mayBeOwn || !server.IsOwnServer()
}

var versionComment = clue.Pattern(`^([-+]).*(?:[0-9a-f]{40}["']? +# *(?:frozen: *|tag=)?|@|rev: *["']?)(v?\d[\d.]*)(?:["'\s]|$)`)

// claimsDowngrade reads the comments beside commit ids. Anyone can write those, so they only ever count against a change.
func claimsDowngrade(diff []string) bool {
	versions := map[string]string{}
	for _, line := range diff[:min(len(diff), 3)] {
		if match := versionComment().FindStringSubmatch(line); match != nil {
			versions[match[1]] = match[2]
		}
	}
	return len(versions) == 2 && gain.IsDowngrade(versions["-"], versions["+"])
}
