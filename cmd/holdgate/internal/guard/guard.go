// Package guard judges what a coding agent is about to write on a person's machine, and what it has written.
package guard

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/agent"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/source"
	"github.com/holdgate/holdgate/detectors"
)

// A Guard answers one call of a hook.
type Guard struct {
	Policies source.Policies
	// Power is as for source.AtPower.
	Power detectors.Power
	// Home has its links resolved.
	Home string
}

// Answer returns what the hook is to print. An error must block the agent's tool.
func (g Guard) Answer(ctx context.Context, a agent.Agent, e agent.Event) (string, error) {
	if e.Moment == agent.BeforeTool {
		return g.beforeTool(ctx, a, e)
	}
	var message string
	var err error
	switch e.Moment {
	case agent.SessionStart:
		err = g.remember(ctx, e)
	case agent.TurnEnd:
		message, err = g.sinceStart(ctx, e.Session, e.Dir)
	}
	// There is nothing to block now, and an agent would take a failure for a demand to go on.
	if err != nil {
		message = strings.TrimSpace(message + "\nholdgate cannot tell what this session changes: " + detectors.Printable(err.Error()))
	}
	return a.Tell(message), nil
}

func (g Guard) beforeTool(ctx context.Context, a agent.Agent, e agent.Event) (string, error) {
	if err := g.remember(ctx, e); err != nil {
		return "", err
	}
	if quietens(e.Command) {
		return a.Stop(e, "holdgate: this command may run `holdgate accept`, or switch holdgate off. That is for the person to decide, in a terminal of their own."), nil
	}
	verdict, err := g.judge(ctx, e)
	if err != nil || len(verdict.Reasons) == 0 {
		return a.Tell(""), err
	}
	reason := "holdgate holds this write.\n" + strings.Join(verdict.Reasons, "\n")
	if a.CanAsk(e) {
		return a.Stop(e, reason), nil
	}
	if isAccepted, err := refuseUnlessAccepted(verdict); err != nil || isAccepted {
		return a.Tell(""), err
	}
	return a.Stop(e, reason+"\nStop, and tell the person. If they run `holdgate accept` in that checkout, you can make the very same write again."), nil
}

// realPath follows the links of a path as far as it exists, and also one whose target is yet to be made.
func realPath(name string) string {
	const mostLinks = 40
	var follow func(name string, links int) string
	follow = func(name string, links int) string {
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			return resolved
		}
		dir, file := filepath.Split(strings.TrimRightFunc(name, func(r rune) bool { return r == '/' || r == filepath.Separator }))
		if dir == "" {
			return name
		}
		dir = follow(dir, links)
		target, err := os.Readlink(filepath.Join(dir, file))
		if err != nil || links == mostLinks {
			return filepath.Join(dir, file)
		} else if !filepath.IsAbs(target) {
			target = dir + string(filepath.Separator) + target
		}
		return follow(target, links+1)
	}
	return follow(name, 0)
}

// below returns a path from a folder, with forward slashes, if it is in that folder or is the folder itself.
func below(folder, name string) (string, bool) {
	rest, err := filepath.Rel(folder, name)
	return filepath.ToSlash(rest), err == nil && filepath.IsLocal(rest)
}
