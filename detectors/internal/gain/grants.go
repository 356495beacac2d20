package gain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// A grant is a kind of value whose coming, or going, is a gain.
type grant struct {
	place
	kind surface.AccessKind
	when direction
	// names returns what a single value gives, or nothing if it is not of this kind.
	names func(*surface.Item) []string
}

type direction uint8

const (
	// comes counts a name that the value's job, or else its file, did not have.
	comes direction = iota
	// widens is comes for a list that was there, where the first entry would have narrowed.
	widens
	// goes counts a name that the changed value loses, while what it guarded stays.
	goes
	// loosens counts a switch that comes, goes or changes. A change to the safe side does not hold, and so does not get here.
	loosens
)

const (
	agents    = "agent/* vscode/setting zed/setting"
	packagers = "npm/* packages/* python/* composer/* cargo/* jvm/* ruby/*"
	pipelines = "ci/* deploy/*"

	networkSwitches = "**/{network_access,web_search} **/network/{enabled,allowAll*,allowLocalBinding} networkPolicy/default"
	sandboxSwitches = "sandbox/{enabled,failIfUnavailable,allowUnsandboxedCommands,enableWeaker*} **/sandbox_mode {,tools/}sandbox type " +
		"disableAllHooks permissions/disable* security/** *.sandbox.enabled security.* verify-ssl"
	safeguards = "**/{*ignore{,-}scripts,enableScripts,dangerously*,*strict{,-}ssl,verify{,-}store{,-}integrity,checksumBehavior,enableHardenedMode," +
		"blockExoticSubdeps,secure-http,disable-tls,ssl_verify,no-build,*sha256sum,allow-plugins,unsafeHttpWhitelist,*trusted-host,allow-insecure-host," +
		"allow-{git,remote,scripts},*release{,-}age,npmMinimalAgeGate,exclude-newer,trust{,-}{policy,lockfile},trustPolicyIgnoreAfter,built,index-strategy,insecure-external-code-execution}"
	exemptions = "**/{*release{,-}age{,-}exclude*,trust{,-}policy{,-}exclude*,npmPreapprovedPackages} **/exclude-newer-package/*"
	conditions = "**/{rules,only,except,when,if,condition,filters,needs,requires,depends_on,dependsOn,trigger}"
)

var grants = index[*grant]{rows: []*grant{
	{at(agents, "**/{url,serverUrl,httpUrl,allow,allowed*} **/*{domains,hosts,urls}*{,/*}"), surface.Network, comes, allowedHosts},
	{at("*/*", "**/*{registry,registries,proxy,mirror,index{,_,-}url,repository{_,-}url,endpoint,endpoints,{base,api}{,_,-}url,api{,_,-}base,find-links}{,_url,-url,Server}"), surface.Network, comes, hosts},
	{at("*/*", "**/*{_,-}{index,source}"), surface.Network, comes, addresses},
	{at("packages/registry npm/config cargo/config jvm/wrapper git/{config,lfs}", "**"), surface.Network, comes, addresses},
	{at("actions/* ci/*", commandKeys), surface.Network, comes, namedRegistries},
	{at(agents, networkSwitches), surface.Network, loosens, setting},

	{at(agents, "**"), surface.Permission, comes, allowance},
	{at(agents, "**"), surface.Permission, loosens, switchOfAgent},
	{at("devcontainer/config", "**/{privileged,capAdd,cap_add,securityOpt,mounts,volumes}"), surface.Permission, comes, setting},

	{at(agents+" "+packagers, "**"), surface.GuardRemoved, goes, refusal},
	{at(agents, sandboxSwitches), surface.GuardRemoved, loosens, settingName},
	{at(packagers+" bots/*", safeguards), surface.GuardRemoved, loosens, settingName},
	{at(packagers, exemptions), surface.GuardRemoved, comes, setting},
	{at("bots/*", "**/*release{,-}ageBehaviour"), surface.GuardRemoved, loosens, settingName},
	{at("npm/* composer/*", "**"), surface.GuardRemoved, comes, allowedBuild},
	{at("actions/*", "**/with/egress-policy"), surface.GuardRemoved, goes, blocking},
	{at("ci/*", conditions+" "+conditions+"/**"), surface.GuardRemoved, goes, setting},
	{at("ci/jenkins", "**"), surface.GuardRemoved, goes, matching(`\b(when\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})`)},

	{at(pipelines+" bots/* agent/* devcontainer/*", "**"), surface.Secret, comes, secrets},
	{at("ci/*", "**/{only,only/refs,branches,branches/include,tags/include,event} trigger pr"), surface.Trigger, widens, setting},
	{at("ci/gitlab", "*/rules/if"), surface.Trigger, widens, setting},
	{at("ci/azure", "pr pr/branches/include schedules/cron"), surface.Trigger, comes, setting},
	{at("ci/circleci", "**/resource_class"), surface.Runner, comes, ownRunner},
	{at("ci/gitlab", "*/environment{,/name}"), surface.Environment, comes, text},
	{at("ci/{azure,bitbucket}", "**/jobs/environment{,/name} **/deployment"), surface.Environment, comes, text},
	{at("ci/gitlab", "*/tags"), surface.Runner, comes, text},
	{at("ci/{azure,bitbucket,buildkite}", "**/pool{,/name} **/runs-on **/agents{,/*}"), surface.Runner, comes, text},
	{at("ci/jenkins", "**"), surface.Runner, comes, matching(`(?m)(?:^|[{;])\s*(?:label\s*\(?|node\s*\()\s*['"]([^'"\n]+)`)},
	{at("ci/*", "**"), surface.Injection, comes, pastedText},
	{at("nix/*", "**"), surface.AutoRun, comes, matching(`\b(shellHook|enterShell|onCreate|onStart)\s*=`)},
}}

// A given is a name, with the row that finds it.
type given struct {
	*grant
	name string
}

func givenBy(rule string, it *surface.Item) (found []given) {
	if len(it.Kids) > 0 {
		return nil
	}
	for g := range grants.at(rule, it) {
		if it.Role.Holds() || g.when == loosens {
			for _, name := range g.names(it) {
				found = append(found, given{g, name})
			}
		}
	}
	return found
}

// givenNames is all that a unit's values give.
type givenNames map[given]bool

func findGrants(f File, c *surface.Change) {
	in := func(version *surface.Item) (all []given, set givenNames) {
		c.Walk(version, func(it *surface.Item) { all = append(all, givenBy(f.ID, it)...) })
		for _, g := range all {
			if set == nil {
				set = givenNames{}
			}
			set[g] = true
		}
		return all, set
	}
	before, had := in(c.Old)
	after, has := in(c.New)
	record := func(g given) { c.Gain(surface.Gain{Access: surface.Access{Kind: g.kind, Name: g.name}}) }
	for _, g := range after {
		hadList := c.Old != nil || c.OldParent != nil && c.OldParent.Node.Kind == tree.List
		if g.when == loosens || (g.when == comes || g.when == widens && hadList) && !had[g] && !namesOfUnit(f.ID, c.OldParent)[g] {
			record(g)
		}
	}
	// A guard does not count as gone if what it guarded goes with it.
	staysGuarded := c.New != nil && !losesStage(f, c) || c.New == nil && c.Old.Unit() == "" && keepsOwner(f, c)
	for _, g := range before {
		if g.when == loosens && c.New == nil || g.when == goes && staysGuarded && !has[g] && !isOnlyNarrowed(c) {
			record(g)
		}
	}
}

// keepsOwner reports whether a removed value was part of something that stays. A job that goes is one change, so one that
// encloses the value has stayed. GitLab's `workflow` stands for the whole pipeline.
func keepsOwner(f File, c *surface.Change) bool {
	return c.NewParent != nil || !strings.HasPrefix(f.ID, "ci/") ||
		f.After != nil && (c.Old.In("job") != nil || f.ID == "ci/gitlab" && slices.Index(c.Old.Keys(), "workflow") == 0)
}

// isOnlyNarrowed reports whether a condition keeps its text, and gains a further && after it.
func isOnlyNarrowed(c *surface.Change) bool {
	rest, isKept := strings.CutPrefix(c.New.Text(), c.Old.Text())
	return isKept && c.Old.Text() != "" && strings.HasPrefix(strings.TrimSpace(rest), "&&") && !strings.Contains(rest, "||")
}

// namesOfUnit returns what the job or the server has that an item is in.
func namesOfUnit(rule string, it *surface.Item) givenNames {
	unit := cmp.Or(it.In("job"), it.In("MCP server"))
	if unit == nil {
		return nil
	}
	return surface.DeriveFrom(unit, unit.Node, func(*tree.Node) givenNames {
		names := givenNames{}
		unit.Walk(func(it *surface.Item) {
			for _, g := range givenBy(rule, it) {
				names[g] = true
			}
		})
		return names
	})
}

func text(it *surface.Item) []string { return []string{it.Node.Text} }

// ownRunner matches CircleCI's NAMESPACE/NAME.
func ownRunner(it *surface.Item) []string {
	if !strings.Contains(it.Node.Text, "/") {
		return nil
	}
	return text(it)
}

func setting(it *surface.Item) []string { return []string{lastKey(it) + ": " + it.Node.Text} }

// settingName leaves out the value, which is no guard once it is loosened.
func settingName(it *surface.Item) []string { return []string{strings.Join(it.Keys(), ".")} }

func inRole(role surface.Role, it *surface.Item) []string {
	switch {
	case it.Role != role:
		return nil
	case it.Node.Key != "":
		return setting(it)
	case it.Node.Text == "true" || it.Node.Text == "false":
		return []string{lastKey(it)}
	}
	return text(it)
}

func refusal(it *surface.Item) []string {
	if it.Node.Text == "deny" && it.Node.Key != "" {
		return setting(it)
	}
	return inRole(surface.Denies, it)
}

func allowedBuild(it *surface.Item) []string {
	names := inRole(surface.Allows, it)
	for i, name := range names {
		names[i] = "against the scripts of " + name
	}
	return names
}

func allowance(it *surface.Item) []string {
	if len(allowedHosts(it)) > 0 {
		return nil
	}
	if it.Node.Text == "allow" {
		return setting(it)
	}
	return inRole(surface.Allows, it)
}

func blocking(it *surface.Item) []string {
	if it.Node.Text != "block" {
		return nil
	}
	return setting(it)
}

// switchOfAgent matches a mode, or an approval, that the catalog knows a safe side of.
func switchOfAgent(it *surface.Item) []string {
	isOwnKind := places{otherSwitches}.has("agent/settings", it)
	if it.Role == surface.Controls && it.Key.Narrows != nil && !it.Key.Ordered && !isOwnKind && len(allowedHosts(it)) == 0 {
		return setting(it)
	}
	return nil
}

var otherSwitches = at(agents, networkSwitches+" **/timeout* share")

var (
	address  = clue.Pattern(`(?i)\b[a-z][\w+.-]*://(?:[^/\s@]*@)?([^/\s?#"',)]+)`)
	hostName = clue.Pattern(`(?i)(?:^|[\s,]|\(domain:)((?:[\w*-]+\.)+[\w*-]+(?::\d+|/\d+)?|\*)`)
	isLocal  = clue.Pattern(`^(?:localhost|127\.0\.0\.1)(?::|$)`)
)

// addresses returns the hosts of the web addresses in a value.
func addresses(it *surface.Item) []string {
	if it.Role == surface.Denies || !strings.Contains(it.Node.Text, "://") {
		return nil
	}
	return hostsIn(it.Node.Text)
}

func hostsIn(text string) (names []string) {
	for _, match := range address().FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ToLower(match[1]))
	}
	return names
}

// hosts also takes a host's bare name.
func hosts(it *surface.Item) []string {
	key := strings.ToLower(lastKey(it))
	names := addresses(it)
	if len(names) == 0 && it.Role != surface.Denies && !strings.Contains(it.Node.Text, "${{") {
		for _, match := range hostName().FindAllStringSubmatch(it.Node.Text, -1) {
			names = append(names, strings.ToLower(match[1]))
		}
	}
	if strings.HasSuffix(key, "no_proxy") || strings.HasSuffix(key, "noproxy") {
		return nil
	}
	return slices.DeleteFunc(names, func(name string) bool { return isLocal().MatchString(name) && !strings.Contains(key, "proxy") })
}

// allowedHosts reads the lists and tables in which an agent's settings name hosts.
func allowedHosts(it *surface.Item) []string {
	keys := strings.Join(keysOf(it), " ")
	switch isNetwork := strings.Contains(keys, "domains") || strings.Contains(keys, "hosts") || strings.Contains(keys, "network"); {
	case isNetwork && it.Node.Text == "allow" && it.Node.Key != "default":
		return []string{it.Node.Key}
	case isNetwork || strings.Contains(it.Node.Text, "(domain:"):
		return hosts(it)
	case it.Role == surface.Allows:
		return nil
	}
	return addresses(it)
}

// secretKeys are the keys by which CI systems hand secrets to a job, in lower case.
const secretKeys = `from_secret secret secrets secretenv secretkeyref secretref secretname secretmanager secrets-manager
	parameter-store secure id_tokens oidc add_ssh_keys azuresubscription securefile serviceaccount serviceaccountname persistcredentials`

// secretGroupKeys name a group of secrets, but only under the key that each maps to.
var secretGroupKeys = map[string]string{"context": "workflows", "group": "variables", "groups": "environment", "deployment": "step"}

var secretUse = clue.Pattern(`(?i)(?:\$[({]?(?:(?:local)?env:)?|\{env:)([\w.]*(?:token|_pat\b|secret|password|passwd|credentials|(?:api|access|private|deploy|signing|ssh)_?key)\w*)|` +
	`\b(?:credentials\s*\(|credentialsId\s*:|sshagent\s*\([^'"]*)\s*['"]([^'"]+)|\b(ENCRYPTED)\[|\{\{\s*secrets\.([\w-]+)`)

func secrets(it *surface.Item) (names []string) {
	keys := keysOf(it)
	for _, key := range keys {
		if (clue.Among(key, secretKeys) || secretGroupKeys[key] != "" && slices.Contains(keys, secretGroupKeys[key])) && it.Node.Text != "false" {
			return []string{key + ": " + it.Node.Text}
		}
	}
	for _, match := range secretUse().FindAllStringSubmatch(strings.Join(it.Node.Strings(), "\n"), -1) {
		names = append(names, strings.Join(match[1:], ""))
	}
	return names
}

// outsiderMacro matches an outsider's text that a CI system pastes into a script before the shell sees it.
var outsiderMacro = clue.Pattern(`(?i)(?:\$\(|\$\{\{ *variables\[?['.]|<< *|\$\(params\.)` +
	`(Build\.(?:SourceVersionMessage|SourceBranch(?:Name)?)|System\.PullRequest\.SourceBranch|pipeline\.git\.(?:branch|tag)|` +
	`pipeline\.(?:event|trigger_parameters)\.[\w.]*(?:title|message|branch))\b|` +
	// A variable is source only where a shell is told to read it so.
	`\b(?:eval|sh -c) .*?\$\{?(CI_(?:MERGE_REQUEST|COMMIT)_(?:TITLE|DESCRIPTION|MESSAGE|REF_NAME|\w*BRANCH\w*))`)

func pastedText(it *surface.Item) (names []string) {
	if it.Role != surface.Command {
		return nil
	}
	for _, match := range outsiderMacro().FindAllStringSubmatch(it.Node.Text, -1) {
		names = append(names, match[1]+match[2])
	}
	return names
}

// HasStake reports whether a pipeline other than GitHub's, or one of its jobs, names a secret or an environment.
func HasStake(rule string, part *surface.Item) bool {
	if !strings.HasPrefix(rule, "ci/") {
		return false
	}
	has := false
	part.Walk(func(it *surface.Item) {
		has = has || slices.ContainsFunc(givenBy(rule, it), func(g given) bool { return g.kind == surface.Secret || g.kind == surface.Environment })
	})
	return has
}
