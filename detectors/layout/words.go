package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// Power says with what the row's change runs, as in "in a privileged job, with NPM_TOKEN". It is "" where nothing runs.
func (r Row) Power(quote Quote) string {
	switch f := r[0]; {
	case f.Power == detectors.Workstation:
		return "on a person's machine, with their credentials"
	case f.Power == detectors.Contained && len(f.Gains) > 0:
		// What it gains may be for another job, which has something to steal.
		return "in a contained job"
	case f.Power == detectors.Contained:
		return "in a contained job, with nothing to steal"
	case f.Power == "":
		return ""
	case len(f.PowerFrom) == 0:
		return "in a privileged job, with whatever secrets that system holds"
	}
	return "in a privileged job, with " + some(r[0].PowerFrom, limit.NamesTold.Max+1, func(a detectors.Access) string { return Access(a, quote) })
}

var nouns = map[surface.AccessKind]string{
	surface.Environment: "the environment %s",
	surface.Runner:      "the runner %s",
	surface.Trigger:     "the trigger %s",
	surface.Feeds:       "an output or artifact that %s takes",
	surface.Caller:      "the power of its caller %s",
	surface.Callee:      "a call to %s",
	surface.Concurrency: "a concurrency group that it shares with %s",
	surface.Unproven:    "whatever comes with %s",
}

// Access names something that a job has, such as "the environment production".
func Access(a detectors.Access, quote Quote) string {
	switch (surface.Access{Kind: surface.AccessKind(a.Kind), Name: a.Name}) {
	case surface.Access{Kind: surface.Secret, Name: surface.EverySecret}:
		return "every secret"
	case surface.Access{Kind: surface.Permission, Name: surface.DefaultPermissions}:
		return "undeclared token permissions"
	}
	return fmt.Sprintf(cmp.Or(nouns[surface.AccessKind(a.Kind)], "%s"), quote(a.Name))
}

// A phrase tells of gains of one kind. NAMES and JOBS stand for theirs.
type phrase struct {
	kind           surface.AccessKind
	toJobs, noJobs string
}

// phrases are in the order in which a reviewer should hear of them.
var phrases = []phrase{
	{surface.UntrustedCode, "has JOBS run an outsider's code, by NAMES", "runs an outsider's code, by NAMES"},
	{surface.Injection, "pastes NAMES into a script, prompt or GITHUB_ENV of JOBS", "pastes NAMES into a script or prompt"},
	{surface.Signal, "", "NAMES"},
	{surface.AutoRun, "", "starts NAMES by itself"},
	{surface.Secret, "gives NAMES to JOBS", "gives access to NAMES"},
	{surface.Permission, "gives NAMES to JOBS", "allows NAMES"},
	{surface.Environment, "gives NAMES to JOBS", "gives a job NAMES"},
	{surface.Runner, "puts JOBS on NAMES", "puts a job on NAMES"},
	{surface.GuardRemoved, "loosens NAMES in JOBS", "loosens the guard NAMES"},
	{surface.Trigger, "starts JOBS on NAMES", "starts a pipeline on NAMES"},
	{surface.OutsideCode, "", "adds NAMES"},
	{surface.Network, "", "allows or redirects to NAMES"},
}

var (
	signals = map[string]string{
		"download-and-run": "runs what it downloads", "decode-and-run": "runs what it decodes", "secret-to-network": "sends a secret to the network",
		"start-up-write": "writes to a start-up file", "destructive-command": "destroys cloud or database resources", "padding": "hides code behind padding",
	}
	sorts = map[surface.Sort]string{
		surface.Action: "the action ", surface.Image: "the image ", surface.HookRepository: "the hook repository ",
		surface.Server: "the MCP server ", surface.Plugin: "the plugin ", surface.Source: "the source ",
	}
)

// Gains says what the row's change newly gives, as in "gives NPM_TOKEN to job release". It is "" if it gives nothing.
func (r Row) Gains(quote Quote) string { return strings.Join(tellGains(r, quote), "; ") }

// tellGains returns a clause for each set of gains that differ only by name.
func tellGains(findings []detectors.Finding, quote Quote) (clauses []string) {
	type set struct {
		kind            string
		exposes, unpins bool
		jobs            string
	}
	var sets []set
	members := map[set][]detectors.Gain{}
	for _, g := range mergedGains(findings) {
		key := set{g.Kind, g.Exposes, g.Unpins, strings.Join(g.Jobs, "\n")}
		if members[key] = append(members[key], g); len(members[key]) == 1 {
			sets = append(sets, key)
		}
	}
	phraseOf := func(s set) int {
		return slices.IndexFunc(phrases, func(p phrase) bool { return string(p.kind) == s.kind })
	}
	order := func(s set) int {
		if s.exposes {
			return phraseOf(set{kind: string(surface.AutoRun)})
		}
		return phraseOf(s)
	}
	slices.SortStableFunc(sets, func(a, b set) int { return order(a) - order(b) })
	for _, s := range sets {
		words, jobs := phrase{noJobs: "gains NAMES"}, members[s][0].Jobs
		switch {
		case s.exposes:
			words = phrase{toJobs: "exposes JOBS to outsiders, by NAMES", noJobs: "exposes a job to outsiders, by NAMES"}
		case s.unpins:
			words.noJobs = "unpins NAMES"
		case phraseOf(s) >= 0:
			words = phrases[phraseOf(s)]
		}
		template, ofJobs := words.noJobs, ""
		if len(jobs) > 0 && words.toJobs != "" {
			template, ofJobs = words.toJobs, plural(len(jobs), "job", "jobs")+" "+some(jobs, limit.NamesTold.Max, quote)
		}
		names := some(members[s], limit.NamesTold.Max, func(g detectors.Gain) string { return nameOf(g, quote) })
		// The names come from the change, so nothing is looked for in them.
		before, after, _ := strings.Cut(template, "NAMES")
		clauses = append(clauses, strings.Replace(before, "JOBS", ofJobs, 1)+names+strings.Replace(after, "JOBS", ofJobs, 1))
	}
	return clauses
}

// mergedGains has each gain once, with all the jobs that get it.
func mergedGains(findings []detectors.Finding) (gains []detectors.Gain) {
	places := map[detectors.Access]int{}
	for _, f := range findings {
		for _, g := range f.Gains {
			at, known := places[g.Access]
			if !known {
				at, places[g.Access], gains = len(gains), len(gains), append(gains, g)
				gains[at].Jobs = nil
			}
			// Only the jobs that are exposed are named as such.
			if g.Exposes && !gains[at].Exposes {
				gains[at].Exposes, gains[at].Jobs = true, nil
			}
			if g.Exposes == gains[at].Exposes {
				gains[at].Jobs = append(gains[at].Jobs, g.Jobs...)
			}
		}
	}
	for i := range gains {
		slices.Sort(gains[i].Jobs)
		gains[i].Jobs = slices.Compact(gains[i].Jobs)
	}
	return gains
}

func nameOf(g detectors.Gain, quote Quote) string {
	event, filter, _ := strings.Cut(g.Name, ": ")
	switch kind := surface.AccessKind(g.Kind); {
	case kind == surface.Signal:
		return cmp.Or(signals[g.Name], "has code that was not read in full")
	case kind == surface.Trigger && slices.Contains([]string{"branches", "tags", "paths", "types", "workflows"}, filter):
		return "more " + filter + " for " + quote(event)
	case kind == surface.OutsideCode && strings.Count(g.Name, "/") > limit.NamesTold.Max:
		return sorts[surface.Sort(g.Sort)] + quote(strings.Join(strings.SplitN(g.Name, "/", limit.NamesTold.Max+1)[:limit.NamesTold.Max], "/")+"/…")
	case kind == surface.Trigger:
		return quote(g.Name)
	}
	return sorts[surface.Sort(g.Sort)] + Access(g.Access, quote)
}

func plural(count int, one, many string) string {
	if count == 1 {
		return one
	}
	return many
}

// A category is a kind of row that gains nothing.
type category struct {
	has func(detectors.Finding) bool
	// alarm is said in place of a count, for a change that is more than an edit.
	alarm     string
	one, many string
}

func ofRule(prefixes ...string) func(detectors.Finding) bool {
	return func(f detectors.Finding) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Rule, prefix) })
	}
}

func ranked(severity detectors.Severity, power detectors.Power) func(detectors.Finding) bool {
	return func(f detectors.Finding) bool { return f.Severity == severity && (power == "" || f.Power == power) }
}

var categories = []category{
	{has: ofRule("secret/"), alarm: "exposes a credential"},
	{has: ofRule("holdgate/policy"), alarm: "changes holdgate's policy"},
	{has: ranked(detectors.Critical, ""), alarm: "changes what git itself runs"},
	{has: ofRule("holdgate/limit", "holdgate/unreadable"), alarm: "has what could not be read"},
	{has: ofRule("holdgate/broken-policy"), alarm: "is judged under a broken policy"},
	{has: ofRule("text/hidden"), alarm: "adds hidden text"},
	{has: ofRule("effect/"), alarm: "lets a deploy destroy data"},
	{has: ofRule("review/"), alarm: "changes who must review"},
	{has: ofRule("git/symlink", "git/submodule"), alarm: "changes where a link or a submodule leads"},
	{has: ranked(detectors.High, detectors.Workstation), alarm: "changes what runs on a person's machine"},
	{has: ranked(detectors.High, detectors.Privileged), one: "edit to a privileged job", many: "edits to privileged jobs"},
	{has: func(f detectors.Finding) bool {
		return f.Severity == detectors.Medium && ofRule("agent/instructions", "reach/prompt")(f)
	}, one: "edit to an agent's instructions", many: "edits to agents' instructions"},
	{has: ranked(detectors.Medium, ""), one: "newer version", many: "newer versions"},
	{has: ranked(detectors.Low, detectors.Contained), one: "edit to a job with nothing to steal", many: "edits to jobs with nothing to steal"},
	{has: ranked(detectors.Low, ""), one: "edit to a time-out or an id", many: "edits to time-outs or ids"},
	{has: ofRule("holdgate/listed"), alarm: "changes paths that the policy holds"},
	{has: ofRule(""), alarm: "has changes that need a look"},
}

// Headline says what some holds give that is new, the worst first, or else that they give nothing. It is "" for none.
func Headline(held []detectors.Finding, quote Quote) string {
	counts := make([]int, len(categories))
	for _, row := range Rows(held) {
		if len(row[0].Gains) == 0 {
			counts[slices.IndexFunc(categories, func(c category) bool { return c.has(row[0]) })]++
		}
	}
	const grave = 3 // the categories that come before any gain
	var clauses, edits []string
	for i, c := range categories {
		if i == grave {
			clauses = append(clauses, tellGains(held, quote)...)
		}
		if counts[i] > 0 && c.alarm != "" {
			clauses = append(clauses, c.alarm)
		} else if counts[i] > 0 {
			edits = append(edits, fmt.Sprint(counts[i], " ", plural(counts[i], c.one, c.many)))
		}
	}
	switch shown := limit.NamesTold.Max; {
	case len(clauses)+len(edits) == 0:
		return ""
	case len(clauses) == 0:
		return "No new access: " + some(edits, len(edits), func(text string) string { return text })
	case len(clauses) > shown:
		clauses = append(clauses[:shown], fmt.Sprintf("and %d more", len(clauses)-shown))
	}
	headline := strings.Join(clauses, "; ")
	return strings.ToUpper(headline[:1]) + headline[1:]
}

// Duration writes a wait in its two largest units, such as "3d 4h".
func Duration(wait time.Duration) string {
	switch hours, minutes := int(wait.Hours()), int(wait.Minutes()); {
	case hours >= 24:
		return fmt.Sprintf("%dd %dh", hours/24, hours%24)
	case hours > 0:
		return fmt.Sprintf("%dh %dm", hours, minutes%60)
	case minutes > 0:
		return fmt.Sprintf("%dm %ds", minutes, int(wait.Seconds())%60)
	default:
		return fmt.Sprintf("%ds", int(wait.Seconds()))
	}
}
