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
