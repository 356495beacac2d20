package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/gitrepo"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/policycheck"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

type policyCheckCommand struct {
	File     optional  `arg:"" optional:"" help:"The repository's policy. Default: .github/holdgate.yml"`
	Defaults optional  `placeholder:"FILE" help:"Check the operator's defaults, and the policy over them."`
	Floor    floorFlag `placeholder:"FILE" help:"Check an operator's floor."`
}

// A floorFlag names a floor. With no value it says that the argument is one.
type floorFlag struct {
	file       string
	isArgument bool
}

// Decode also takes the values of a switch.
func (f *floorFlag) Decode(ctx *kong.DecodeContext) error {
	if f.isArgument = !ctx.Scan.Peek().IsValue(); f.isArgument {
		return nil
	}
	isJoined := ctx.Scan.Peek().Type == kong.FlagValueToken
	err := (*optional)(&f.file).Decode(ctx)
	if isOn, isSwitch := map[string]bool{"true": true, "1": true, "yes": true, "false": false, "0": false, "no": false}[strings.ToLower(f.file)]; isJoined && isSwitch {
		*f = floorFlag{isArgument: isOn}
	}
	return err
}

func (*policyCheckCommand) Help() string {
	return `Exits 0 if the files are valid, even with warnings, 1 if one is not, and 2 if one cannot be read.

Examples:

	holdgate policy check
	holdgate policy check --floor /etc/holdgate/floor.yml
	holdgate policy check --defaults defaults.yml --floor floor.yml`
}

func (c *policyCheckCommand) Run() error {
	if c.Floor.isArgument {
		if c.Floor.file, c.File = string(c.File), ""; c.Floor.file == "" {
			return errors.New("name the floor's file: holdgate policy check --floor FILE")
		}
	}
	var checker policycheck.Checker
	if repo, err := gitrepo.Open("."); err == nil {
		checker.Repo = repo.Name()
		repo.Close()
	}
	_, absence := os.Stat(policy.Path)
	own := string(c.File)
	switch isAlone := c.Defaults == "" && c.Floor.file == ""; {
	case own == "" && isAlone && errors.Is(absence, fs.ErrNotExist):
		return fmt.Errorf("there is no %s here; run this at the top of the repository, or name a file. Without a policy, the defaults apply", policy.Path)
	case own == "" && (isAlone || c.Defaults != "" && absence == nil):
		own = policy.Path
	}
	// Each file is checked, whatever is wrong with another.
	errs := []error{checkPolicy(string(c.Defaults), checker.Defaults), checkPolicy(c.Floor.file, checker.Floor), checkPolicy(own, checker.Policy)}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil && !errors.Is(err, errHold) }); i >= 0 {
		return errs[i]
	}
	return cmp.Or(errs...)
}

func checkPolicy(file string, check func([]byte) (policycheck.Result, error)) error {
	if file == "" {
		return nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("read policy: %w", err)
	}
	result, err := check(data)
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		diagnose(file, mistake.Line, mistake.Message)
		return errHold
	} else if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		diagnose(file, warning.Line, "warning: "+warning.Message)
	}
	_, err = fmt.Fprint(output.Stdout, detectors.Printable(file), " is valid.\n", result.Summary)
	return err
}

// diagnose writes in the form that editors and CI systems turn into a link.
func diagnose(file string, line int, message string) {
	if line > 0 {
		file = fmt.Sprint(file, ":", line)
	}
	fmt.Fprintln(output.Stderr, detectors.Printable(file+": "+message))
}
