package catalog

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// agentSettings declares a file in which every key holds unless own or the shared keys say otherwise.
func agentSettings(r rule, format *tree.Format, paths string, own ...key) *surface.Surface {
	return &surface.Surface{
		Rule: r, Paths: paths, Format: format, Default: controls, Keys: slices.Concat(own, agentKeys),
		WhenOf: agentOccasion, Dir: agentDirs,
	}
}

const agentServers = "{*mcpServers,mcp_servers,servers,mcp/servers}"

// agentKeys are the words that the settings of most agents share. Maps here are often keyed by
// names of the author's choosing, so a harmless key is harmless only with a single value.
var agentKeys = []key{
	{Match: "**/{command,cmd}", Role: program, If: isAgentProgram},
	{Match: "**/{command,cmd,bash,powershell} hooks/**/{windows,linux,osx}", Role: command, If: isAgentValue},
	{Match: "env/{ANTHROPIC_*MODEL,CLAUDE_CODE_SUBAGENT_MODEL}", Role: notice, If: isAgentWord},
	{Match: "**/env/{BASH_ENV,ENV} **/envFile", Role: loads, If: isAgentValue},
	{Match: "**/{env,environment,*headers}/* shell_environment_policy/set/*", Role: controls, If: isAgentValue},

	{Match: agentServers + "/*/{description,*timeout,*timeout_sec,*timeout_ms,icon,gallery}", Role: harmless, If: isAgentValue},
	{Match: agentServers + "/*/type", Role: harmless, If: isImpliedTransport},
	{Match: agentServers + "/*/{alwaysAllow,autoApprove}", Role: allows, If: isList},
	{Match: agentServers + "/*/{disabledTools,disabled_tools,excludeTools}", Role: denies, If: isList},
	{Match: agentServers + "/*/{includeTools,enabled_tools}", Role: controls, Set: true, Whole: true, Narrows: restrictsFurther, If: isList},
	{Match: agentServers + "/*/{trust,autoApprove}", Role: controls, Narrows: ladder("false - true"), If: isAgentValue},
	{Match: agentServers + "/*/args", Role: controls, If: isList},
	{Match: agentServers + "/*", Role: controls, Unit: "MCP server", If: isMap},

	{Match: "hooks/{,*/,*/hooks/}{name,description,comment,statusMessage,show_output}", Role: harmless, If: isHookCaption},
	{Match: "hooks/**/timeout*", Role: controls, Narrows: waitsLonger, If: isAgentValue},

	{Match: "permissions/{allow,allowed_tools,additionalDirectories} allowedTools commandAllowlist", Role: allows, Narrows: isCoveredRule},
	{Match: "permissions/{deny,ask} disallowedTools commandDenylist", Role: denies, Narrows: isCoveredRule},
	{Match: "permissions/defaultMode", Role: controls, Narrows: ladder("plan default - acceptEdits auto bypassPermissions")},
	{Match: "sandbox/network/allowedDomains", Role: allows, Narrows: isCoveredHost},
	{Match: "sandbox/network/deniedDomains", Role: denies, Narrows: isCoveredHost},

	{Match: "$schema $comment _comment version", Role: harmless, If: isAgentValue},
	{Match: "{,profiles/*/,agent/*/,agents/*/,mode/*/,command/*/}{*model,model/name,*effort*,temperature}", Role: notice, If: isAgentWord},
	{Match: "{,*/}{show*,hide*,*theme,*color,*colors,*font*,language,locale,*spinner*,vim*,verbose}", Role: harmless, If: isAgentCosmetic},
	{Match: "**", Role: command, If: isCommand},
	// A group of settings with nothing in it is the same as none. A key for each level has its members told one by one.
	{Match: "*", Role: controls, If: isAgentGroup},
	{Match: "*/* */*/{env,headers}", Role: controls, If: isAgentGroup},
}

// isAgentValue matches a single value under its own key.
func isAgentValue(it *surface.Item) bool {
	return it.Node.Key != "" && (it.Node.Kind == tree.String || it.Node.Kind == tree.Literal)
}

// isAgentWord matches a value that can be neither a sentence, an address nor a substitution.
func isAgentWord(it *surface.Item) bool {
	return isAgentValue(it) && !strings.ContainsAny(it.Node.Text, " \t\n{$") && !strings.Contains(it.Node.Text, "://")
}

func isAgentGroup(it *surface.Item) bool {
	return it.Node.Key != "" && it.Role == controls && (it.Node.Kind == tree.Map || isList(it))
}

func isAgentProgram(it *surface.Item) bool {
	return isList(it) || isAgentValue(it) && it.Parent.Get("args") != nil
}

// isImpliedTransport matches a type that a server's command already implies.
func isImpliedTransport(it *surface.Item) bool {
	return it.Node.Text == "stdio" && it.Parent.Get("command") != nil && it.Parent.Get("url") == nil
}

// isHookCaption leaves out a name by which the file switches a hook off.
func isHookCaption(it *surface.Item) bool {
	root := it.Root()
	return isAgentValue(it) && (it.Node.Key != "name" || root.Get("hooksConfig", "disabled") == nil && root.Get("hooks", "disabled") == nil)
}

// Under these keys a name that sounds cosmetic may be a grant, or the author's name for something that runs.
var agentActingWords = strings.Fields("allow approv command confirm enabled hook mcp permission plugin prompt sandbox secret security server tool trust warn")

func isAgentCosmetic(it *surface.Item) bool {
	keys := strings.ToLower(strings.Join(it.Keys(), " "))
	return isAgentWord(it) && !strings.Contains(it.Node.Text, "/") &&
		!slices.ContainsFunc(agentActingWords, func(word string) bool { return strings.Contains(keys, word) })
}

// toolEventWords are in the names of the hook events that come with the use of a tool, in any agent's spelling.
var toolEventWords = strings.Fields("tool permission shell mcp command read write edit")

func hookOccasion(event string) surface.When {
	switch event = strings.ToLower(event); {
	case strings.HasSuffix(event, "start"):
		return surface.AgentStart
	case slices.ContainsFunc(toolEventWords, func(word string) bool { return strings.Contains(event, word) }):
		return surface.AgentTool
	}
	return surface.AgentWork
}

func agentOccasion(it *surface.Item) surface.When {
	keys := append(it.Keys(), "", "")
	switch top := keys[0]; {
	case top == "hooks":
		return hookOccasion(keys[1])
	case strings.HasPrefix(top, "permission"), strings.HasPrefix(top, "sandbox"), it.Role == allows, it.Role == denies:
		return surface.AgentTool
	}
	return ""
}
