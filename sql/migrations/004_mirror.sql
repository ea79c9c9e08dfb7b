-- Tables that were added to the mirror for good, beside those that the configuration names.
CREATE TABLE ny_citibike_ctl.mirror_tables (
    schema_name text NOT NULL,
    table_name  text PRIMARY KEY,
    added_at    timestamptz NOT NULL DEFAULT now()
);

-- A row asks for a fresh copy of a table. The mirror deletes it once a copy that began after the
-- request is in place.
CREATE TABLE ny_citibike_ctl.mirror_resyncs (
    table_name text PRIMARY KEY,
    request    uuid NOT NULL DEFAULT gen_random_uuid()
);
