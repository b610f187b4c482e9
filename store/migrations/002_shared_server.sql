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
    attempt BLOB NOT NULL
);

ALTER TABLE jobs ADD COLUMN owner VARCHAR DEFAULT '';
ALTER TABLE jobs ADD COLUMN interrupted BOOLEAN DEFAULT false;

-- Kept apart from the BLOBs, since asking for their lengths reads them whole.
ALTER TABLE datasets ADD COLUMN bytes BIGINT;
ALTER TABLE runs ADD COLUMN bytes BIGINT;
ALTER TABLE versions ADD COLUMN bytes BIGINT;
ALTER TABLE shifts ADD COLUMN bytes BIGINT;
UPDATE datasets SET bytes = octet_length(tags) + (
    SELECT sum(octet_length(content)) FROM originals WHERE dataset_id = datasets.id
);
UPDATE runs SET bytes = octet_length(losses) + octet_length(predicted) + octet_length(model);
UPDATE versions SET bytes = octet_length(model);
UPDATE shifts SET bytes = octet_length(tags) + octet_length(results);
