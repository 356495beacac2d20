package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

// agentVariables are those by which a .env file chooses an agent's config, or a command for it.
var agentVariables = []key{
	envPath("CODEX_HOME", codexConfig, "config.toml"),
	envPath("CLAUDE_CONFIG_DIR", claudeSettings, "settings.json"),
	envPath("COPILOT_HOME", agentHooks, "settings.json", "hooks/*.json"),
	envPath("{GEMINI_CLI,QWEN_CODE}_SYSTEM_{SETTINGS,DEFAULTS}_PATH", geminiSettings, "."),
	envPath("{GEMINI,QWEN}_SYSTEM_MD AIDER_{READ,LOAD,MESSAGE_FILE}", Prompt, "."),
	envPath("OPENCODE_CONFIG", openCodeConfig, "."),
	envPath("OPENCODE_CONFIG_DIR", Script, "plugin/*", "plugins/*", "tool/*", "tools/*"),
	{Match: envNames("GEMINI_SANDBOX_PROXY_COMMAND AIDER_{LINT,TEST}_CMD"), Role: command, If: hasText, Ignores: isRemoved},
	{Match: envNames("GEMINI_SANDBOX"), Role: controls, If: hasText, Narrows: ladder("true docker podman sandbox-exec - false")},
	{
		Match: envNames("GEMINI_CLI_{HOME,TRUST*,IDE_SERVER_STDIO_*} GEMINI_SANDBOX_IMAGE CODE_ASSIST_ENDPOINT CURSOR_CONFIG_DIR " +
			"OPENCODE_{CONFIG_CONTENT,PERMISSION} COPILOT_{ALLOW_ALL,CUSTOM_INSTRUCTIONS_DIRS} AIDER_YES_ALWAYS"),
		Role: controls, If: hasText, Ignores: isRemoved,
	},
}

var (
	dotEnv = &surface.Surface{
		Rule: rule{
			ID: "agent/environment", Tool: "Coding agents", When: surface.AgentStart,
			Doc: "Some agents read the project's `.env`, and shells load it for the others. A variable such as `CODEX_HOME` that points an " +
				"agent at other settings or instructions holds, with the files that it leads to. So does one that gives it a command or " +
				"changes its sandbox. The project's own variables do not.",
		},
		Paths: "**/.env{,.local}", Except: "**/.{gemini,qwen}/.env", Format: tree.INI, Keys: agentVariables,
	}
	// Every variable holds in an agent's own file.
	agentEnvFile = agentSettings(geminiRule, tree.INI, "**/.{gemini,qwen}/.env", overlays(agentVariables)...)
)

// SpeaksForFile reports whether a surface covers all that its file may run. Any tool may take a command from a .env.
func SpeaksForFile(s *surface.Surface) bool { return s != dotEnv }

// envNames allows for a line in brackets, which starts no section in a .env, and for a tab after export.
func envNames(names string) string {
	const prefix = "{,*/}{,export*}"
	return prefix + strings.Join(strings.Fields(names), " "+prefix)
}

// envPath is the key for variables that name a file, as ".", or a folder with the given files.
func envPath(names string, as *surface.Surface, within ...string) key {
	return key{Match: envNames(names), Role: loads, If: hasText, Ignores: isRemoved, As: as, Names: func(file string, it *surface.Item) []string {
		value, _, _ := strings.Cut(it.Node.Text, " #")
		return inEach(fromOpenedFolder(file, strings.Trim(value, ` "'`)), within)
	}}
}

// inEach joins a folder to each of names.
func inEach(folder string, names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, path.Join(folder, name))
	}
	return paths
}

// overlays returns the keys that name something, for a file in which their values already hold.
func overlays(keys []key) []key {
	keys = slices.DeleteFunc(slices.Clone(keys), func(k key) bool { return k.Role != loads })
	for i := range keys {
		keys[i].Overlay, keys[i].Ignores = true, nil
	}
	return keys
}
