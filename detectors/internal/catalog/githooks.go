package catalog

import (
	"path"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

const hookNames = "{applypatch-msg,pre-applypatch,post-applypatch,pre-commit,pre-merge-commit,prepare-commit-msg,commit-msg," +
	"post-commit,pre-rebase,post-checkout,post-merge,pre-push,pre-receive,post-receive,post-update,reference-transaction," +
	"push-to-checkout,pre-auto-gc,post-rewrite,sendemail-validate,fsmonitor-watchman,post-index-change}"

var (
	lefthookRule = rule{
		ID: "git/lefthook", Tool: "Lefthook", When: surface.GitCommand,
		Doc: "Lefthook runs what stands under a hook's name, and loads further config from `extends` and `remotes`. Only output settings are harmless.",
	}
	lintStagedRule = rule{
		ID: "git/lint-staged", Tool: "lint-staged", When: surface.GitCommand,
		Doc: "lint-staged runs each command on the staged files that match its pattern, on every commit.",
	}
	lefthookYAML = &surface.Surface{
		Rule: lefthookRule, Paths: "**/{,.}lefthook{,-local}.{yml,yaml}", Format: tree.YAML, Default: controls,
		Keys: lefthookKeys(surface.SameKind), Dir: inNearestFolder("root"),
	}
	lintStagedKeys = []key{{Match: "$schema", Role: harmless}}
)

// lefthookKeys takes the surface that an extended config is read as.
func lefthookKeys(extended *surface.Surface) []key {
	return []key{
		{Match: "$schema colors output skip_output no_tty min_version */{commands,scripts}/*/fail_text **/jobs/fail_text", Role: harmless},
		{Match: "*/{commands,scripts}", Role: controls},
		{Match: "*/{commands,scripts}/*", Role: controls, Unit: "command"},
		{Match: "**/jobs", Role: controls, Unit: "job"},
		{Match: "*/commands/*/{run,files} **/jobs/{run,files} */files lefthook", Role: command},
		{Match: "rc", Role: loads},
		{Match: "extends", Role: loads, As: extended, Names: func(file string, item *surface.Item) []string {
			return []string{fromOpenedFolder(file, item.Node.Text)}
		}},
		{Match: "source_dir source_dir_local", Role: loads, Names: func(file string, item *surface.Item) []string {
			return []string{path.Join(fromOpenedFolder(file, item.Node.Text), "*/*")}
		}},
	}
}

var gitHooks = []*surface.Surface{
	{
		Rule: rule{
			ID: "git/hook", Tool: "Git", When: surface.GitCommand,
			Doc: "Git, or a hook manager such as Husky, runs these files on commit, checkout, merge or push. Any change " +
				"beyond comments and layout holds, and so does a change to the executable bit.",
		},
		Paths: "**/{.husky,.githooks,.git-hooks,.git_hooks,githooks,git-hooks,git_hooks,.hooks,.lefthook,.lefthook-local}/** " +
			"**/.git/hooks/* **/hooks/" + hookNames + " **/.huskyrc **/.config/husky/init.sh",
		Except: "**/{.gitignore,.gitkeep,.keep,license} **/*.{md,txt,rst,sample} **/{githooks,git-hooks,git_hooks}/**/*.{go,rs,java,ts,tsx}",
		Format: tree.Script, Default: command, Hook: true,
	},
	lefthookYAML,
	{Rule: lefthookRule, Paths: "**/{,.}lefthook{,-local}.{json,jsonc}", Format: tree.JSON, Default: controls, Keys: lefthookKeys(lefthookYAML), Dir: lefthookYAML.Dir},
	{Rule: lefthookRule, Paths: "**/{,.}lefthook{,-local}.toml", Format: tree.TOML, Default: controls, Keys: lefthookKeys(lefthookYAML), Dir: lefthookYAML.Dir},
	{
		Rule: rule{
			ID: "git/pre-commit", Tool: "pre-commit", When: surface.GitCommand,
			Doc: "pre-commit clones each listed repository at its `rev` and runs its hooks on every commit. A new repository, " +
				"ref, hook, argument or file filter holds; a hook's name and description do not.",
		},
		Paths: "**/.pre-commit-config.{yaml,yml}", Format: tree.YAML, Default: controls,
		Keys: []key{
			{Match: "repos/hooks/{name,description,verbose} minimum_pre_commit_version ci/{*_commit_msg,autoupdate_schedule}", Role: harmless},
			{Match: "ci", Role: controls},
			{Match: "repos", Role: controls, Unit: "repository"},
			{Match: "repos/hooks", Role: controls, Unit: "hook"},
			{Match: "repos/hooks/entry", Role: program},
		},
	},
	{Rule: lintStagedRule, Paths: "**/.lintstagedrc{,.yaml,.yml}", Format: tree.YAML, Default: command, Keys: lintStagedKeys},
	{Rule: lintStagedRule, Paths: "**/.lintstagedrc.json", Format: tree.JSON, Default: command, Keys: lintStagedKeys},
	{Rule: lintStagedRule, Paths: "**/{.lintstagedrc,lint-staged.config}.{js,cjs,mjs,ts,cts,mts}", Format: tree.Script, Default: command},
	{Rule: lintStagedRule, Paths: "**/package.json", Format: tree.JSON, Keys: []key{{Match: "{lint,nano}-staged", Role: command}}},
	{Rule: lintStagedRule, Paths: "**/package.{yaml,yml}", Format: tree.YAML, Keys: []key{{Match: "lint-staged", Role: command}}},
	{Rule: hookTableRule, Paths: "**/package.json", Format: tree.JSON, Keys: []key{{Match: "husky/hooks simple-git-hooks gitHooks config/ghooks pre-commit pre-push", Role: command}}},
	{Rule: hookTableRule, Paths: "**/{.huskyrc,{,.}simple-git-hooks,.nano-staged}.json", Format: tree.JSON, Default: command},
	{Rule: hookTableRule, Paths: "**/{.huskyrc,husky.config,{,.}simple-git-hooks}.{js,cjs,mjs}", Format: tree.Script, Default: command},
	{Rule: hookTableRule, Paths: "**/{.huskyrc,.overcommit}.{yml,yaml}", Format: tree.YAML, Default: controls},
	{Rule: hookTableRule, Paths: "**/{prek,.rusty-hook}.toml", Format: tree.TOML, Default: controls},
	{Rule: hookTableRule, Paths: "**/captainhook.json", Format: tree.JSON, Default: controls},
}

var hookTableRule = rule{
	ID: "git/hook-manager", Tool: "Git hook managers", When: surface.GitCommand,
	Doc: "Husky 4, simple-git-hooks, Overcommit, prek, CaptainHook and their like install git hooks from a table of commands.",
}
