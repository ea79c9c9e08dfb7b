-- Route 5.

-- refuse_write guards each foreign table. pg_clickhouse would pass an INSERT on to the mirror's copy.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.refuse_write() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    RAISE feature_not_supported USING
        MESSAGE = format('%I.%I is a copy in ClickHouse, and cannot be written', TG_TABLE_SCHEMA, TG_TABLE_NAME),
        HINT = 'Write to the table in Postgres; the mirror carries the change.';
END $$;

-- map_public takes the password as a parameter, so that it is in no statement that a log could keep.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.map_public(login text, secret text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DROP USER MAPPING IF EXISTS FOR PUBLIC SERVER ny_citibike_ch_svr;
    EXECUTE format('CREATE USER MAPPING FOR PUBLIC SERVER ny_citibike_ch_svr OPTIONS (user %L, password %L)', login, secret);
EXCEPTION WHEN OTHERS THEN
    -- The error's context would quote the statement.
    RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM;
END $$;
