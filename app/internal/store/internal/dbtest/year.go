package dbtest

import (
	"fmt"
	"testing"
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// FillYear gives a database the year up to some time of 200 repositories, acme/repo-1 and so on: some multiple of 20,000 entries
// in the audit log, and 1,000 holds that still wait. A pull request has five entries, and one in five is held and released.
func FillYear(t testing.TB, location string, end time.Time, entries int) {
	t.Helper()
	step := 365 * 24 * time.Hour / time.Duration(entries)
	count := func(n int) string {
		return fmt.Sprintf(`(WITH RECURSIVE n(i) AS (SELECT CAST(0 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT i FROM n) n`, n-1)
	}
	const zeros = "000000000000000000000000000000000"
	db := Open(t, location)
	script := []string{
		`INSERT INTO repos (repo_id, installation, name, default_branch, url)
		SELECT i + 1, 1, 'acme/repo-' || (i + 1), 'main', 'https://example.invalid/acme/repo-' || (i + 1) FROM ` + count(200),
		`INSERT INTO audit_names (repo_id, name) SELECT repo_id, name FROM repos`,
	}
	// Each statement stays within the time that one may take.
	const batch = 20_000
	for first := 0; first < entries; first += batch {
		script = append(script, fmt.Sprintf(`
			INSERT INTO audit (recorded_at, repo_id, repo_name, subject, head, target, digest, action, outcome, method, actor_id, actor_login, reason,
				author, by_self, approvers, severity, gains, paths)
			SELECT %d + i * %d, repo, 'acme/repo-' || repo, 'pull/' || (p / 200 + 1), (1000000 + CASE WHEN held THEN p * 5 ELSE i END) || '`+zeros+`', 'main',
				(1000000 + p) || '0000000000000000000000000',
				CASE WHEN acts THEN 'approve' ELSE 'decide' END,
				CASE WHEN acts THEN 'accepted' WHEN NOT held THEN 'passed' WHEN i %% 5 = 4 THEN 'released' ELSE 'held' END,
				CASE WHEN acts THEN 'button' ELSE '' END, CASE WHEN acts THEN p %% 97 ELSE 0 END, CASE WHEN acts THEN 'person-' || (p %% 97) ELSE '' END, '',
				'author', acts AND p %% 13 = 0, 'null',
				CASE WHEN NOT held THEN '' WHEN p %% 43 = 0 THEN 'critical' WHEN p %% 3 = 0 THEN 'high' ELSE 'low' END,
				CASE WHEN held AND p %% 21 = 0 THEN '[{"kind":"secret","name":"TOKEN"}]' ELSE 'null' END,
				CASE WHEN held THEN '[".github/workflows/job-' || (p %% 53) || '.yml"]' ELSE 'null' END
			FROM (SELECT i, i / 5 AS p, i / 5 %% 200 + 1 AS repo, (i / 1000 + i / 5) %% 5 = 0 AS held, (i / 1000 + i / 5) %% 5 = 0 AND i %% 5 = 3 AS acts FROM (SELECT i + %d AS i FROM %s) m) e`,
			end.AddDate(0, 0, -365).UnixMilli(), step.Milliseconds(), first, count(batch)),
			fmt.Sprintf(`INSERT INTO audit_tags (kind, value, seq)
			SELECT 'person', actor_login, seq FROM audit WHERE actor_login <> '' AND seq > %[1]d
			UNION ALL SELECT 'gain/secret', 'token', seq FROM audit WHERE gains <> 'null' AND seq > %[1]d
			UNION ALL SELECT 'path', substr(paths, 3, length(paths) - 4), seq FROM audit WHERE paths <> 'null' AND seq > %[1]d`, first))
	}
	script = append(script,
		`INSERT INTO heads (repo_id, head, subject) SELECT i % 200 + 1, (9000000 + i) || '`+zeros+`', 'pull/' || (2000 + i) FROM `+count(1000),
		`INSERT INTO runs (external_id, github_id, repo_id, head, name, subject, target, digest, mark, state, fingerprint)
		SELECT head, 1, repo_id, head, 'holdgate', subject, 'main', 'digest', 0, 'held', '' FROM heads`,
		fmt.Sprint(`INSERT INTO holds (repo_id, head, subject, digest, since, details) SELECT repo_id, head, subject, digest, `, end.UnixMilli(), ` - seq * 600000,
			'{"subject":"' || subject || '","head":"' || head || '","target":"main","digest":"digest","check":"holdgate","title":"Update job ' || seq || '","author":"author",'
			|| '"severity":"' || CASE WHEN seq % 43 = 0 THEN 'critical' WHEN seq % 3 = 0 THEN 'high' ELSE 'low' END || '",'
			|| '"headline":"Gives NPM_TOKEN to job release","people":["author"],'
			|| '"needs":[{"rules":{"By":[{"Account":"acme","Team":"security"}],"Count":1,"Methods":["button","review","comment"],"Self":"button"}}]}' FROM runs`))
	if sqldb.IsURL(location) {
		script = append(script, `ANALYZE`) // as PostgreSQL does by itself in time
	}
	Exec(t, db, script...)
	Check(t, db.Close())
}
