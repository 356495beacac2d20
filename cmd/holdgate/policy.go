package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/policycheck"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/policyschema"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

type policyCommand struct {
	Check  policyCheckCommand  `cmd:"" help:"Check a policy file, and sum up what it says."`
	Schema policySchemaCommand `cmd:"" help:"Print the policy's JSON Schema, for editors."`
}

func (*policyCommand) Help() string {
	return `Examples:

	holdgate policy check
	holdgate policy schema > .github/holdgate.schema.json`
}

type policySchemaCommand struct{}

func (*policySchemaCommand) Help() string {
	return `Example:

	holdgate policy schema > .github/holdgate.schema.json

An editor uses it once .github/holdgate.yml starts with this line:

	# yaml-language-server: $schema=holdgate.schema.json`
}

func (*policySchemaCommand) Run() error { return policyschema.Write(output.Stdout) }

type policyCheckCommand struct {
	File  optional `arg:"" optional:"" help:"The file to check. Default: .github/holdgate.yml"`
	Floor bool     `help:"The file is an operator's floor, as HOLDGATE_FLOOR names."`
}

func (*policyCheckCommand) Help() string {
	return `Exits 0 if the file is valid, even with warnings, 1 if it is not, and 2 if it cannot be read.

Examples:

	holdgate policy check
	holdgate policy check --floor /etc/holdgate/floor.yml`
}

func (c *policyCheckCommand) Run() error {
	if c.Floor && c.File == "" {
		return errors.New("name the floor's file: holdgate policy check --floor FILE")
	}
	file := c.File.or(policy.Path)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) && c.File == "" {
		return fmt.Errorf("there is no %s here; run this at the top of the repository, or name a file. Without a policy, the defaults apply", file)
	} else if err != nil {
		return fmt.Errorf("read policy: %w", err)
	}
	p, err := policycheck.Parse(data, c.Floor)
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		diagnose(file, mistake.Line, mistake.Message)
		return errHold
	} else if err != nil {
		return err
	}
	for _, warning := range policycheck.Warnings(p) {
		diagnose(file, warning.Line, "warning: "+warning.Message)
	}
	_, err = fmt.Fprint(output.Stdout, detectors.Printable(file), " is valid.\n", policycheck.Summary(p))
	return err
}

// diagnose writes in the form that editors and CI systems turn into a link.
func diagnose(file string, line int, message string) {
	if line > 0 {
		file = fmt.Sprint(file, ":", line)
	}
	fmt.Fprintln(output.Stderr, detectors.Printable(file+": "+message))
}
