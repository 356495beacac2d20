package gate

import (
	"strconv"
	"strings"
)

// A Subject names what crosses, within its repository: a kind and a key, as in "pull/12".
type Subject string

// The kinds of subject.
const (
	PullKind   = "pull"
	PushKind   = "push"
	GroupKind  = "group"
	DeployKind = "deploy"
)

// NewSubject returns the subject with the given kind and key.
func NewSubject(kind, key string) Subject { return Subject(kind + "/" + key) }

// Split returns a subject's kind and key.
func (s Subject) Split() (kind, key string) {
	kind, key, _ = strings.Cut(string(s), "/")
	return kind, key
}

// Kind returns a subject's kind.
func (s Subject) Kind() string {
	kind, _ := s.Split()
	return kind
}

// PullSubject returns the subject for a pull request.
func PullSubject(number int) Subject { return NewSubject(PullKind, strconv.Itoa(number)) }

// PullNumber returns 0 for a subject that is no pull request.
func (s Subject) PullNumber() int {
	kind, key := s.Split()
	if number, err := strconv.Atoi(key); err == nil && kind == PullKind {
		return number
	}
	return 0
}

// PushSubject returns the subject for the tip of a branch.
func PushSubject(branch string) Subject { return NewSubject(PushKind, branch) }

// Branch returns "" for a subject that is no push.
func (s Subject) Branch() string {
	if kind, key := s.Split(); kind == PushKind {
		return key
	}
	return ""
}

// ExternalID returns the id that we give a check run. It carries the subject, which so outlasts the database.
func ExternalID(unique string, subject Subject) string { return unique + ":" + string(subject) }

// SubjectOfRun returns the subject in an ExternalID, or "".
func SubjectOfRun(externalID string) Subject {
	_, text, _ := strings.Cut(externalID, ":")
	switch subject := Subject(text); subject.Kind() {
	case PullKind, PushKind, GroupKind, DeployKind:
		return subject
	}
	return ""
}
