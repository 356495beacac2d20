package catalog

import (
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/internal/tree"
)

var (
	cronRule = rule{
		ID: "login/cron", Tool: "cron", When: surface.Login,
		Doc: "cron runs each line of a crontab on its schedule, with the variables set above it. Any change beyond comments and spacing holds.",
	}
	cronKeys = []key{{Match: "command", Role: command}}
)

var loginJobs = []*surface.Surface{
	{
		Rule: rule{
			ID: "login/launchd", Tool: "launchd", When: surface.Login,
			Doc: "launchd starts an agent or daemon at login, on a timer or when a path changes. Its program, " +
				"environment and triggers hold. Its label and scheduling priority do not.",
		},
		Paths: "**/{LaunchAgents,LaunchDaemons}/*.plist", Format: tree.Plist, Default: controls, Dir: inNearestFolder("WorkingDirectory"),
		Keys: []key{
			{Match: "Label Comment ServiceDescription Nice ProcessType LowPriority* ThrottleInterval ExitTimeOut", Role: harmless},
			{Match: "Program ProgramArguments", Role: program},
		},
	},
	{
		Rule: cronRule, Paths: "**/{,.}crontab{,.txt} **/*.{cron,crontab} **/{cron.d,crontabs}/*", Except: "**/*.md **/.{gitkeep,gitignore,placeholder}",
		Format: tree.Lines, Prepare: cronJobs, Default: controls, Keys: cronKeys,
	},
	{Rule: cronRule, Paths: "**/cron.{hourly,daily,weekly,monthly}/*", Except: "**/*.md", Format: tree.Script, Default: command},
	{
		Rule: rule{
			ID: "login/systemd", Tool: "systemd", When: surface.Login,
			Doc: "systemd starts a unit at login or boot, on a timer, or when a path or socket wakes it. Its commands, " +
				"environment, triggers and confinement hold. Its description, timeouts and restart delays do not.",
		},
		Paths:  "**/systemd/**/*.{service,timer,path,socket} **/systemd/**/*.{service,timer,path,socket}.d/*.conf **/.config/environment.d/*.conf",
		Format: tree.INI, Default: controls,
		Keys: []key{
			{Match: "Unit/{Description,Documentation,StartLimit*} Service/{RestartSec,Timeout*Sec,SyslogIdentifier,Nice} Timer/{AccuracySec,RandomizedDelaySec}", Role: harmless},
			{Match: "{Service,Socket}/Exec*", Role: command},
			{Match: "Unit Service Socket Timer Path Install", Role: controls},
		},
	},
	{
		Rule: rule{
			ID: "login/autostart", Tool: "Desktop autostart", When: surface.Login,
			Doc: "A Linux desktop runs each entry in an `autostart` folder at login. " +
				"What an entry runs, and whether it is switched on, holds. Its name, comment and icon do not.",
		},
		Paths: "**/autostart/*.desktop", Format: tree.INI, Default: controls,
		Keys: []key{
			{Match: "*/{Name*,GenericName*,Comment*,Keywords*,Icon,Categories,Version,StartupNotify}", Role: harmless},
			{Match: "*/Exec", Role: command},
			{Match: "*", Role: controls},
		},
	},
}

// cronJobs parts each job's schedule from its command. Lines that set a variable stay as they are.
func cronJobs(root *tree.Node) *tree.Node {
	jobs := &tree.Node{Kind: tree.List, Line: 1}
	for _, line := range root.Kids {
		scheduleWords := 5
		if line.Text[0] == '@' {
			scheduleWords = 1
		}
		if words := strings.SplitN(line.Text, " ", scheduleWords+1); len(words) > scheduleWords && strings.ContainsAny(line.Text[:1], "@*0123456789") {
			line = &tree.Node{Kind: tree.Map, Line: line.Line, Kids: []*tree.Node{
				{Kind: tree.String, Line: line.Line, Key: "schedule", Text: strings.Join(words[:scheduleWords], " ")},
				{Kind: tree.String, Line: line.Line, Key: "command", Text: words[scheduleWords]},
			}}
		}
		jobs.Kids = append(jobs.Kids, line)
	}
	return jobs
}

var (
	chezmoiRule = rule{
		ID: "chezmoi/script", Tool: "chezmoi", When: surface.ToolRun,
		Doc: "`chezmoi apply` runs each `run_` and `modify_` script, renders its config template and downloads its " +
			"externals. Any change to these beyond comments and layout holds; in a template, comments count too.",
	}
	chezmoiScript = &surface.Surface{
		Rule: chezmoiRule, Format: tree.Script, Default: command,
		Paths:  "**/.chezmoiscripts/** **/run_{once,onchange,before,after}_*.{sh,bash,zsh,fish,ps1,tmpl} **/run_*.tmpl **/modify_{dot,private,executable}_*",
		Except: "**/*.md",
	}
)

var chezmoi = []*surface.Surface{
	chezmoiScript,
	{
		Rule: chezmoiRule, Paths: "**/.chezmoi.*.tmpl **/.chezmoiexternal.* **/.{chezmoiexternals,chezmoitemplates}/** **/.chezmoiroot",
		Format: tree.Verbatim, Default: controls,
	},
	// A plain run_ prefix is common elsewhere, so it counts only beside a sign of chezmoi.
	chezmoiScriptBeside(".chezmoiignore"), chezmoiScriptBeside(".chezmoi.toml.tmpl"), chezmoiScriptBeside("dot_config"),
	chezmoiScriptBeside("dot_zshrc"), chezmoiScriptBeside("dot_bashrc"),
}

func chezmoiScriptBeside(sign string) *surface.Surface {
	return &surface.Surface{Rule: chezmoiRule, Paths: "**/run_*", Except: chezmoiScript.Paths, Beside: sign, Format: tree.Script, Default: command}
}
