-- What the queue looks jobs up by, for each row of river_job that is not finished.
-- Jobs of one likeness do the same work. behind is the job that this one waits for, or 0.
-- asked is when the work was last asked for, and due when it may start.
CREATE TABLE queued (
    job_id       BIGINT  PRIMARY KEY,
    installation BIGINT  NOT NULL,
    repo_id      BIGINT  NOT NULL,
    head         TEXT    NOT NULL,
    likeness     TEXT    NOT NULL,
    lane         INTEGER NOT NULL,
    behind       BIGINT  NOT NULL,
    asked        BIGINT  NOT NULL,
    due          BIGINT  NOT NULL
);
CREATE INDEX queued_by_likeness ON queued (likeness);
CREATE INDEX queued_by_lane ON queued (lane, installation, repo_id);
CREATE INDEX queued_by_leader ON queued (behind) WHERE behind <> 0;

-- No job of the installation starts before ends_at.
CREATE TABLE pauses (
    installation BIGINT PRIMARY KEY,
    ends_at      BIGINT NOT NULL
);

CREATE INDEX paced_by_due ON paced (installation, due);
CREATE INDEX cancellations_by_age ON cancellations (changed_at);

-- closed_at is when the pull request was first found to have no commit, or 0.
ALTER TABLE comments ADD COLUMN closed_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX comments_by_closing ON comments (closed_at, repo_id, subject);
