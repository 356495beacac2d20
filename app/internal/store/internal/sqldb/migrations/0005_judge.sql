-- When a delivery last said that the subject is at the commit, in Unix microseconds, or 0. Every such delivery changes it.
ALTER TABLE heads ADD COLUMN named BIGINT NOT NULL DEFAULT 0;

-- A deploy's lasting reason to wait is a cause, and what that is about. It used to be a sentence.
ALTER TABLE deploys RENAME COLUMN doubt TO about;
ALTER TABLE deploys ADD COLUMN cause TEXT NOT NULL DEFAULT '';
UPDATE deploys SET cause = 'recorded' WHERE about <> '';

-- Those whose approvals an entry of the audit log counts. Earlier entries name them only in their reason.
CREATE TABLE audit_approvers (
    seq   BIGINT NOT NULL,
    login TEXT   NOT NULL,
    PRIMARY KEY (seq, login)
);
CREATE INDEX audit_approvers_by_login ON audit_approvers (lower(login));
INSERT INTO audit_approvers (seq, login)
SELECT seq, login FROM audit
JOIN (SELECT DISTINCT repo_id, actor_login AS login FROM audit WHERE action = 'approve') people USING (repo_id)
WHERE reason LIKE 'approved by %' AND replace(reason, ' ' || login || ' (', '') <> reason;
