package main

import (
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

type rulesCommand struct {
	Format output.Format `enum:"text,json" default:"text" help:"One of ${enum}."`
}

func (c *rulesCommand) Run() error {
	return output.WriteRules(output.Stdout, c.Format, detectors.Rules())
}
