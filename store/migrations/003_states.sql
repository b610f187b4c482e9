-- A sensor's state after all its stored rows up to `reached`, in milliseconds since 1970. The next
-- shift goes on from there. It can always be worked out again, so only one is kept for each period.
CREATE TABLE states (
    sensor_id INTEGER NOT NULL,
    period BIGINT NOT NULL,
    reached DOUBLE NOT NULL,
    model VARCHAR NOT NULL,
    state VARCHAR NOT NULL
);

-- What these hold is worked out again if it is damaged, so nothing is lost with them.
CREATE VIEW replaceable_files AS SELECT attempt AS name FROM seeds UNION SELECT state FROM states;

-- A version whose damaged model was deleted keeps its row, with '', so that none changes number.
CREATE OR REPLACE VIEW files_in_use AS
    SELECT tags AS name FROM datasets
    UNION SELECT content FROM originals
    UNION SELECT unnest([losses, trace, predicted, model]) FROM runs
    UNION SELECT model FROM versions WHERE model != ''
    UNION SELECT unnest([tags, results]) FROM shifts
    UNION SELECT name FROM replaceable_files;
