package surface

import "slices"

// Power is what a thing runs with. The values appear in reports, so they never change. It is "" where nothing runs.
type Power string

// The powers.
const (
	Contained   Power = "contained"
	Privileged  Power = "privileged"
	Workstation Power = "workstation"
)

// Rank is higher for the greater power.
func (p Power) Rank() int { return slices.Index([]Power{"", Contained, Privileged, Workstation}, p) }

// An Access is something that a job or a tool has, or that a change gives.
type Access struct {
	Kind AccessKind
	Name string
}

// AccessKind says what an Access is. The values appear in reports, so they never change.
type AccessKind string

// What a change can gain. The first five also make a job privileged.
const (
	Secret        AccessKind = "secret"
	Permission    AccessKind = "permission"
	Environment   AccessKind = "environment"
	Runner        AccessKind = "runner"
	Trigger       AccessKind = "trigger"
	OutsideCode   AccessKind = "outside-code"
	Network       AccessKind = "network"
	GuardRemoved  AccessKind = "guard-removed"
	AutoRun       AccessKind = "auto-run"
	Injection     AccessKind = "injection"
	UntrustedCode AccessKind = "untrusted-code"
	Signal        AccessKind = "signal"
)

// What else makes a job privileged.
const (
	// Feeds names the privileged job that takes its outputs or artifacts.
	Feeds AccessKind = "feeds"
	// Caller names the privileged job that calls it, and Callee what it calls.
	Caller AccessKind = "caller"
	Callee AccessKind = "callee"
	// Concurrency names the privileged job that it can cancel.
	Concurrency AccessKind = "concurrency"
	// Unproven names a key whose meaning is not known, or a file that may be run from elsewhere.
	Unproven AccessKind = "unproven"
)

// Names that stand for more than one thing.
const (
	EverySecret        = "*"
	DefaultPermissions = "default"
)

// A Gain is access that a change newly gives.
type Gain struct {
	Access
	// Sort says what outside code is, and Unpins that the base has it, but more firmly pinned.
	Sort   Sort
	Unpins bool
	// Jobs are those that get it, if it is given to jobs.
	Jobs []string
	// Exposes is set where outsiders can now start a job that has a secret or may write.
	Exposes bool
}

// A Sort is a kind of outside code. The values appear in reports, so they never change.
type Sort string

// The sorts.
const (
	Action         Sort = "action"
	Image          Sort = "image"
	HookRepository Sort = "hook-repository"
	Server         Sort = "mcp-server"
	Plugin         Sort = "plugin"
	Source         Sort = "source"
)

// Extent says how little a change does, where that is known.
type Extent uint8

// The extents.
const (
	AnyEffect Extent = iota
	// Inert is a time-out, or an id with every reference to it.
	Inert
	// NewerVersion is of outside code that is in use.
	NewerVersion
	// PlainProse adds no command, address or grant.
	PlainProse
)
