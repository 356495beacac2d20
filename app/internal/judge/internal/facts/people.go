package facts

import (
	"context"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/github"
)

// Access returns what a person may do in the repository.
func (k *Known) Access(person gate.Person) github.Access {
	return ask(k, &k.fetched.accesses, person, func(ctx context.Context) (github.Access, error) { return k.from.GitHub.Access(ctx, person) })
}

// InTeam reports whether a login is an active member of an organisation's team.
func (k *Known) InTeam(org, team, login string) bool {
	return ask(k, &k.fetched.members, [3]string{org, team, login}, func(ctx context.Context) (bool, error) { return k.from.GitHub.InTeam(ctx, org, team, login) })
}

// Writers returns everyone with write access, and false if GitHub withholds the list.
func (k *Known) Writers() ([]gate.Person, bool) {
	found := askOnce(k, &k.fetched.writers, func(ctx context.Context) (optional[[]gate.Person], error) {
		return optionally(k.from.GitHub.Writers(ctx))
	})
	return found.value, found.absence == nil
}

// A PushLog is a part of GitHub's activity log, which covers for lost events. The zero value has no entries.
type PushLog struct {
	Branch string
	// Since is optional: the commit at which to stop, for a branch that nearly everyone has pushed to at some time.
	Since string
}

// LoggedPushers returns those who have pushed, by the log.
func (k *Known) LoggedPushers(log PushLog) []gate.Person {
	if log.Branch == "" {
		return nil
	}
	return ask(k, &k.fetched.pushLogs, log, func(ctx context.Context) ([]gate.Person, error) {
		if log.Since == "" {
			return k.from.GitHub.Pushers(ctx, log.Branch)
		}
		return k.from.GitHub.PushersSince(ctx, log.Branch, log.Since)
	})
}
