// Package judge judges a commit and applies the verdict to its check runs, workflow runs and deploys.
//
// Work is done one commit at a time, under that commit's lock, because a check run belongs to a commit and must
// speak for every crossing that has it as its head. No job holds two locks: a cleared tip moves by compare-and-swap.
//
// Judge.Run makes a pass (pass.go) at each commit of a job. A pass:
//
//  1. finds the pull requests, pushes and merge groups at the commit (crossings.go, and a kind_*.go for each);
//  2. scans each, settles its approvals, and has package gate decide (verdict.go, inquiry.go);
//  3. cancels or starts workflow runs (runs.go), and judges the deploys that wait (deploy_answers.go);
//  4. publishes the check runs (publish.go), answers the deploys, and drafts the comments (drafts.go).
//
// It reads branches, the policy and scans through a view (view.go).
package judge
