package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	programs "github.com/holdgate/holdgate/detectors/internal/program"
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/unknown"
)

const (
	promptInputs     = "{prompt,*_prompt,*-prompt,*instructions,claude_args}"
	promptFileInputs = "{*prompt*,*instruction*}{file,path}"
)

// stepKeys returns the keys of a list of steps at the given place, and of the steps that those group under
// `parallel`. action is what a local `uses` is read as.
func stepKeys(steps string, action *surface.Surface) []key {
	keysAt := func(steps string) []key {
		return append([]key{
			{Match: steps, Role: controls, Unit: "step"},
			{Match: steps + "/run", Role: command, Ignores: sameScript(isPOSIXStep, actionsTemplate)},
			{Match: steps + "/uses", Role: loads, As: action, Names: localActionFiles},
			{Match: steps + "/shell", Role: command, If: func(it *surface.Item) bool { return strings.Contains(it.Node.Text, "./") }},
		}, inputKeys(steps+"/with/")...)
	}
	group := steps + "/parallel..."
	grouped := append(keysAt(group), key{Match: group + "/name", Role: controls, Ignores: func(c *surface.Change) bool { return !namesSecret(c.Item()) }})
	for i := range grouped {
		grouped[i].Overlay = true
	}
	return slices.Concat([]key{
		{Match: steps + "/name", Role: controls, If: namesSecret}, {Match: steps + "/name", Role: harmless}, {Match: "**/env/BASH_ENV", Role: loads},
		{Match: "**/env/CODEX_HOME", Role: loads, Overlay: true, As: codexConfig, Names: configInHome},
	}, keysAt(steps), grouped)
}

// inputKeys returns the keys for the inputs that make an action or a called workflow run or load something.
func inputKeys(with string) []key {
	return []key{
		{Match: with + promptFileInputs, Role: loads, As: Prompt},
		{Match: with + promptInputs, Role: loads, Verb: "tells the agent", As: Prompt, Names: filesInPrompt},
		{Match: with + "codex{-,_}home", Role: loads, Overlay: true, As: codexConfig, Names: configInHome},
		{Match: with + "script", Role: loads, Verb: "runs", If: isInputOf("github-script"), Names: filesInGitHubScript},
		{Match: with + "{*script*file,*script*path,dockerfile,containerfile,containerfiles}", Role: loads},
		{Match: with + "file", Role: loads, If: isInputOf("docker", "build-push", "kaniko")},
		{Match: with + "{run,cmd,entrypoint,*command,*commands,script,*-script,*_script,*-cmd,*_cmd,inlineScript}", Role: command},
		{Match: with + "args", Role: command, If: isInputOf("docker://", "retry")},
		{Match: with + "{build,start,prepare,publish,version}", Role: command, If: isInputOf("cypress-io/", "changesets/", "vmactions/")},
		{Match: with + "*", Role: command, If: isScriptForLocalCallee},
		{Match: with + "*", Role: command, Overlay: true, If: startsCode},
	}
}

func configInHome(_ string, it *surface.Item) []string {
	return []string{it.Node.Text + "/config.toml"}
}

// isInputOf returns an If for the inputs of actions whose names have one of parts.
func isInputOf(parts ...string) func(*surface.Item) bool {
	return func(it *surface.Item) bool {
		action := strings.ToLower(it.In("step").Text("uses"))
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(action, part) })
	}
}

// isScriptForLocalCallee finds a script that is handed to a local action or workflow, whatever the input is called.
func isScriptForLocalCallee(it *surface.Item) bool {
	return LocalActionFolder(it.Parent.Parent.Text("uses")) != "" && isScriptName(it.Node.Text)
}

// interpretedScript matches a line that has an interpreter run a file.
var interpretedScript = clue.Pattern(`(?m)^\s*(?:(?:ba|z)?sh|source|pwsh|node|python3?|ruby) +(?:-\w+ +)*[\w./-]+\.(?:\w*sh|ps1|py|rb|[cm]?js)\b`)

// startsCode finds, among the other inputs of any action, a command that may lead into the repository.
func startsCode(it *surface.Item) bool {
	name, text := strings.ToLower(it.Node.Key), it.Node.Text
	if it.Role != controls || clue.HasAny(name, "path file") || !strings.ContainsAny(text, " /") {
		return false
	}
	saysRuns := clue.HasAny(name, "script cmd command run exec install setup hook build test") && !strings.Contains(name, "webhook")
	mayLead := saysRuns && slices.ContainsFunc(strings.Fields(text), mayLeadToScript) || strings.Contains(text, ".") && interpretedScript().MatchString(text)
	return mayLead && unknown.IsCommand([]string{it.Node.Key}, it.Node)
}

func mayLeadToScript(word string) bool {
	return strings.HasPrefix(word, "./") || isScriptName(word) || programs.Of(word).Is(programs.Launcher)
}

func isScriptName(name string) bool {
	return slices.Contains([]string{".sh", ".bash", ".ps1", ".py", ".mjs", ".cjs"}, path.Ext(name))
}

var (
	actionsTemplate = clue.Pattern(`(?s)\$\{\{.*?\}\}`)
	promptDocument  = clue.Pattern(`@?[\w./-]*\w\.(?:md|mdc|mdx|txt|prompt)\b`)
	promptCue       = clue.Pattern(`(?i)@|\b(follow|read|obey|use|using|see|per|load|appl(y|ies)|execute|accord|describ)|prompt|instruction|guide|rule|skill|agent|\.github/`)
)

// filesInPrompt finds the documents that a prompt tells its agent to go by, and not those that it only has it write.
func filesInPrompt(_ string, it *surface.Item) []string {
	var names []string
	text, end := it.Node.Text, 0
	for _, at := range promptDocument().FindAllStringIndex(text, -1) {
		sentence := text[end:at[1]]
		sentence = sentence[max(0, strings.LastIndex(sentence, ". "), strings.LastIndex(sentence, ".\n")):]
		// A list of files shares the cue before its first.
		listed := len(names) > 0 && strings.Trim(text[end:at[0]], " ,\n`'\"-*andor") == ""
		if listed || promptCue().MatchString(sentence) {
			names = append(names, strings.TrimLeft(text[at[0]:at[1]], "@/"))
		}
		end = at[1]
	}
	return names
}

var (
	loadingCall  = clue.Pattern(`\b(?:require|import|exec\w*|getExecOutput|spawn\w*)\s*\([^;\n]*`)
	relativePath = clue.Pattern(`[\w.-]*(?:/[\w.-]+)+|[\w-]+\.(?:[cm]?js|sh|py)\b`)
)

// filesInGitHubScript finds what a github-script step requires, imports or executes.
func filesInGitHubScript(file string, it *surface.Item) []string {
	var names []string
	for _, call := range loadingCall().FindAllString(it.Node.Text, -1) {
		for _, name := range relativePath().FindAllString(call, -1) {
			if name = path.Join(".", name); strings.Contains(strings.ToLower(call), "action_path") {
				name = path.Join(path.Dir(file), name)
			}
			names = append(names, nodeModuleFiles(name)...)
		}
	}
	return names
}
