package gate

import (
	"fmt"
	"strconv"
	"strings"
)

// QueuePrefix begins the names of the branches that a merge queue makes.
const QueuePrefix = "gh-readonly-queue/"

// IsQueueBranch reports whether a branch is a merge queue's.
func IsQueueBranch(branch string) bool { return strings.HasPrefix(branch, QueuePrefix) }

// QueuedPull reads the number in "refs/heads/gh-readonly-queue/main/pr-12-COMMIT", or returns 0.
func QueuedPull(ref string) (number int) {
	_, _ = fmt.Sscanf(ref[strings.LastIndex(ref, "/")+1:], "pr-%d-", &number) // that form is no contract
	return number
}

// A Group is all that is known of a merge group. No call of GitHub's describes one, so its subject does.
type Group struct {
	Head string
	// Pull is the last pull request in the group, or 0 if that is not known.
	Pull int
	Base string
}

// Subject returns the subject for a merge group.
func (g Group) Subject() Subject {
	return NewSubject(GroupKind, fmt.Sprintf("%s:%d:%s", g.Head, g.Pull, g.Base))
}

// Group returns the zero Group for a subject that is no merge group.
func (s Subject) Group() (g Group) {
	kind, key := s.Split()
	if kind != GroupKind {
		return g
	}
	var pull string
	g.Head, key, _ = strings.Cut(key, ":")
	pull, g.Base, _ = strings.Cut(key, ":")
	g.Pull, _ = strconv.Atoi(pull)
	return g
}
