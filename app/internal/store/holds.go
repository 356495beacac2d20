package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// A Hold is a crossing that its check still blocks.
type Hold struct {
	RepoID            int64
	RepoName, RepoURL string
	Subject           gate.Subject
	// Target is empty if the check shows only the verdict of another pull request at the same commit.
	Head, Target string
	State        gate.State
	// CheckRun is GitHub's id, or 0 if GitHub has yet to confirm the run.
	CheckRun int64
	// Since is when the verdict was reached. It is zero if the audit log does not say.
	Since time.Time
	// Details are nil for a crossing that could not be judged, and for one that an earlier version held, until it is judged again.
	Details *HoldDetails
}

func (h *Hold) fields() []any {
	return []any{&h.RepoID, &h.RepoName, &h.RepoURL, &h.Subject, &h.Head, &h.Target, &h.State, &h.CheckRun, (*instant)(&h.Since), asJSON(&h.Details)}
}

// Link returns the address of its check run on GitHub, or else of its commit.
func (h Hold) Link() string {
	if h.CheckRun == 0 {
		return h.RepoURL + "/commit/" + h.Head
	}
	return fmt.Sprint(h.RepoURL, "/runs/", h.CheckRun)
}

// keeps reports whether a run may wait for the hold: for a deploy's own check, or for that of its commit.
func (h Hold) keeps(run WaitingRun) bool {
	deploy := h.Subject.Deploy()
	isItsDeploy := deploy.Environment == run.Environment && (deploy.Run() == 0 || deploy.Run() == run.Run)
	return h.RepoID == run.RepoID && h.Head == run.Head && (h.Subject.Kind() != gate.DeployKind || isItsDeploy)
}

// blocked joins each subject p that its check blocks to the run that says why, own, and the run that the check shows.
// Subjects can share a check, so a subject's own last run may not be the one that is shown, and a pull
// request whose check has only ever shown another's verdict goes by that.
const blocked = ` heads p
	JOIN runs own ON own.seq = (
			SELECT COALESCE(MAX(seq) FILTER (WHERE subject = p.subject),
				MAX(seq) FILTER (WHERE p.subject LIKE 'pull/%' AND subject LIKE 'pull/%' AND name <> '` + gate.PushCheck + `'))
			FROM runs WHERE repo_id = p.repo_id AND head = p.head)
		AND own.state IN ('held', 'failed') AND p.subject NOT LIKE 'deploy/%'
	JOIN runs shown ON shown.seq = (SELECT MAX(seq) FROM runs WHERE repo_id = p.repo_id AND head = p.head AND name = own.name)
		AND shown.state IN ('held', 'failed') `

// CountHolds returns how many crossings wait, deploys aside. Its cost grows with the open subjects, not with history.
func (s *Store) CountHolds(ctx context.Context) (count int, err error) {
	err = s.db.QueryRow(ctx, `SELECT COUNT(*) FROM`+blocked+`JOIN repos ON repos.repo_id = p.repo_id`).Scan(&count)
	return count, sqldb.Wrap("count holds", err)
}

// HeldSubjects returns the subjects of a repository that their checks block.
func (s *Store) HeldSubjects(ctx context.Context, repo int64) ([]gate.Subject, error) {
	subjects, err := sqldb.Column[gate.Subject](ctx, s.db, `SELECT p.subject FROM`+blocked+`WHERE p.repo_id = $1`, repo)
	return subjects, sqldb.Wrap("read holds", err)
}

// Waiting is all that waits in some repositories.
type Waiting struct {
	// Holds has those of deploys, in the order of Runs, and then the others, oldest first.
	Holds []Hold
	// Runs are oldest first.
	Runs []WaitingRun
}

// HoldOf returns the index in Holds of the one that a run waits for, or -1.
func (w Waiting) HoldOf(run WaitingRun) int {
	return slices.IndexFunc(w.Holds, func(h Hold) bool { return h.keeps(run) })
}

// Waiting takes repos as a Filter does.
func (r *Reader) Waiting(ctx context.Context, repos []int64) (Waiting, error) {
	holds, holdsErr := r.holds(ctx, repos)
	runs, runsErr := r.waitingRuns(ctx, repos)
	deploys, deploysErr := r.heldDeploys(ctx, runs)
	return Waiting{slices.Concat(deploys, holds), runs}, cmp.Or(holdsErr, runsErr, deploysErr)
}

// holds returns the held and failed crossings whose subjects have not left their commits, oldest first.
func (r *Reader) holds(ctx context.Context, repos []int64) ([]Hold, error) {
	// Only a hold without details needs the audit log for its time.
	holds, err := sqldb.All(ctx, r.db, (*Hold).fields, `
		SELECT p.repo_id, repo.name, url, p.subject, p.head, CASE WHEN own.subject = p.subject THEN own.target ELSE '' END, own.state, shown.github_id,
			COALESCE(kept.since, (SELECT MAX(recorded_at) FROM audit a
				WHERE a.repo_id = p.repo_id AND a.head = p.head AND a.subject = own.subject AND action = 'decide' AND outcome IN ('held', 'failed'))) AS at,
			kept.details
		FROM`+blocked+`
		JOIN repos repo ON repo.repo_id = p.repo_id
		LEFT JOIN holds kept ON kept.repo_id = p.repo_id AND kept.head = p.head AND kept.subject = p.subject AND own.state = 'held'
		WHERE `+among("p.repo_id", repos)+` ORDER BY at NULLS FIRST, own.seq, p.subject`)
	return holds, sqldb.Wrap("read holds", err)
}

// A WaitingRun is a workflow run with jobs that wait to enter an environment.
type WaitingRun struct {
	RepoID            int64
	RepoName, RepoURL string
	Run               int64
	// Head is empty until the run has been read.
	Head, Environment string
}

func (r *Reader) waitingRuns(ctx context.Context, repos []int64) ([]WaitingRun, error) {
	fields := func(w *WaitingRun) []any {
		return []any{&w.RepoID, &w.RepoName, &w.RepoURL, &w.Run, &w.Head, &w.Environment}
	}
	runs, err := sqldb.All(ctx, r.db, fields, `
		SELECT repo_id, name, url, run_id, MAX(head), environment FROM deploys JOIN repos USING (repo_id)
		WHERE outcome = '' AND `+among("repo_id", repos)+` GROUP BY repo_id, name, url, run_id, environment ORDER BY MIN(seq)`)
	return runs, sqldb.Wrap("read deploys", err)
}

// heldDeploys returns the holds of their own that some waiting runs have, in the order of the runs. The others wait for their commit's.
func (r *Reader) heldDeploys(ctx context.Context, runs []WaitingRun) (holds []Hold, _ error) {
	// Deploys share a check, which may be showing another's verdict.
	latestFirst, err := sqldb.All(ctx, r.db, (*Hold).fields, `
		SELECT kept.repo_id, repo.name, url, kept.subject, kept.head, '', 'held', COALESCE(own.github_id, 0), kept.since, kept.details
		FROM (SELECT DISTINCT repo_id, head FROM deploys WHERE outcome = '') waiting
		JOIN holds kept ON kept.repo_id = waiting.repo_id AND kept.head = waiting.head AND kept.subject LIKE 'deploy/%'
		JOIN repos repo ON repo.repo_id = kept.repo_id
		LEFT JOIN runs own ON own.seq = (SELECT MAX(seq) FROM runs WHERE repo_id = kept.repo_id AND subject = kept.subject)
		WHERE COALESCE(own.state, 'held') = 'held' ORDER BY kept.since DESC, kept.subject DESC`)
	for _, run := range runs {
		i := slices.IndexFunc(latestFirst, func(h Hold) bool { return h.keeps(run) })
		if i < 0 {
			continue
		}
		hold := latestFirst[i]
		hold.Target = run.Environment
		if !slices.Contains(holds, hold) {
			holds = append(holds, hold)
		}
	}
	return holds, sqldb.Wrap("read holds", err)
}
