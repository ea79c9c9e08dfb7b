-- grant_reader lets ny_citibike_reader select from the pipeline's tables and the mirrored ones, or
-- from every table of the user's. The role pg_read_all_data would also show it the stored passwords.
CREATE OR REPLACE FUNCTION ny_citibike_ctl.grant_reader(every_table boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    t record;
BEGIN
    FOR t IN
        SELECT c.oid::regclass AS name, c.relnamespace::regnamespace AS schema
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_has_role(c.relowner, 'USAGE')
          AND (n.nspname IN ('ny_citibike', 'ny_citibike_ch')
               OR c.oid IN (SELECT prrelid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
                            WHERE p.pubname = 'ny_citibike_pub')
               OR every_table AND n.nspname !~ '^(pg_|ny_citibike_|information_schema$|cron$)')
    LOOP
        IF NOT has_schema_privilege('ny_citibike_reader', t.schema, 'USAGE') THEN
            EXECUTE format('GRANT USAGE ON SCHEMA %s TO ny_citibike_reader', t.schema);
        END IF;
        IF NOT has_table_privilege('ny_citibike_reader', t.name, 'SELECT') THEN
            EXECUTE format('GRANT SELECT ON %s TO ny_citibike_reader', t.name);
        END IF;
    END LOOP;
END $$;

-- The password is made on the server, so it is in no statement that a log could keep.
DO $$
DECLARE
    known boolean := to_regrole('ny_citibike_reader') IS NOT NULL;
    secret text := gen_random_uuid()::text || upper(gen_random_uuid()::text);
BEGIN
    IF known AND (SELECT password IS NOT NULL FROM ny_citibike_ctl.reader) THEN
        RETURN;
    END IF;
    EXECUTE format('%s ROLE ny_citibike_reader LOGIN PASSWORD %L', CASE WHEN known THEN 'ALTER' ELSE 'CREATE' END, secret);
    IF NOT has_database_privilege('ny_citibike_reader', current_database(), 'CONNECT') THEN
        EXECUTE format('GRANT CONNECT ON DATABASE %I TO ny_citibike_reader', current_database());
    END IF;
    CREATE SCHEMA IF NOT EXISTS ny_citibike_ch;
    GRANT USAGE ON SCHEMA ny_citibike, ny_citibike_ch TO ny_citibike_reader;
    ALTER DEFAULT PRIVILEGES IN SCHEMA ny_citibike, ny_citibike_ch GRANT SELECT ON TABLES TO ny_citibike_reader;
    PERFORM ny_citibike_ctl.grant_reader(false);
    UPDATE ny_citibike_ctl.reader SET password = secret;
EXCEPTION WHEN OTHERS THEN
    -- Hosted servers refuse roles in ways of their own. Queries are then screened instead.
    UPDATE ny_citibike_ctl.reader SET password = NULL WHERE password IS NOT NULL;
END $$;
