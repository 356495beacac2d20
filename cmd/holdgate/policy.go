package main

import (
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/policyschema"
)

type policyCommand struct {
	Check   policyCheckCommand   `cmd:"" help:"Check a policy file, and sum up what it says."`
	Suggest policySuggestCommand `cmd:"" help:"Replay history, and print a policy that would have held less."`
	Schema  policySchemaCommand  `cmd:"" help:"Print the policy's JSON Schema, for editors."`
}

func (*policyCommand) Help() string {
	return `Examples:

	holdgate policy check
	holdgate policy suggest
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
