package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Event is one call of the hook, whichever agent makes it.
type Event struct {
	Moment  Moment
	Session string
	// Dir is absolute, and so are the paths of Writes.
	Dir string
	// Command and Writes are what a tool is about to do, if it is one that matters.
	Command string
	Writes  []Write

	// name is the agent's own for the moment.
	name string
}

// A Moment is a kind of event.
type Moment int

// The moments.
const (
	Other Moment = iota
	SessionStart
	BeforeTool
	TurnEnd
)

// moments is by the agents' names, in lower case.
var moments = map[string]Moment{
	"sessionstart": SessionStart,
	"pretooluse":   BeforeTool, "beforetool": BeforeTool, "beforeshellexecution": BeforeTool,
	"stop": TurnEnd, "afteragent": TurnEnd, "agentstop": TurnEnd,
}

// pastDeciding matches the agents' other events about a tool, which come after the one that holdgate answers.
var pastDeciding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(post|after|permission)\w+$`) })

// A payload has the fields of every agent. No two agents give one name different meanings.
type payload struct {
	Event     string          `json:"hook_event_name"`
	Session   string          `json:"session_id"`
	Dir       string          `json:"cwd"`
	Tool      string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`

	// Cursor's.
	CursorVersion string   `json:"cursor_version"`
	Conversation  string   `json:"conversation_id"`
	Roots         []string `json:"workspace_roots"`
	Command       string   `json:"command"`

	// Copilot's, which names no event.
	CopilotSession string          `json:"sessionId"`
	CopilotTool    string          `json:"toolName"`
	CopilotInput   json.RawMessage `json:"toolArgs"`
	StopReason     string          `json:"stopReason"`
	Source         string          `json:"source"`
}

// Read decodes a call. It also returns who has made it, since Cursor runs the hooks of Claude Code too.
func (a Agent) Read(input io.Reader) (_ Agent, e Event, err error) {
	var p payload
	text, err := io.ReadAll(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	if err = cmp.Or(err, json.Unmarshal(text, &p)); err != nil {
		return a, e, fmt.Errorf("the hook's input is not the JSON that %s sends: %w", a.Name, err)
	}
	if p.CursorVersion != "" {
		a, _ = Named("cursor")
	}
	switch {
	case p.Event != "":
	case p.CopilotTool != "":
		p.Event, p.Tool, p.ToolInput = "preToolUse", p.CopilotTool, p.CopilotInput
	case p.CopilotSession != "" && p.StopReason != "":
		p.Event = "agentStop"
	case p.CopilotSession != "" && p.Source != "":
		p.Event = "sessionStart"
	default:
		return a, e, errors.New("the hook's input names no event")
	}
	e = Event{Moment: moments[strings.ToLower(p.Event)], Session: cmp.Or(p.Conversation, p.Session, p.CopilotSession), Command: p.Command, name: p.Event}
	if e.Moment == Other && p.Tool != "" && !pastDeciding().MatchString(p.Event) {
		return a, e, fmt.Errorf("the hook's input is about a tool, at the unknown event %q", p.Event)
	}
	if e.Dir, err = filepath.Abs(nativePath(cmp.Or(p.Dir, cmp.Or(p.Roots...)))); err != nil || e.Moment != BeforeTool || e.Command != "" {
		return a, e, err
	}
	if err = e.readTool(p.Tool, p.ToolInput); err != nil {
		return a, e, fmt.Errorf("read the call of the tool %q: %w", p.Tool, err)
	}
	return a, e, nil
}

// nativePath is for Cursor, which writes "/C:/work" on Windows.
func nativePath(name string) string {
	if rest := strings.TrimPrefix(name, "/"); filepath.VolumeName(rest) != "" {
		return rest
	}
	return name
}

// resolve returns an absolute path, in which ".." is left for the file system to follow.
func (e *Event) resolve(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		if home, err := os.UserHomeDir(); err == nil {
			return home + string(filepath.Separator) + rest
		}
	}
	if name = nativePath(name); filepath.IsAbs(name) {
		return name
	}
	return e.Dir + string(filepath.Separator) + name
}
