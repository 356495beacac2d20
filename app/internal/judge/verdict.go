package judge

import (
	"context"
	"slices"
	"strings"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/detectors"
)

// A verdict is the decision on one crossing, and the check that is to show it.
type verdict struct {
	gate.Case
	gate.Decision
	question
	check string
	// hidden is true if the check has nothing to add to what the commit shows already.
	hidden bool
	// precedence chooses among verdicts that share a check and a state.
	precedence int
	// err is why the state is gate.Failed.
	err error
}

func (v *verdict) fail(err error) {
	v.Decision, v.Report, v.err = gate.Decision{State: gate.Failed}, nil, err
}

// strictest returns "" if there are no verdicts.
func strictest(verdicts []verdict) gate.State {
	if len(verdicts) == 0 {
		return ""
	}
	return slices.MaxFunc(verdicts, func(a, b verdict) int { return a.State.Strictness() - b.State.Strictness() }).State
}

// judge scans an open crossing, settles its pending acts, decides, and gives the decision its effect.
func (p *pass) judge(ctx context.Context, k kind, crossing gate.Crossing, history gate.History) verdict {
	rules, err := p.view.rules(ctx)
	v := verdict{Case: gate.Case{Crossing: crossing, History: history, Policy: rules.policy, Floor: rules.floor}, check: k.checkName(crossing, rules.policy)}
	if err == nil {
		v.question, err = k.ask(ctx, p, &v.Case, rules)
	}
	if err == nil {
		err = p.decide(ctx, rules.forAuthors(v.authors), &v)
	}
	if err == nil {
		err = k.conclude(ctx, p, &v)
	}
	if err != nil {
		v.fail(err)
	}
	return v
}

func (p *pass) decide(ctx context.Context, rules rules, v *verdict) (err error) {
	if v.Policy, v.Floor = rules.policy, rules.floor; v.Subject.Kind() != gate.PullKind {
		v.Policy = gate.ButtonOnly(v.Policy)
		if v.Floor != nil {
			v.Floor = gate.ButtonOnly(v.Floor)
		}
	}
	v.AlwaysOnly = v.Insists == alwaysWaits
	scan := func(commit string) (*detectors.Report, error) { return p.view.scan(ctx, rules, v.against, commit) }
	if v.Report, err = scan(v.Head); err != nil {
		return err
	}
	q := &inquiry{scope: p.scope, Case: &v.Case, pushers: slices.Concat(v.authors, v.pushers), unreadLog: v.pushLog, scan: scan}
	if err := q.settle(ctx); err != nil {
		return err
	}
	roles, err := q.approverRoles(ctx)
	if err != nil {
		return err
	}
	v.Decision = v.Decide(roles)
	return nil
}

// grounds says for the audit log whose approvals count.
func (v verdict) grounds() string {
	if len(v.Approvals) == 0 {
		return ""
	}
	var approvers []string
	for _, act := range v.Approvals {
		approvers = append(approvers, act.Actor.Login+" ("+string(act.Method)+")")
	}
	if v.ByStandIn {
		approvers = append(approvers, "with an admin standing in for approvers who do not exist")
	}
	return "approved by " + strings.Join(approvers, ", ")
}
