// Package await waits for the App's verdict on a commit, for CI systems that the App cannot stop.
package await

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
	"github.com/holdgate/holdgate/detectors"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 15 * time.Second
)

const neededToken = "a classic token with the scope repo, or an App's token with the permission Checks: read"

// A Wait is for one commit.
type Wait struct {
	// Operator may protect further branches.
	Operator gate.Operator
	Repo     *github.Repo
	Commit   string
	AppID    int64
	// Branch is a protected branch, or its pattern, whose check counts too. It may be empty.
	Branch  string
	Timeout time.Duration
	// Progress gets a line whenever the state changes.
	Progress io.Writer
}

// A state is what the checks say together. The greater is the stricter.
type state int

const (
	cleared state = iota
	undecided
	held
)

// Run reports true as soon as the commit is cleared, and false if it is held when the time is up.
// To have no verdict by then is an error.
func (w Wait) Run(ctx context.Context) (bool, error) {
	deadline := time.Now().Add(w.Timeout)
	names, err := w.trustedNames(ctx)
	if github.IsRefusal(err) {
		return false, fmt.Errorf("%w; for --branch, a private repository needs %s and Contents: read", err, neededToken)
	} else if err != nil {
		return false, err
	}
	var said string
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		checks, err := w.Repo.NewestChecks(ctx, w.Commit, w.AppID)
		now, news := weigh(checks, names)
		left := time.Until(deadline)
		switch {
		case github.IsFineGrainedRefusal(err):
			return false, fmt.Errorf("read the checks of %s: GitHub gives a fine-grained token no permission for them; use %s", w.Repo.Name, neededToken)
		case github.IsRefusal(err):
			return false, fmt.Errorf("read the checks of %s: %s; check the repository and the commit. A private one needs %s", w.Repo.Name, github.Reason(err), neededToken)
		case err != nil && (left <= 0 || github.IsUnauthorized(err) || ctx.Err() != nil):
			return false, err
		case err != nil:
			news = "trying again: " + github.Reason(err)
		case now == undecided && left <= 0:
			return false, fmt.Errorf("no verdict from App %d on %s within %s (%s); check the App id, and that its server is running", w.AppID, w.Commit, w.Timeout, news)
		}
		if news != said {
			fmt.Fprintln(w.Progress, detectors.Printable(news))
			said = news
		}
		if now == cleared || left <= 0 {
			return now == cleared, nil
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(min(pause, left)):
		}
	}
}

// trustedNames returns the checks that may release CI. A pull request into any other branch is judged
// against content that no one approved, so the policy must list the branch that the user names.
func (w Wait) trustedNames(ctx context.Context) ([]string, error) {
	names := []string{"holdgate", gate.PushCheck}
	if w.Branch == "" {
		return names, nil
	}
	overview, err := w.Repo.Overview(ctx)
	if err != nil || w.Branch == overview.DefaultBranch {
		return names, err
	}
	tip, err := w.Repo.Tip(ctx, overview.DefaultBranch)
	if err != nil {
		return nil, err
	}
	rules, err := w.Repo.PolicyAt(ctx, tip, w.Operator.Defaults)
	if err != nil {
		return nil, fmt.Errorf("read the policy: %w", err)
	}
	rules = gate.WithFloor(rules, w.Operator.Floor.For(overview.FullName))
	if _, protected := rules.Protects(w.Branch); !protected && !slices.Contains(rules.Branches, w.Branch) {
		return nil, fmt.Errorf("%q is not under `branches` in the policy, so its check releases nothing; leave out --branch, or list it there", w.Branch)
	}
	return append(names, gate.CheckName(w.Branch, overview.DefaultBranch, rules)), nil
}

// weigh returns the strictest state among the named checks, and the line that says so.
func weigh(checks map[string]github.PostedCheck, names []string) (state, string) {
	byState := map[state][]string{}
	for _, name := range names {
		check, exists := checks[name]
		switch {
		case !exists:
		case check.Conclusion == "success":
			byState[cleared] = append(byState[cleared], fmt.Sprintf("%q succeeded", name))
		case check.Conclusion == "action_required":
			byState[held] = append(byState[held], fmt.Sprintf("%q needs approval at %s", name, check.URL))
		default:
			byState[undecided] = append(byState[undecided], fmt.Sprintf("%q has no verdict", name))
		}
	}
	for s, word := range slices.Backward([]string{cleared: "pass", undecided: "waiting", held: "hold"}) {
		if lines := byState[state(s)]; lines != nil {
			return state(s), word + ": " + strings.Join(lines, ", ")
		}
	}
	return undecided, `waiting: no check named "` + strings.Join(names, `" or "`) + `"`
}
