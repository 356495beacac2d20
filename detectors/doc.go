// Package detectors judges a change to a repository: will a trusted tool run something in it, or
// grant it something, without a person choosing to run the project's code?
//
// Give [Scan] the versions to compare, each as a [Snapshot], and it returns a [Report]: a verdict,
// a [Finding] for each thing that the change does, and a digest that names what a human would
// approve. [Rules] lists the kinds of finding, and [Inventory] says what one version runs as it stands.
//
// The package knows nothing of GitHub or of git's storage. It opens no file and no connection,
// and never runs what it reads.
package detectors
