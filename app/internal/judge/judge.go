package judge

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"log/slog"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/judge/internal/facts"
	"github.com/holdgate/holdgate/app/internal/metrics"
	"github.com/holdgate/holdgate/app/internal/scans"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// CallsPerPull is what it is expected to cost, in API calls, to judge a pull request.
const CallsPerPull = 12

// A Judge turns jobs into check runs. It is safe for concurrent use.
type Judge struct {
	store    *store.Store
	operator gate.Operator
	log      *slog.Logger
	metrics  *metrics.Metrics
	scanner  *scans.Scanner
}

// New returns a Judge.
func New(db *store.Store, operator gate.Operator, log *slog.Logger, counts *metrics.Metrics) *Judge {
	return &Judge{store: db, operator: operator, log: log, metrics: counts, scanner: scans.New(db)}
}

// StartGuarding gives the default branch its first cleared tip, unless the repository is empty.
func (j *Judge) StartGuarding(ctx context.Context, repo *github.Repo, job store.Job) error {
	return j.newVisit(repo, OriginOf(job).occasion()).catchUp(ctx, repo.DefaultBranch)
}

// LastPolicy returns the repository's last valid policy under the floor, without calling GitHub. Even with an error, there is one.
func (j *Judge) LastPolicy(ctx context.Context, repo *github.Repo) (*policy.Policy, error) {
	rules, err := j.newVisit(repo, facts.Occasion{}).lastRules(ctx)
	return rules.Policy, err
}

// BasisOf returns what a verdict on a crossing would rest on now. Only a pull request can be given another base.
func (j *Judge) BasisOf(c gate.Crossing) store.Basis {
	route := c.Repo.DefaultBranch
	if c.Subject.PullNumber() != 0 {
		route += ":" + c.Base + ":" + c.Target // no branch has a colon in its name
	}
	return store.Basis{Subject: c.Subject, Head: c.Head, Route: route, FloorHash: j.FloorHash(c.Repo.Name)}
}

// FloorHash identifies the floor and the defaults as they apply to a repository, or that there are none.
func (j *Judge) FloorHash(repo string) string {
	text, _ := json.Marshal(j.operator.Floor.For(repo)) // a policy is plain data
	if j.operator.Defaults != nil {
		defaults, _ := json.Marshal(j.operator.Defaults.For(repo))
		text = append(text, defaults...)
	}
	hash := sha256.Sum256(text)
	return hex.EncodeToString(hash[:16])
}
