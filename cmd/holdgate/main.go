// Holdgate says what a change will make trusted tools run, and holds it until a human approves.
//
// Each command has a file with its flags, its help and its wiring. The work is done under internal
// and in the packages app and detectors.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

const (
	exitPass  = 0
	exitHold  = 1
	exitError = 2
)

// errHold is how a command that has printed a hold asks for exitHold.
var errHold = errors.New("held")

const description = `Says what a change will make trusted tools run, and holds it until a human approves.

Examples:

	holdgate scan --worktree
	holdgate scan --pr acme/widgets#42
	holdgate audit
	holdgate hook install claude-code
	holdgate serve`

type command struct {
	name, help string
	flags      any // a pointer to a struct, as kong takes it
}

func commands() []command {
	return []command{
		{"scan", "Judge a branch, a pull request, a patch or what is on disk.", &scanCommand{}},
		{"audit", "List everything in a repository that runs by itself.", &auditCommand{}},
		{"accept", "Quieten the hooks and settings in this checkout that are your own.", &acceptCommand{}},
		{"hook", "Guard this machine, as a hook of a coding agent or of git.", &hookCommand{}},
		{"policy", "Check a policy file, suggest one, or print its JSON Schema.", &policyCommand{}},
		{"log", "Show what was held, who released it and how.", &logCommand{}},
		{"pending", "List what waits for a person now.", &pendingCommand{}},
		{"passkey", "List, confirm or remove the passkeys that people have enrolled.", &passkeyCommand{}},
		{"backtest", "Replay history, and show what would have been held.", &backtestCommand{}},
		{"rules", "List the rules.", &rulesCommand{}},
		{"explain", "Say what a rule holds, why, and how to allow it.", &explainCommand{}},
		{"serve", "Run the GitHub App.", &serveCommand{}},
		{"doctor", "Say what GitHub enforces for a repository, and how to mend the rest.", &doctorCommand{}},
		{"protect", "Show or add the rules that make GitHub obey the App.", &protectCommand{}},
		{"wait", "Wait for the App's verdict on a commit, in another CI system.", &waitCommand{}},
	}
}

// newParser knows only the command that args name, if they name one, since to build them all takes a quarter of the start-up.
func newParser(ctx context.Context, args []string) (*kong.Kong, error) {
	known := commands()
	if at := slices.IndexFunc(known, func(c command) bool { return len(args) > 0 && c.name == args[0] }); at >= 0 {
		known = known[at : at+1]
	}
	options := []kong.Option{
		kong.Name("holdgate"),
		kong.Description(description),
		kong.Vars{"version": "holdgate " + buildVersion()},
		kong.BindTo(ctx, (*context.Context)(nil)),
	}
	for _, c := range known {
		options = append(options, kong.DynamicCommand(c.name, c.help, "", c.flags))
	}
	return kong.New(&struct {
		Version kong.VersionFlag `help:"Print the version."`
	}{}, options...)
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(exitStatus(func() error { return run(ctx, os.Args[1:]) }))
}

func run(ctx context.Context, args []string) error {
	parser, err := newParser(ctx, args)
	if err != nil {
		return err
	}
	chosen, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see holdgate --help)", err)
	}
	return chosen.Run()
}

// exitStatus runs a command and reports how it ended, so that no failure reads as a verdict.
func exitStatus(run func() error) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			complain(fmt.Sprint("internal error: ", cause))
			_, _ = output.Stderr.Write(debug.Stack())
			status = exitError
		}
	}()
	switch err := run(); {
	case err == nil:
		return exitPass
	case errors.Is(err, errHold):
		return exitHold
	case errors.Is(err, context.Canceled):
		complain("interrupted")
	default:
		complain(err.Error())
	}
	return exitError
}

// complain writes to standard error. The message may quote the change under judgement.
func complain(message string) {
	fmt.Fprintln(output.Stderr, "holdgate:", detectors.Printable(strings.TrimSpace(message)))
}
