-- Describes tables from the catalog alone, so that it waits for no lock. The
-- keys are the fields of source.Table. A name matches as typed, or else folded.
WITH RECURSIVE wanted AS (
    SELECT DISTINCT ON (w.position) w.position, c.oid, n.nspname, c.relname, c.relkind, c.relnatts
    FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS w (nspname, relname, position)
    JOIN pg_namespace n ON n.nspname IN (w.nspname::name, lower(w.nspname)::name)
    JOIN pg_class c ON c.relnamespace = n.oid AND c.relname IN (w.relname::name, lower(w.relname)::name)
    ORDER BY w.position, n.nspname <> w.nspname, c.relname <> w.relname
), tree AS (
    SELECT position, oid, relkind, '' AS link, true AS born FROM wanted
    UNION ALL
    -- ATTACH PARTITION updates every column's row. CREATE TABLE ... PARTITION OF
    -- writes them in the command that writes the system columns.
    SELECT t.position, c.oid, c.relkind, t.link || '/' || i.xmin::text, t.born AND EXISTS (
        SELECT FROM pg_attribute a, pg_attribute s
        WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped AND s.attrelid = c.oid AND s.attnum = -1
          AND a.xmin = s.xmin AND a.cmin = s.cmin)
    FROM tree t
    JOIN pg_inherits i ON i.inhparent = t.oid AND NOT i.inhdetachpending
    JOIN pg_class c ON c.oid = i.inhrelid
    WHERE t.relkind = 'p'
), types AS (
    -- Steps from a column's type through domains and one array to a plain type.
    SELECT w.position, a.attnum, a.atttypid AS base, a.atttypid AS element, a.atttypmod AS modifier,
           a.attndims::int AS declared, 0 AS arrays, 0 AS depth
    FROM wanted w JOIN pg_attribute a ON a.attrelid = w.oid AND a.attnum > 0 AND NOT a.attisdropped
    UNION ALL
    SELECT s.position, s.attnum,
           CASE WHEN t.typtype = 'd' AND s.arrays = 0 THEN t.typbasetype ELSE s.base END,
           CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.typelem END,
           greatest(s.modifier, t.typtypmod), greatest(s.declared, t.typndims),
           s.arrays + (t.typtype <> 'd')::int, s.depth + 1
    FROM types s JOIN pg_type t ON t.oid = s.element
    WHERE t.typtype = 'd' OR t.typinput = 'array_in'::regproc
)
SELECT w.position, json_build_object(
    'Schema', w.nspname, 'Name', w.relname, 'OID', w.oid::bigint, 'Kind', w.relkind, 'LastColumn', w.relnatts,
    'Membership', p.membership::bigint, 'Filtered', p.filtered,
    'Key', (
        SELECT json_agg(a.attname ORDER BY u.n)
        FROM unnest(k.indkey::int2[]) WITH ORDINALITY AS u (attnum, n)
        JOIN pg_attribute a ON a.attrelid = w.oid AND a.attnum = u.attnum
        WHERE u.n <= k.indnkeyatts),
    'DeferredKey', NOT k.indimmediate,
    'Generated', (
        SELECT json_agg(attname ORDER BY attnum) FROM pg_attribute
        WHERE attrelid = w.oid AND attgenerated <> '' AND NOT attisdropped),
    'Uncovered', current_setting('server_version_num')::int >= 180000 AND EXISTS (
        SELECT FROM pg_attribute
        WHERE attrelid = w.oid AND NOT attisdropped AND (attgenerated = 'v' OR attgenerated = 's' AND p.generated = 'n')),
    'Columns', (
        SELECT json_agg(json_build_object(
            'Name', a.attname, 'Number', a.attnum, 'TypeOID', a.atttypid::bigint, 'Modifier', a.atttypmod,
            'TypeName', format_type(a.atttypid, a.atttypmod), 'Revision', a.xmin::text,
            'Unsendable', s.arrays > 0 AND e.typsend = 0 OR EXISTS (
                SELECT FROM pg_attribute f JOIN pg_type ft ON ft.oid = f.atttypid
                WHERE f.attrelid = e.typrelid AND f.attnum > 0 AND ft.typsend = 0),
            'Labels', (SELECT json_agg(enumlabel ORDER BY oid) FROM pg_enum WHERE enumtypid = e.oid),
            'Missing', (
                SELECT array_to_string(m.attmissingval, '') FROM tree t JOIN pg_attribute m ON m.attrelid = t.oid
                WHERE t.position = w.position AND m.attname = a.attname AND m.atthasmissing LIMIT 1),
            'PG', json_build_object(
                'OID', s.base::bigint, 'Modifier', s.modifier, 'NotNull', a.attnotnull,
                'InKey', a.attnum = ANY ((k.indkey::int2[])[0:k.indnkeyatts - 1]),
                'Dimensions', CASE WHEN s.arrays > 0 THEN greatest(s.arrays, s.declared) END,
                'ElementOID', e.oid::bigint, 'ElementName', e.typname, 'ElementIsEnum', e.typtype = 'e')
        ) ORDER BY a.attnum)
        FROM (SELECT DISTINCT ON (attnum) * FROM types WHERE position = w.position ORDER BY attnum, depth DESC) s
        JOIN pg_attribute a ON a.attrelid = w.oid AND a.attnum = s.attnum AND a.attgenerated = ''
        JOIN pg_type e ON e.oid = s.element),
    'Leaves', (
        SELECT json_agg(json_build_object(
            'OID', c.oid::bigint, 'Schema', c.relnamespace::regnamespace::text, 'Name', c.relname,
            'File', c.relfilenode::bigint, 'Link', t.link, 'Born', t.born,
            'Logged', c.relkind = 'r' AND c.relpersistence = 'p',
            'Full', c.relreplident = 'f', 'CanToast', c.reltoastrelid <> 0,
            'SendsKey', EXISTS (
                SELECT FROM pg_index i WHERE i.indrelid = c.oid AND CASE c.relreplident
                    WHEN 'd' THEN i.indisprimary
                    WHEN 'i' THEN i.indisreplident AND (i.indisprimary OR i.indexrelid = k.indexrelid) END)
        ) ORDER BY c.oid)
        FROM tree t JOIN pg_class c ON c.oid = t.oid
        WHERE t.position = w.position AND t.relkind <> 'p'))
FROM wanted w
LEFT JOIN LATERAL (
    SELECT * FROM pg_index WHERE indrelid = w.oid AND (indisprimary OR indisreplident)
    ORDER BY indisprimary DESC LIMIT 1) k ON true
LEFT JOIN LATERAL (
    SELECT CASE WHEN p.puballtables THEN p.oid ELSE r.oid END AS membership,
           r.prqual IS NOT NULL OR r.prattrs IS NOT NULL AS filtered, to_jsonb(p) ->> 'pubgencols' AS generated
    FROM pg_publication p LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = w.oid
    WHERE p.pubname = $3) p ON true
