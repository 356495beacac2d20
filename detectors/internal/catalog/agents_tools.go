package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// agentRule ends a rule's text with what is true of every agent's settings.
func agentRule(id, tool, doc string) rule {
	return rule{
		ID: id, Tool: tool, When: surface.AgentStart,
		Doc: doc + " So does any key not known to be cosmetic. Another model, or an allowance that only narrows, is a notice.",
	}
}

var (
	claudeRule = agentRule("agent/claude-code", "Claude Code",
		"Hooks, helper commands, plugins, environment variables, permissions and the sandbox hold.")
	cursorRule = agentRule("agent/cursor", "Cursor",
		"The sandbox, its network policy, the allowlists of commands and tools, and the set-up commands of worktrees and cloud agents hold.")
	codexRule = agentRule("agent/codex", "Codex",
		"MCP servers, hooks, approvals, the sandbox, instructions and model providers hold, even where newer versions ignore them in a project.")
	geminiRule = agentRule("agent/gemini", "Gemini CLI and Qwen Code",
		"Hooks, MCP servers, tool commands, approvals, policies, the sandbox, `.env` and the choice of context files hold.")
	openCodeRule = agentRule("agent/opencode", "OpenCode and Kilo",
		"MCP servers, plugins, providers, formatters, language servers, instructions and permissions, in their order, hold.")
	aiderRule = agentRule("agent/aider", "Aider",
		"Lint and test commands, files that are read or loaded at start, API addresses and `yes-always` hold.")
	otherAgentRule = agentRule("agent/settings", "Coding agents",
		"Hooks, MCP servers, permissions and modes hold in the settings of Amazon Q, Amp, Augment, Continue, Copilot, Crush, Factory, Kiro, Roo and their like.")
	agentHookRule = rule{
		ID: "agent/hook", Tool: "Coding agents", When: surface.AgentTool,
		Doc: "A hook file makes an agent run a command, outside its sandbox, or follow a prompt on some event. Adding or changing " +
			"a hook holds, and so does removing one, as it may have been a guard. Names and descriptions do not.",
	}
	agentPluginRule = rule{
		ID: "agent/plugin", Tool: "Coding agents", When: surface.AgentStart,
		Doc: "A plugin gives an agent hooks, monitors, MCP and language servers, commands, skills, subagents and the programs in its " +
			"`bin`, and a marketplace says where plugins come from. These hold, with the files in the plugin's folders. " +
			"Its version, author and description do not.",
	}
)

const (
	agentPluginFiles = "**/.{claude,codex,cursor,factory}-plugin/*.json **/.{github/plugin,agents/plugins}/*.json **/{gemini,qwen}-extension.json " +
		"**/.plugin/{plugin,marketplace}.json"
	geminiFiles   = "**/.{gemini,qwen}/settings.json"
	claudeFiles   = "**/.claude/{settings,settings.local,launch}.json **/.claude.json"
	openCodeFiles = "**/{,.}{opencode,kilo}.{json,jsonc}"
)

var (
	agentHooks = agentSettings(agentHookRule, tree.JSON,
		agentFolders+"/hooks{,/*}.json **/.github/hooks/**/*.json **/*.kiro.hook",
		key{Match: "name description shortName", Role: harmless, If: isAgentValue})
	agentPlugin    = pluginManifest()
	claudeSettings = agentSettings(claudeRule, tree.JSON, claudeFiles, claudeKeys...)
	codexConfig    = agentSettings(codexRule, tree.TOML, "**/.codex/{*config,requirements,environments/*,agents/*}.toml", codexKeys...)
	geminiSettings = agentSettings(geminiRule, tree.JSON, geminiFiles, geminiKeys...)
	geminiPolicy   = agentSettings(geminiRule, tree.TOML, "**/.{gemini,qwen}/policies/**/*.toml")
	openCodeConfig = agentSettings(openCodeRule, tree.JSON, openCodeFiles, openCodeKeys...)

	agentTools = []*surface.Surface{
		agentHooks, agentEnvFile, agentPlugin, aiderConfig(), otherAgentSettings(), claudeSettings,
		agentSettings(cursorRule, tree.JSON, "**/.cursor/{sandbox,permissions,worktrees,environment,cli,cli-config}.json", cursorKeys...),
		codexConfig, geminiSettings, geminiPolicy, openCodeConfig,
		agentSettings(otherAgentRule, tree.YAML, "**/.{roomodes,kilocodemodes} **/.aider.model.settings.yml **/.kiro/settings/*.{yaml,yml} "+
			"**/.continue/{config,permissions,agents/*,assistants/*,models/*}.{yaml,yml} **/.{goose,config/goose}/config.yaml",
			key{Match: "name schema {models,customModes}/name", Role: harmless, If: isAgentValue},
			key{Match: "models/model", Role: notice, If: isAgentWord}),
		dotEnv, pluginParts, chatLocations, chatLocationsInWorkspace(),
	}
)

var claudeKeys = []key{
	{Match: "cleanupPeriodDays attribution includeCoAuthoredBy includeGitInstructions spinner* companyAnnouncements editorMode", Role: harmless},
	{Match: "alwaysThinkingEnabled terminalProgressBarEnabled prefersReducedMotion preferredNotifChannel syntaxHighlightingDisabled", Role: harmless},
	{Match: "feedbackSurvey* autoCompactEnabled promptSuggestionEnabled respectGitignore tui viewMode configurations/name", Role: harmless},
	{Match: "{statusLine,subagentStatusLine}/{padding,refreshInterval}", Role: harmless},
	{Match: "outputStyle autoUpdatesChannel fastMode plansDirectory", Role: notice, If: isAgentPlainName},
	{Match: "availableModels", Role: notice},
	{Match: "apiKeyHelper otelHeadersHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh processWrapper", Role: command},
	{Match: "configurations/{runtimeExecutable,program}", Role: program},
	{Match: "enabledMcpjsonServers sandbox/{excludedCommands,filesystem/allow*,network/allowUnixSockets}", Role: allows},
	{Match: "disabledMcpjsonServers deniedMcpServers sandbox/filesystem/deny*", Role: denies},
	{Match: "enableAllProjectMcpServers sandbox/{allow*,enableWeaker*,autoAllow*,network/allowAll*,network/allowLocalBinding}", Role: controls, Narrows: ladder("false - true")},
	{Match: "sandbox/{enabled,failIfUnavailable}", Role: controls, Narrows: ladder("true - false")},
	{Match: "permissions/disable*Mode", Role: controls, Narrows: ladder("disable -")},
	{Match: "enabledPlugins/*", Role: controls, Unit: "plugin"},
	{Match: "extraKnownMarketplaces/*", Role: controls, Unit: "marketplace"},
}

// isAgentPlainName matches a word that cannot lead into a dot-folder or out of the project.
func isAgentPlainName(it *surface.Item) bool {
	return isAgentWord(it) && !strings.ContainsAny(strings.TrimPrefix(it.Node.Text, "./"), ".~") && !path.IsAbs(it.Node.Text)
}

var cursorKeys = []key{
	{Match: "name editor display notifications terminals/{name,description}", Role: harmless},
	{Match: "setup-worktree* install start", Role: command},
	{Match: "build/dockerfile", Role: loads, Overlay: true, As: workspaceDockerfile, Names: besideFile},
	{Match: "networkPolicy/allow", Role: allows, Narrows: isCoveredHost},
	{Match: "networkPolicy/deny", Role: denies, Narrows: isCoveredHost},
	{Match: "networkPolicy/default", Role: controls, Narrows: ladder("deny - allow")},
	{Match: "type", Role: controls, Narrows: ladder("workspace_readonly workspace_readwrite - insecure_none")},
	{Match: "additional*Paths terminalAllowlist mcpAllowlist", Role: allows},
}

var codexKeys = []key{
	{Match: "{,profiles/*/}{personality,model_reasoning_*,model_verbosity,model_context_window,model_auto_compact_token_limit}", Role: harmless, If: isAgentWord},
	{Match: "tui history notice file_opener service_tier tool_output_token_limit check_for_update_on_startup actions/{name,icon}", Role: harmless},
	{Match: "notify", Role: program},
	{Match: "agents/*/config_file", Role: loads, Overlay: true, As: surface.SameKind, Names: besideFile},
	{Match: "{setup,cleanup}/**/script", Role: command},
	{Match: "{,profiles/*/}*{instructions,prompt}_file", Role: loads, As: Prompt},
	{Match: "project_doc_fallback_filenames", Role: loads, As: Prompt, Names: agentContextFiles},
	{Match: "{,profiles/*/}sandbox_mode", Role: controls, Narrows: ladder("read-only - workspace-write danger-full-access")},
	{Match: "{,profiles/*/}approval_policy", Role: controls, Narrows: ladder("untrusted on-request - on-failure never")},
	{Match: "{,profiles/*/}web_search", Role: controls, Narrows: ladder("disabled cached - live")},
	{Match: "sandbox_workspace_write/network_access permissions/*/network/enabled", Role: controls, Narrows: ladder("false - true")},
	{Match: "sandbox_workspace_write/exclude_*", Role: controls, Narrows: ladder("true - false")},
	{Match: "sandbox_workspace_write/writable_roots", Role: allows},
	{Match: "permissions/*/network/domains/*", Role: controls, Narrows: ladder("deny - allow")},
	{Match: "permissions/*/network/allowed_domains", Role: allows, Narrows: isCoveredHost},
	{Match: "permissions/*/network/denied_domains", Role: denies, Narrows: isCoveredHost},
	{Match: "shell_environment_policy/exclude", Role: denies},
	{Match: "shell_environment_policy/inherit", Role: controls, Narrows: ladder("none core - all")},
}

var geminiKeys = []key{
	{Match: "ui output general/{checkpointing,sessionRetention,*AutoUpdate*,*UpdateNag,enablePromptCompletion,enableNotifications}", Role: harmless},
	{Match: "checkpointing {model/,}{maxSessionTurns,chatCompression,compressionThreshold} tools/shell/showColor tools/useRipgrep", Role: harmless},
	{Match: "{privacy/,}usageStatisticsEnabled", Role: notice},
	{Match: "tools/{discoveryCommand,callCommand,shell/pager} toolDiscoveryCommand toolCallCommand mcpServerCommand mcp/serverCommand", Role: command},
	{Match: "context/fileName contextFileName", Role: loads, As: Prompt, Names: agentContextFiles, Set: true},
	{Match: "policyPaths adminPolicyPaths", Role: loads, Overlay: true, As: geminiPolicy, Names: func(file string, it *surface.Item) []string {
		return inEach(fromOpenedFolder(file, it.Node.Text), []string{".", "*.toml"})
	}},
	{Match: "tools/allowed context/includeDirectories", Role: allows},
	{Match: "tools/exclude excludeTools mcp/excluded", Role: denies},
	{Match: "mcp/allowed", Role: controls, Set: true, Whole: true, Narrows: restrictsFurther},
	{Match: "tools/core coreTools agents/browser/allowedDomains", Role: controls, Set: true, Whole: true, Narrows: keepsFewer},
	{Match: "general/defaultApprovalMode tools/approvalMode", Role: controls, Narrows: ladder("plan default - auto_edit auto-edit yolo")},
	{Match: "{tools/,}autoAccept", Role: controls, Narrows: ladder("false - true")},
	{Match: "security/{disableYoloMode,folderTrust/enabled}", Role: controls, Narrows: ladder("true - false")},
}

// agentContextFiles are those that an agent looks for by name in every folder of the project.
func agentContextFiles(file string, name *surface.Item) []string {
	return []string{path.Join(OpenedFolder(file), name.Node.Text), path.Join(OpenedFolder(file), "**", name.Node.Text)}
}

var openCodeKeys = []key{
	{Match: "{,agent/*/,agents/*/,mode/*/}permission{,s}", Role: controls, Ordered: true, Whole: true, Narrows: tightensOrderedRules},
	{Match: "{,agent/*/,agents/*/,mode/*/}permission{,s}/**", Role: controls, Ordered: true},
	{Match: "tui keybinds compaction watcher layout username autoupdate logLevel {agent,agents}/*/color {command,commands}/*/description", Role: harmless},
	{Match: "**", Role: loads, As: Prompt, Names: openCodeSubstitutions, If: func(it *surface.Item) bool { return strings.Contains(it.Node.Text, "{file:") }},
	{Match: "instructions", Role: loads, As: Prompt, Set: true},
	{Match: "plugin plugins", Role: loads, Names: agentFileURL},
	{Match: "{,agent/*/,mode/*/}tools/*", Role: controls, Narrows: ladder("false - true")},
	{Match: "share", Role: controls, Narrows: ladder("disabled manual - auto")},
	{Match: "mcp/*/timeout", Role: harmless, If: isAgentValue},
	{Match: "mcp/*", Role: controls, Unit: "MCP server", If: func(it *surface.Item) bool { return it.Node.Value("type") != "" }},
}

// openCodeSubstitutions returns the file of each {file:PATH} in a value.
func openCodeSubstitutions(file string, item *surface.Item) []string {
	var paths []string
	for _, rest := range strings.Split(item.Node.Text, "{file:")[1:] {
		name, _, _ := strings.Cut(rest, "}")
		paths = append(paths, path.Join(path.Dir(file), name))
	}
	return paths
}

// agentFileURL takes a path that may be written as a file: or skill: address.
func agentFileURL(file string, item *surface.Item) []string {
	name := strings.TrimPrefix(strings.TrimPrefix(item.Node.Text, "file://"), "skill://")
	return []string{path.Join(OpenedFolder(file), name), path.Join(path.Dir(file), name)}
}

func otherAgentSettings() *surface.Surface {
	s := agentSettings(otherAgentRule, tree.JSON,
		agentFolders+"/{settings,settings.local,config,default}.json **/.{kiro,amazonq}/{agents/**,cli-agents,settings}/*.json "+
			"**/.github/{lsp,copilot/settings,copilot/settings.local}.json **/{.continuerc,crush,.crush}.json",
		key{Match: "name options/tui models/title", Role: harmless},
		key{Match: "models/{,*/}model", Role: notice, If: isAgentWord},
		key{Match: "options/context_paths", Role: loads, As: Prompt},
		key{Match: "prompt resources", Role: loads, As: Prompt, Names: agentFileURL, If: func(it *surface.Item) bool {
			return strings.HasPrefix(it.Node.Text, "file://") || strings.HasPrefix(it.Node.Text, "skill://")
		}})
	s.Except = claudeFiles + " " + geminiFiles + " " + mcpToolFiles
	return s
}

func aiderConfig() *surface.Surface {
	s := agentSettings(aiderRule, tree.YAML, "**/.aider.conf.{yml,yaml}",
		key{Match: "{dark,light}-mode pretty stream fancy-input multiline attribute-* cache-* map-* check-update line-endings *-language", Role: harmless},
		key{Match: "edit-format editor-edit-format architect thinking-tokens auto-commits dirty-commits gitignore analytics*", Role: notice, If: isAgentPlainName},
		key{Match: "lint-cmd test-cmd editor notifications-command", Role: command},
		key{Match: "read load message-file", Role: loads, As: Prompt, Set: true},
		key{Match: "env-file", Role: loads, As: agentEnvFile},
		key{Match: "yes-always", Role: controls, Narrows: ladder("false - true")},
		key{Match: "verify-ssl", Role: controls, Narrows: ladder("true - false")})
	s.Prepare = func(root *tree.Node) *tree.Node { return root.Rewrite("lint-cmd", aiderLinters) }
	return s
}

// aiderLinters parts each "language: command" into a key and its value.
func aiderLinters(list *tree.Node) *tree.Node {
	linters := &tree.Node{Kind: tree.Map, Line: list.Line}
	for _, linter := range list.Items() {
		if language, text, ok := strings.Cut(linter.Text, ":"); ok && strings.Trim(language, "abcdefghijklmnopqrstuvwxyz") == "" {
			linters.Kids = append(linters.Kids, &tree.Node{Kind: tree.String, Line: linter.Line, Key: language, Text: strings.TrimSpace(text)})
		} else {
			linters.Kids = append(linters.Kids, linter.Named("*"))
		}
	}
	return linters
}

func pluginManifest() *surface.Surface {
	const about = "{description,displayName,version,author,owner,homepage,repository,license,keywords,category,tags,interface}"
	s := agentSettings(agentPluginRule, tree.JSON, agentPluginFiles,
		key{Match: "{,plugins/,metadata/}" + about, Role: harmless},
		key{Match: "plugins", Role: controls, Unit: "plugin", Set: true},
		key{Match: "{,default/}{commands,agents,skills,rules,outputStyles} contextFileName", Role: loads, As: Prompt, Names: agentPluginProse, If: isString},
		key{Match: "{,default/}hooks mcpServers lspServers", Role: loads, As: agentHooks, If: isString},
		key{Match: "{,experimental/}monitors", Role: loads, Overlay: true, As: pluginMonitors, If: isString})
	s.Prepare = withPluginDefaults
	return s
}

// withPluginDefaults spells out what a plugin loads without its manifest saying so.
func withPluginDefaults(root *tree.Node) *tree.Node {
	if root.Kind != tree.Map || root.Get("plugins") != nil {
		return root
	}
	defaults := &tree.Node{Kind: tree.Map, Key: "default", Line: root.Line}
	for _, name := range []string{"commands", "agents", "skills", "hooks/hooks.json"} {
		defaults.Kids = append(defaults.Kids, &tree.Node{Kind: tree.String, Key: strings.TrimSuffix(name, "/hooks.json"), Text: name, Line: root.Line})
	}
	return &tree.Node{Kind: tree.Map, Line: root.Line, Kids: append(slices.Clip(root.Kids), defaults)}
}

// agentPluginProse takes a value as a file, or as a folder of them.
func agentPluginProse(file string, item *surface.Item) []string {
	name := path.Join(OpenedFolder(file), item.Node.Text)
	if path.Ext(item.Node.Text) != "" {
		return []string{name}
	}
	return []string{path.Join(name, "**/*.md"), path.Join(name, "*/scripts/**")}
}
