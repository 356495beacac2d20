package detectors

import (
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/policy"
)

// Severity ranks findings. It follows from power and gains, and so means the same under every rule.
type Severity string

// The severities, worst first. A notice that the policy did not produce is Info.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
	Info     Severity = "info"
)

var mildestFirst = []Severity{Info, Low, Medium, High, Critical}

func (s Severity) rank() int { return slices.Index(mildestFirst, s) }

// A draft is a finding with what its severity rests on.
type draft struct {
	Finding
	isGrave bool
	extent  surface.Extent
	// commit is the id of another repository's commit that it brings in.
	commit string
	// isHook is set if its Bump is of a hook repository.
	isHook bool
	// changes are those that it stands for, for as long as their gains are not all known.
	changes []*surface.Change
}

// severity is the one place where a hold is ranked. The first row that fits decides.
func (d draft) severity() Severity {
	isCritical := func(g Gain) bool {
		switch surface.AccessKind(g.Kind) {
		case surface.AutoRun, surface.UntrustedCode:
			return true
		case surface.Injection, surface.Signal:
			return d.Power != Contained
		}
		return g.Exposes
	}
	switch {
	case d.isGrave || slices.ContainsFunc(d.Gains, isCritical):
		return Critical
	case len(d.Gains) > 0 || d.Power == "":
		return High
	case d.Power == Contained || d.extent == surface.Inert:
		return Low
	case d.extent == surface.NewerVersion && !d.Bump.isSuspect(), d.extent == surface.PlainProse && d.Power == Workstation:
		return Medium
	}
	return High
}

// isSuspect reports whether GitHub shows a bump, which may be nil, to be no step forward within its repository.
func (b *Bump) isSuspect() bool {
	return b != nil && (b.Origin == OriginOutside || slices.Contains([]Standing{StandingDowngrade, StandingMoved, StandingBranch}, b.Standing))
}

// hasKnownSeverity is false where the finding may be worse than it looks, so that no `up_to` may cover it.
func (d draft) hasKnownSeverity() bool {
	isUnproven := d.commit != "" && d.Power != Contained && (d.Bump == nil || d.Bump.Origin != OriginRepository)
	return !isUnproven && d.Rule != unreadableRule.ID && Rule{ID: d.Rule}.Allowable()
}

// rankAll gives every finding its severity, and lets the policy allow those that are mild enough.
func (s *scan) rankAll() {
	for i := range s.findings {
		d := &s.findings[i]
		if d.Severity == Info {
			continue
		}
		d.Severity = d.severity()
		if entry, allowed := s.policy.Allowance(d.Path, d.Rule, policy.Severity(d.Severity)); allowed && d.Hold && d.hasKnownSeverity() {
			d.allow(entry)
		}
	}
}
