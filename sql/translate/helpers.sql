-- postgres_fdw ships no call that has a text constant as an argument, and none that depends on the
-- session's time zone. These stand in for such calls. They always work in UTC, so they are
-- immutable. A field or a zone is a refcursor, the one built-in type that holds any text and has
-- no collation. They are PL/pgSQL because the planner would put a SQL function's body in its place.

CREATE SCHEMA IF NOT EXISTS ny_citibike_fn;
GRANT USAGE ON SCHEMA ny_citibike_fn TO PUBLIC;

DO $install$
DECLARE
    helper record;
    made   regprocedure;
BEGIN
    FOR helper IN
        SELECT * FROM (VALUES
            ('"extract"',  'refcursor, timestamptz',            'numeric',     $$pg_catalog.extract($1::text, $2 AT TIME ZONE 'UTC')$$),
            ('"extract"',  'refcursor, timestamp',              'numeric',     $$pg_catalog.extract($1::text, $2)$$),
            ('"extract"',  'refcursor, date',                   'numeric',     $$pg_catalog.extract($1::text, $2)$$),
            ('"extract"',  'refcursor, time',                   'numeric',     $$pg_catalog.extract($1::text, $2)$$),
            ('"extract"',  'refcursor, timetz',                 'numeric',     $$pg_catalog.extract($1::text, $2)$$),
            ('"extract"',  'refcursor, interval',               'numeric',     $$pg_catalog.extract($1::text, $2)$$),
            ('date_part',  'refcursor, timestamptz',            'float8',      $$pg_catalog.date_part($1::text, $2 AT TIME ZONE 'UTC')$$),
            ('date_part',  'refcursor, timestamp',              'float8',      $$pg_catalog.date_part($1::text, $2)$$),
            ('date_part',  'refcursor, date',                   'float8',      $$pg_catalog.date_part($1::text, $2)$$),
            ('date_part',  'refcursor, time',                   'float8',      $$pg_catalog.date_part($1::text, $2)$$),
            ('date_part',  'refcursor, timetz',                 'float8',      $$pg_catalog.date_part($1::text, $2)$$),
            ('date_part',  'refcursor, interval',               'float8',      $$pg_catalog.date_part($1::text, $2)$$),
            ('date_trunc', 'refcursor, timestamptz',            'timestamptz', $$pg_catalog.date_trunc($1::text, $2 AT TIME ZONE 'UTC') AT TIME ZONE 'UTC'$$),
            ('date_trunc', 'refcursor, timestamptz, refcursor', 'timestamptz', $$pg_catalog.date_trunc($1::text, $2, $3::text)$$),
            ('date_trunc', 'refcursor, timestamp',              'timestamp',   $$pg_catalog.date_trunc($1::text, $2)$$),
            ('date_trunc', 'refcursor, date',                   'timestamptz', $$pg_catalog.date_trunc($1::text, $2::timestamp) AT TIME ZONE 'UTC'$$),
            ('date_trunc', 'refcursor, interval',               'interval',    $$pg_catalog.date_trunc($1::text, $2)$$),
            ('timezone',   'refcursor, timestamptz',            'timestamp',   $$$2 AT TIME ZONE $1::text$$),
            ('timezone',   'refcursor, timestamp',              'timestamptz', $$$2 AT TIME ZONE $1::text$$),
            ('timezone',   'refcursor, timetz',                 'timetz',      $$$2 AT TIME ZONE $1::text$$),
            ('date',       'timestamptz',                       'date',        $$($1 AT TIME ZONE 'UTC')::date$$),
            ('date',       'timestamp',                         'date',        $$$1::date$$),
            ('date',       'date',                              'date',        $$$1$$),
            ('date',       'anyelement',                        'date',        $$$1::date$$),
            ('shift',      'timestamptz, interval',             'timestamptz', $$($1 AT TIME ZONE 'UTC' + $2) AT TIME ZONE 'UTC'$$),
            ('shift',      'timestamp, interval',               'timestamp',   $$$1 + $2$$),
            ('shift',      'date, interval',                    'timestamp',   $$$1 + $2$$),
            ('shift',      'time, interval',                    'time',        $$$1 + $2$$),
            ('shift',      'timetz, interval',                  'timetz',      $$$1 + $2$$),
            ('shift',      'interval, interval',                'interval',    $$$1 + $2$$)
        ) AS helpers (name, arguments, result, body)
    LOOP
        EXECUTE format(
            'CREATE OR REPLACE FUNCTION ny_citibike_fn.%s(%s) RETURNS %s LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS %L',
            helper.name, helper.arguments, helper.result, format('BEGIN RETURN %s; END', helper.body));
        made := format('ny_citibike_fn.%s(%s)', helper.name, helper.arguments);
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO PUBLIC', made);
        IF NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = made AND deptype = 'e') THEN
            EXECUTE format('ALTER EXTENSION postgres_fdw ADD FUNCTION %s', made);
        END IF;
    END LOOP;
END
$install$;
