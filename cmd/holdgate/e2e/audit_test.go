package e2e_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type auditRow struct{ Action, Outcome, Method, Actor string }

func (w *world) auditLog() []auditRow {
	w.t.Helper()
	rows, err := w.db.QueryContext(w.t.Context(), "SELECT action, outcome, method, actor_login FROM audit ORDER BY seq")
	check(w.t, err)
	defer func() { check(w.t, rows.Close()) }()
	var log []auditRow
	for rows.Next() {
		var row auditRow
		check(w.t, rows.Scan(&row.Action, &row.Outcome, &row.Method, &row.Actor))
		log = append(log, row)
	}
	check(w.t, rows.Err())
	return log
}

func TestAuditLogTellsTheStory(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(clean)
	w.deliver(p.Push(w.author, held))
	digest := strings.TrimPrefix(w.command(w.wantHeld(p)), "/holdgate approve ")
	w.deliver(w.approveByComment(p, w.author))
	w.deliver(w.press(p, w.maintainer))
	w.deliver(comment(p, w.colleague, "/holdgate revoke"))

	want := []auditRow{
		{"decide", "passed", "", ""},
		{"decide", "held", "", ""},
		{"approve", "refused", "comment", "author"},
		{"approve", "accepted", "button", "maintainer"},
		{"decide", "released", "", ""},
		{"revoke", "accepted", "comment", "colleague"},
		{"decide", "held", "", ""},
	}
	if diff := cmp.Diff(want, w.auditLog()); diff != "" {
		t.Errorf("audit log (-want +got):\n%s", diff)
	}
	const approval = "audit WHERE actor_id = $1 AND repo_id = $2 AND head = $3 AND digest = $4 AND recorded_at > 0"
	if n := w.count(approval, w.maintainer.ID, w.repo.ID, p.Head(), digest); n != 1 {
		t.Errorf("%d rows say who approved which commit and digest, want 1", n)
	}
}

func TestAuditLogIsAppendOnly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.open(held)
	before := w.auditLog()
	for _, statement := range []string{
		"UPDATE audit SET outcome = 'passed'",
		"DELETE FROM audit",
		map[engine]string{sqlite: "REPLACE INTO audit SELECT * FROM audit", postgres: "TRUNCATE audit"}[w.engine],
	} {
		if _, err := w.db.ExecContext(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: error = %v, want one that says append-only", statement, err)
		}
	}
	if diff := cmp.Diff(before, w.auditLog()); diff != "" {
		t.Errorf("the audit log changed (-before +after):\n%s", diff)
	}
}
