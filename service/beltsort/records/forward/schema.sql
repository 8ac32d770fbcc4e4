-- The plant's tables. The first line to connect makes them.
CREATE SCHEMA IF NOT EXISTS beltsort;

CREATE TABLE IF NOT EXISTS beltsort.lines (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    origin text UNIQUE  -- tells one line's records from another's; null once it is retired
);

CREATE TABLE IF NOT EXISTS beltsort.lots (
    line_id integer,
    id bigint,
    name text NOT NULL,
    state text NOT NULL,
    hold text,
    opened timestamptz NOT NULL,
    opened_by text,
    closed timestamptz,
    product text,
    recipe jsonb,
    kernels bigint NOT NULL,
    accepted bigint NOT NULL,
    rejected bigint NOT NULL,
    missed bigint NOT NULL,
    dropped bigint NOT NULL,
    challenge_of bigint,  -- a challenge test is a lot of its own, within this one
    pieces text,
    fed integer,
    recovered integer,
    PRIMARY KEY (line_id, id)
);

CREATE TABLE IF NOT EXISTS beltsort.verdicts (
    line_id integer,
    id bigint,
    time timestamptz NOT NULL,
    lot_id bigint NOT NULL,
    lot text NOT NULL,
    stream text,
    decision text NOT NULL,
    reason text NOT NULL,
    label text,
    score double precision,
    first_line bigint NOT NULL,
    last_line bigint NOT NULL,
    first_sample integer NOT NULL,
    last_sample integer NOT NULL,
    centroid_line double precision NOT NULL,
    centroid_sample double precision NOT NULL,
    area_px bigint NOT NULL,
    model text,
    calibration text,
    latency_ms double precision,
    ejection text NOT NULL,
    novelty double precision,
    PRIMARY KEY (line_id, id)
);
CREATE INDEX IF NOT EXISTS verdicts_by_lot ON beltsort.verdicts (line_id, lot_id);
CREATE INDEX IF NOT EXISTS verdicts_by_time ON beltsort.verdicts USING brin (time);

CREATE TABLE IF NOT EXISTS beltsort.events (
    line_id integer,
    id bigint,
    time timestamptz NOT NULL,
    kind text NOT NULL,
    lot_id bigint NOT NULL,
    lot text NOT NULL,
    stream text,
    first_line bigint,
    last_line bigint,
    detail text,
    since timestamptz,
    blown_off boolean,
    person text,
    old jsonb,
    new jsonb,
    PRIMARY KEY (line_id, id)
);
