CREATE SEQUENCE account_ids;
CREATE TABLE accounts (
    id INTEGER PRIMARY KEY DEFAULT nextval('account_ids'),
    name VARCHAR NOT NULL,
    role VARCHAR NOT NULL CHECK (role IN ('operator', 'engineer', 'administrator')),
    password_hash VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL
);

CREATE SEQUENCE token_ids;
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY DEFAULT nextval('token_ids'),
    name VARCHAR NOT NULL,
    account_id INTEGER NOT NULL,
    digest VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL
);

-- Sign-outs are stored, not sign-ins, so that people can still sign in when the disk is full.
CREATE TABLE sign_outs (
    session VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL
);

CREATE SEQUENCE event_ids;
CREATE TABLE events (
    id BIGINT PRIMARY KEY DEFAULT nextval('event_ids'),
    created TIMESTAMP NOT NULL,
    who VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    subject VARCHAR NOT NULL
);

-- What a job has finished so far, for when it starts again.
CREATE TABLE seeds (
    job_id INTEGER NOT NULL,
    task INTEGER NOT NULL,
    attempt VARCHAR NOT NULL
);

ALTER TABLE jobs ADD COLUMN owner VARCHAR DEFAULT '';
ALTER TABLE jobs ADD COLUMN interrupted BOOLEAN DEFAULT false;

-- What is large moves to files: keep() writes one and gives its name. `bytes` is their size.
CREATE TABLE new_datasets (
    id INTEGER PRIMARY KEY DEFAULT nextval('dataset_ids'),
    fingerprint VARCHAR NOT NULL,
    files VARCHAR[] NOT NULL,
    row_count INTEGER NOT NULL,
    tags VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL,
    bytes BIGINT NOT NULL
);
INSERT INTO new_datasets SELECT * REPLACE (keep(tags) AS tags), octet_length(datasets.tags) + (
    SELECT sum(octet_length(content)) FROM originals WHERE dataset_id = datasets.id
) FROM datasets;

CREATE TABLE new_originals (
    dataset_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    content VARCHAR NOT NULL
);
INSERT INTO new_originals SELECT * REPLACE (keep(content) AS content) FROM originals;

CREATE TABLE new_runs (
    id INTEGER PRIMARY KEY,
    error DOUBLE NOT NULL,
    seconds DOUBLE NOT NULL,
    hidden INTEGER,
    evaluations BIGINT NOT NULL,
    losses VARCHAR NOT NULL,
    trace VARCHAR NOT NULL,
    predicted VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    bytes BIGINT NOT NULL
);
INSERT INTO new_runs SELECT
    id, error, seconds, hidden, evaluations,
    keep(losses), keep(encode(trace)), keep(predicted), keep(model),
    octet_length(losses) + strlen(trace) + octet_length(predicted) + octet_length(model)
FROM runs;

CREATE TABLE new_versions (
    id INTEGER PRIMARY KEY DEFAULT nextval('version_ids'),
    sensor_id INTEGER NOT NULL,
    run_id INTEGER,
    method VARCHAR NOT NULL,
    who VARCHAR NOT NULL,
    why VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL,
    model VARCHAR NOT NULL,
    bytes BIGINT NOT NULL
);
INSERT INTO new_versions SELECT * EXCLUDE (digest, model), keep(model), octet_length(model)
FROM versions;

CREATE TABLE new_shifts (
    id INTEGER PRIMARY KEY DEFAULT nextval('shift_ids'),
    sensor_id INTEGER NOT NULL,
    version_id INTEGER NOT NULL,
    upload VARCHAR NOT NULL,
    files VARCHAR[] NOT NULL,
    first_time TIMESTAMP,
    last_time TIMESTAMP,
    row_count INTEGER NOT NULL,
    created TIMESTAMP NOT NULL,
    tags VARCHAR NOT NULL,
    results VARCHAR NOT NULL,
    bytes BIGINT NOT NULL
);
INSERT INTO new_shifts SELECT
    * EXCLUDE (tags, results), keep(tags), keep(results), octet_length(tags) + octet_length(results)
FROM shifts;

DROP TABLE datasets;
ALTER TABLE new_datasets RENAME TO datasets;
DROP TABLE originals;
ALTER TABLE new_originals RENAME TO originals;
DROP TABLE runs;
ALTER TABLE new_runs RENAME TO runs;
DROP TABLE versions;
ALTER TABLE new_versions RENAME TO versions;
DROP TABLE shifts;
ALTER TABLE new_shifts RENAME TO shifts;

-- A file that is not listed here gets deleted, so every column that names files must be.
CREATE VIEW files_in_use AS
    SELECT tags AS name FROM datasets
    UNION SELECT content FROM originals
    UNION SELECT unnest([losses, trace, predicted, model]) FROM runs
    UNION SELECT attempt FROM seeds
    UNION SELECT model FROM versions
    UNION SELECT unnest([tags, results]) FROM shifts;
