-- Integers, with the errors that Postgres raises.
i / -2
i % 200
-i + abs(s) * 3
b / 3000000000
b % nullif(i, 0)
s / nullif(i, 0)
CASE WHEN i <> 0 THEN 100 / i END
nullif(i, 0) / i
i / 0
i * 1000000
s * 30000::smallint
b * b
b::int
extract(hour FROM at)::int / -1
length(t) - 300
-- Numerics keep their decimals.
n * 1.50 + i
n - b
n / 3
i / 60.0
b::numeric / nullif(n, 0)
1 / n
n / 7 / 3 * 21
round(n, 1)
round(n, 5)
round(i, -1)
round(n / 3, 2)
round(b / 7.0, 3)
trunc(n, 1) + floor(n) + ceil(n)
n::numeric(6, 1)
n::numeric(4, 1)
n::smallint
CASE WHEN ok THEN 1.0 WHEN i > 2 THEN n ELSE 0 END
coalesce(n, i, 0)
extract(year FROM d) % 4
-- Floats.
f::int
round(f) + round(i) + floor(f / 3)
f * n
r * r
r + i
r / 3::real
sqrt(abs(f))
sqrt(f)
(f / 3)::numeric
round((f / 7)::numeric, 3)
r::numeric
(n / 7)::float8
f < 1e-7::float8
-- Text.
upper(t)
lower(t) || v
t LIKE '_'
t LIKE '%\%\_%'
t LIKE 'a\\b'
t NOT LIKE '\a%'
t LIKE 'it_s_'
t ILIKE '%ÉCO%'
t LIKE v
t ILIKE ANY (ARRAY['i%', '%σ'])
t < 'b'
btrim(t) || left(t, 2) || right(t, 1) || substr(t, 2, 3)
replace(t, 'é', v)
strpos(t, 'e') + octet_length(t)
-- Three-valued logic.
i IN (2, 3, NULL)
i NOT IN (2, 3)
i IN (s, b, 7)
b IN (1, 4294967297)
i = ANY ('{}'::int[])
n IN (0.5, 1)
t IN ('a\b', E'it''s\n', 'NULL', '')
d IN ('2024-03-10', '1969-12-31')
at IN ('2024-03-10 07:00+00', '2024-03-10 06:59:59.5+00')
i IS DISTINCT FROM s
NOT (ok OR i > 2) AND t IS NOT NULL
CASE v WHEN 'a' THEN 'first' WHEN 'É' THEN t END
ok::int + 1
-- Times.
extract(epoch FROM at)
extract(epoch FROM d)
extract(second FROM ts)
extract(week FROM d) + extract(isoyear FROM at) + extract(doy FROM ts)
date_part('epoch', at)
extract(epoch FROM until - at) / 60
until - at
until - at > interval '1 day 1 hour'
d - date '2024-01-01'
d + 30
ts + interval '1 month 1 day 1.5 s'
at - interval '1 year 5 hours'
date_trunc('minute', at)
date_trunc('week', ts)
date_trunc('quarter', d)
date_trunc('day', at, 'America/New_York')
date_trunc('hour', at, 'Asia/Kathmandu')
date_trunc('day', at AT TIME ZONE 'America/New_York')
date_bin('15 min', at, '2024-01-01 00:05+00')
at AT TIME ZONE 'america/new_york'
at AT TIME ZONE 'Australia/Lord_Howe'
ts AT TIME ZONE 'America/New_York'
ts AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Paris'
(at AT TIME ZONE 'America/New_York')::date
d < ts
