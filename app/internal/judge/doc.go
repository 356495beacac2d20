// Package judge judges a commit, and applies the verdict to its check runs, workflow runs and deploys.
//
// Work is done one commit at a time, under that commit's lock, because a check run belongs to a commit and must
// speak for every crossing that has it as its head. No job holds two locks: a cleared tip moves by compare-and-swap.
//
// A job (jobs.go) makes a visit to each commit that it concerns, and visit.go lists the steps of one. Every step is
// read, decide, apply:
//
//   - Package facts reads, and only what a decision asks for.
//   - Packages tips, crossings, approvals, runs, deploys and checks decide. They do no I/O, and return effects.
//   - apply.go does the effects in order. All that lets anything through passes one function, in clearance.go.
package judge
