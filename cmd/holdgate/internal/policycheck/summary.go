package policycheck

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// summary has a line for mode, profile, approval and CI, and one for each other key that does something.
func summary(p *policy.Policy) string {
	var text strings.Builder
	line := func(label, value string) { text.WriteString(summaryLine(label, value)) }
	when := func(condition bool, value string) string {
		if condition {
			return value
		}
		return ""
	}
	line("Mode", string(p.Mode)+when(p.Mode == policy.ModeObserve, ": nothing is held"))
	line("Profile", string(p.Profile)+when(len(p.StrictFor) > 0, "; strict for "+commas(p.StrictFor)))
	line("Also holds", commas(p.Hold))
	for _, entry := range p.Allow {
		line("Allows", cmp.Or(commas(entry.Rules), "every rule")+" in "+commas(entry.Paths)+when(entry.UpTo != "", ", up to "+string(entry.UpTo))+
			when(len(entry.Repos) > 0, ", for "+commas(entry.Repos))+when(entry.IsInherited, " (from the defaults)"))
	}
	line("Routine", when(p.Routine.ActionBumps > 0, "bumps of actions and hooks to a release that is "+ageText(p.Routine.ActionBumps)+" old"))
	line("Approval", fmt.Sprintf("%d of %s; by %s", p.Approval.Count, cmp.Or(commas(p.Approval.By), "those with write access"), commas(p.Approval.Methods)))
	var inPerson []string
	for _, method := range p.Approval.Methods {
		if p.Approval.Self == policy.SelfButton && (method == policy.MethodButton || method == policy.MethodPasskey) {
			inPerson = append(inPerson, "the "+string(method))
		}
	}
	line("Own changes", cmp.Or(when(inPerson != nil, "can be approved by "+strings.Join(inPerson, " or ")+" alone"), "cannot be approved"))
	line("Also protects", commas(p.Branches))
	line("Comment", when(!p.Comment, "none"))
	line("CI", cmp.Or(when(p.CI.Cancel, "a held commit's runs are cancelled"), "a held commit's runs go on")+
		when(p.CI.ApproveForks, "; a fork's runs are started once it passes or is released"))
	line("Deploys", when(len(p.Deploy.Always) > 0, "always wait in "+commas(p.Deploy.Always)))
	return text.String()
}

func summaryLine(label, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf("  %-14s %s\n", label, detectors.Printable(value))
}

func commas[Item any](items []Item) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
	}
	return strings.Join(words, ", ")
}

// ageText writes an age as a policy does.
func ageText(age time.Duration) string {
	hours := int(age.Hours())
	if hours%24 == 0 {
		return fmt.Sprint(hours/24, "d")
	}
	return fmt.Sprint(hours, "h")
}
