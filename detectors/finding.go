package detectors

import (
	"github.com/holdgate/holdgate/detectors/internal/surface"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Finding is one thing that a change makes a trusted tool run, load or allow.
//
// Summary, Evidence, each line of Diff and the names in PowerFrom and Gains have been through Printable. Path and Via are
// spelled as in the tree: pass them through Printable before showing them.
type Finding struct {
	// ID is a fingerprint of the change: its path, mode, key, and whole old and new value.
	ID string `json:"id"`
	// Rule is the ID of one of Rules.
	Rule string `json:"rule"`
	// Hold is false for a notice, which needs no human.
	Hold     bool     `json:"hold"`
	Severity Severity `json:"severity"`
	// Power is the most that the changed thing runs with, on any route. It is empty where nothing runs.
	Power Power `json:"power,omitempty"`
	// PowerFrom has the first reasons why a job of GitHub Actions is privileged.
	PowerFrom []Access `json:"power_from,omitempty"`
	Gains     []Gain   `json:"gains,omitempty"`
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
	// Diff has the changed lines, as the hunks of a unified diff. A line that is cut short ends in "…".
	Diff []string `json:"diff,omitempty"`
	// Group is shared by findings that are read as one: the same change in several places, or the parts of one addition.
	Group string `json:"group,omitempty"`
	// Via is the strongest chain from an automatic surface to a reached file.
	Via []string `json:"via,omitempty"`
	// Bump is set where all that changes is the ref of an action or a hook repository.
	Bump *Bump `json:"bump,omitempty"`
	// AllowedBy is the line of the policy that turned this hold into a notice, or 0.
	AllowedBy int `json:"allowed_by,omitempty"`
	// FromDefaults is true if that line, or else the setting that holds the path, is in the operator's defaults.
	FromDefaults bool `json:"from_defaults,omitempty"`
	// HeldBy is set only under a floor. On a notice, it names the policy that would hold it but for observe mode.
	HeldBy Holder `json:"held_by,omitempty"`
}

func (f *Finding) allow(by policy.Allowance) {
	f.Hold, f.AllowedBy, f.FromDefaults = false, by.Line, by.IsInherited
}

// Occasion puts When in words, such as "when the folder is opened".
func (f Finding) Occasion() string { return surface.When(f.When).Words() }

// RunsOnOpen reports whether opening the branch in an editor, an agent or a shell is enough to set the finding off.
func (f Finding) RunsOnOpen() bool { return surface.When(f.When).OnOpen() }

// Power is what a changed thing runs with.
type Power string

// The powers, greatest first.
const (
	// Workstation is a person's machine, with their credentials.
	Workstation Power = "workstation"
	// Privileged is a CI or deploy job that is not proven contained.
	Privileged Power = "privileged"
	// Contained is a job in which the change can do nothing that an edit to a test could not.
	Contained Power = "contained"
)

// An Access is something that a job or a tool has, such as a secret. docs/severity.md lists the kinds.
type Access struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// A Gain is access that a change newly gives.
type Gain struct {
	Access
	// Jobs are the ids of those that get it, if it is given to jobs of GitHub Actions.
	Jobs []string `json:"jobs,omitempty"`
	// Exposes is set on a trigger by which outsiders can now start a job that has a secret or may write.
	Exposes bool `json:"exposes,omitempty"`
	// Sort says what outside code is, such as "action". Unpins is set if the base has it, but more firmly pinned.
	Sort   string `json:"sort,omitempty"`
	Unpins bool   `json:"unpins,omitempty"`
}

// GainKinds returns every Kind that a Gain may have.
func GainKinds() (kinds []string) {
	for _, kind := range []surface.AccessKind{
		surface.Secret, surface.Permission, surface.Environment, surface.Runner, surface.Trigger, surface.OutsideCode,
		surface.Network, surface.GuardRemoved, surface.AutoRun, surface.Injection, surface.UntrustedCode, surface.Signal,
	} {
		kinds = append(kinds, string(kind))
	}
	return kinds
}

// A Holder says whose hold a finding is, where a Change has a Floor.
type Holder string

// The holders.
const (
	ByPolicy Holder = "policy"
	ByFloor  Holder = "floor"
	ByBoth   Holder = "both"
)
