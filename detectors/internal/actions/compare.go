package actions

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
)

// A Comparison is the workflows of a base and a head.
type Comparison struct {
	base, head *Model
	// former has the job that each job of the head was, whatever it was called and wherever it stood.
	former map[*job]*job
}

// Compare pairs the jobs of two trees.
func Compare(base, head *Model) *Comparison {
	c := &Comparison{base, head, map[*job]*job{}}
	kept, olds, news := map[*job]bool{}, map[*surface.Item]*job{}, map[*surface.Item]*job{}
	var removed, added []*surface.Item
	for _, j := range head.jobs {
		if old := base.jobAt(j.file.path, j.id); old != nil {
			c.former[j], kept[old] = old, true
		} else {
			added, news[j.item] = append(added, j.item), j
		}
	}
	for _, j := range base.jobs {
		if !kept[j] {
			removed, olds[j.item] = append(removed, j.item), j
		}
	}
	for after, before := range surface.FormerSelves(removed, added) {
		c.former[news[after]] = olds[before]
	}
	return c
}

// Assess fills in what the held changes of workflows and local actions gain, and which of them are inert.
// changes is by the path of their file.
func (c *Comparison) Assess(changes map[string][]*surface.Change) {
	to := newRecipients(c.head, changes)
	widened := map[[2]*file][]fact{}
	for _, j := range c.head.jobs {
		old := c.former[j]
		// A new job is not started on more events than its workflow was.
		pair := [2]*file{c.base.files[j.file.path], j.file}
		if old != nil {
			pair[0] = old.file
		}
		if _, known := widened[pair]; !known {
			widened[pair] = c.widerTriggers(pair[0], pair[1])
		}
		facts := c.newFacts(old, j)
		if len(j.with) > 0 || j.file.strongest == nil {
			facts = append(facts, widened[pair]...)
		}
		for _, f := range facts {
			if c.head.spend(1 + len(f.places)) {
				to.give(j, f)
			}
		}
	}
	for path, ofFile := range changes {
		markRenames(ofFile)
		for _, change := range ofFile {
			c.findLoosenedGuard(path, change)
		}
	}
}

// newFacts returns what a job has and its former self, which may be nil, had not.
func (c *Comparison) newFacts(old, j *job) (facts []fact) {
	had := map[surface.Access]bool{}
	if old != nil {
		for _, g := range c.base.access(old) {
			had[g.Access] = true
		}
		for _, f := range c.base.chosen(old) {
			had[f.Access] = true
		}
	}
	facts = slices.DeleteFunc(c.head.chosen(j), func(f fact) bool { return had[f.Access] })
	for _, g := range c.head.access(j) {
		if g.Kind != surface.Unproven && !isCovered(g.Access, had) && (old != nil || !j.file.inherits(g)) {
			facts = append(facts, fact{Access: g.Access, places: j.placesOf(g)})
		}
	}
	type key struct {
		surface.Access
		detail string
	}
	// A second injection is as new as the first, while a secret is at stake once.
	count := map[key]int{}
	hazards, exposures := c.head.hazards(j), c.head.exposures(j)
	for _, f := range hazards {
		count[key{f.Access, f.detail}]++
	}
	if old != nil && len(hazards)+len(exposures) > 0 {
		for _, f := range slices.Concat(c.base.hazards(old), c.base.exposures(old)) {
			count[key{f.Access, f.detail}]--
		}
	}
	isOld := func(f fact) bool {
		if f.exposes {
			return count[key{f.Access, f.detail}] < 0 || count[key{f.Access, surface.EverySecret}] < 0 && !strings.Contains(f.detail, ":") ||
				(count[key{f.Access, "write-all"}] < 0 || count[key{f.Access, surface.DefaultPermissions}] < 0) && strings.Contains(f.detail, ":")
		}
		return count[key{f.Access, f.detail}] <= 0
	}
	return append(facts, slices.DeleteFunc(slices.Concat(hazards, exposures), isOld)...)
}

// isCovered reports whether access is no more than a job had.
func isCovered(a surface.Access, had map[surface.Access]bool) bool {
	wider := []string{a.Name}
	switch scope, _, _ := strings.Cut(a.Name, ":"); {
	case a.Kind == surface.Secret:
		wider = append(wider, surface.EverySecret)
	case onlyReads(a):
		wider = append(wider, "write-all", "read-all", surface.DefaultPermissions, scope+": write")
	case a.Kind == surface.Permission && a.Name != surface.DefaultPermissions:
		wider = append(wider, "write-all")
	}
	return slices.ContainsFunc(wider, func(name string) bool { return had[surface.Access{Kind: a.Kind, Name: name}] })
}

// widerTriggers returns the further events on which a workflow starts a privileged job. before may be nil.
func (c *Comparison) widerTriggers(before, after *file) (facts []fact) {
	if after.isAction() || c.head.privilegedAfter(after) == nil {
		return nil
	}
	add := func(name string, at *surface.Item) {
		facts = append(facts, fact{Access: surface.Access{Kind: surface.Trigger, Name: name}, places: []place{{after, at}}})
	}
	for _, trigger := range after.root.Kid("on").Members() {
		var old *surface.Item
		if before != nil {
			old = field(before.root.Kid("on"), trigger.Node.Key)
		}
		if old == nil {
			// Its callers bring their own events.
			if trigger.Node.Key != "workflow_call" || before != nil {
				add(trigger.Node.Key, trigger)
			}
			continue
		}
		for _, filter := range c.head.widerFilters(old.Node, trigger.Node) {
			add(trigger.Node.Key+": "+filter, trigger)
		}
	}
	if before == nil || before.name() == after.name() {
		return facts
	}
	for _, watcher := range after.watchers {
		started := c.head.privilegedAfter(watcher)
		if started != nil && !slices.ContainsFunc(before.watchers, func(old *file) bool { return old.path == watcher.path }) {
			add("workflow_run: workflows", after.root.Kid("name"))
			facts[len(facts)-1].starts = started
		}
	}
	return facts
}

// recipients finds the changes that bring a fact about.
type recipients struct {
	*Model
	// at has the changes of each value, and under those within it.
	at, under map[spot][]*surface.Change
	all       []*surface.Change
	given     map[gift]int
	numbers   map[*surface.Item]int
	places    map[edge]int
}

// A spot is a value in the head's version of a file. A model may have parsed the file anew, so values go by number.
type spot struct {
	path  string
	value int
}

// An edge leads from a value to one within it.
type edge struct {
	from, position int
	key            string
}

type gift struct {
	change *surface.Change
	surface.Access
}

const top = 0

func (r *recipients) follow(e edge) int {
	if r.places[e] == top {
		r.places[e] = len(r.places) + 1
	}
	return r.places[e]
}

func (r *recipients) number(it *surface.Item) int {
	number, known := r.numbers[it]
	if !known && it.Parent != nil {
		number = r.follow(edge{r.number(it.Parent), it.Position(), it.Node.Key})
		r.numbers[it] = number
	}
	return number
}

func newRecipients(m *Model, changes map[string][]*surface.Change) *recipients {
	r := &recipients{
		Model: m, at: map[spot][]*surface.Change{}, under: map[spot][]*surface.Change{}, given: map[gift]int{}, numbers: map[*surface.Item]int{}, places: map[edge]int{},
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		for _, change := range changes[path] {
			if r.all = append(r.all, change); change.New == nil && change.NewParent == nil || change.Relocation != 0 {
				continue
			}
			at := spot{path: path}
			if change.New != nil {
				at.value = r.number(change.New)
			} else {
				at.value = r.follow(edge{from: r.number(change.NewParent), key: change.Old.Node.Key})
			}
			r.at[at] = append(r.at[at], change)
			for owner := cmp.Or(change.NewParent, change.New); owner != nil; owner = owner.Parent {
				r.under[spot{path, r.number(owner)}] = append(r.under[spot{path, r.number(owner)}], change)
			}
		}
	}
	return r
}

// changing returns the changes within a value, or else the nearest that has it.
func (r *recipients) changing(at place) []*surface.Change {
	if at.item == nil || len(r.under[spot{at.file.path, top}]) == 0 {
		return nil
	}
	found := r.under[spot{at.file.path, r.number(at.item)}]
	for it := at.item; it != nil; it = it.Parent {
		if own := r.at[spot{at.file.path, r.number(it)}]; len(own) > 0 && (it == at.item || len(found) == 0) {
			return slices.Concat(own, found)
		}
	}
	return found
}

// give records a gain with the changes that bring it. Where none of its own values has changed, one that went has
// uncovered it, so it goes to the nearest changes that there are.
func (r *recipients) give(j *job, f fact) {
	var found []*surface.Change
	for _, at := range f.places {
		found = append(found, r.changing(at)...)
	}
	own, path := r.number(j.item), j.file.path
	for _, others := range [][]*surface.Change{
		r.at[spot{path, own}], r.at[spot{path, r.follow(edge{from: own, key: "permissions"})}], r.at[spot{path, r.follow(edge{from: top, key: "permissions"})}],
		r.under[spot{path, own}], r.under[spot{path, top}], r.all,
	} {
		if len(found) == 0 {
			found = others
		}
	}
	if !r.spend(len(found) / itemsPerStep) {
		return
	}
	id := cmp.Or(f.starts, j).id
	for _, change := range found {
		key := gift{change, f.Access}
		at, known := r.given[key]
		if !known {
			at, r.given[key] = len(change.Gains), len(change.Gains)
			change.Gains = append(change.Gains, surface.Gain{Access: f.Access})
		}
		gain := &change.Gains[at]
		if gain.Exposes = gain.Exposes || f.exposes; id != "" && !slices.Contains(gain.Jobs[max(0, len(gain.Jobs)-1):], id) {
			gain.Jobs = append(gain.Jobs, id)
		}
	}
}
