-- Repositories and people are keyed by GitHub's numeric ids, which survive renames.
-- Times are Unix milliseconds, and 0 where unknown.

CREATE TABLE acts (
    seq         {{.SerialKey}},
    repo_id     BIGINT  NOT NULL,
    subject     TEXT    NOT NULL,
    kind        TEXT    NOT NULL,
    method      TEXT    NOT NULL,
    ref         TEXT    NOT NULL,
    claim       TEXT    NOT NULL,
    base        TEXT    NOT NULL,
    actor_id    BIGINT  NOT NULL,
    actor_login TEXT    NOT NULL,
    actor_human BOOLEAN NOT NULL,
    made_at     BIGINT  NOT NULL,
    outcome     TEXT    NOT NULL DEFAULT '',
    reason      TEXT    NOT NULL DEFAULT '',
    source      TEXT    NOT NULL DEFAULT '',
    target      TEXT    NOT NULL DEFAULT '',
    digest      TEXT    NOT NULL DEFAULT '',
    findings    TEXT    NOT NULL DEFAULT '',
    -- What an event's signed body says, and not its delivery id, makes a replay a duplicate.
    UNIQUE (repo_id, subject, kind, method, ref, claim, actor_id)
);
CREATE INDEX acts_by_actor ON acts (repo_id, actor_id);
-- A press can pass from a branch to its pull request, and a replay must not give the branch another.
CREATE UNIQUE INDEX acts_by_press ON acts (repo_id, ref, claim, actor_id) WHERE method = 'button';

-- A source is a commit, a branch or, since a fork's branch loses its name with the fork, a subject.
CREATE TABLE pushers (
    repo_id BIGINT  NOT NULL,
    source  TEXT    NOT NULL,
    user_id BIGINT  NOT NULL,
    login   TEXT    NOT NULL,
    human   BOOLEAN NOT NULL,
    PRIMARY KEY (repo_id, source, user_id)
);

-- route and floor_hash are what the subject's published verdict at this commit rests on. Both are empty until there is one.
CREATE TABLE heads (
    repo_id    BIGINT NOT NULL,
    head       TEXT   NOT NULL,
    subject    TEXT   NOT NULL,
    route      TEXT   NOT NULL DEFAULT '',
    floor_hash TEXT   NOT NULL DEFAULT '',
    PRIMARY KEY (repo_id, head, subject)
);
CREATE INDEX heads_by_subject ON heads (repo_id, subject);

CREATE TABLE runs (
    seq         {{.SerialKey}},
    external_id TEXT    NOT NULL UNIQUE,
    github_id   BIGINT  NOT NULL DEFAULT 0,
    repo_id     BIGINT  NOT NULL,
    head        TEXT    NOT NULL,
    name        TEXT    NOT NULL,
    subject     TEXT    NOT NULL,
    target      TEXT    NOT NULL,
    digest      TEXT    NOT NULL,
    mark        BIGINT  NOT NULL,
    state       TEXT    NOT NULL,
    fingerprint TEXT    NOT NULL
);
CREATE INDEX runs_by_head ON runs (repo_id, head, name, seq);
CREATE INDEX runs_by_subject ON runs (repo_id, subject, seq);

-- settings is the JSON of the last valid policy.
CREATE TABLE policies (
    repo_id  BIGINT PRIMARY KEY,
    settings TEXT   NOT NULL
);

-- A repository has a row only while the App has it. doubted is set until GitHub has confirmed the row,
-- and claimed is another installation that an event has named since, or 0.
CREATE TABLE repos (
    repo_id        BIGINT  PRIMARY KEY,
    installation   BIGINT  NOT NULL,
    name           TEXT    NOT NULL,
    default_branch TEXT    NOT NULL,
    url            TEXT    NOT NULL,
    doubted        BOOLEAN NOT NULL DEFAULT FALSE,
    claimed        BIGINT  NOT NULL DEFAULT 0
);
CREATE INDEX repos_by_name ON repos (name);
CREATE INDEX repos_by_installation ON repos (installation);

-- A push adds a row with only origin or created_as. The tips are set once the branch is found to be protected.
CREATE TABLE branches (
    repo_id     BIGINT NOT NULL,
    branch      TEXT   NOT NULL,
    origin      TEXT   NOT NULL DEFAULT '',
    created_as  TEXT   NOT NULL DEFAULT '',
    first_tip   TEXT   NOT NULL DEFAULT '',
    cleared_tip TEXT   NOT NULL DEFAULT '',
    -- The tip and the cleared tip whose changes have been passed on to open pull requests.
    swept_tip     TEXT,
    swept_cleared TEXT,
    PRIMARY KEY (repo_id, branch)
);

-- Every commit that has been a cleared tip, with the one before it.
CREATE TABLE cleared (
    repo_id  BIGINT NOT NULL,
    head     TEXT   NOT NULL,
    branch   TEXT   NOT NULL,
    previous TEXT   NOT NULL,
    PRIMARY KEY (repo_id, head, branch)
);

-- Commits to look at again when a branch's cleared tip moves.
CREATE TABLE watchers (
    repo_id BIGINT NOT NULL,
    branch  TEXT   NOT NULL,
    head    TEXT   NOT NULL,
    PRIMARY KEY (repo_id, branch, head)
);

CREATE TABLE releases (
    repo_id  BIGINT NOT NULL,
    head     TEXT   NOT NULL,
    subject  TEXT   NOT NULL,
    target   TEXT   NOT NULL,
    mark     BIGINT NOT NULL,
    findings TEXT   NOT NULL,
    PRIMARY KEY (repo_id, head, subject)
);

CREATE TABLE merges (
    repo_id      BIGINT  NOT NULL,
    subject      TEXT    NOT NULL,
    branch       TEXT    NOT NULL,
    merged_as    TEXT    NOT NULL,
    author_id    BIGINT  NOT NULL,
    author_login TEXT    NOT NULL,
    author_human BOOLEAN NOT NULL,
    findings     TEXT    NOT NULL,
    PRIMARY KEY (repo_id, subject)
);
CREATE INDEX merges_by_commit ON merges (repo_id, merged_as);

-- event is the hash of the signed request, or empty for a deploy that was found without one.
-- head and source are empty until the run has been read.
CREATE TABLE deploys (
    seq         {{.SerialKey}},
    repo_id     BIGINT  NOT NULL,
    run_id      BIGINT  NOT NULL,
    environment TEXT    NOT NULL,
    event       TEXT    NOT NULL DEFAULT '',
    head        TEXT    NOT NULL DEFAULT '',
    source      TEXT    NOT NULL DEFAULT '',
    noted       BOOLEAN NOT NULL DEFAULT FALSE,
    abandoned   BOOLEAN NOT NULL DEFAULT FALSE,
    doubt       TEXT    NOT NULL DEFAULT '',
    outcome     TEXT    NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX deploys_by_event ON deploys (repo_id, event) WHERE event <> '';
CREATE INDEX deploys_by_run ON deploys (repo_id, run_id);
CREATE INDEX deploys_by_head ON deploys (repo_id, head);

CREATE TABLE cancellations (
    repo_id    BIGINT NOT NULL,
    head       TEXT   NOT NULL,
    run_id     BIGINT NOT NULL,
    attempt    BIGINT NOT NULL,
    stage      TEXT   NOT NULL,
    changed_at BIGINT NOT NULL,
    PRIMARY KEY (repo_id, head, run_id, attempt)
);
CREATE INDEX cancellations_by_age ON cancellations (changed_at);

-- text is what a pull request's comment should say, and posted what it says.
CREATE TABLE comments (
    repo_id   BIGINT  NOT NULL,
    subject   TEXT    NOT NULL,
    head      TEXT    NOT NULL,
    text      TEXT    NOT NULL,
    needed    BOOLEAN NOT NULL,
    github_id BIGINT  NOT NULL DEFAULT 0,
    posted    TEXT    NOT NULL DEFAULT '',
    -- When the pull request was first found to have no commit.
    closed_at BIGINT  NOT NULL DEFAULT 0,
    PRIMARY KEY (repo_id, subject)
);
CREATE INDEX comments_by_closing ON comments (closed_at, repo_id, subject);

-- The turns of recent and coming paced jobs. The subject of a job for a whole repository is empty.
CREATE TABLE paced (
    installation BIGINT NOT NULL,
    repo_id      BIGINT NOT NULL,
    subject      TEXT   NOT NULL,
    due          BIGINT NOT NULL,
    PRIMARY KEY (installation, repo_id, subject)
);
CREATE INDEX paced_by_due ON paced (installation, due);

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

-- Times that all replicas share, such as that of the next round of healing.
CREATE TABLE moments (
    name TEXT   PRIMARY KEY,
    at   BIGINT NOT NULL
);

-- Failed deliveries that GitHub has been asked for, or that are never to be asked for.
CREATE TABLE redeliveries (
    guid     TEXT    PRIMARY KEY,
    asks     BIGINT  NOT NULL,
    asked_at BIGINT  NOT NULL,
    given_up BOOLEAN NOT NULL
);

CREATE TABLE audit (
    seq         {{.SerialKey}},
    recorded_at BIGINT NOT NULL,
    repo_id     BIGINT NOT NULL,
    repo_name   TEXT   NOT NULL,
    subject     TEXT   NOT NULL,
    head        TEXT   NOT NULL,
    target      TEXT   NOT NULL,
    digest      TEXT   NOT NULL,
    action      TEXT   NOT NULL,
    outcome     TEXT   NOT NULL,
    method      TEXT   NOT NULL,
    actor_id    BIGINT NOT NULL,
    actor_login TEXT   NOT NULL,
    reason      TEXT   NOT NULL
);

{{.AppendOnlyAudit}}
