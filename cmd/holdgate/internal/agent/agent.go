// Package agent speaks the hook protocols of coding agents. Each agent is one entry in [All].
package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// An Agent is one coding agent's way to call a hook.
type Agent struct {
	Name string
	// Dir returns the folder of the user's own settings, and File is the one in it that has hooks.
	Dir  func(home string) string
	File string
	// Hooks are what to register there. Their entries are JSON, in which %s stands for the command.
	Hooks []Hook
	// IsVersioned is true if the file must say "version": 1.
	IsVersioned bool
	// Caveat is what a user must know on installing, if anything.
	Caveat string

	// ask is the answer that has the agent ask the person, or "" if it cannot. In it, and in the next two, %s stands for a JSON string.
	ask, deny, tell string
	// asksOnlyOfCommands limits ask, and silence is the answer that decides nothing.
	asksOnlyOfCommands bool
	silence            string
}

// A Hook is one entry under an event in an agent's settings.
type Hook struct {
	Event, Entry string
	// Decides is true for an event at which a failure must block.
	Decides bool
}

const (
	claudeAsk     = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":%s}}`
	claudeDeny    = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":%s}}`
	systemMessage = `{"systemMessage":%s}`

	nested = `{"hooks": [{"type": "command", "command": %s}]}`
	flat   = `{"type": "command", "command": %s}`
)

func matching(tools, entry string) string { return `{"matcher": "` + tools + `", ` + entry[1:] }

// dirOf returns the folder that a variable names, or else one in the home folder.
func dirOf(variable, usual string) func(string) string {
	return func(home string) string { return cmp.Or(os.Getenv(variable), filepath.Join(home, usual)) }
}

// All are the agents that holdgate can be a hook of.
var All = []Agent{
	{ // https://code.claude.com/docs/en/hooks
		Name: "claude-code", Dir: dirOf("CLAUDE_CONFIG_DIR", ".claude"), File: "settings.json",
		Hooks: []Hook{
			{Event: "SessionStart", Entry: nested}, {Event: "Stop", Entry: nested},
			{Event: "PreToolUse", Entry: matching("Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit", nested), Decides: true},
		},
		ask: claudeAsk, deny: claudeDeny, tell: systemMessage,
	},
	{ // https://developers.openai.com/codex/hooks. It takes "ask" for a failure, and goes ahead.
		Name: "codex", Dir: dirOf("CODEX_HOME", ".codex"), File: "hooks.json",
		Hooks: []Hook{
			{Event: "SessionStart", Entry: nested}, {Event: "Stop", Entry: nested},
			{Event: "PreToolUse", Entry: matching("^(Bash|apply_patch)$", nested), Decides: true},
		},
		Caveat: "Codex runs these only once you have trusted them under /hooks. It cannot ask, so a held write is refused until you run `holdgate accept`.",
		deny:   claudeDeny, tell: systemMessage,
	},
	{ // https://cursor.com/docs/hooks
		Name: "cursor", Dir: dirOf("", ".cursor"), File: "hooks.json", IsVersioned: true,
		Hooks: []Hook{
			{Event: "preToolUse", Entry: matching("Write|Delete|StrReplace|ApplyPatch", `{"command": %s}`), Decides: true},
			{Event: "beforeShellExecution", Entry: `{"command": %s}`, Decides: true},
		},
		Caveat: "Cursor cannot ask before a write, so a held one is refused until you run `holdgate accept`. " +
			"It shows no message at the end of a turn: run `holdgate scan --worktree` to see what commands have written.",
		ask: `{"permission":"ask","user_message":%[1]s,"agent_message":%[1]s}`, asksOnlyOfCommands: true,
		deny: `{"permission":"deny","user_message":%[1]s,"agent_message":%[1]s}`, silence: "{}",
	},
	{ // https://geminicli.com/docs/hooks/reference. Its prompt shows systemMessage.
		Name: "gemini-cli", File: "settings.json",
		Dir: func(home string) string { return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini") },
		Hooks: []Hook{
			{Event: "SessionStart", Entry: nested}, {Event: "AfterAgent", Entry: nested},
			{Event: "BeforeTool", Entry: matching("^(write_file|replace|run_shell_command)$", nested), Decides: true},
		},
		Caveat: "Gemini CLI runs no hook in a folder that you have not trusted, and asks where holdgate asks even if a rule of yours would have refused.",
		ask:    `{"decision":"ask","reason":%[1]s,"systemMessage":%[1]s}`, tell: systemMessage,
	},
	{ // https://docs.github.com/en/copilot/reference/hooks-reference
		Name: "copilot", Dir: dirOf("COPILOT_HOME", ".copilot"), File: filepath.Join("hooks", "holdgate.json"), IsVersioned: true,
		Hooks: []Hook{
			{Event: "sessionStart", Entry: flat}, {Event: "agentStop", Entry: flat},
			{Event: "preToolUse", Entry: matching("bash|powershell|write_bash|write_powershell|create|edit|str_replace_editor|apply_patch", flat), Decides: true},
		},
		ask: `{"permissionDecision":"ask","permissionDecisionReason":%s}`, tell: `{"type":"progress","message":%s}`,
	},
}

// Named returns the agent with a name, or with the first word of one, such as "gemini".
func Named(name string) (Agent, error) {
	var names []string
	for _, a := range All {
		if first, _, _ := strings.Cut(a.Name, "-"); name == a.Name || name == first {
			return a, nil
		}
		names = append(names, a.Name)
	}
	return Agent{}, fmt.Errorf("%q is no agent that holdgate knows; write one of %s", name, strings.Join(names, ", "))
}

// CanAsk reports whether the agent will put a question about an event to the person.
func (a Agent) CanAsk(e Event) bool {
	return a.ask != "" && (!a.asksOnlyOfCommands || e.name == "beforeShellExecution")
}

// Stop returns the answer that has the agent ask the person or, where it cannot, refuse.
func (a Agent) Stop(e Event, reason string) string {
	if a.CanAsk(e) {
		return fill(a.ask, reason)
	}
	return fill(a.deny, reason)
}

// Tell returns the answer that shows the person a message, and decides nothing. The message may be empty.
func (a Agent) Tell(message string) string {
	if message == "" || a.tell == "" {
		return a.silence
	}
	return fill(a.tell, message)
}

// For returns the entry that runs a command.
func (h Hook) For(command string) string { return fill(h.Entry, command) }

func fill(form, text string) string {
	quoted, _ := json.Marshal(text) // any text can be
	return fmt.Sprintf(form, quoted)
}
