-- Rows with NULLs in every column, text that is not ASCII, and times around changes of the clocks.
CREATE TABLE public.samples (
    id integer PRIMARY KEY, place integer, s smallint, i integer, b bigint, n numeric(9, 2), f double precision, r real,
    t text, v varchar(20), ok boolean, d date, ts timestamp, at timestamptz, until timestamptz
);
CREATE TABLE public.places (place integer PRIMARY KEY, region bigint, name text NOT NULL, size integer NOT NULL);

SELECT setseed(0.5);
CREATE FUNCTION pg_temp.pick(VARIADIC choices anycompatiblearray) RETURNS anycompatible LANGUAGE sql
AS 'SELECT choices[1 + floor(random() * cardinality(choices))::int]';
CREATE FUNCTION pg_temp.moment() RETURNS timestamp LANGUAGE sql AS $$
    SELECT pg_temp.pick(timestamp '2024-03-10 07:00', '2024-03-10 02:30', '2024-11-03 06:00', '2024-11-03 01:30', '2024-10-05 15:30',
                        '2023-12-31 23:30', '2024-02-29 00:00', '2021-01-03 04:00', '1969-12-31 23:00', '1960-06-01 00:00')
         + pg_temp.pick(interval '0', '-0.5 s', '-1 s', '29 min 59.25 s', '-45 min', '1 h', '-1 h', '17 h')$$;

INSERT INTO public.samples
SELECT id, pg_temp.pick(NULL, 1, 2, 2, 3, 4, 5, 99), pg_temp.pick(NULL, -7, 0, 1, 2, 3, 12),
       pg_temp.pick(NULL, -250, -1, 0, 2, 3, 7, 15, 9999, 10000), pg_temp.pick(NULL, -5, 0, 1, 2, 4294967297, 9007199254740993),
       pg_temp.pick(NULL, -2.5, -0.05, 0, 0.5, 1, 2.7, 3.25, 12345.67), pg_temp.pick(NULL, -2.5, -0.25, 0, 0.5, 1.5, 2.5, 1024.125),
       pg_temp.pick(NULL, -1.5, 0, 0.1, 2.5), pg_temp.pick(NULL, '', 'a', 'A', 'é', 'École', 'Straße', 'ΟΔΟΣ', 'İz', '東京', '50%_off', 'a\b', E'it''s\n', ' b '),
       pg_temp.pick(NULL, 'a', 'b', 'É', 'member'), pg_temp.pick(NULL, true, false),
       pg_temp.pick(NULL, pg_temp.moment(), pg_temp.moment()), pg_temp.pick(NULL, pg_temp.moment(), pg_temp.moment(), pg_temp.moment()),
       pg_temp.pick(NULL, pg_temp.moment(), pg_temp.moment(), pg_temp.moment()), pg_temp.pick(NULL, pg_temp.moment(), pg_temp.moment())
FROM generate_series(1, 160) id;
-- Before 1970, half a second before a day, a week, a year or a change of New York's clocks.
INSERT INTO public.samples (id, d, ts, at, until)
SELECT 160 + id, edge, edge - interval '0.5 s', edge - interval '0.5 s', edge
FROM unnest('{1960-05-31, 1960-01-04, 1960-01-01, 1970-01-01, 1960-04-24 07:00, 1960-04-24 02:00, 1960-10-30 06:00, 1960-10-30 01:00,
              1960-10-30 02:00, 1960-06-01 04:00}'::timestamp[]) WITH ORDINALITY AS edges (edge, id);
INSERT INTO public.places VALUES (1, 2, 'Zürich', 10), (2, 2, 'a', 0), (3, NULL, 'École', 3), (4, 1, 'a', 7), (5, 4, '東京', 1), (6, 99, 'empty', 2), (7, 1, 'gone', 5);

-- One value of each type that is only carried, and floats that are no numbers.
CREATE TYPE public.mood AS ENUM ('sad', 'fine', 'glad');
CREATE TABLE public.oddities (
    id integer PRIMARY KEY, x double precision, y double precision, free numeric, wide numeric(50, 10), u uuid, raw bytea, padded char(4),
    mood public.mood, clock time, span interval, doc jsonb, numbers integer[], words text[], moments timestamptz[], "Mixed Case" integer, "select" text
);
INSERT INTO public.oddities VALUES
    (1, 'NaN', 'NaN', 1.5, 1234567890123456789012345678901234567890.0123456789, '123e4567-e89b-12d3-a456-426614174000', '\x00ff5c', 'a', 'glad',
     '24:00', '1 mon -2 days 03:00', '{"a": [9007199254740993]}', '{1,NULL,-3}', ARRAY['a"b', 'c\d', NULL, 'NULL', '', '{é}'], '{2024-03-10 07:00:00.5+00}', 1, 'x'),
    (2, 'Infinity', 'NaN', -0.000001, -0.5, '00000000-0000-0000-0000-000000000001', '', 'a b', 'sad', '01:02:03.25', '0', 'null', '{}', '{}', '{}', 2, ''),
    (3, '-0', 0, 100, 0, NULL, NULL, NULL, 'fine', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (4, 0, '-Infinity', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (5, NULL, 'NaN', 7, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (6, 1e-7, 1e300, 7, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (7, 'NaN', NULL, 0, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO ny_citibike.station_status (station_key, polled_at, num_bikes_available)
SELECT k, timestamptz '2024-11-02 20:00+00' + m * interval '37 min', nullif((k * m) % 11, 10)
FROM generate_series(1, 5) k, generate_series(1, 60) m;
