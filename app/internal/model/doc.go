// Package model has no code but a seeded test of the whole server. It plays random histories against the real
// webhook handler, reconciler, store and GitHub client, on a simulated clock. They run on SQLite, and on
// PostgreSQL too if HOLDGATE_TEST_POSTGRES is set.
//
//	go test ./app/internal/model                                                           # a quick share
//	go test ./app/internal/model -run OnSQLite -histories 10000 -keep-going -timeout 0 -v  # seeds 1 to 10,000, on every core
//	go test ./app/internal/model -run OnSQLite -seed 42 -histories 1 -narrate -v
//
// People open, push to, retarget, close, reopen, queue and merge pull requests, from branches and from a fork. They push
// to the bases, change the policy, approve well and badly in each way, dismiss, revoke, reject, run workflows and deploy. The operator
// restarts the server with a floor or without. Deliveries come late, twice, out of order or never, and the API may go on showing
// a head that has been left. Calls fail before or after they take effect, and between any two, people may act, a second
// worker's job may go on, or the server may be killed. The seed decides all of it, so a history can be replayed.
//
// The oracle shares no code with the product. It knows each commit's held content, and each policy, from having made it.
//
// A new thing to do is a row in moves, and a new way to approve is also one in waysToApprove. What it should lead to is an
// outcome in model_test.go, which is counted, and fails the test if it never occurs.
//
// # Invariants
//
//  1. No write that GitHub takes is a successful check, a deploy's approval or a re-run for held content that lacks
//     a valid approval. What holds, and whose approval is valid, is up to the floor and the policy at a cleared tip.
//     No pull request or merge group succeeds with content that stands rejected.
//  2. When trouble has ended and one round of healing has run, each open pull request shows success if it and all
//     that share its check are clean or approved, and action_required otherwise. So does each merge group, by what is
//     approved in it and in the pull requests up to it.
//  3. If no delivery was lost, and no lag outlasted the server's looks or met with another event, that is so without healing.
//
// # What a server cannot know
//
// Nothing but this is allowed for under the first invariant:
//
//   - A job may act on any state that GitHub's API showed while it ran.
//   - A dismissal, revocation, closing or reopening, or a push to a fork, binds the jobs that begin after its delivery
//     was acknowledged. A push to the repository's own branch binds without one, since GitHub logs it.
//   - A fork's pull request has a say in a check that it shares once a delivery has told of its coming to that commit, and the API
//     has not belied that. So has one whose head is in the default branch. GitHub lists all others.
//   - A merge brings in what stood approved by all that had been acknowledged before it.
//   - A merge commit ahead of a group may be taken for that of any pull request that has had the commit which it merges, unless
//     it is a group in the queue that a delivery has told of.
//   - A comment names no base, and a review no merge base and no policy. Each may be taken for any that the pull request had from
//     when it was made until the queue was next empty after its delivery.
//
// Under the others, every dismissal and revocation binds, since GitHub shows them. An approval must count if it was delivered,
// nothing has been withdrawn since, and the pull request kept its base and held content until the queue was empty. Between must and
// must not, as after a closing that is lost without trace, either verdict will do. The test bounds how often that is.
//
// # What the oracle does not judge
//
// It knows which tips may be cleared, and not which must be. So the policy may be that of any such tip, back to the last that a
// check has called cleared. A merge, a merge group or a deploy may rest on a release from under an earlier policy, though not on
// one from without the floor. A revocation by someone whom a version of the policy or the floor leaves out may count or not.
//
// Any later approval by the same person may lift a rejection. Either verdict will do for approved content that one may bear on.
// Nobody is an admin. A passkey's signature is taken as verified.
//
// A run is judged by its own commit's files, not by a test merge, and may have those of any tip that the default branch
// has had cleared. It may rest on the approval of someone who pushed only after that commit. A branch's own approval
// is known to pass to its pull request only while the default branch has had no held files.
//
// Policies and floors differ only in approval.count, approval.by and whether a passkey counts, or nothing else does, and policies also in allow and comment. No history has a
// second protected branch, a forced default branch, a broken policy or a second replica. Two jobs take turns at calls to GitHub and
// at locks, and never between two statements to the database. The read of a blob never fails, and is no such call.
package model
