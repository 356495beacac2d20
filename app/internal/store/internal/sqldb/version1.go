package sqldb

// TagsOfVersion1 selects the rows of audit_tags for the entries of schema version 1, which name their approvers only in their reason.
func (*Dialect) TagsOfVersion1() string {
	return `SELECT 'person' AS kind, lower(actor_login) AS value, seq FROM audit WHERE actor_login <> ''
		UNION SELECT 'person', lower(login), seq FROM audit
		JOIN (SELECT DISTINCT repo_id, actor_login AS login FROM audit WHERE action = 'approve') people USING (repo_id)
		WHERE reason LIKE 'approved by %' AND replace(reason, ' ' || login || ' (', '') <> reason`
}

// asVersion2 goes before a query, and shows it a database of version 1 as the migration would leave it.
// So the commands that only read also work on a backup, and beside a server that is yet to be upgraded.
func (d *Dialect) asVersion2() string {
	return `WITH audit AS NOT MATERIALIZED (
			SELECT *, '' AS author, FALSE AS by_self, '' AS approvers, '' AS severity, '' AS gains, '' AS paths FROM ` + d.realTable + `audit),
		audit_tags AS (` + d.TagsOfVersion1() + `),
		audit_names AS (SELECT DISTINCT repo_id, repo_name AS name FROM audit),
		holds AS (SELECT repo_id, head, subject, '' AS digest, 0 AS since, '' AS details FROM heads WHERE FALSE)
	`
}
