package reach

import (
	"slices"
	"strings"

	"github.com/holdgate/holdgate/detectors/internal/clue"
	"github.com/holdgate/holdgate/detectors/internal/command"
)

// A publisher runs npm's own commands, and so their lifecycle scripts. Lists are separated by spaces.
type publisher struct {
	// only and unless are arguments with which it does, or does not, run them.
	only, unless string
	// commands are keys of npmLifecycles.
	commands string
	// inWorkspace is set if it runs them in every package of a monorepo too.
	inWorkspace bool
}

var publishers = map[string][]publisher{
	"changeset":              {{only: "publish", commands: "publish", inWorkspace: true}},
	"lerna":                  {{only: "publish", commands: "publish", inWorkspace: true}, {only: "publish version", commands: "version", inWorkspace: true}},
	"nx":                     {{only: "release", unless: "version changelog plan plan:check --skip-publish", commands: "publish", inWorkspace: true}},
	"semantic-release":       {{commands: "version publish"}},
	"multi-semantic-release": {{commands: "version publish", inWorkspace: true}},
	"release-it":             {{unless: "--no-npm", commands: "version publish"}},
}

// publish follows the lifecycle scripts that a release tool starts.
func (w *walker) publish(from trail, c *command.Call) {
	for _, p := range publishers[c.Name] {
		if !isChosen(c.Args, p.only, p.unless) {
			continue
		}
		for lifecycle := range strings.FieldsSeq(p.commands) {
			for script := range strings.FieldsSeq(npmLifecycles[lifecycle]) {
				w.npmScript(from, c.Name, c.Dir(), script)
				if p.inWorkspace {
					w.workspaceScript(from, c.Name, c.Dir(), []string{"*"}, script)
				}
			}
		}
	}
}

// isChosen reports whether args have none of unless, and one of only if that has any.
func isChosen(args []string, only, unless string) bool {
	has := func(words string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return clue.Among(arg, words) })
	}
	return !has(unless) && (only == "" || has(only))
}
