package detectors

import (
	"cmp"
	"slices"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A Report is the outcome of a scan. It marshals to the JSON that `holdgate scan` prints.
type Report struct {
	// Schema is the version of the JSON form, which is 1.
	Schema int `json:"schema"`
	// Verdict is Hold if any finding holds.
	Verdict Verdict `json:"verdict"`
	// Digest names the held changes and nothing else, so it survives rebases and unrelated edits.
	// It is 32 hex digits.
	Digest string `json:"digest"`
	// Findings is never nil. Holds come first, worst first, then those with gains, then by path and line.
	Findings []Finding `json:"findings"`
}

// Verdict says whether a change needs a human.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Hold Verdict = "hold"
)

// Held returns the findings that hold, in their order, as a new slice.
func (r *Report) Held() []Finding {
	if held := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return !f.Hold }); len(held) > 0 {
		return held
	}
	return nil
}

// Without returns the report that lacks some findings, with the verdict and the digest of those that are left.
func (r *Report) Without(isLeftOut func(Finding) bool) *Report {
	kept := &Report{Schema: r.Schema, Findings: slices.DeleteFunc(slices.Clone(r.Findings), isLeftOut)}
	kept.conclude()
	return kept
}

func (r *Report) conclude() {
	var held []string
	r.Verdict = Pass
	for _, f := range r.Findings {
		if f.Hold {
			r.Verdict, held = Hold, append(held, f.ID)
		}
	}
	slices.Sort(held)
	r.Digest = fingerprint(slices.Compact(held))
}

const reportSchema = 1

// newReport drops repeated findings, makes the others safe to show and sorts them.
func newReport(findings []Finding) *Report {
	report := &Report{Schema: reportSchema, Findings: make([]Finding, 0, len(findings))}
	members := map[string]int{}
	for _, found := range inOrder(findings) {
		f := *found
		f.Summary = Printable(surface.Shorten(f.Summary, limit.Summary.Max))
		f.Evidence = Printable(surface.Shorten(f.Evidence, limit.Evidence.Max))
		f.Gains, f.PowerFrom = printableGains(f.Gains), slices.Clone(f.PowerFrom)
		for i, access := range f.PowerFrom {
			f.PowerFrom[i].Name = printableName(access.Name)
		}
		// A row of a report has one list of gains.
		for _, g := range f.Gains {
			if f.Group != "" {
				f.Group = fingerprint([]string{f.Group, g.Kind, g.Name})
			}
		}
		members[f.Group]++
		report.Findings = append(report.Findings, f)
	}
	for i, f := range report.Findings {
		if members[f.Group] == 1 {
			report.Findings[i].Group = ""
		}
	}
	report.conclude()
	return report
}

// inOrder returns each finding once, as a report has them. A finding is large, so it is not moved.
func inOrder(findings []Finding) []*Finding {
	seen, ordered := make(map[findingKey]bool, len(findings)), make([]*Finding, 0, len(findings))
	for i := range findings {
		if key := findings[i].key(); !seen[key] {
			seen[key], ordered = true, append(ordered, &findings[i])
		}
	}
	slices.SortStableFunc(ordered, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(b.rank(), a.rank()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return ordered
}

// printableGains also drops the repeated ones.
func printableGains(gains []Gain) (kept []Gain) {
	seen := map[Access]bool{}
	for _, g := range gains {
		if g.Name = printableName(g.Name); seen[g.Access] {
			continue
		}
		g.Jobs = slices.Compact(slices.Sorted(slices.Values(g.Jobs)))
		for i, id := range g.Jobs {
			g.Jobs[i] = printableName(id)
		}
		seen[g.Access], kept = true, append(kept, g)
	}
	return kept
}

func printableName(name string) string { return Printable(surface.Shorten(name, limit.Quotation.Max)) }

// rank is higher for a hold than for any notice, then for the worse severity, then for a gain.
func (f *Finding) rank() int {
	rank := 2 * f.Severity.rank()
	if len(f.Gains) > 0 || f.Severity == Critical {
		rank++
	}
	if f.Hold {
		rank += 2 * (Critical.rank() + 1)
	}
	return rank
}
