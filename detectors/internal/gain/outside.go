package gain

import (
	"iter"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// Outside is code from outside the repository, at a version.
type Outside struct {
	Sort          surface.Sort
	Name, Version string
}

// toolchain is the Sort of what a known action or package manager installs. Only its version can change.
const toolchain surface.Sort = "toolchain"

// A spelling is a way in which files name outside code. read may return nothing.
type spelling struct {
	place
	read func(*surface.Item) []Outside
}

var outsideCode = index[spelling]{rows: []spelling{
	{at("actions/*", "jobs/*/uses **/{steps,parallel}/uses runs/image"), used},
	{at("actions/*", "jobs/*/{container,services/*}{,/image}"), image},
	{at("actions/*", "jobs/*/strategy/matrix/**"), matrixImage},
	{at("actions/*", "jobs/*/strategy/matrix/{*,include/*}"), matrixVersion},
	{at("actions/* ci/*", commandKeys), startedImages},
	{at("actions/* ci/*", commandKeys), clonedSources},
	{at("actions/* ci/*", commandKeys), abbreviatedSources},
	{at("actions/*", "**/with/{repository,ref}"), checkedOut},
	{at("actions/* ci/* devcontainer/*", "**/{with,inputs,features/*}/{*version,toolchain,versionSpec} **/{env,variables}/*_version"), toolVersion},
	{at("actions/* ci/*", "jobs/*/runs-on **/vmImage"), machine},
	{at("ci/travis", "{,jobs/include/,matrix/include/}{node_js,python,go,rvm,ruby,jdk,php,rust,scala,perl,dart,elixir,julia,dotnet}"), toolVersion},
	{at("git/pre-commit", "repos/{repo,rev}"), beside(surface.HookRepository, "repo", "rev")},
	{at("git/pre-commit", "repos/hooks/additional_dependencies"), registryPackage},
	{at("git/lefthook", "remotes/{git_url,ref}"), beside(surface.HookRepository, "git_url", "ref")},
	{at("ci/* devcontainer/* gitpod/* devfile/*", "**/{image,image/name,container,pipe}"), image},
	{at("ci/gitlab", "**/services{,/name}"), image},
	{at("ci/cloud-build", "steps/name"), image},
	{at("ci/gitlab", "**/include/{project,ref}"), beside(surface.Source, "project", "ref")},
	{at("ci/gitlab", "**/include{,/remote}"), remote},
	{at("ci/gitlab", "**/include/component"), versioned(surface.Source, "@")},
	{at("ci/circleci", "orbs/*"), versioned(surface.Plugin, "@")},
	{at("ci/azure", "**/task"), versioned(surface.Plugin, "@")},
	{at("ci/azure", "resources/repositories/{name,ref}"), beside(surface.Source, "name", "ref")},
	{at("ci/buildkite", "**/plugins{,/*}"), versioned(surface.Plugin, "#")},
	{at("devcontainer/*", "features/*"), feature},
	{at("devcontainer/* gitpod/*", "**/extensions"), versioned(surface.Plugin, "@")},
	{at("agent/*", "{enabledPlugins,extraKnownMarketplaces}/*"), keyAlone},
	{at("agent/opencode", "plugin{,s}"), versioned(surface.Plugin, "@")},
	{at("agent/* vscode/setting zed/setting", "**/{*mcpServers,mcp_servers,servers,mcp,context_servers}/*/{command,args,url,serverUrl,httpUrl}"), server},
	{at("packages/{source,lockfile} go/module", "**"), source},
	{at("python/requirements", "dependency --{extra-index-url,find-links}"), source},
	{at("ruby/manifest", "**"), inCode(`(?:\b(?:git|github):|:(?:git|github) *=>|\b(?:git|source)) *["']([^"']+)`)},
	{at("ci/jenkins", "**"), inCode(`(?:@Library|\blibrary)\W+([\w./@-]+)`)},
	{at("nix/*", "**"), inCode(`\b(?:url\s*=|fetch(?:Tarball|Git)|getFlake)\s*"((?:github|gitlab|sourcehut):[^/"]+/[^/"?]+|[\w+]+://[^"?]+)`)},
	{at("npm/config", "plugins/spec"), remote},
	{at("composer/* git/modules packages/registry", "**/{repositories/**,url,repository,extra-index-url}"), remote},
}}

// OutsideCodeIn returns what a single value names, in a file of a rule.
func OutsideCodeIn(rule string, it *surface.Item) (found []Outside) {
	for row := range outsideCode.at(rule, it) {
		found = append(found, row.read(it)...)
	}
	return slices.DeleteFunc(found, func(o Outside) bool { return o.Name == "" })
}

// InUse knows the outside code of a base. It reads no more of it than it must.
type InUse struct {
	// Documents returns the base's files of the rules in a family, such as "actions", each with its rule.
	Documents func(family string) iter.Seq2[string, *surface.Item]
	byFamily  map[string]pins
}

// pins has the weakest pin of each name, in lower case.
type pins map[string]pin

func (p pins) add(name string, weakest pin) {
	if known, ok := p[name]; !ok || weakest < known {
		p[name] = weakest
	}
}

func pinsOf(rule string, root *surface.Item) pins {
	if root == nil {
		return nil
	}
	return surface.Derive(root, func(*tree.Node) pins {
		found := pins{}
		root.Walk(func(it *surface.Item) {
			for _, o := range OutsideCodeIn(rule, it) {
				found.add(strings.ToLower(o.Name), pinOf(o.Version))
			}
		})
		return found
	})
}

// weakest returns how loosely the base pins a name, and whether it uses it at all.
func (u *InUse) weakest(f File, name string) (pin, bool) {
	name = strings.ToLower(name)
	family, _, _ := strings.Cut(f.ID, "/")
	// A package from an address holds for being new to its own file.
	if weakest, ok := pinsOf(f.ID, f.Before)[name]; ok || !clue.Among(family, "actions ci git agent devcontainer") {
		return weakest, ok
	}
	if u.byFamily[family] == nil {
		all := pins{}
		for rule, root := range u.Documents(family) {
			for name, weakest := range pinsOf(rule, root) {
				all.add(name, weakest)
			}
		}
		if u.byFamily == nil {
			u.byFamily = map[string]pins{}
		}
		u.byFamily[family] = all
	}
	weakest, ok := u.byFamily[family][name]
	return weakest, ok
}

func outsideCodeOf(f File, c *surface.Change, version *surface.Item) []Outside {
	found := baseImages(f, version)
	c.Walk(version, func(it *surface.Item) { found = append(found, OutsideCodeIn(f.ID, it)...) })
	return slices.Compact(found)
}

func findOutsideCode(f File, c *surface.Change) {
	had, has := outsideCodeOf(f, c, c.Old), outsideCodeOf(f, c, c.New)
	if c.New == nil && c.NewParent != nil && len(had) == 1 && had[0].Version == c.Old.Node.Text {
		// Only the pin is gone.
		has = []Outside{{had[0].Sort, had[0].Name, ""}}
	}
	before, isKept := map[string]Outside{}, map[Outside]bool{}
	for _, o := range had {
		before[strings.ToLower(o.Name)], isKept[o] = o, true
	}
	for _, o := range has {
		old, isEdit := before[strings.ToLower(o.Name)]
		if old != o && isCommit(o.Version) && o.Sort != surface.Image {
			c.Commit = o.Version
		}
		if o.Sort == toolchain || isKept[o] {
			continue
		}
		weakest, isKnown := pinOf(old.Version), isEdit
		if !isEdit {
			weakest, isKnown = f.Base.weakest(f, o.Name)
		}
		if gain := (surface.Gain{Access: surface.Access{Kind: surface.OutsideCode, Name: o.Name}, Sort: o.Sort, Unpins: isKnown}); !isKnown || pinOf(o.Version) < weakest {
			c.Gain(gain)
		}
	}
	if c.Old == nil || c.New == nil || c.New.Node.Kind == tree.Code {
		return
	}
	if isSoleUpgrade(had, has, c.Old, c.New) || len(has) > 1 && isNewer(f.ID, c.Old, c.New) {
		c.Extent = surface.NewerVersion
	}
}

// isNewer reports whether a value differs from its former self by a newer version alone, or a list by one in each place.
func isNewer(rule string, before, after *surface.Item) bool {
	if had, has := OutsideCodeIn(rule, before), OutsideCodeIn(rule, after); len(had) == 1 && len(has) == 1 {
		return isSoleUpgrade(had, has, before, after)
	}
	return before.Node.Kind == tree.List && after.Node.Kind == tree.List && len(after.Kids) > 0 && slices.EqualFunc(before.Kids, after.Kids, func(a, b *surface.Item) bool {
		return differsOnlyBy(a.Node, b.Node, "", "") || isNewer(rule, a, b)
	})
}

// isSoleUpgrade reports whether two versions of a value name one piece of outside code, and differ only by its newer version.
func isSoleUpgrade(had, has []Outside, before, after *surface.Item) bool {
	return len(had) == 1 && len(has) == 1 && isUpgrade(had[0], has[0]) && differsOnlyBy(before.Node, after.Node, had[0].Version, has[0].Version)
}

func differsOnlyBy(before, after *tree.Node, from, to string) bool {
	same := func(a, b string) bool {
		if added, isLonger := strings.CutPrefix(b, a); isLonger && from == "" && to != "" {
			return added == "" || strings.TrimLeft(added, "@:#=") == to
		}
		return a == b || strings.Replace(a, from, to, 1) == b
	}
	return same(before.Key, after.Key) && same(before.Text, after.Text) &&
		slices.EqualFunc(before.Kids, after.Kids, func(a, b *tree.Node) bool { return differsOnlyBy(a, b, from, to) })
}

// Bump returns a repository on GitHub and its two refs, if a change replaces the ref of an action, a reusable
// workflow or a hook repository, and nothing else. Gitea and Forgejo fetch actions from other hosts, so they have none.
func Bump(file, rule string, c *surface.Change) (sort surface.Sort, repository, from, to string, ok bool) {
	if c.Old == nil || c.New == nil || !clue.Among(c.New.Node.Key, "uses rev ref") || strings.HasPrefix(file, ".gitea/") || strings.HasPrefix(file, ".forgejo/") {
		return "", "", "", "", false
	}
	had, has := OutsideCodeIn(rule, c.Old), OutsideCodeIn(rule, c.New)
	if len(had) != 1 || len(has) != 1 || had[0].Name != has[0].Name || has[0].Sort != surface.Action && has[0].Sort != surface.HookRepository {
		return "", "", "", "", false
	}
	repository, from, to = has[0].Name, had[0].Version, has[0].Version
	if has[0].Sort == surface.HookRepository {
		if repository, ok = strings.CutPrefix(repository, "github.com/"); !ok || strings.Count(repository, "/") != 1 {
			return "", "", "", "", false
		}
	}
	ok = repositoryPath().MatchString(repository) && refName().MatchString(from) && refName().MatchString(to) && !strings.Contains(from+" "+to, "..")
	return has[0].Sort, repository, from, to, ok && differsOnlyBy(c.Old.Node, c.New.Node, from, to)
}

// No part of either may begin with a dot where it could lead elsewhere in an address.
var (
	repositoryPath = clue.Pattern(`^\w[\w-]*(?:/\.?[\w-][\w.-]*)+$`)
	refName        = clue.Pattern(`^\w[\w.+-]*(?:/\w[\w.+-]*)*$`)
)
