package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors/policy"
)

const (
	// accessLife is how long GitHub's word is good for showing a page. The gate asks afresh for a release.
	accessLife = time.Minute
	// lookUpsAtOnce leaves half of an installation's connections to the gate.
	lookUpsAtOnce = 8
	// outrightCalls is how many a page may make once little of the quota is left: enough for one hold.
	outrightCalls = 10
)

// A memo keeps answers for accessLife. It keeps no error.
type memo[Question comparable, Answer any] struct {
	answers *lru.Cache[Question, dated[Answer]]
}

type dated[Answer any] struct {
	answer Answer
	asked  time.Time
}

func newMemo[Question comparable, Answer any]() memo[Question, Answer] {
	const size = 50_000
	answers, _ := lru.New[Question, dated[Answer]](size) // it fails for no positive size
	return memo[Question, Answer]{answers}
}

func (m memo[Question, Answer]) get(question Question, ask func() (Answer, error)) (Answer, error) {
	if kept, known := m.answers.Get(question); known && time.Since(kept.asked) < accessLife {
		return kept.answer, nil
	}
	asked := time.Now()
	answer, err := ask()
	if err == nil {
		m.answers.Add(question, dated[Answer]{answer, asked})
	}
	return answer, err
}

// access is what GitHub has lately said of people.
type access struct {
	api    *github.App
	levels memo[grant, github.Access]
	seats  memo[seat, bool]
}

type grant struct {
	repo   gate.Repo
	person gate.Person
}

type seat struct {
	installation int64
	team         policy.Approver
	person       gate.Person
}

func newAccess(api *github.App) *access {
	return &access{api, newMemo[grant, github.Access](), newMemo[seat, bool]()}
}

// level has to ask by name, and so believes the answer only if the name leads to the repository with this id.
func (a *access) level(ctx context.Context, repo gate.Repo, person gate.Person) (github.Access, error) {
	return a.levels.get(grant{repo, person}, func() (github.Access, error) {
		level, err := a.api.Repo(repo).Access(ctx, person)
		if err == nil && level != github.NoWrite {
			_, err = a.api.Repo(repo).Describe(ctx)
		}
		if err != nil {
			level = github.NoWrite
		}
		if github.MayMeanLoss(err) {
			err = nil
		}
		return level, err
	})
}

// A permit is a repository that the visitor can write to.
type permit struct {
	gate.Repo
	level github.Access
}

// permits are sorted by name.
type permits []permit

func (p permits) ids() []int64 {
	ids := []int64{} // to the store, nil would mean all
	for _, permit := range p {
		ids = append(ids, permit.ID)
	}
	return ids
}

func (p permits) byID() map[int64]permit {
	found := map[int64]permit{}
	for _, permit := range p {
		found[permit.ID] = permit
	}
	return found
}

// permitsAmong looks only at the repositories that are wanted. One of which GitHub will not say is left out.
func (v *visit) permitsAmong(isWanted func(id int64) bool) (permits, error) {
	repos, err := v.reader.Repos(v.ctx)
	if err != nil {
		return nil, err
	}
	ctx, found := github.WithAllowance(v.ctx, outrightCalls), make(permits, len(repos))
	var lookUps errgroup.Group
	lookUps.SetLimit(lookUpsAtOnce)
	for i, repo := range repos {
		if isWanted(repo.ID) {
			lookUps.Go(func() (err error) {
				found[i].Repo = repo.Repo
				found[i].level, err = v.access.level(ctx, repo.Repo, v.session.Person)
				return err
			})
		}
	}
	v.noteFailure(lookUps.Wait())
	return slices.DeleteFunc(found, func(p permit) bool { return p.level == github.NoWrite }), nil
}

// permitFor returns errAbsent unless the visitor can write to a repository.
func (v *visit) permitFor(repo int64) (permit, error) {
	found, err := v.permitsAmong(func(id int64) bool { return id == repo })
	if err != nil || len(found) == 0 {
		return permit{}, cmp.Or[error](err, errAbsent)
	}
	return found[0], nil
}

// noteFailure has the page say that it may be incomplete, if a look-up failed.
func (v *visit) noteFailure(err error) {
	if err != nil && !v.isUnsure.Swap(true) && v.ctx.Err() == nil {
		v.log.WarnContext(v.ctx, "a page leaves out what GitHub did not confirm", "error", err)
	}
}

// isListed reports whether some rules name the visitor, or a team of theirs.
func (v *visit) isListed(repo gate.Repo, rules policy.Approval) bool {
	person := v.session.Person
	return len(rules.By) == 0 || slices.ContainsFunc(rules.By, func(approver policy.Approver) bool {
		if approver.Team == "" {
			return v.is(approver.Account)
		}
		isMember, err := v.access.seats.get(seat{repo.Installation, approver, person}, func() (bool, error) {
			if v.isUnsure.Load() { // or each hold would wait for a failure of its own
				return false, errInternal
			}
			return v.access.api.Repo(repo).InTeam(github.WithAllowance(v.ctx, 1), approver.Account, approver.Team, person.Login)
		})
		v.noteFailure(err)
		return isMember
	})
}

func (v *visit) is(login string) bool { return strings.EqualFold(login, v.session.Person.Login) }
