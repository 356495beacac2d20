// Package scans has package detectors judge commits that are on GitHub, and keeps what that derives.
package scans

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Baseline is what a commit is judged against.
type Baseline struct {
	Commit string
	// Direct compares the two trees, and not the commit with a merge base. An empty Commit then has no files.
	Direct bool
}

// Directly returns the baseline that is a commit's own tree.
func Directly(commit string) Baseline { return Baseline{Commit: commit, Direct: true} }

// A Request asks for the report on one commit.
type Request struct {
	Rules   gate.Rules
	Against Baseline
	Head    string
	// Crashes is how often the server has died while the job that asks was running.
	Crashes int
}

// A Key is all that a report depends on within its repository, but for its action bumps.
type Key struct {
	against             Baseline
	head, policyCommit  string
	strict, strictFloor bool
	// Whether a repository is enforced can change when it is renamed.
	observes, floorObserves bool
}

// Key is equal for requests that have the same answer.
func (r Request) Key() Key {
	own, floor := r.Rules.Policy, r.Rules.Floor
	return Key{
		r.Against, r.Head, r.Rules.Commit, own.Strict(), floor != nil && floor.Strict(),
		own.Mode == policy.ModeObserve, floor != nil && floor.Mode == policy.ModeObserve,
	}
}

// A Scanner makes the scans of one server. It is safe for concurrent use.
type Scanner struct {
	store   *store.Store
	derived *detectors.Cache
	reports *lru.Cache[reportKey, keptReport]
}

// New returns a Scanner.
func New(db *store.Store) *Scanner {
	const keptReports = 256
	reports, _ := lru.New[reportKey, keptReport](keptReports) // fails only for a size below 1
	return &Scanner{store: db, derived: detectors.NewCache(), reports: reports}
}

// Scan judges a commit. Keeping reports saves work, and keeps the digest of a scan that ran out of
// API calls from shifting under its approver as the caches fill.
func (s *Scanner) Scan(ctx context.Context, repo *github.Repo, r Request) (*detectors.Report, error) {
	if r.Against == Directly(r.Head) {
		return &detectors.Report{Verdict: detectors.Pass}, nil
	}
	key := reportKey{repo.ID, repo.Name, r.Key()}
	if kept, ok := s.reports.Get(key); ok && kept.isCurrent() {
		return kept.report, nil
	}
	report, err := s.scanOnce(ctx, repo, r)
	if err != nil {
		return nil, err
	}
	s.reports.Add(key, keptReport{report, time.Now()})
	return report, nil
}

func (s *Scanner) scan(ctx context.Context, repo *github.Repo, r Request) (*detectors.Report, error) {
	read := repo.Reader().Change
	if r.Against.Direct {
		read = repo.Reader().DirectChange
	}
	change, err := read(ctx, r.Against.Commit, r.Head)
	if err != nil {
		return nil, err
	}
	change.Cache, change.Store, change.Releases = s.derived, s.store.Derived(repo.ID), repo.ActionVersions()
	return detectors.Scan(ctx, r.ruled(change))
}

func (r Request) ruled(change detectors.Change) detectors.Change {
	change.Policy, change.Floor, change.PolicyError = r.Rules.Policy, r.Rules.Floor, r.Rules.Broken
	return change
}
