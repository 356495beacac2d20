// Package facts reads what decisions ask for, from GitHub and from the store, and does each read once.
//
// A decision is a function of a [Known]. It has no context, so it can neither read nor write. If it asks for a fact
// that is not known yet, it gets a zero value, and [Decide] throws its result away, reads that fact and calls it again.
// So decisions are plain code without errors, and nothing is read that no decision needs.
package facts

import (
	"context"
	"errors"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
)

// Sources are where facts come from.
type Sources struct {
	Store   *store.Store
	GitHub  *github.Repo
	Scanner *scans.Scanner
	gate.Operator
}

// An Occasion is why a job has come to a commit.
type Occasion struct {
	// Delivery and Received tell of the webhook, and Crashes is as in a store.Job.
	Delivery string
	Received time.Time
	Crashes  int
	// Head is the commit, or "" for a job that judges none.
	Head string
	// Subject is what the job is about, or "" if that is the commit itself.
	Subject gate.Subject
	// IsNew is true if the job has come to the commit because the subject is said to be there.
	IsNew bool
	// IsFormer is true if the subject has been found at another commit already.
	IsFormer bool
	// Republish asks for new check runs, even if they would say the same as the last.
	Republish bool
	// AboutRuns is true if something has happened to the commit's workflow runs.
	AboutRuns bool
	// Requester is the run whose deploy the job is for. It has only an id if GitHub would not show it.
	Requester github.Run
}

// Known is what a job has read so far, at one commit. It is not safe for concurrent use.
type Known struct {
	Occasion
	from    Sources
	stored  storedFacts
	fetched fetchedFacts
	// branches are the protected ones that have been read.
	branches map[string]Branch
	// missing reads the first fact that the running decision lacked.
	missing func(context.Context) error
}

// New returns a Known that has read nothing.
func New(from Sources, occasion Occasion) *Known { return &Known{Occasion: occasion, from: from} }

// Decide returns what a decision makes of the facts, having read those that it asks for.
// The decision must change nothing that outlives it, since it is called once for each.
func Decide[T any](ctx context.Context, k *Known, decision func() T) (T, error) {
	for {
		result := decision()
		read := k.missing
		if read == nil {
			return result, nil
		}
		k.missing = nil
		if err := read(ctx); err != nil {
			var none T
			return none, err
		}
	}
}

// ask returns the answer to a question if it is known, and else has Decide read it.
func ask[Q comparable, A any](k *Known, answers *map[Q]A, question Q, read func(context.Context) (A, error)) A {
	answer, known := (*answers)[question]
	if !known && k.missing == nil {
		k.missing = func(ctx context.Context) error {
			answer, err := read(ctx)
			if err == nil {
				remember(answers, question, answer)
			}
			return err
		}
	}
	return answer
}

func remember[Q comparable, A any](answers *map[Q]A, question Q, answer A) {
	if *answers == nil {
		*answers = map[Q]A{}
	}
	(*answers)[question] = answer
}

// A single holds the answer to a question that has no parameter.
type single[A any] = map[struct{}]A

// An optional is an answer that GitHub may not have.
type optional[A any] struct {
	value A
	// absence is how GitHub said so.
	absence error
}

func optionally[A any](value A, err error) (optional[A], error) {
	if errors.Is(err, github.ErrNotFound) {
		return optional[A]{absence: err}, nil
	}
	return optional[A]{value: value}, err
}

// need ends the running decision with an error if there is no answer.
func (o optional[A]) need(k *Known) A {
	k.fail(o.absence)
	return o.value
}

func (k *Known) fail(err error) {
	if err != nil && k.missing == nil {
		k.missing = func(context.Context) error { return err }
	}
}

// Repo returns the repository.
func (k *Known) Repo() gate.Repo { return k.from.GitHub.Repo }

// PagesURL returns where people reach the server, or "" if its pages are off.
func (k *Known) PagesURL() string { return k.from.PagesURL }

// Job returns a job for a subject, a commit or both, which the log traces to the same delivery.
func (k *Known) Job(subject gate.Subject, head string) store.Job {
	return store.Job{Delivery: k.Delivery, Repo: k.Repo(), Subject: subject, Head: head}
}
