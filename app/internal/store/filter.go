package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// A Filter selects the entries that meet all of its fields which are set. app.AuditFilter says how.
type Filter struct {
	// Repos are ids. Nil means all, and an empty list none.
	Repos           []int64
	PullRequest     int
	Subject         gate.Subject
	Person          string
	Since, Until    time.Time
	Action, Outcome string
	Severity        detectors.Severity
	Gain            detectors.Access
	Path            string
	Self            bool
}

// Actions are all that an Entry may have.
var Actions = []string{"decide", "approve", "revoke", "reject", "dismiss", "close", "reopen", "clear", "merge", "deploy", "run", "passkey"}

// Severities are those that a hold may have, in rising order.
var Severities = []detectors.Severity{detectors.Low, detectors.Medium, detectors.High, detectors.Critical}

var outcomes = strings.Fields("passed released observed held failed accepted refused advanced bypassed approved rejected cancelled force-cancelled re-run enrolled confirmed removed")

// Checked returns the filter as the log spells things, or says why it could match nothing.
func (f Filter) Checked() (_ Filter, err error) {
	f.Action, f.Gain.Kind, f.Severity = strings.ToLower(f.Action), strings.ToLower(f.Gain.Kind), detectors.Severity(strings.ToLower(string(f.Severity)))
	switch f.Outcome = strings.ToLower(f.Outcome); {
	case f.Action != "" && !slices.Contains(Actions, f.Action):
		err = fmt.Errorf("%q is no action; write one of %s", f.Action, strings.Join(Actions, ", "))
	case f.Outcome != "" && !slices.Contains(outcomes, f.Outcome):
		err = fmt.Errorf("%q is no outcome; write one of %s", f.Outcome, strings.Join(outcomes, ", "))
	case f.Severity != "" && !slices.Contains(Severities, f.Severity):
		err = fmt.Errorf("%q is no severity; write low, medium, high or critical", f.Severity)
	case f.Gain != detectors.Access{} && !slices.Contains(detectors.GainKinds(), f.Gain.Kind):
		err = fmt.Errorf("%q is no kind of gain; write one of %s", f.Gain.Kind, strings.Join(detectors.GainKinds(), ", "))
	case f.Path != "":
		f.Path, err = pathGlob(f.Path)
	}
	return f, err
}

// pathGlob reads a path as a policy's `hold` does.
func pathGlob(text string) (string, error) {
	p, err := policy.Parse(fmt.Appendf(nil, "hold: %q", text))
	if mistake, ok := errors.AsType[*policy.Error](err); ok {
		return "", fmt.Errorf("the path is not one that a policy could hold: %s", mistake.Message)
	} else if err != nil || len(p.Hold) == 0 {
		return "", cmp.Or(err, errors.New("the path is empty"))
	}
	return p.Hold[0], nil
}

// A conjunction builds the conditions of a query, and numbers their arguments.
type conjunction struct {
	conditions []string
	args       []any
}

// add takes a condition in which each "?" stands for the next of args, if it applies.
func (c *conjunction) add(applies bool, condition string, args ...any) {
	if !applies {
		return
	}
	for _, arg := range args {
		c.args = append(c.args, arg)
		condition = strings.Replace(condition, "?", fmt.Sprint("$", len(c.args)), 1)
	}
	c.conditions = append(c.conditions, "("+condition+")")
}

func (c *conjunction) String() string { return cmp.Or(strings.Join(c.conditions, " AND "), "TRUE") }

// among is true of a column that has one of some ids. Nil stands for any.
func among(column string, ids []int64) string {
	if ids == nil {
		return "TRUE"
	}
	list := "NULL"
	for _, id := range ids {
		list += "," + strconv.FormatInt(id, 10)
	}
	return column + " IN (" + list + ")"
}

// conditions leave to matches what SQL cannot say.
func (f Filter) conditions() *conjunction {
	const tagged = `seq IN (SELECT seq FROM audit_tags WHERE kind = ? AND `
	c, pull := &conjunction{}, string(gate.PullSubject(f.PullRequest))
	c.add(f.Repos != nil, among("repo_id", f.Repos))
	// Naming the repositories lets the index of subjects be used.
	ofSubject := `repo_id IN (SELECT repo_id FROM audit_names WHERE ` + among("repo_id", f.Repos) + `) AND subject `
	c.add(f.PullRequest != 0, `seq IN (SELECT seq FROM audit WHERE `+ofSubject+`= ?
		UNION SELECT seq FROM audit WHERE `+ofSubject+`BETWEEN 'group' AND 'grouq' AND subject LIKE ?
		UNION SELECT seq FROM audit WHERE subject NOT LIKE 'pull/%' AND (repo_id, head) IN (SELECT repo_id, head FROM audit WHERE `+ofSubject+`= ?))`,
		pull, fmt.Sprintf("group/%%:%d:%%", f.PullRequest), pull)
	c.add(f.Subject != "", `subject = ?`, f.Subject)
	c.add(f.Person != "", tagged+`value = ?)`, "person", strings.ToLower(f.Person))
	// The bound on seq spares a search of the whole log. Its "+ 0" has the index of times find it.
	c.add(!f.Since.IsZero(), `recorded_at >= ? AND seq >= (SELECT MIN(seq + 0) FROM audit WHERE recorded_at >= ?)`, f.Since.UnixMilli(), f.Since.UnixMilli())
	c.add(!f.Until.IsZero(), `recorded_at < ?`, f.Until.UnixMilli())
	c.add(f.Action != "", `action = ?`, f.Action)
	c.add(f.Outcome != "", `outcome = ?`, f.Outcome)
	c.add(f.Severity != "", `severity IN (`+orWorse(f.Severity)+`)`)
	c.add(f.Gain.Kind != "", tagged+`? IN ('', value))`, "gain/"+f.Gain.Kind, sqldb.Indexable(strings.ToLower(f.Gain.Name)))
	// A long path's tag is cut short, and so may match whatever the pattern says.
	c.add(f.Path != "", tagged+`(value LIKE ? OR length(value) > 64 AND value LIKE '%…%'))`, "path", likeGlob(f.Path))
	c.add(f.Self, `by_self`)
	return c
}

// inOrder is conditions for a query that goes by seq. To sort the entries of many repositories takes longer than to go through the log.
func (f Filter) inOrder() *conjunction {
	repos := f.Repos
	if len(repos) > 1 {
		f.Repos = nil
	}
	where := f.conditions()
	where.add(len(repos) > 1, among("repo_id + 0", repos))
	return where
}

// orWorse lists, for SQL, a severity and all above it.
func orWorse(least detectors.Severity) string {
	list := "NULL"
	if i := slices.Index(Severities, least); i >= 0 {
		for _, severity := range Severities[i:] {
			list += ",'" + string(severity) + "'"
		}
	}
	return list
}

// likeGlob returns a pattern for LIKE that matches all that a glob holds, and more.
func likeGlob(glob string) string {
	return strings.ToLower(regexp.MustCompile(`/?\*\*/?|[*?]|[{[\\].*`).ReplaceAllString(glob, "%")) + "%"
}

func (f Filter) matches(e Entry) bool {
	return f.Path == "" || slices.ContainsFunc(e.Paths, (&policy.Policy{Hold: []string{f.Path}}).Holds)
}

// Entries calls each for the selected entries, oldest first, and stops at its first error.
func (r *Reader) Entries(ctx context.Context, f Filter, each func(Entry) error) error {
	where := f.conditions()
	for e, err := range sqldb.Rows(ctx, r.db, (*Entry).fields, selectAudit+`WHERE `+where.String()+` ORDER BY seq`, where.args...) {
		if err != nil {
			return sqldb.Wrap("read audit log", err)
		} else if !f.matches(e) {
			continue
		}
		if err := each(e); err != nil {
			return err
		}
	}
	return nil
}

// Latest returns the newest of the selected entries that precede a Seq, or of all if that is 0.
func (r *Reader) Latest(ctx context.Context, f Filter, before int64, most int) (entries []Entry, err error) {
	where := f.inOrder()
	where.add(before != 0, `seq < ?`, before)
	query := selectAudit + `WHERE ` + where.String() + ` ORDER BY seq DESC`
	if f.Path == "" {
		query += fmt.Sprint(` LIMIT `, most)
	}
	for e, err := range sqldb.Rows(ctx, r.db, (*Entry).fields, query, where.args...) {
		if err != nil {
			return nil, sqldb.Wrap("read audit log", err)
		}
		if f.matches(e) {
			entries = append(entries, e)
		}
		if len(entries) == most {
			break
		}
	}
	return entries, nil
}
