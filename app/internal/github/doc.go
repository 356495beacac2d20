// Package github makes every call of holdgate's to GitHub's REST API, as the App or with a person's token.
// The calls are in a file for each subject. All go through request.go, and errors.go says what their errors mean.
//
// A reply that is empty, or shorter than it says it is, is an error and never "there is nothing".
//
// Replies are decoded into small structs of our own, because go-github's fail on fields that we
// never read, such as a repository's multi-select custom property.
package github
