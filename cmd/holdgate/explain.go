package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/suggest"
	"github.com/holdgate/holdgate/detectors"
)

type explainCommand struct {
	Rule string `arg:"" help:"A rule's id as a finding shows it, such as vscode/task."`
}

func (c *explainCommand) Run() error {
	rules, id := detectors.Rules(), strings.ToLower(strings.TrimSpace(c.Rule))
	if at := slices.IndexFunc(rules, func(rule detectors.Rule) bool { return rule.ID == id }); at >= 0 {
		return output.WriteRule(output.Stdout, rules[at])
	}
	hint := ""
	if near := suggest.Rules(rules, id); len(near) > 0 {
		hint = "did you mean " + strings.Join(near, " or ") + "? "
	}
	return fmt.Errorf("no rule %q: %s`holdgate rules` lists them all", c.Rule, hint)
}
