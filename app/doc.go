// Package app is the part of holdgate that talks to GitHub.
//
// [Serve] runs the GitHub App, and [ReadAudit], [ReadSummary] and [ReadPending] read its database.
// [ReadPasskeys], [ConfirmPasskey] and [RemovePasskey] are for its operator.
// A [Client] does, with a user's token, what needs no server: it reads a pull request,
// waits for a verdict, and checks or sets up the rules that enforce one.
package app
