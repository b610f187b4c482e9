-- Names that users choose are always values, never identifiers: DuckDB ignores the case of those.
-- There are no foreign keys, because DuckDB cannot delete a child and its parent in one transaction.

CREATE SEQUENCE dataset_ids;
CREATE TABLE datasets (
    id INTEGER PRIMARY KEY DEFAULT nextval('dataset_ids'),
    fingerprint VARCHAR NOT NULL,
    files VARCHAR[] NOT NULL,
    row_count INTEGER NOT NULL,
    tags BLOB NOT NULL,
    created TIMESTAMP NOT NULL
);

CREATE TABLE originals (
    dataset_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    content BLOB NOT NULL
);

CREATE SEQUENCE study_ids;
CREATE TABLE studies (
    id INTEGER PRIMARY KEY DEFAULT nextval('study_ids'),
    dataset_id INTEGER NOT NULL,
    definition VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL
);

CREATE SEQUENCE job_ids;
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY DEFAULT nextval('job_ids'),
    study_id INTEGER NOT NULL,
    plan VARCHAR NOT NULL,
    state VARCHAR NOT NULL CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    message VARCHAR NOT NULL DEFAULT '',
    created TIMESTAMP NOT NULL
);

-- A run takes the id of the job that made it.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    error DOUBLE NOT NULL,
    seconds DOUBLE NOT NULL,
    hidden INTEGER,
    evaluations BIGINT NOT NULL,
    losses BLOB NOT NULL,
    trace VARCHAR NOT NULL,
    predicted BLOB NOT NULL,
    model BLOB NOT NULL
);

CREATE TABLE scores (
    run_id INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    target VARCHAR NOT NULL,
    part VARCHAR NOT NULL,
    rmse DOUBLE NOT NULL,
    mae DOUBLE NOT NULL,
    mape DOUBLE,
    r2 DOUBLE
);

CREATE SEQUENCE sensor_ids;
CREATE TABLE sensors (
    id INTEGER PRIMARY KEY DEFAULT nextval('sensor_ids'),
    name VARCHAR NOT NULL,
    setup VARCHAR NOT NULL,
    retired BOOLEAN NOT NULL DEFAULT false
);

-- Only ever added to: a sensor's newest version is in service, and a rollback is a new version.
CREATE SEQUENCE version_ids;
CREATE TABLE versions (
    id INTEGER PRIMARY KEY DEFAULT nextval('version_ids'),
    sensor_id INTEGER NOT NULL,
    run_id INTEGER,
    method VARCHAR NOT NULL,
    who VARCHAR NOT NULL,
    why VARCHAR NOT NULL,
    created TIMESTAMP NOT NULL,
    digest VARCHAR NOT NULL,
    model BLOB NOT NULL
);

-- A study that was started to replace a sensor's model.
CREATE TABLE challenges (
    study_id INTEGER PRIMARY KEY,
    version_id INTEGER NOT NULL
);

-- One file can feed several sensors; their shifts then share the upload.
CREATE SEQUENCE shift_ids;
CREATE TABLE shifts (
    id INTEGER PRIMARY KEY DEFAULT nextval('shift_ids'),
    sensor_id INTEGER NOT NULL,
    version_id INTEGER NOT NULL,
    upload VARCHAR NOT NULL,
    files VARCHAR[] NOT NULL,
    first_time TIMESTAMP,
    last_time TIMESTAMP,
    row_count INTEGER NOT NULL,
    created TIMESTAMP NOT NULL,
    tags BLOB NOT NULL,
    results BLOB NOT NULL
);

CREATE TABLE preferences (
    name VARCHAR PRIMARY KEY,
    value VARCHAR NOT NULL
);
