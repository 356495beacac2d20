package detectors

import (
	"context"
	"fmt"
	"time"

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
		if f.Bump == nil {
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
		if f.Hold && age > 0 && version.Standing == StandingRelease && version.Origin == OriginRepository && !version.Released.IsZero() {
			if bump.RoutineAt = version.Released.Add(age); !time.Now().Before(bump.RoutineAt) {
				f = f.asNotice()
			}
		}
		f.Bump = &bump
		s.findings[i] = f
	}
}
