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
