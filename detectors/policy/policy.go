// Package policy reads a repository's holdgate policy and answers questions about it.
// docs/policy.md describes the file.
package policy

import (
	"slices"
	"strings"
	"time"
)

// Path is where a repository keeps its policy.
const Path = ".github/holdgate.yml"

// A Policy is the content of a policy file, with defaults filled in. Start from Default or Parse.
type Policy struct {
	Mode    Mode
	Profile Profile
	// StrictFor lists the authors who get the strict profile: logins, or "bots". See ForAuthor.
	StrictFor []string
	// Hold lists globs of further paths that hold. See Holds.
	Hold []string
	// Allow turns holds into notices. See Allows.
	Allow    []Allowance
	Routine  Routine
	Approval Approval
	// Branches lists globs of protected branches besides the default one. See Protects.
	Branches []string
	// Comment asks for one comment on a held pull request.
	Comment   bool
	CI        CI
	Deploy    Deploy
	Inherited Inherited `json:",omitzero"`
}

// Mode says whether a hold blocks anything.
type Mode string

// The modes.
const (
	ModeEnforce Mode = "enforce"
	ModeObserve Mode = "observe" // report, and hold nothing
)

// Profile says which paths hold.
type Profile string

// The profiles.
const (
	ProfileDefault Profile = "default"
	ProfileStrict  Profile = "strict" // every path holds unless allowed
)

// An Allowance is one entry under `allow`.
type Allowance struct {
	Paths []string
	// Rules are globs of rule ids. None means every rule.
	Rules  []string
	Reason string
	// UpTo is the worst severity that the entry covers. Empty means every one.
	UpTo Severity
	// Line is where the entry starts in the file.
	Line int
	// Repos are globs of "owner/name", in an operator's file. None means every repository.
	Repos []string `json:",omitempty"`
	// IsInherited is true if that file is the operator's defaults.
	IsInherited bool `json:",omitempty"`
}

// Severity is that of a finding.
type Severity string

// The severities that an Allowance may name, mildest first.
const (
	Low    Severity = "low"
	Medium Severity = "medium"
	High   Severity = "high"
)

// Routine names changes that need no human.
type Routine struct {
	// ActionBumps is the age from which a bump to the release of an action or a hook is a notice. Zero means never.
	ActionBumps time.Duration
}

// Approval says who releases a hold, and how.
type Approval struct {
	// By is empty if anyone with write access may approve.
	By []Approver
	// Count is how many different people must approve. It is at least 1.
	Count int
	// Methods is never empty.
	Methods []Method
	Self    Self
}

// An Approver is a person, or a team if Team is set.
type Approver struct {
	// Account is the person's login, or that of the team's organisation.
	Account string
	Team    string
}

// String returns "@login" or "@org/team".
func (a Approver) String() string {
	if a.Team == "" {
		return "@" + a.Account
	}
	return "@" + a.Account + "/" + a.Team
}

// A Method is a way to approve.
type Method string

// The methods.
const (
	MethodButton  Method = "button"
	MethodReview  Method = "review"
	MethodComment Method = "comment"
	// MethodPasskey is given on the page of a hold. It counts only where a policy lists it.
	MethodPasskey Method = "passkey"
)

// Self says how a change's author and pushers may release it.
type Self string

// The values of Self.
const (
	SelfButton Self = "button"
	SelfNever  Self = "never"
)

// CI says what happens to the workflow runs of a commit.
type CI struct {
	// Cancel cancels the runs of a held commit, and runs them again on release.
	Cancel bool
	// ApproveForks starts a fork's waiting runs once its commit passes or is released.
	ApproveForks bool
}

// Deploy says which deploys wait even if nothing is held.
type Deploy struct {
	// Always lists the environments where every deploy waits for a human.
	Always []string
}

// Default returns the policy of a repository that has no policy file.
func Default() *Policy {
	return &Policy{
		Mode:    ModeEnforce,
		Profile: ProfileDefault,
		Approval: Approval{
			Count:   1,
			Methods: []Method{MethodButton, MethodReview, MethodComment},
			Self:    SelfButton,
		},
		Comment: true,
		CI:      CI{Cancel: true},
	}
}

// Strict reports whether every path holds unless allowed.
func (p *Policy) Strict() bool { return p.Profile == ProfileStrict }

// ForAuthor returns the policy as it applies to an author's changes: with the strict profile if
// StrictFor names them. It leaves p as it is, and the result shares p's lists.
func (p *Policy) ForAuthor(login string, bot bool) *Policy {
	applied := *p
	if slices.ContainsFunc(p.StrictFor, func(listed string) bool {
		// GitHub shows "dependabot[bot]" as "dependabot", so that is what people write.
		return strings.EqualFold(listed, login) || strings.EqualFold(listed+"[bot]", login) ||
			bot && strings.EqualFold(listed, "bots")
	}) {
		applied.Profile = ProfileStrict
	}
	return &applied
}

// Holds reports whether path is listed under `hold`, or lies in a folder that is listed by name.
// Letter case is ignored, as it is by the file systems of macOS and Windows.
func (p *Policy) Holds(path string) bool { return anyHolds(p.Hold, path) }

// InheritsHold reports whether a path is held by `hold` or the strict profile only as the operator's defaults have them.
func (p *Policy) InheritsHold(path string) bool {
	if p.Holds(path) {
		return !anyHolds(p.Hold[min(p.Inherited.Holds, len(p.Hold)):], path)
	}
	return p.Strict() && p.Inherited.Strict
}

func anyHolds(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob, path := fold(glob), fold(path)
		return matches(glob, path) || strings.HasPrefix(path, glob+"/")
	})
}

// Allows returns the line of the first entry under `allow` that covers a rule's finding at path, whatever its severity.
// Nothing covers the policy file, or an entry that takes the place of its folder.
func (p *Policy) Allows(path, rule string) (line int, ok bool) { return p.AllowsUpTo(path, rule, "") }

// AllowsUpTo is Allows for a finding whose severity is known.
func (p *Policy) AllowsUpTo(path, rule string, severity Severity) (line int, ok bool) {
	entry, ok := p.Allowance(path, rule, severity)
	return entry.Line, ok
}

// Allowance is AllowsUpTo that returns the whole entry. An empty severity is an unknown one.
func (p *Policy) Allowance(path, rule string, severity Severity) (Allowance, bool) {
	if len(p.Allow) == 0 || fold(path) == Path || fold(path) == ".github" {
		return Allowance{}, false
	}
	order := []Severity{Low, Medium, High}
	for _, entry := range p.Allow {
		isMild := entry.UpTo == "" || slices.Contains(order[:slices.Index(order, entry.UpTo)+1], severity)
		if isMild && firstMatch(entry.Paths, path) >= 0 && (len(entry.Rules) == 0 || firstMatch(entry.Rules, rule) >= 0) {
			return entry, true
		}
	}
	return Allowance{}, false
}

// Protects returns the first pattern under `branches` that matches a branch, named without "refs/heads/".
func (p *Policy) Protects(branch string) (pattern string, ok bool) {
	if i := firstMatch(p.Branches, branch); i >= 0 {
		return p.Branches[i], true
	}
	return "", false
}
