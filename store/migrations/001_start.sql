-- Names that users choose are always values, never identifiers: DuckDB ignores the case of those.
-- There are no foreign keys, because DuckDB cannot delete a child and its parent in one transaction.

CREATE SEQUENCE dataset_ids;
CREATE TABLE datasets (
    id INTEGER PRIMARY KEY DEFAULT nextval('dataset_ids'),
    fingerprint VARCHAR NOT NULL UNIQUE,
    files VARCHAR[] NOT NULL,
    row_count INTEGER NOT NULL,
    description VARCHAR NOT NULL,
    parquet BLOB NOT NULL,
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
