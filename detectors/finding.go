package detectors

import "github.com/holdgate/holdgate/detectors/internal/surface"

// A Finding is one thing that a change makes a trusted tool run, load or allow.
//
// Summary and Evidence are single lines that have been through Printable. Path and Via are
// spelled as in the tree: pass them through Printable before showing them.
type Finding struct {
	// ID is a fingerprint of the change: its path, mode, key, and whole old and new value.
	ID string `json:"id"`
	// Rule is the ID of one of Rules.
	Rule string `json:"rule"`
	// Hold is false for a notice, which needs no human.
	Hold     bool     `json:"hold"`
	Severity Severity `json:"severity"`
	// Path is from the top of the repository. It is empty for a finding on the whole change.
	Path string `json:"path"`
	// Line is in the new version of the file, and 0 if there is none to point at.
	Line int `json:"line"`
	// Tool names what acts on the file, such as "VS Code".
	Tool string `json:"tool"`
	// When names the occasion, such as "folder-open". Occasion puts it in words.
	When string `json:"when"`
	// Summary says what will happen, and Evidence, which may be empty, quotes the change.
	Summary  string `json:"summary"`
	Evidence string `json:"evidence"`
	// Via is the chain from an automatic surface to a reached file.
	Via []string `json:"via,omitempty"`
	// Bump is set where all that changes is the ref of an action.
	Bump *Bump `json:"bump,omitempty"`
	// AllowedBy is the line of the policy that turned this hold into a notice, or 0.
	AllowedBy int `json:"allowed_by,omitempty"`
	// HeldBy is set only under a floor. On a notice, it names the policy that would hold it but for observe mode.
	HeldBy Holder `json:"held_by,omitempty"`
}

// Occasion puts When in words, such as "when the folder is opened".
func (f Finding) Occasion() string { return surface.When(f.When).Words() }

// RunsOnOpen reports whether opening the branch in an editor, an agent or a shell is enough to set the finding off.
func (f Finding) RunsOnOpen() bool { return surface.When(f.When).OnOpen() }

func (f Finding) asNotice() Finding {
	f.Hold, f.Severity = false, Info
	return f
}

// Severity ranks findings.
type Severity string

// The severities, worst first. A notice that the policy did not produce is Info.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
	Info     Severity = "info"
)

var severities = [...]Severity{surface.Info: Info, surface.Low: Low, surface.Medium: Medium, surface.High: High, surface.Critical: Critical}

// A Holder says whose hold a finding is, where a Change has a Floor.
type Holder string

// The holders.
const (
	ByPolicy Holder = "policy"
	ByFloor  Holder = "floor"
	ByBoth   Holder = "both"
)
