package surface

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
}{
	FolderOpen:  {"when the folder is opened", true},
	FileOpen:    {"when a file or terminal is opened in the editor", true},
	TaskRun:     {"when the task is run", false},
	Debug:       {"when debugging starts", false},
	GitCommand:  {"when git is used", true},
	Checkout:    {"when the branch is checked out", true},
	EnterFolder: {"when a shell enters the folder", true},
	ShellStart:  {"when a shell starts", false},
	Login:       {"at login or on a timer", false},
	Connect:     {"when ssh connects", false},
	PythonStart: {"when Python starts, as editors make it do", true},
	Container:   {"when the dev container starts", true},
	AgentStart:  {"when a coding agent starts", true},
	AgentTool:   {"when a coding agent uses a tool", true},
	AgentWork:   {"during a coding agent's session", true},
	Install:     {"when dependencies are installed", false},
	Build:       {"when the project is built or imported", true},
	OnDemand:    {"when someone runs it", false},
	ToolRun:     {"when the tool that reads this file runs", true},
	Schedule:    {"when the bot next runs", false},
	Review:      {"when a pull request is reviewed", false},
	Deploy:      {"when a deploy starts", false},
	Read:        {"when a person or an agent reads the file", false},
	CI:          {"when CI starts", false},
	Merge:       {"once the change is merged", false},
}

// Words returns the occasion as a clause.
func (w When) Words() string { return occasions[w].words }

// OnOpen reports whether checking out or opening the branch is enough to set the tool off.
func (w When) OnOpen() bool { return occasions[w].onOpen }
