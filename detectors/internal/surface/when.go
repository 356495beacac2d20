package surface

import "slices"

// When is an occasion on which a tool acts. The values appear in reports, so they never change.
type When string

// The occasions.
const (
	FolderOpen  When = "folder-open"
	FileOpen    When = "file-open"
	TaskRun     When = "task-run"
	Debug       When = "debug"
	GitCommand  When = "git"
	Checkout    When = "checkout"
	EnterFolder When = "enter-directory"
	ShellStart  When = "shell-start"
	Login       When = "login"
	Connect     When = "ssh"
	PythonStart When = "python-start"
	Container   When = "container-start"
	AgentStart  When = "agent-start"
	AgentTool   When = "agent-tool-use"
	AgentWork   When = "agent-session"
	Install     When = "install"
	Build       When = "build"
	OnDemand    When = "on-demand"
	ToolRun     When = "tool-run"
	CI          When = "ci"
	Schedule    When = "schedule"
	Review      When = "review"
	Deploy      When = "deploy"
	Read        When = "read"
	Merge       When = "merge"
)

var occasions = map[When]struct {
	words string
	// onOpen is set where looking at the branch on one's own machine is enough.
	onOpen bool
	// power is what runs then runs with, unless a job is proven contained.
	power Power
}{
	FolderOpen:  {"when the folder is opened", true, Workstation},
	FileOpen:    {"when a file or terminal is opened in the editor", true, Workstation},
	TaskRun:     {"when the task is run", false, Workstation},
	Debug:       {"when debugging starts", false, Workstation},
	GitCommand:  {"when git is used", true, Workstation},
	Checkout:    {"when the branch is checked out", true, Workstation},
	EnterFolder: {"when a shell enters the folder", true, Workstation},
	ShellStart:  {"when a shell starts", false, Workstation},
	Login:       {"at login or on a timer", false, Workstation},
	Connect:     {"when ssh connects", false, Workstation},
	PythonStart: {"when Python starts, as editors make it do", true, Workstation},
	Container:   {"when the dev container starts", true, Workstation},
	AgentStart:  {"when a coding agent starts", true, Workstation},
	AgentTool:   {"when a coding agent uses a tool", true, Workstation},
	AgentWork:   {"during a coding agent's session", true, Workstation},
	Install:     {"when dependencies are installed", false, Workstation},
	Build:       {"when the project is built or imported", true, Workstation},
	OnDemand:    {"when someone runs it", false, Workstation},
	ToolRun:     {"when the tool that reads this file runs", true, Workstation},
	Schedule:    {"when the bot next runs", false, Privileged},
	Review:      {"when a pull request is reviewed", false, ""},
	Deploy:      {"when a deploy starts", false, Privileged},
	Read:        {"when a person or an agent reads the file", false, ""},
	CI:          {"when CI starts", false, Privileged},
	Merge:       {"once the change is merged", false, ""},
}

// Words returns the occasion as a clause.
func (w When) Words() string { return occasions[w].words }

// OnOpen reports whether checking out or opening the branch is enough to set the tool off.
func (w When) OnOpen() bool { return occasions[w].onOpen }

// Earliness is from 0 to 3, and higher for an occasion that comes sooner after a checkout.
func (w When) Earliness() int {
	switch {
	case w == FolderOpen:
		return 3
	case !w.OnOpen():
		return 0
	case w.IsUnasked():
		return 2
	}
	return 1
}

// Power returns what a tool's commands run with on this occasion, unless a job is proven contained.
func (w When) Power() Power { return occasions[w].power }

// IsUnasked reports whether commands start by themselves on a workstation: on opening, entering, git or an agent's start.
func (w When) IsUnasked() bool {
	return slices.Contains([]When{FolderOpen, Container, EnterFolder, ShellStart, Login, PythonStart, GitCommand, Checkout, AgentStart}, w)
}
