package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app"
	"github.com/holdgate/holdgate/cmd/holdgate/internal/output"
	"github.com/holdgate/holdgate/detectors"
)

type logCommand struct {
	Listing  listingFlags `embed:""`
	PR       optional     `name:"pr" placeholder:"NUMBER" help:"Only this pull request, with the pushes, runs and deploys of its commits."`
	Person   optional     `placeholder:"LOGIN" help:"Only what this person did, and the releases that they gave."`
	Since    optional     `placeholder:"WHEN" help:"From this day (2030-01-31, in UTC), time (2030-01-31T09:00:00Z) or age (7d, 36h)."`
	Until    optional     `placeholder:"WHEN" help:"Up to the end of this day, or up to this time or age."`
	Action   optional     `placeholder:"ACTION" help:"Only this action, such as approve, reject or merge."`
	Outcome  optional     `placeholder:"OUTCOME" help:"Only this outcome, such as accepted, refused or held."`
	Severity optional     `placeholder:"LEVEL" help:"Only changes of this severity or worse: low, medium, high or critical."`
	Gain     optional     `placeholder:"KIND[=NAME]" help:"Only changes with this gain, such as secret or secret=NPM_TOKEN."`
	Path     optional     `placeholder:"GLOB" help:"Only changes held in this file, folder or glob."`
	Self     bool         `help:"Only what people did to their own changes."`
	Summary  bool         `help:"Show the share of each repository's pull requests that was held, or would have been."`
}

func (*logCommand) Help() string {
	return `Prints the audit log, oldest first. It only reads the server's database, and the server may be running.

Examples:

	holdgate log --since 7d
	holdgate log --repo acme/widgets --pr 12
	holdgate log --person maintainer --since 2030-01-01 --until 2030-03-31 --format jsonl
	holdgate log --action approve --outcome accepted --gain secret --since 30d
	holdgate log --summary --since 14d`
}

func (c *logCommand) Run(ctx context.Context) error {
	filter, err := c.filter(time.Now())
	if err != nil {
		return err
	}
	if c.Summary {
		rows, err := app.ReadSummary(ctx, c.Listing.Database.location(), filter)
		if err != nil {
			return err
		}
		return output.WriteSummary(output.Stdout, c.Listing.Format, "pull request", rows)
	}
	return output.AuditLog.Write(output.Stdout, output.Stderr, c.Listing.Format, func(each func(app.AuditEntry) error) error {
		return app.ReadAudit(ctx, c.Listing.Database.location(), filter, each)
	})
}

func (c *logCommand) filter(now time.Time) (f app.AuditFilter, err error) {
	f.Repo, f.Person = string(c.Listing.Repo), strings.TrimPrefix(string(c.Person), "@")
	f.Action, f.Outcome, f.Severity, f.Path, f.Self = string(c.Action), string(c.Outcome), detectors.Severity(c.Severity), string(c.Path), c.Self
	if f.Gain.Kind, f.Gain.Name, _ = strings.Cut(string(c.Gain), "="); c.Gain != "" && f.Gain.Kind == "" {
		return f, errors.New("--gain: the kind is empty; write it as secret or secret=NPM_TOKEN")
	}
	if c.Person != "" && f.Person == "" {
		return f, errors.New("--person: the login is empty")
	}
	if c.PR != "" {
		if f.PullRequest, err = strconv.Atoi(strings.TrimPrefix(string(c.PR), "#")); err != nil || f.PullRequest < 1 {
			return f, fmt.Errorf("--pr: %q is not a pull request's number; write it as in --repo acme/widgets --pr 12", c.PR)
		}
	}
	if f.Since, _, err = parsePeriod(string(c.Since), now); err != nil {
		return f, fmt.Errorf("--since: %w", err)
	}
	if _, f.Until, err = parsePeriod(string(c.Until), now); err != nil {
		return f, fmt.Errorf("--until: %w", err)
	}
	if c.Until != "" && !f.Since.Before(f.Until) {
		return f, fmt.Errorf("--since %s is not before --until %s", c.Since, c.Until)
	}
	return f, nil
}

// parsePeriod reads a day, or a time or an age, which ends as it starts. No text gives zero times.
func parsePeriod(text string, now time.Time) (start, end time.Time, err error) {
	if text == "" {
		return start, end, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime} { // as JSON and the table show it
		if at, err := time.Parse(layout, text); err == nil {
			return at, at, nil
		}
	}
	unit := map[byte]time.Duration{'h': time.Hour, 'd': 24 * time.Hour}[text[len(text)-1]]
	count, err := strconv.ParseUint(text[:len(text)-1], 10, 16)
	if err != nil || unit == 0 {
		return start, end, fmt.Errorf("%q is not a day, a time or an age; write it as 2030-01-31, 2030-01-31T09:00:00Z, 7d or 36h", text)
	}
	at := now.Add(-time.Duration(count) * unit)
	return at, at, nil
}
