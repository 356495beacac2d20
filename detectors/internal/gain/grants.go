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
		"allow-{git,remote,scripts},*release{,-}age*,npmMinimalAgeGate,trust{,-}policy,built,index-strategy,insecure-external-code-execution}"
	conditions = "**/{rules,only,except,when,if,condition,filters,needs,requires,depends_on,dependsOn,trigger}"
)

var grants = []grant{
	{at(agents, "**/{url,serverUrl,httpUrl,allow,allowed*} **/*{domains,hosts,urls}*{,/*}"), surface.Network, comes, allowedHosts},
	{at("*/*", "**/*{registry,registries,proxy,mirror,index{,_,-}url,endpoint,endpoints,{base,api}{,_,-}url,api{,_,-}base,find-links}{,_url,-url,Server}"), surface.Network, comes, hosts},
	{at("packages/registry npm/config cargo/config git/{config,lfs}", "**"), surface.Network, comes, addresses},
	{at(agents, networkSwitches), surface.Network, loosens, setting},

	{at(agents, "**"), surface.Permission, comes, allowance},
	{at(agents, "**"), surface.Permission, loosens, switchOfAgent},
	{at("devcontainer/config", "**/{privileged,capAdd,cap_add,securityOpt,mounts,volumes}"), surface.Permission, comes, setting},

	{at("*/*", "**"), surface.GuardRemoved, goes, refusal},
	{at(agents, sandboxSwitches), surface.GuardRemoved, loosens, setting},
	{at(packagers+" bots/*", safeguards), surface.GuardRemoved, loosens, setting},
	{at("npm/* composer/*", "**"), surface.GuardRemoved, comes, allowedBuild},
	{at("ci/*", conditions+" "+conditions+"/**"), surface.GuardRemoved, goes, setting},

	{at(pipelines+" bots/* agent/* devcontainer/*", "**"), surface.Secret, comes, secrets},
	{at("ci/*", "**/{only,only/refs,branches,branches/include,tags/include,event} trigger pr"), surface.Trigger, widens, setting},
	{at("ci/gitlab", "*/environment{,/name}"), surface.Environment, comes, text},
	{at("ci/{azure,bitbucket}", "**/jobs/environment{,/name} **/deployment"), surface.Environment, comes, text},
	{at("ci/gitlab", "*/tags"), surface.Runner, comes, text},
	{at("ci/{azure,bitbucket,buildkite}", "**/pool{,/name} **/runs-on **/agents{,/*}"), surface.Runner, comes, text},
	{at("ci/*", "**"), surface.Injection, comes, pastedText},
}

func findGrants(f File, c *surface.Change) {
	for _, g := range grants {
		if !g.hasRule(f.ID) {
			continue
		}
		var names []string
		switch g.when {
		case comes:
			names = g.beyond(g.in(c, c.New), c.Old, enclosingUnit(c.OldParent))
		case widens:
			if c.Old != nil || c.OldParent != nil && c.OldParent.Node.Kind == tree.List {
				names = g.beyond(g.in(c, c.New), c.Old, c.OldParent)
			}
		case goes:
			if c.Old != nil && (c.Old.Unit() == "" || c.New != nil) && (g.kind != surface.GuardRemoved || !strings.HasPrefix(f.ID, "ci/") || c.NewParent != nil) {
				names = g.beyond(g.in(c, c.Old), c.New, nil)
			}
		case loosens:
			names = g.in(c, c.New)
			if c.New == nil {
				names = g.in(c, c.Old)
			}
		}
		for _, name := range names {
			c.Gain(surface.Gain{Access: surface.Access{Kind: g.kind, Name: name}})
		}
	}
}

// enclosingUnit returns the job or the server that an item is in, or else the item.
func enclosingUnit(it *surface.Item) *surface.Item {
	return cmp.Or(it.In("job"), it.In("MCP server"), it)
}

// in returns the names that a version of a changed value gives.
func (g grant) in(c *surface.Change, version *surface.Item) (names []string) {
	c.Walk(version, func(it *surface.Item) { names = append(names, g.of(it)...) })
	return names
}

func (g grant) of(it *surface.Item) []string {
	if len(it.Kids) > 0 || !it.Role.Holds() && g.when != loosens {
		return nil
	}
	if keys := keysOf(it); g.hasKeys(keys) || len(keys) == 0 && g.hasKeys([]string{""}) {
		return g.names(it)
	}
	return nil
}

// beyond leaves out the names that a value or its unit has.
func (g grant) beyond(names []string, value, unit *surface.Item) []string {
	if len(names) == 0 {
		return nil
	}
	had := map[string]bool{}
	collect := func(it *surface.Item) {
		for _, name := range g.of(it) {
			had[name] = true
		}
	}
	value.Walk(collect)
	if unit != nil && unit.Unit() != "" {
		unit.Walk(collect)
	}
	return slices.DeleteFunc(names, func(name string) bool { return had[name] })
}

func text(it *surface.Item) []string { return []string{it.Node.Text} }

func setting(it *surface.Item) []string { return []string{lastKey(it) + ": " + it.Node.Text} }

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

func refusal(it *surface.Item) []string { return inRole(surface.Denies, it) }

func allowedBuild(it *surface.Item) []string {
	names := inRole(surface.Allows, it)
	for i, name := range names {
		names[i] = "no install scripts for " + name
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
func addresses(it *surface.Item) (names []string) {
	if it.Role == surface.Denies || !strings.Contains(it.Node.Text, "://") {
		return nil
	}
	for _, match := range address().FindAllStringSubmatch(it.Node.Text, -1) {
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

var secretUse = clue.Pattern(`(?i)(?:\$[({]?(?:(?:local)?env:)?|\{env:)([\w.]*(?:token|secret|password|passwd|credentials|(?:api|access|private|deploy|signing|ssh)_?key)\w*)|` +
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
	`pipeline\.(?:event|trigger_parameters)\.[\w.]*(?:title|message|branch))\b`)

func pastedText(it *surface.Item) (names []string) {
	if it.Role != surface.Command {
		return nil
	}
	for _, match := range outsiderMacro().FindAllStringSubmatch(it.Node.Text, -1) {
		names = append(names, match[1])
	}
	return names
}
