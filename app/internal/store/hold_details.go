package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/holdgate/holdgate/app/internal/gate"
	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
	"github.com/holdgate/holdgate/detectors"
	"github.com/holdgate/holdgate/detectors/policy"
)

// HoldDetails are what people need to know of a held crossing. Their text has been through detectors.Printable, and their JSON is stored data.
type HoldDetails struct {
	Subject gate.Subject `json:"subject"`
	Head    string       `json:"head"`
	Target  string       `json:"target"`
	Digest  string       `json:"digest"`
	// Check names the check run that shows it.
	Check string `json:"check"`
	// Title is a pull request's, and Author a login. Either may be empty.
	Title  string `json:"title"`
	Author string `json:"author"`
	// Severity is the worst, and Headline says what is new. Both are empty for a deploy that waits with nothing held.
	Severity detectors.Severity `json:"severity"`
	Headline string             `json:"headline"`
	// Insists is why it waits all the same, as a sentence of Markdown.
	Insists string `json:"insists,omitempty"`
	// IsPolicyOnly is true if an admin may stand in for approvers who do not exist.
	IsPolicyOnly bool `json:"is_policy_only,omitempty"`
	// People are the logins of the author and the pushers.
	People     []string        `json:"people"`
	Needs      []HoldNeed      `json:"needs"`
	Rejections []HoldRejection `json:"rejections,omitempty"`
	// Report is only given to SaveHold. HeldFindings reads what is kept of it.
	Report *detectors.Report `json:"-"`
}

// A HoldNeed is what the repository's policy, or the floor, asks for.
type HoldNeed struct {
	OfFloor bool            `json:"of_floor"`
	Rules   policy.Approval `json:"rules"`
	// Given are the logins whose approvals count for it.
	Given []string `json:"given"`
	Met   bool     `json:"met"`
}

// Approvers names those whose approval is still needed, once each. Anyone with write access is "anyone".
func (h HoldDetails) Approvers() (names []string) {
	for _, need := range h.Lacking() {
		if len(need.Rules.By) == 0 {
			names = append(names, "anyone")
		}
		for _, approver := range need.Rules.By {
			names = append(names, approver.String())
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Lacking returns the needs that are not met. While a rejection stands, none is.
func (h HoldDetails) Lacking() []HoldNeed {
	return slices.DeleteFunc(slices.Clone(h.Needs), func(need HoldNeed) bool { return need.Met && !h.IsRejected() })
}

// RejectedBy returns the logins of those who have said no to these very changes.
func (h HoldDetails) RejectedBy() (logins []string) {
	for _, r := range h.Rejections {
		if !r.IsEarlier {
			logins = append(logins, r.Login)
		}
	}
	return logins
}

// IsRejected reports whether anyone has.
func (h HoldDetails) IsRejected() bool { return len(h.RejectedBy()) > 0 }

// A HoldRejection is someone's no to these changes or, if IsEarlier, to what the pull request had before.
type HoldRejection struct {
	Login     string `json:"login"`
	Note      string `json:"note"`
	IsEarlier bool   `json:"is_earlier"`
}

// SaveHold keeps the details of a held crossing, and since when it has had that digest, at any commit. Whether it still waits, its check says.
func (s *Store) SaveHold(ctx context.Context, repo int64, h HoldDetails) error {
	findings := masked(cmp.Or(h.Report, &detectors.Report{}))
	same, err := sqldb.Exists(ctx, s.db, `FROM holds WHERE repo_id = $1 AND head = $2 AND subject = $3 AND details = $4 AND findings = $5`,
		repo, h.Head, h.Subject, asJSON(&h), asJSON(&findings))
	if err == nil && !same {
		err = s.db.ExecIn(ctx, repo, `
			INSERT INTO holds (repo_id, head, subject, digest, since, details, findings) VALUES ($1, $2, $3, $4, COALESCE((
				SELECT MIN(recorded_at) FROM audit WHERE repo_id = $1 AND subject = $3 AND action = 'decide' AND digest = $4 AND seq > (
					SELECT COALESCE(MAX(seq + 0), 0) FROM audit
					WHERE repo_id = $1 AND subject = $3 AND action = 'decide' AND outcome <> 'failed' AND (outcome <> 'held' OR digest <> $4))
			), $5), $6, $7)
			ON CONFLICT (repo_id, head, subject) DO UPDATE SET digest = $4, details = $6, findings = $7, since = excluded.since`,
			repo, h.Head, h.Subject, h.Digest, s.now().UnixMilli(), asJSON(&h), asJSON(&findings))
	}
	return sqldb.Wrap("store hold", err)
}

// HeldFindings returns those of a hold. It reports false if the hold has changed since its details were read.
func (r *Reader) HeldFindings(ctx context.Context, repo int64, h *HoldDetails) ([]detectors.Finding, bool, error) {
	findings, found, err := sqldb.First(ctx, r.db, func(held *[]detectors.Finding) []any { return []any{asJSON(held)} },
		`SELECT findings FROM holds WHERE repo_id = $1 AND head = $2 AND subject = $3 AND digest = $4`, repo, h.Head, h.Subject, h.Digest)
	return findings, found, sqldb.Wrap("read hold", err)
}
