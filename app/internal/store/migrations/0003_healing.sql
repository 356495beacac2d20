-- A repository has a row in repos only while the App has it. doubted is set until GitHub has confirmed the row.
ALTER TABLE repos ADD COLUMN doubted BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX repos_by_name ON repos (name);
CREATE INDEX repos_by_installation ON repos (installation);

-- What the subject's published verdict at this commit rests on. Both are empty until there is one.
ALTER TABLE heads ADD COLUMN route TEXT NOT NULL DEFAULT '';
ALTER TABLE heads ADD COLUMN floor_hash TEXT NOT NULL DEFAULT '';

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
