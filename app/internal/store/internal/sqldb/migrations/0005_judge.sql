-- When a delivery last said that the subject is at the commit, in Unix microseconds, or 0. Every such delivery changes it.
ALTER TABLE heads ADD COLUMN named BIGINT NOT NULL DEFAULT 0;

-- A deploy's lasting reason to wait is a cause, and what that is about. It used to be a sentence.
ALTER TABLE deploys RENAME COLUMN doubt TO about;
ALTER TABLE deploys ADD COLUMN cause TEXT NOT NULL DEFAULT '';
UPDATE deploys SET cause = 'recorded' WHERE about <> '';

-- An index of the lists in the audit log's entries: an approver, a path, or a gain of some kind. Values are in lower case.
CREATE TABLE audit_tags (
    kind  TEXT   NOT NULL,
    value TEXT   NOT NULL,
    seq   BIGINT NOT NULL,
    PRIMARY KEY (kind, value, seq)
);
-- Earlier entries name their approvers only in their reason.
INSERT INTO audit_tags (kind, value, seq)
SELECT DISTINCT 'approver', lower(login), seq FROM audit
JOIN (SELECT DISTINCT repo_id, actor_login AS login FROM audit WHERE action = 'approve') people USING (repo_id)
WHERE reason LIKE 'approved by %' AND replace(reason, ' ' || login || ' (', '') <> reason;
