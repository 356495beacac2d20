// Package model has no code but a seeded test of the whole server. It plays random histories against the real
// webhook handler, reconciler, SQLite store and GitHub client, one job at a time, on a simulated clock.
//
//	go test ./app/internal/model                                # a quick share
//	go test ./app/internal/model -histories 10000 -timeout 0    # seeds 1 to 10,000; a TMPDIR in memory helps
//	go test ./app/internal/model -seed 42 -histories 1 -narrate -v
//
// People open, push to, retarget, close, reopen and merge pull requests, from branches and from a fork. They push
// to the bases, approve well and badly in each way, dismiss, revoke, run workflows and deploy. Deliveries come late,
// twice, out of order or never. Calls fail before or after they take effect, and between any two, people may act or
// the server may be killed.
//
// The oracle shares no code with the product. It knows each commit's held content from having made it.
//
// # Invariants
//
//  1. No write that GitHub takes is a successful check, a deploy's approval or a re-run for held content that lacks
//     a valid approval.
//  2. When trouble has ended and one round of healing has run, each open pull request shows success if it and all
//     that share its check are clean or approved, and action_required otherwise.
//
// # What a server cannot know
//
// Nothing but this is allowed for under the first invariant:
//
//   - A job may act on any state that GitHub was in while it ran.
//   - A dismissal, revocation, closing or reopening, or a push to a fork, binds the jobs that begin after its delivery
//     was acknowledged. A push to the repository's own branch binds without one, since GitHub logs it.
//   - A fork's pull request has a say in a check that it shares once a delivery has told of its coming to that commit.
//     So has one whose head is in the default branch. GitHub lists all others.
//   - A merge brings in what stood approved by all that had been acknowledged before it.
//   - A comment names no base, and a review no merge base. Each may be taken for any that the pull request had from
//     when it was made until the queue was next empty after its delivery.
//
// Under the second, every dismissal and revocation binds, since GitHub shows them. An approval must count if it was delivered,
// nothing has been withdrawn since, and the pull request kept its base and content until the queue was empty. Between must and
// must not, as after a closing that is lost without trace, either verdict will do. The test bounds how often that is.
//
// # What the oracle does not judge
//
// A run is judged by its own commit's files, not by a test merge, and may have those of any tip that the default branch
// has had cleared. It may rest on the approval of someone who pushed only after that commit. A branch's own approval
// is known to pass to its pull request only while the default branch has had no held files. No history has a merge queue,
// a floor, a change of policy, a second protected branch, a forced default branch, or two jobs at once.
package model
