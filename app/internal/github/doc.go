// Package github makes every call of holdgate's to GitHub's REST API, as the App or with a person's token.
// The calls are in a file for each subject. request.go has the ways to make one, and errors.go says what their errors mean.
//
// A reply that is empty, or shorter than it says it is, is an error and never "there is nothing".
//
// A call goes through go-github's service for it, unless version 62 has none or gets it wrong:
//
//   - It does not escape a login, a team, a tag or an environment. Those calls build their address and use its types.
//   - It fails on a repository with a multi-select custom property, and so on pull requests and workflow runs.
//   - It fails on rules of a type that it does not know, and lacks do_not_enforce_on_create.
//   - It lacks a comment's App, the permission merge_queues, and the address of an environment's secrets.
//
// Comparisons, tags and releases have small types too, since replies are kept in memory and little of theirs is read.
package github
