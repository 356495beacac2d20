-- A row of queued is a job's ticket, and a job of River's that has none does nothing.
-- started is set while the job runs. arrival is the first id that it had, since a merge gives it a new one.
-- behind names a job by its arrival.
ALTER TABLE queued ADD COLUMN started BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE queued ADD COLUMN arrival BIGINT NOT NULL DEFAULT 0;
UPDATE queued SET arrival = job_id;
CREATE INDEX queued_started ON queued (repo_id) WHERE started;

-- The servers that died while they ran a job of this likeness, and the commit that it named.
CREATE TABLE crashes (
    likeness TEXT   NOT NULL,
    server   TEXT   NOT NULL,
    head     TEXT   NOT NULL,
    found_at BIGINT NOT NULL,
    PRIMARY KEY (likeness, server)
);

-- What scans have derived from a repository's trees. Any row may be deleted: that costs calls, and changes no verdict.
-- SQLite stores bytes as they are, whatever a column's type is called.
CREATE TABLE derived (
    repo_id  BIGINT NOT NULL,
    name     TEXT   NOT NULL,
    saved_at BIGINT NOT NULL,
    content  BYTEA  NOT NULL,
    PRIMARY KEY (repo_id, name)
);
CREATE INDEX derived_by_age ON derived (repo_id, saved_at, name);

-- A scan that may be what stopped a server has a row while it runs. owner is the server that runs it.
CREATE TABLE begun_scans (
    repo_id  BIGINT NOT NULL,
    head     TEXT   NOT NULL,
    engine   TEXT   NOT NULL,
    owner    TEXT   NOT NULL,
    began_at BIGINT NOT NULL,
    PRIMARY KEY (repo_id, head, engine, owner)
);

-- When a survey last made sure that GitHub still has the commit's checks, or else first met the row. It is 0 until then.
ALTER TABLE heads ADD COLUMN sought_at BIGINT NOT NULL DEFAULT 0;
-- When a delivery last said that the subject is at the commit, in Unix microseconds, or 0. Every such delivery changes it.
ALTER TABLE heads ADD COLUMN named BIGINT NOT NULL DEFAULT 0;

-- A deploy's lasting reason to wait is a cause, and what that is about. Version 1 has a sentence.
ALTER TABLE deploys RENAME COLUMN doubt TO about;
ALTER TABLE deploys ADD COLUMN cause TEXT NOT NULL DEFAULT '';
UPDATE deploys SET cause = 'recorded' WHERE about <> '';
-- How often GitHub has not taken an answer.
ALTER TABLE deploys ADD COLUMN refusals INTEGER NOT NULL DEFAULT 0;
CREATE INDEX deploys_waiting ON deploys (repo_id) WHERE outcome = '';

-- What a person gave as the reason for a rejection.
ALTER TABLE acts ADD COLUMN note TEXT NOT NULL DEFAULT '';
-- One check run has two buttons.
DROP INDEX acts_by_press;
CREATE UNIQUE INDEX acts_by_press ON acts (repo_id, kind, ref, claim, actor_id) WHERE method = 'button';

ALTER TABLE runs ADD COLUMN made_at BIGINT NOT NULL DEFAULT 0;

-- seq is that of the act which rejects, and lifted_by that of the approval which has ended the rejection, or 0.
CREATE TABLE rejections (
    seq        BIGINT  NOT NULL,
    digest     TEXT    NOT NULL,
    repo_id    BIGINT  NOT NULL,
    findings   TEXT    NOT NULL,
    for_policy BOOLEAN NOT NULL,
    for_floor  BOOLEAN NOT NULL,
    barred     TEXT    NOT NULL,
    lifted_by  BIGINT  NOT NULL DEFAULT 0,
    PRIMARY KEY (seq, digest)
);
CREATE INDEX rejections_by_repo ON rejections (repo_id) WHERE lifted_by = 0;

-- The held findings that a digest stands for, and their gist, as JSON.
CREATE TABLE reports (
    repo_id  BIGINT NOT NULL,
    digest   TEXT   NOT NULL,
    gist     TEXT   NOT NULL,
    findings TEXT   NOT NULL,
    PRIMARY KEY (repo_id, digest)
);

-- The details of a crossing that was held at a commit, as JSON, and since when it has had that digest.
CREATE TABLE holds (
    repo_id BIGINT NOT NULL,
    head    TEXT   NOT NULL,
    subject TEXT   NOT NULL,
    digest  TEXT   NOT NULL,
    since   BIGINT NOT NULL,
    details TEXT   NOT NULL,
    -- The held findings for this very target, which those in reports need not be.
    findings TEXT  NOT NULL DEFAULT '',
    PRIMARY KEY (repo_id, head, subject)
);
-- What is held now gets its details when the first survey has it judged again.
UPDATE heads SET floor_hash = '' WHERE (repo_id, head) IN (SELECT repo_id, head FROM runs WHERE state = 'held');

-- Earlier entries leave these empty. approvers, gains and paths are JSON.
ALTER TABLE audit ADD COLUMN author    TEXT    NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN by_self   BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE audit ADD COLUMN approvers TEXT    NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN severity  TEXT    NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN gains     TEXT    NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN paths     TEXT    NOT NULL DEFAULT '';
CREATE INDEX audit_by_time ON audit (recorded_at);
CREATE INDEX audit_by_head ON audit (repo_id, head);
CREATE INDEX audit_by_subject ON audit (repo_id, subject, action, outcome, recorded_at);
-- The few entries from which holds and waits are counted.
CREATE INDEX audit_episodes ON audit (seq, recorded_at, repo_id, subject, digest, outcome, severity)
    WHERE action = 'decide' AND outcome IN ('held', 'observed', 'released');

-- An index of the audit log's entries: by a person, a path, or a gain of some kind. Values are in lower case.
CREATE TABLE audit_tags (
    kind  TEXT   NOT NULL,
    value TEXT   NOT NULL,
    seq   BIGINT NOT NULL,
    PRIMARY KEY (kind, value, seq)
);
INSERT INTO audit_tags (kind, value, seq) {{.TagsOfVersion1}};

-- Every name under which the audit log knows a repository.
CREATE TABLE audit_names (
    repo_id BIGINT NOT NULL,
    name    TEXT   NOT NULL,
    PRIMARY KEY (repo_id, name)
);
INSERT INTO audit_names (repo_id, name) SELECT DISTINCT repo_id, repo_name FROM audit;

-- Someone who is signed in to the pages. id is the hash of their cookie.
CREATE TABLE sessions (
    id      TEXT   PRIMARY KEY,
    user_id BIGINT NOT NULL,
    login   TEXT   NOT NULL,
    ends_at BIGINT NOT NULL
);

-- A challenge that a session has been given for a passkey, until it is answered. purpose is JSON.
CREATE TABLE challenges (
    id      TEXT   PRIMARY KEY,
    session TEXT   NOT NULL,
    purpose TEXT   NOT NULL,
    ends_at BIGINT NOT NULL
);
CREATE INDEX challenges_by_session ON challenges (session, ends_at);

-- id is the hash of the credential's own id, and credential its JSON. A removed passkey keeps its row.
CREATE TABLE passkeys (
    id          TEXT   PRIMARY KEY,
    fingerprint TEXT   NOT NULL UNIQUE,
    user_id     BIGINT NOT NULL,
    login       TEXT   NOT NULL,
    label       TEXT   NOT NULL,
    credential  TEXT   NOT NULL,
    state       TEXT   NOT NULL,
    enrolled_at BIGINT NOT NULL,
    used_at     BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX passkeys_by_user ON passkeys (user_id);
