// Package effects has, as plain data, everything that a decision can have done. Package judge does them.
package effects

import (
	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// An Effect is one change to the store or to GitHub.
type Effect interface{ effect() }

// A List is to be done in order, and no further than its first failure.
type List []Effect

// Those that change only the store.
type (
	// RememberHead notes that a subject may have a say in the checks of a commit.
	RememberHead store.Head
	// ForgetHead notes that it has left, unless a delivery has said otherwise since the Head was read.
	ForgetHead store.Head
	// SaveBasis notes what a published verdict rests on.
	SaveBasis store.Basis
	// SettleAct stores the outcome of a pending act.
	SettleAct store.Settlement
	// AddAct stores an act that was observed and not delivered.
	AddAct struct {
		Crossing gate.Crossing
		Act      gate.Act
	}
	// SaveHold keeps the details of a held crossing.
	SaveHold store.HoldDetails
	// HandOver gives a branch's approvals for a target to its pull request.
	HandOver struct {
		Branch, Pull gate.Subject
		Target       string
	}
	// DropReleases forgets a subject's release at a commit or, without one, at every commit.
	DropReleases struct {
		Subject gate.Subject
		Head    string
	}
	// RecordMerge keeps what stood approved at a merge. Bypass is set if it was merged while held.
	RecordMerge struct {
		Merge  store.Merge
		Bypass *store.Entry
	}
	// SavePolicy keeps a policy as the last valid one.
	SavePolicy struct{ Policy *policy.Policy }
	// ForgetOrigin has a branch start afresh if it is ever protected.
	ForgetOrigin struct{ Branch string }
	// Watch has the commit judged again when a branch's cleared tip leaves Cleared.
	Watch struct{ Branch, Cleared string }
	// SaveSweep notes how far a branch's changes have been passed on to the open pull requests.
	SaveSweep struct {
		Branch string
		Sweep  store.Sweep
	}
	// Queue queues a job.
	Queue store.Job
	// QueueGroups has the merge groups of a branch judged again.
	QueueGroups struct {
		Target string
		Except gate.Subject
	}
	// Pace queues jobs that nobody waits for, each for one pull request.
	Pace []store.Job
	// SetStage notes how far a cancellation has got.
	SetStage store.Cancellation
	// TieDeploys gives a run's deploys their commit and branch, and adds those in Awaited whose requests were lost.
	TieDeploys struct {
		Run     int64
		Source  gate.Source
		Awaited []string
	}
	// AbandonDeploys marks the waiting deploys of a branch whose pull request has closed unmerged.
	AbandonDeploys struct{ Source gate.Source }
	// SaveInsistence keeps a deploy's Insistence for as long as it waits.
	SaveInsistence store.Deploy
	// ForgetDeploy notes that a deploy has stopped waiting without our answer.
	ForgetDeploy store.Deploy
	// DraftComment has a job of its own write a pull request's comment.
	DraftComment struct {
		Pull    gate.Subject
		Comment store.Comment
	}
)

// Those that hold something back on GitHub.
type (
	// BlockCheck publishes a check run that blocks.
	BlockCheck Check
	// CancelRun cancels an attempt of a workflow run.
	CancelRun store.Cancellation
	// ForceCancelRun is for one that has not obeyed. It also stops the jobs marked `if: always()`.
	ForceCancelRun store.Cancellation
	// NoteDeploy tells a deploy why it waits.
	NoteDeploy Message
	// RejectDeploy fails a waiting job.
	RejectDeploy Message
)

// A Check is a check run that is to be created.
type Check struct {
	// Run has an external id only if it is stored already, and GitHub has yet to confirm it.
	Run  store.Run
	Page page.Page
	// Entry is for the audit log, unless the run before showed the same decision.
	Entry store.Entry
}

// A Message is what a waiting deploy is told.
type Message struct {
	Deploy  store.Deploy
	Subject gate.Subject
	// Text is Markdown.
	Text string
}

func (RememberHead) effect()   {}
func (ForgetHead) effect()     {}
func (SaveBasis) effect()      {}
func (SettleAct) effect()      {}
func (SaveHold) effect()       {}
func (AddAct) effect()         {}
func (HandOver) effect()       {}
func (DropReleases) effect()   {}
func (RecordMerge) effect()    {}
func (SavePolicy) effect()     {}
func (ForgetOrigin) effect()   {}
func (Watch) effect()          {}
func (SaveSweep) effect()      {}
func (Queue) effect()          {}
func (QueueGroups) effect()    {}
func (Pace) effect()           {}
func (SetStage) effect()       {}
func (TieDeploys) effect()     {}
func (AbandonDeploys) effect() {}
func (SaveInsistence) effect() {}
func (ForgetDeploy) effect()   {}
func (DraftComment) effect()   {}
func (BlockCheck) effect()     {}
func (CancelRun) effect()      {}
func (ForceCancelRun) effect() {}
func (NoteDeploy) effect()     {}
func (RejectDeploy) effect()   {}
func (Clearance) effect()      {}
