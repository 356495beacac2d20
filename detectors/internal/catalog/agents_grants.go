package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// waitsLonger is for a hook's timeout: a guard that times out lets the agent go on.
func waitsLonger(c *surface.Change) bool {
	before, oldErr := strconv.ParseFloat(c.Old.Value().Value(), 64)
	after, err := strconv.ParseFloat(c.New.Value().Value(), 64)
	return oldErr == nil && err == nil && before > 0 && after >= before
}

func isCoveredHost(c *surface.Change) bool { return isCoveredBy(c, hostCovers) }
func isCoveredRule(c *surface.Change) bool { return isCoveredBy(c, RuleCovers) }

// isCoveredBy reports whether an added grant was granted before, or a removed denial is still denied.
func isCoveredBy(c *surface.Change, covers func(wide, narrow string) bool) bool {
	entry, others := c.New.Value(), c.OldParent.Value()
	if c.Item().Role == denies {
		entry, others = c.Old.Value(), c.NewParent.Value()
	}
	if entry == nil || others == nil || entry.Kind != tree.String || others.Kind != tree.List || len(others.Kids) > limit.CoveringRules.Max {
		return false
	}
	return slices.ContainsFunc(others.Kids, func(other *tree.Node) bool { return covers(other.Text, entry.Text) })
}

func hostCovers(wide, narrow string) bool {
	wide, narrow = strings.ToLower(wide), strings.ToLower(narrow)
	// A wildcard is for names: sandboxes keep private addresses out until they are listed.
	isName := strings.Trim(narrow, "abcdefghijklmnopqrstuvwxyz0123456789.-*") == "" && strings.Trim(narrow, "0123456789.") != "" && narrow != "localhost"
	return wide == narrow || isName && (wide == "*" || strings.HasPrefix(wide, "*.") && strings.HasSuffix(narrow, wide[1:]))
}

// RuleCovers reports whether a permission rule, of the form Tool or Tool(pattern), covers another.
func RuleCovers(wide, narrow string) bool {
	wideTool, widePattern := splitToolRule(wide)
	tool, pattern := splitToolRule(narrow)
	switch {
	case wideTool != tool:
		return strings.HasPrefix(wide, "mcp__") && strings.Count(strings.TrimSuffix(wide, "__*"), "__") == 1 &&
			strings.HasPrefix(narrow, strings.TrimSuffix(wide, "__*")+"__")
	case wide == wideTool || widePattern == pattern:
		return true
	case strings.HasPrefix(widePattern, "domain:") && strings.HasPrefix(pattern, "domain:"):
		return hostCovers(widePattern[len("domain:"):], pattern[len("domain:"):])
	case tool == "Bash" || tool == "Shell":
		// A wildcard does not reach past the end of one command, but a rule that spells out two does.
		prefix, wild := strings.CutSuffix(widePattern, "*")
		return wild && strings.HasPrefix(pattern+" ", prefix) && !strings.ContainsAny(pattern, ";&|<>$`\n")
	}
	folder, wild := strings.CutSuffix(widePattern, "/**")
	return wild && strings.HasPrefix(pattern, folder+"/") && !strings.Contains(pattern[len(folder):], "..") && !strings.Contains(pattern[len(folder):], "//")
}

func splitToolRule(text string) (tool, pattern string) {
	tool, pattern, _ = strings.Cut(text, "(")
	pattern = strings.TrimSuffix(pattern, ")")
	if prefix, older := strings.CutSuffix(pattern, ":*"); older && tool == "Bash" {
		pattern = prefix + " *"
	}
	return tool, pattern
}

// An orderedRule is an entry of a permission table in which the last match wins.
type orderedRule struct{ subject, effect string }

// orderedRules flattens a table. A repeated key, which would replace the rules under the first, gives a rule with no effect.
func orderedRules(n *tree.Node, subject string) []orderedRule {
	switch {
	case n == nil:
		return nil
	case n.Kind == tree.String:
		return []orderedRule{{strings.TrimSuffix(subject, "\x00*"), n.Text}}
	case n.Kind != tree.Map && n.Kind != tree.List:
		return []orderedRule{{}}
	}
	var rules []orderedRule
	seen := map[string]bool{}
	for _, kid := range n.Kids {
		switch {
		case n.Kind == tree.List:
			rules = append(rules, orderedRule{kid.Value("action") + "\x00" + kid.Value("resource"), kid.Value("effect")})
		case seen[kid.Key]:
			rules = append(rules, orderedRule{})
		default:
			rules = append(rules, orderedRules(kid, subject+"\x00"+kid.Key)...)
		}
		seen[kid.Key] = true
	}
	return rules
}

// tightensOrderedRules reports whether a table changes only by stricter effects, dropped allows,
// added denials, and added questions that override no denial.
func tightensOrderedRules(c *surface.Change) bool {
	effects := []string{"deny", "ask", "allow"}
	restricts := func(r orderedRule) bool { return r.effect != "allow" }
	before := orderedRules(c.Old.Value(), "")
	// An agent's own table comes after the project's, which may deny.
	afterDenial := len(c.Item().Keys()) > 1
	places := map[string][]int{}
	for i, old := range before {
		places[old.subject] = append(places[old.subject], i)
	}
	// The old rules before next are matched or dropped. None past barrier can be matched before that one is.
	next, barrier := 0, 0
	for _, r := range orderedRules(c.New.Value(), "") {
		barrier = max(barrier, next)
		for barrier < len(before) && !restricts(before[barrier]) {
			barrier++
		}
		rank, same := slices.Index(effects, r.effect), places[r.subject]
		at, _ := slices.BinarySearch(same, next)
		switch {
		case rank >= 0 && at < len(same) && same[at] <= barrier && rank <= slices.Index(effects, before[same[at]].effect):
			next = same[at] + 1
		case r.effect != "deny" && (r.effect != "ask" || afterDenial):
			return false
		}
		afterDenial = afterDenial || r.effect == "deny"
	}
	return !slices.ContainsFunc(before[next:], restricts)
}
