package detectors

import "github.com/holdgate/holdgate/detectors/internal/surface"

var unreadableRule = surface.Rule{
	ID: "holdgate/unreadable", Tool: "holdgate", When: surface.Merge,
	Doc: "A file that a tool acts on holds if it does not parse, is binary, is too large or too deeply nested, or is only " +
		"partly shown by a patch. The tool may read what holdgate cannot.",
}

var limitRule = surface.Rule{
	ID: "holdgate/limit", Tool: "holdgate", When: surface.Merge,
	Doc: "A change past one of holdgate's limits was not read in full, so it holds. An approval covers that exact tree and no other.",
}

// holdAtLimit holds a scan that did not finish. How far it got depends on what was cached, so
// every hold takes the identity of the whole tree, and the digest does not.
func (s *scan) holdAtLimit(err error) {
	limit := newFinding(limitRule, "", "the change was not read in full ("+err.Error()+"), so anything in it may run", s.head.Root)
	for i := range s.findings {
		// What it gains and runs with may be among the unread.
		s.findings[i].ID, s.findings[i].Power, s.findings[i].PowerFrom = limit.ID, "", nil
	}
	s.findings = append(s.findings, limit)
}
