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
    PRIMARY KEY (repo_id, head, subject)
);

-- Earlier entries leave these empty. approvers, gains and paths are JSON.
ALTER TABLE audit ADD COLUMN author    TEXT    NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN by_self   BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE audit ADD COLUMN approvers TEXT    NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN severity  TEXT    NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN gains     TEXT    NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN paths     TEXT    NOT NULL DEFAULT '';
