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
	// Findings is never nil. Holds come first, worst first, then by path and line.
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

const reportSchema = 1

// newReport drops repeated findings, makes the others safe to show and sorts them.
func newReport(findings []Finding) *Report {
	report := &Report{Schema: reportSchema, Verdict: Pass, Findings: make([]Finding, 0, len(findings))}
	seen := map[findingKey]bool{}
	var held []string
	for _, f := range findings {
		key := f.key()
		if seen[key] {
			continue
		}
		seen[key] = true
		f.Summary = Printable(surface.Shorten(f.Summary, limit.Summary.Max))
		f.Evidence = Printable(surface.Shorten(f.Evidence, limit.Evidence.Max))
		report.Findings = append(report.Findings, f)
		if f.Hold {
			report.Verdict, held = Hold, append(held, f.ID)
		}
	}
	slices.Sort(held)
	report.Digest = fingerprint(slices.Compact(held))
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.rank(), a.rank()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return report
}

// rank is higher for a hold than for any notice, and then for the worse severity.
func (f Finding) rank() int {
	rank := slices.Index(severities[:], f.Severity)
	if f.Hold {
		rank += len(severities)
	}
	return rank
}
