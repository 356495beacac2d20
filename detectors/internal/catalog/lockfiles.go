package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/limit"
	"github.com/holdgate/holdgate/detectors/internal/lockfile"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var lockfileRule = rule{
	ID: "packages/lockfile", Tool: "Package managers", When: surface.Install,
	Doc: "A lockfile says where each package is fetched from, whatever the manifest says. An entry holds if it comes from a URL " +
		"or git repository of its own, moves to another repository, takes a known vendor's name from another account, " +
		"or comes from a host that no lockfile or registry setting of the base uses, so a project's first lockfile holds once. Bumps, additions and removals on a known registry do not. " +
		"Bun's binary lockfile cannot be read, so any change to it holds.",
}

var lockfiles = []*surface.Surface{
	lockfileAt("**/{package-lock,npm-shrinkwrap}.json", lockfile.NPM),
	lockfileAt("**/pnpm-lock.yaml", lockfile.PNPM),
	lockfileAt("**/yarn.lock", lockfile.Yarn),
	lockfileAt("**/bun.lock", lockfile.Bun),
	lockfileAt("**/deno.lock", lockfile.Deno),
	lockfileAt("**/{uv,poetry,pdm,*.py}.lock **/pylock{,.*}.toml", lockfile.Python),
	lockfileAt("**/pipfile.lock", lockfile.Pipenv),
	lockfileAt("**/{pixi.lock,conda-lock.yml}", lockfile.Conda),
	lockfileAt("**/cargo.lock", lockfile.Cargo),
	lockfileAt("**/composer.lock", lockfile.Composer),
	lockfileAt("**/{gemfile.lock,*.gemfile.lock,gems.locked}", lockfile.Bundler),
	lockfileAt("**/package.resolved", lockfile.Swift),
	lockfileAt("**/pubspec.lock", lockfile.Pub),
	lockfileAt("**/podfile.lock", lockfile.CocoaPods),
	lockfileAt("**/mix.lock", lockfile.Mix),
	lockfileAt("**/{flake,devenv}.lock", lockfile.Flake),
	{Rule: lockfileRule, Paths: "**/bun.lockb", Format: tree.Opaque, Limit: int64(limit.Lockfile.Max), Default: controls},
}

var lockfileKeys = []key{
	{Match: "{" + lockfile.Registries + "," + lockfile.CodeHosts + "}/*", Role: controls, Ignores: isKnownHost},
	{Match: lockfile.Addresses + "/*", Role: controls, Ignores: func(c *surface.Change) bool { return c.New == nil }},
	{Match: lockfile.Homes + "/*", Role: controls, Ignores: func(c *surface.Change) bool { return c.New == nil || c.Old == nil }},
	{Match: lockfile.Owners + "/*", Role: controls, Ignores: func(c *surface.Change) bool { return len(foreignOwners(c)) == 0 }},
}

func lockfileAt(paths string, format *tree.Format) *surface.Surface {
	return &surface.Surface{
		Rule: lockfileRule, Paths: paths, Format: format, Limit: int64(limit.Lockfile.Max),
		Keys: lockfileKeys, Origins: lockfileOrigins, Refine: describeLockEntry,
	}
}

// codeHostMark keeps a code host apart from a registry of the same origin.
const codeHostMark = "code "

func lockfileOrigins(root *surface.Item) []string {
	var origins []string
	for _, entry := range root.Node.Get(lockfile.Registries).Fields() {
		origins = append(origins, entry.Key)
	}
	for _, entry := range root.Node.Get(lockfile.CodeHosts).Fields() {
		origins = append(origins, codeHostMark+entry.Key)
	}
	return origins
}

// isKnownHost asks the file's own old version first, which spares reading any other.
func isKnownHost(c *surface.Change) bool {
	if c.Old != nil {
		return true
	}
	origin := c.New.Node.Key
	return c.New.Parent.Node.Key == lockfile.CodeHosts && c.Others.BaseUses(codeHostMark+origin) ||
		c.Others.BaseUses(origin) || c.Others.BaseUses(strings.Replace(origin, "https://", "http://", 1))
}

// foreignOwners returns the accounts that newly serve a vendor of the base. Of a new vendor
// nothing is known: honest ones often publish from an account of another name.
func foreignOwners(c *surface.Change) []string {
	if c.Old == nil || c.New == nil {
		return nil
	}
	known := strings.Fields(c.Old.Node.Text)
	return slices.DeleteFunc(strings.Fields(c.New.Node.Text), func(owner string) bool { return slices.Contains(known, owner) })
}

func describeLockEntry(c *surface.Change) {
	entry := c.New.Node
	switch c.New.Parent.Node.Key {
	case lockfile.Addresses:
		c.Action, c.Evidence = "a package is fetched from "+surface.Quote(entry.Text)+", outside any registry,", entry.Text
	case lockfile.Homes:
		c.Action = entry.Key + " is fetched from " + surface.Quote(entry.Text) + " instead of " + surface.Quote(c.Old.Node.Text)
	case lockfile.Owners:
		c.Evidence = strings.Join(foreignOwners(c), " ")
		c.Action = "a package of " + surface.Quote(entry.Key) + " is fetched from " + surface.Quote(c.Evidence) + " instead of " + surface.Quote(c.Old.Node.Text)
	default:
		c.Action = "packages are fetched from " + surface.Quote(entry.Key)
		c.Evidence, _, _ = strings.Cut(entry.Text, " ")
		c.Notes = append(c.Notes, "no lockfile or registry setting of the base uses it")
	}
}
