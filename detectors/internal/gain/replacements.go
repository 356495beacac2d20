package gain

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// pairReplacements finds a value that goes and one that comes which are one change: a newer version that is part of
// a key, or a unit under another name. They stay two findings, since ids depend on that.
func pairReplacements(f File) {
	type key struct {
		parent   *surface.Item
		position int
		name     string
	}
	// A unit keeps its value under a new name, and outside code its name at a new version.
	pairingKeys := func(c *surface.Change) (keys []key) {
		if item := c.Item(); item.Unit() != "" && item.Node.Key != "" {
			before, after := c.Values()
			keys = append(keys, key{c.NewParent, 0, before + after})
		}
		for _, o := range OutsideCodeIn(f.ID, unwrapped(c.Item())) {
			keys = append(keys, key{c.NewParent, c.Item().Position(), o.Name})
		}
		return keys
	}
	gone := map[key]*surface.Change{}
	for _, c := range f.Changes {
		if c.New == nil && c.NewParent != nil && c.Relocation == 0 {
			for _, k := range pairingKeys(c) {
				gone[k] = c
			}
		}
	}
	for _, c := range f.Changes {
		if c.Old != nil || len(gone) == 0 {
			continue
		}
		keys := pairingKeys(c)
		for _, k := range keys {
			switch old := gone[k]; {
			case old == nil || old.PartOf != nil || c.PartOf != nil:
			case isNewer(f.ID, unwrapped(old.Old), unwrapped(c.New)):
				old.Extent, c.Extent = surface.NewerVersion, surface.NewerVersion
				join(old, c, nameIn(c.New)+" takes the place of "+nameIn(old.Old)+", which applies")
			case c.New.Unit() == "MCP server" && k.name == keys[0].name:
				join(old, c, old.Subject()+" is renamed to "+nameIn(c.New)+", and still runs")
			}
		}
	}
}

// unwrapped returns the one entry of a map in a list, as Buildkite writes a plugin, or else the item.
func unwrapped(it *surface.Item) *surface.Item {
	if it.Position() > 0 && it.Node.Kind == tree.Map && len(it.Kids) == 1 {
		return it.Kids[0]
	}
	return it
}

func nameIn(it *surface.Item) string {
	if it = unwrapped(it); it.Node.Key != "" {
		return surface.Quote(it.Node.Key)
	}
	return surface.Quote(lastKey(it) + ": " + it.Node.Text)
}

func join(old, current *surface.Change, action string) {
	old.PartOf, current.PartOf, old.Action, current.Action = current, current, action, action
}
