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

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version."`

	Scan     scanCommand     `cmd:"" help:"Judge a branch, a pull request, a patch or what is on disk."`
	Audit    auditCommand    `cmd:"" help:"List everything in a repository that runs by itself."`
	Accept   acceptCommand   `cmd:"" help:"Quieten the hooks and settings in this checkout that are your own."`
	Hook     hookCommand     `cmd:"" help:"Guard this machine, as a hook of a coding agent or of git."`
	Policy   policyCommand   `cmd:"" help:"Check a policy file, suggest one, or print its JSON Schema."`
	Log      logCommand      `cmd:"" help:"Show what was held, who released it and how."`
	Pending  pendingCommand  `cmd:"" help:"List what waits for a person now."`
	Passkey  passkeyCommand  `cmd:"" help:"List, confirm or remove the passkeys that people have enrolled."`
	Backtest backtestCommand `cmd:"" help:"Replay history, and show what would have been held."`
	Rules    rulesCommand    `cmd:"" help:"List the rules."`
	Explain  explainCommand  `cmd:"" help:"Say what a rule holds, why, and how to allow it."`
	Serve    serveCommand    `cmd:"" help:"Run the GitHub App."`
	Doctor   doctorCommand   `cmd:"" help:"Say what GitHub enforces for a repository, and how to mend the rest."`
	Protect  protectCommand  `cmd:"" help:"Show or add the rules that make GitHub obey the App."`
	Wait     waitCommand     `cmd:"" help:"Wait for the App's verdict on a commit, in another CI system."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(exitStatus(func() error { return run(ctx, os.Args[1:]) }))
}

func run(ctx context.Context, args []string) error {
	parser, err := kong.New(&commandLine{},
		kong.Name("holdgate"),
		kong.Description(description),
		kong.Vars{"version": "holdgate " + buildVersion()},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see holdgate --help)", err)
	}
	return command.Run()
}

// exitStatus runs a command and reports how it ended, so that no failure reads as a verdict.
func exitStatus(command func() error) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			complain(fmt.Sprint("internal error: ", cause))
			_, _ = output.Stderr.Write(debug.Stack())
			status = exitError
		}
	}()
	switch err := command(); {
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

// collectLate sets the collector for one scan. Most are over before their garbage would matter,
// and the limit has the others collect theirs in time to stay under 256 MiB.
func collectLate() {
	debug.SetGCPercent(1600)
	debug.SetMemoryLimit(160 << 20)
}

// complain writes to standard error. The message may quote the change under judgement.
func complain(message string) {
	fmt.Fprintln(output.Stderr, "holdgate:", detectors.Printable(strings.TrimSpace(message)))
}
