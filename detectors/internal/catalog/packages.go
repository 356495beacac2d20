package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/lockfile"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	packageSourceRule = rule{
		ID: "packages/source", Tool: "Package managers", When: surface.Install,
		Doc: "A dependency that a manifest takes from a URL or a git repository bypasses the registry, and its code can run " +
			"on install. Adding one holds, as does changing its address or ref. Adding or bumping a registry's package does " +
			"not, and removing a URL is a notice.",
	}
	packageRegistryRule = rule{
		ID: "packages/registry", Tool: "Package managers", When: surface.Install,
		Doc: "These settings decide which registry, mirror or proxy serves every package, and whether its certificate is " +
			"checked. Any change to them holds, as does a shorter wait before new releases, or one more exemption from it. " +
			"Timeouts, caches and output settings do not.",
	}
)

// packageSources declares the dependencies of a manifest that come from somewhere other than a registry.
func packageSources(paths string, format *tree.Format, keys ...key) *surface.Surface {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Role, keys[i].Narrows = controls, isSourceRemoved
	}
	return &surface.Surface{Rule: packageSourceRule, Paths: paths, Format: format, Keys: keys, Refine: describeSource}
}

// isSourceRemoved tells a source that is gone from one that has only lost its pin.
func isSourceRemoved(c *surface.Change) bool { return c.New == nil && !isSourcePin(c.Old.Node.Key) }

func isSourcePin(key string) bool {
	return key == "rev" || key == "tag" || key == "branch" || key == "ref"
}

func describeSource(c *surface.Change) {
	from := func(it *surface.Item) string { return surface.Quote(strings.Join(it.Node.Strings(), " ")) }
	switch {
	case isSourcePin(c.Item().Node.Key):
	case c.New == nil:
		c.Action = c.Subject() + " no longer fetches " + from(c.Old)
	case c.Old == nil:
		c.Action = c.Subject() + " fetches " + from(c.New)
	default:
		c.Action = c.Subject() + " fetches " + from(c.New) + " instead of " + from(c.Old)
	}
}

// registryOrigins returns the origins under the keys of a settings file that name registries.
func registryOrigins(root *surface.Item) []string {
	var origins []string
	root.Walk(func(it *surface.Item) {
		origin := lockfile.Origin(strings.TrimPrefix(it.Node.Text, "sparse+"))
		if origin == "" {
			return
		}
		keys := strings.ToLower(strings.Join(it.Keys(), " "))
		if slices.ContainsFunc([]string{"registr", "index", "source", "repositor", "scopes", "channel"}, func(word string) bool {
			return strings.Contains(keys, word)
		}) {
			origins = append(origins, origin)
		}
	})
	return origins
}

// otherPackageSurfaces are the tools that need no more than a line or two.
var otherPackageSurfaces = []*surface.Surface{
	// pnpm reads these as it does package.json.
	packageSources("**/package.yaml", tree.YAML, npmSourceKeys...),
	{Rule: npmConfigRule, Paths: "**/package.yaml", Format: tree.YAML, Keys: npmManifestKeys},
	{Rule: npmConfigRule, Paths: "**/package.json5", Format: tree.JSON5, Keys: npmManifestKeys},

	packageSources("**/pubspec{,_overrides}.yaml", tree.YAML, key{Match: "{dependencies,dev_dependencies,dependency_overrides}/*/{git,hosted}", Whole: true}),
	packageSources("**/{deno,import_map}.{json,jsonc}", tree.JSON, key{Match: "imports/* scopes/*/* importMap", If: namesURL}),
	packageSources("**/stack.yaml", tree.YAML,
		key{Match: "extra-deps", If: hasFieldOf("git", "github", "url", "archive"), Whole: true}, key{Match: "extra-deps resolver snapshot", If: namesURL}),
	packageSources("**/shard.yml", tree.YAML, key{Match: "{,development_}dependencies/*/{git,github,gitlab,bitbucket}"}),
	scriptSources("**/mix.exs", `^[^#]*?\b(?:git|github):\s*("[^}]*)`),
	scriptSources("**/package{,@swift-*}.swift", `^[^/]*?\burl:\s*"([^"]*)"`),
	scriptSources("**/*.sbt", `^[^/]*?\b(?:at|from)\s+"(\w+://[^"]*)"`),
}

// scriptSources declares the sources of a manifest that is a program: on each line, the first
// group of pattern.
func scriptSources(paths, pattern string) *surface.Surface {
	source := clue.Pattern(pattern)
	s := packageSources(paths, tree.Verbatim, key{Match: "dependencies", Set: true})
	s.Prepare = func(code *tree.Node) *tree.Node {
		list := &tree.Node{Kind: tree.List, Line: 1, Key: "dependencies"}
		for _, line := range code.Kids {
			if match := source().FindStringSubmatch(line.Text); match != nil {
				list.Kids = append(list.Kids, &tree.Node{Kind: tree.String, Line: line.Line, Text: match[1]})
			}
		}
		return &tree.Node{Kind: tree.Map, Line: 1, Kids: []*tree.Node{list}}
	}
	return s
}
