package judge

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/app/internal/page"
	"github.com/holdgate/holdgate/app/internal/store"
	"github.com/holdgate/holdgate/detectors/policy"
)

// publish makes each check on the commit show the strictest of the verdicts that share it.
// findErr is why a crossing of the commit could not be found, if one could not.
func (p *pass) publish(ctx context.Context, findErr error) error {
	byCheck := map[string][]verdict{}
	for _, v := range p.verdicts {
		if !v.hidden {
			byCheck[v.check] = append(byCheck[v.check], v)
		}
	}
	if last, ok := p.latest[gate.PushCheck]; ok && byCheck[gate.PushCheck] == nil {
		byCheck[gate.PushCheck] = p.inPlaceOfPush(last)
	}
	for name, last := range p.latest {
		// The missing crossing may have been revoked or given another base, so no earlier success stands.
		// Nor can one that an unconfirmed run was meant to replace.
		if findErr != nil && byCheck[name] == nil && last.Subject.Kind() == gate.PullKind && (last.State.Clears() || last.GitHubID == 0) {
			v := verdict{check: name}
			v.Crossing = gate.Crossing{Repo: p.repo.Repo, Subject: last.Subject, Head: p.head, Target: last.Target}
			v.Policy = policy.Default()
			v.fail(findErr)
			byCheck[name] = []verdict{v}
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(byCheck)) {
		sharing := byCheck[name]
		if len(sharing) == 0 {
			continue
		}
		// Among equals, show a protected branch, whose release does for all, or else the one that
		// someone acted on last: they are waiting for an answer.
		slices.SortFunc(sharing, func(a, b verdict) int {
			return cmp.Or(
				cmp.Compare(b.State.Strictness(), a.State.Strictness()),
				cmp.Compare(b.precedence, a.precedence),
				cmp.Compare(b.History.Mark(), a.History.Mark()),
				cmp.Compare(a.Subject, b.Subject))
		})
		errs = append(errs, p.show(ctx, sharing[0], sharing[1:], p.latest[name]))
	}
	return errors.Join(errs...)
}

// inPlaceOfPush returns the verdicts that a push check must now repeat, having been created before
// the pull requests that ask its question.
func (p *pass) inPlaceOfPush(last store.Run) []verdict {
	pulls := slices.DeleteFunc(slices.Clone(p.verdicts), func(v verdict) bool { return !v.governsRuns || v.Subject.Kind() != gate.PullKind })
	if strictest(pulls) == last.State && last.GitHubID != 0 && !p.job.Republish {
		return nil
	}
	for i := range pulls {
		pulls[i].check = gate.PushCheck
	}
	return pulls
}

// show creates a check run for a verdict, unless the last one says the same.
func (p *pass) show(ctx context.Context, v verdict, others []verdict, last store.Run) error {
	confirmed := last.GitHubID != 0
	if v.State == gate.Failed && confirmed && !last.State.Clears() {
		return nil // the check blocks already, and a hold keeps its button
	}
	output := page.Render(v.present(others))
	run, err := v.run(output)
	if err != nil {
		return err
	}
	switch same := run.Fingerprint == last.Fingerprint; {
	case same && !confirmed:
		run = last
	case same && (!p.job.Republish || p.job.Head != p.head):
		return nil
	default:
		if err := p.store.AddRun(ctx, p.repo.Repo, run, v.grounds()); err != nil {
			return err
		}
	}
	id, err := p.repo.CreateCheckRun(ctx, github.CheckRun{Name: run.Name, Head: run.Head, ExternalID: run.ExternalID, State: run.State, Page: output})
	if err != nil {
		return err
	}
	p.log.InfoContext(ctx, "check published", "delivery", p.job.Delivery, "repo", p.repo.Name, "subject", run.Subject,
		"head", run.Head, "check", run.Name, "state", run.State)
	p.metrics.Published(run.State, p.job.Received)
	return p.store.ConfirmRun(ctx, p.repo.ID, run.ExternalID, id)
}

// run describes the check run that shows a verdict as output.
func (v verdict) run(output page.Page) (store.Run, error) {
	run := store.Run{Shown: gate.Shown{State: v.State, Target: v.Target}, Head: v.Head, Name: v.check, Subject: v.Subject}
	if v.State == gate.Failed {
		output = page.Page{} // one failure is as good as another
	} else {
		run.Digest = v.Report.Digest
	}
	if v.State == gate.Held {
		// A button counts once for each person, and not after a withdrawal, so every act earns a new one.
		run.Mark = v.History.Mark()
	}
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode(struct {
		store.Run
		page.Page
	}{run, output})
	run.Fingerprint = hex.EncodeToString(hash.Sum(nil))
	run.ExternalID = gate.ExternalID(rand.Text(), v.Subject)
	return run, err
}

// supersede has the next pass publish again, over a run of ours that landed late. It takes the commit's lock, so that a run
// which was on its way has been confirmed by then, and its id shows which came last.
func (s *scope) supersede(ctx context.Context) error {
	ctx, unlock, err := s.lock(ctx, s.head)
	if err != nil {
		return err
	}
	defer unlock()
	return s.store.Unconfirm(ctx, s.repo.ID, s.head, s.job.Check, s.job.Stray)
}
