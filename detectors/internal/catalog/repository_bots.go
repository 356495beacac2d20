package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	renovateRule = rule{
		ID: "bots/renovate", Tool: "Renovate", When: surface.Schedule,
		Doc: "Renovate runs `postUpgradeTasks`, loads the presets in `extends`, and can approve and merge its own pull requests. " +
			"Those hold, as do install scripts, variables and registries, within package rules too. " +
			"Labels, schedules, grouping, and Renovate's own presets that only choose, pin or describe updates do not.",
	}
	ownersRule = rule{
		ID: "review/codeowners", Tool: "Code owners", When: surface.Review,
		Doc: "These rules say whose review a change needs. The last match wins, so every rule and their order hold. Comments, alignment and the order of one rule's owners do not.",
	}
	mergeBotRule = rule{
		ID: "review/merge-bot", Tool: "Merge bots", When: surface.Review,
		Doc: "Mergify, Kodiak, Bors, Bulldozer, policy-bot and the Settings app approve, merge or protect by these files. " +
			"Conditions, actions and permissions hold. Descriptions, labels and the wording of comments do not.",
	}
)

var repositoryBots = []*surface.Surface{
	{
		Rule: rule{
			ID: "bots/dependabot", Tool: "Dependabot", When: surface.Schedule,
			Doc: "Dependabot sends credentials to the listed `registries`, and `insecure-external-code-execution` lets a manifest run code that can read them. " +
				"Schedules, groups, labels and ignored versions do not hold.",
		},
		Paths: ".github/dependabot.{yml,yaml}", Format: tree.YAML,
		Keys: []key{
			{Match: "registries/*", Role: controls, Unit: "registry"},
			{Match: "updates/registries", Role: allows},
			{Match: "updates/insecure-external-code-execution", Role: controls, Narrows: switchedTo("deny")},
		},
	},
	renovate("{,.github/,.gitlab/}renovate.{json,jsonc,json5} .renovaterc{,.json,.jsonc,.json5}", tree.JSON5, "**"),
	renovate("package.json", tree.JSON, "renovate/**"),
	{Rule: ownersRule, Paths: "{,.github/,docs/}codeowners", Format: tree.Lines, Default: controls, Prepare: spellOutOwners, Refine: describeOwners},
	{Rule: ownersRule, Paths: "{.gitlab,.gitea,.forgejo,.bitbucket}/codeowners", Format: tree.Lines, Default: controls, Refine: describeOwners},
	{
		Rule: mergeBotRule, Paths: "{.mergify,.mergify/config,.github/mergify,.policy,.bulldozer}.{yml,yaml}", Format: tree.YAML, Default: controls,
		Keys: []key{
			{Match: "pull_request_rules/name {pull_request_rules,merge_protections,approval_rules}/description", Role: harmless},
			// A comment can be a command to another bot, so only its wording is let off.
			{Match: "pull_request_rules/actions/comment/message", Role: harmless, If: func(it *surface.Item) bool { return !strings.ContainsAny(it.Node.Text, "/@") }},
			{Match: "pull_request_rules queue_rules approval_rules merge_protections", Role: controls, Unit: "rule"},
		},
	},
	{Rule: mergeBotRule, Paths: "{,.github/}{.kodiak,bors}.toml", Format: tree.TOML, Default: controls},
	{
		Rule: mergeBotRule, Paths: ".github/settings.{yml,yaml}", Format: tree.YAML,
		Keys: []key{{Match: "_extends branches rulesets collaborators teams environments repository/{private,visibility,default_branch,allow_auto_merge}", Role: controls}},
	},
}

// renovate declares Renovate's options, which may stand at any depth below under.
func renovate(paths string, format *tree.Format, under string) *surface.Surface {
	s := &surface.Surface{Rule: renovateRule, Paths: paths, Format: format, Dir: pipelineDir}
	preset := s
	if format != tree.JSON5 {
		preset = renovate("", tree.JSON5, "**")
	}
	s.Keys = []key{
		{Match: under + "/postUpgradeTasks/commands", Role: command},
		{Match: under + "/extends", Role: harmless, If: isClericalPreset},
		{Match: under + "/packageRules", Role: harmless, Narrows: addsOnlyRestraint},
		{Match: under + "/extends", Role: loads, Set: true, As: preset, Names: renovatePresets, Ignores: changesPlainPresets},
		{Match: under + "/{automerge,autoApprove}", Role: controls, Narrows: isTurnedOff},
		{Match: under + "/ignoreScripts", Role: controls, Narrows: switchedTo("true")},
		{Match: under + "/{postUpgradeTasks,env,customEnvVariables,automergeType,ignoreTests,ignorePresets,hostRules,npmrc,npmrcMerge,npmToken,encrypted," +
			"registryUrls,defaultRegistryUrls,registryAliases,registryUrlTemplate,defaultRegistryUrlTemplate}", Role: controls},
		{Match: under + "/packageRules/{match*,exclude*}", Role: controls, Set: true, If: selectsForActingRule},
	}
	return s
}

// isClericalPreset reports whether a preset is one of Renovate's own that only schedule, group or label.
func isClericalPreset(it *surface.Item) bool {
	return slices.ContainsFunc(strings.Fields("schedule: group: monorepo: :label :timezone :semantic :dependencyDashboard :prHourlyLimit :prConcurrentLimit"),
		func(prefix string) bool { return strings.HasPrefix(it.Node.Text, prefix) })
}

// plainPreset matches Renovate's own presets that only choose, pin or describe updates.
var plainPreset = clue.Pattern(`^(config:(base|recommended|best-practices|js-app|js-lib|semverAllMonthly|semverAllWeekly)|` +
	`(helpers:(pin|disable)|docker:(pin|disable|enable)|mergeConfidence:|abandonments:|workarounds:)[\w-]*|` +
	`(default)?:(pin|maintainLockFiles|separate|combine|rebase|assign|reviewer|prConcurrent|prHourly|prImmediately|prNotPending|noUnscheduled)\w*(\([^()]*\))?|` +
	`(default)?:(preserveSemverRanges|widenPeerDependencies|updateNotScheduled|configMigration|gitSignOff|ignoreUnstable|ignoreModulesAndTests|` +
	`approveMajorUpdates|enableVulnerabilityAlerts|disable(DependencyDashboard|RateLimiting|MajorUpdates|DevDependencies|PeerDependencies)))$`)

// changesPlainPresets leaves such presets in the tree, where they enter the ids of what encloses them.
func changesPlainPresets(c *surface.Change) bool {
	presets := slices.Concat(c.Old.Value().Strings(), c.New.Value().Strings())
	return len(presets) > 0 && !slices.ContainsFunc(presets, func(name string) bool { return !plainPreset().MatchString(name) })
}

// addsOnlyRestraint reports whether all that a new package rule does is turn automerge off.
func addsOnlyRestraint(c *surface.Change) bool {
	return c.Old == nil && !slices.ContainsFunc(c.New.Kids, func(option *surface.Item) bool {
		return option.Node.Key != "automerge" || option.Node.Text != "false"
	})
}

// selectsForActingRule reports whether a package rule's matcher decides what is merged unread, run or fetched elsewhere.
func selectsForActingRule(it *surface.Item) bool {
	rule := it.Parent.Node
	return rule.Value("automerge") == "true" || rule.Value("autoApprove") == "true" || rule.Value("ignoreScripts") == "false" ||
		rule.Get("postUpgradeTasks") != nil || rule.Get("registryUrls") != nil
}

// renovatePresets returns the files that "local>owner/name//path/preset" or "github>owner/name:preset"
// may mean, were that this repository.
func renovatePresets(_ string, it *surface.Item) []string {
	_, preset, hosted := strings.Cut(it.Node.Text, ">")
	preset, _, _ = strings.Cut(preset, "#")
	_, name, named := strings.Cut(strings.Replace(preset, ":", "//", 1), "//")
	if !hosted || !named {
		return nil
	}
	return []string{name, name + ".json", name + ".json5"}
}

// spellOutOwners drops the comment at the end of a rule and sorts its owners.
func spellOutOwners(root *tree.Node) *tree.Node {
	rules := &tree.Node{Kind: tree.List, Line: root.Line}
	for _, line := range root.Kids {
		words := strings.Split(line.Text, " ")
		if !strings.Contains(line.Text, `\`) {
			if comment := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "#") }); comment > 0 {
				words = words[:comment]
			}
			slices.Sort(words[1:])
		}
		rules.Kids = append(rules.Kids, &tree.Node{Kind: tree.String, Line: line.Line, Text: strings.Join(words, " ")})
	}
	return rules
}

func describeOwners(c *surface.Change) {
	if c.Item().Node.Kind != tree.String {
		return
	}
	verb := " now applies"
	if c.New == nil {
		verb = " no longer applies"
	}
	c.Action = "the rule " + surface.Quote(c.Item().Node.Text) + verb
}
