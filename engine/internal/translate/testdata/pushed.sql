SELECT * FROM samples
SELECT * FROM oddities
SELECT count(*) FROM samples
SELECT id FROM samples WHERE t LIKE 'É%' OR n > 3 ORDER BY at DESC, id LIMIT 7 OFFSET 2
SELECT id FROM samples ORDER BY t NULLS FIRST, id DESC OFFSET 130
-- Aggregates, also over nothing.
SELECT count(t), count(DISTINCT t), sum(s), sum(b), sum(n), sum(f), avg(i), avg(b), avg(n), avg(f), min(t), max(at), min(d), bool_and(ok), bool_or(ok) FROM samples
SELECT count(*), count(DISTINCT id), sum(id), avg(id), min(id), round(avg(id) / 60, 1), sum(n) / count(n), max(f) FROM samples WHERE id < 0
SELECT place, sum(DISTINCT i), avg(DISTINCT n), sum(100 / i) FILTER (WHERE i <> 0), count(*) FILTER (WHERE ok), min(id) FILTER (WHERE id < 0) FROM samples GROUP BY 1
SELECT v, avg(i / 60.0), sum(n / 3), max(n / 3), avg(CASE WHEN ok THEN 1.0 ELSE 0 END), avg(i) * 3, avg(i) / 7, round(avg(b), 2) FROM samples GROUP BY 1
SELECT v, round(100.0 * count(*) FILTER (WHERE ok) / count(*), 1), round(sum(i)::numeric / nullif(sum(s), 0), 2), coalesce(sum(b), 0) FROM samples GROUP BY 1
SELECT place, avg(i) FROM samples GROUP BY 1 HAVING avg(i) > 100.5 AND count(*) > 1 ORDER BY avg(i) DESC, 1 LIMIT 3
SELECT round(f), count(*), count(*), 'constant', 5 FROM samples GROUP BY 1, 4, 5
SELECT i / 3.0, i / 3.0 + count(*), round(i / 3.0, 1) FROM samples GROUP BY 1
SELECT max(until - at), round(avg(extract(epoch FROM until - at)) / 60, 1) FROM samples
SELECT n, round(n, 5), at AT TIME ZONE 'Asia/Tokyo', extract(hour FROM at AT TIME ZONE 'Asia/Tokyo') + count(*) FROM samples GROUP BY 1, 3
SELECT f, coalesce(f, i), count(*) FROM samples GROUP BY 1, 2
SELECT -1.5, count(*), avg(id) FROM samples WHERE id < 0 GROUP BY 1
SELECT v, count(*) FROM samples GROUP BY 1 HAVING coalesce(sum(i), 0) / nullif(count(t), 0) > 1000
-- Joins.
SELECT id, name FROM samples JOIN places USING (place)
SELECT name, count(id), sum(id), min(t) FROM places p LEFT JOIN samples s ON s.place = p.place AND s.i > p.size GROUP BY 1
SELECT id, name, size FROM samples s LEFT JOIN places p ON s.place = p.place WHERE p.size IS NULL OR p.size > 3
SELECT s.id, p.name FROM (SELECT * FROM samples WHERE id < 20) s FULL JOIN (SELECT * FROM places WHERE size > 1) p ON s.place = p.place
SELECT s.id, a.name, b.name FROM samples s LEFT JOIN (places a JOIN places b ON a.region = b.place) ON s.place = a.place
SELECT a.name, b.name, count(*), sum(s.i), avg(s.n), min(s.t) FROM samples s JOIN places a ON a.place = s.place JOIN places b ON b.place = s.s GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 5
SELECT count(*), sum(s.id), avg(s.id), max(s.id) FROM samples s JOIN places p ON p.place = s.place WHERE p.size > 100
SELECT p.name, count(s.t), sum(p.size), count(DISTINCT s.v) FROM samples s JOIN places p ON p.region = s.b GROUP BY 1
SELECT count(*) FROM samples s, places p
SELECT count(*) FROM samples s JOIN places p ON s.i < p.size
SELECT count(*) FROM samples a JOIN samples b ON a.n = b.i AND a.t = b.v
-- Values that Postgres computes first.
SELECT count(*) FROM samples WHERE at > now() - interval '30 years' AND until BETWEEN current_date - 20000 AND now()
SELECT count(*) FILTER (WHERE at < now() - interval '1 hour') FROM samples WHERE until <= current_date - 1
SELECT id FROM samples WHERE at >= (SELECT max(at) - interval '1 hour' FROM samples)
SELECT id FROM samples WHERE n > (SELECT avg(n) FROM samples) OR f = (SELECT min(f) FROM samples) OR i = (SELECT min(id) FROM samples WHERE id < 0)
SELECT id FROM samples WHERE t = (SELECT 'a\b') OR t = (SELECT E'it''s\n') OR t LIKE (SELECT '50\%\_\o%') OR v = (SELECT E'\\N\t'') OR 1 = 1 --') OR ok = (SELECT true)
SELECT sum(n * (SELECT 1.50)) FROM samples WHERE ts < (SELECT timestamp '2024-03-10 02:30:00.5')
-- NaN equals itself and is above everything, and -0 is 0.
SELECT id, x = y, x <> y, x < y, x <= y, x > y, x >= y, x > 5, x <= 5, x = 'NaN', x < 'Infinity' FROM oddities GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
SELECT min(x), max(x), min(y), max(y), count(DISTINCT x), min(y) FILTER (WHERE id < 3) FROM oddities
SELECT x, count(*) FROM oddities GROUP BY 1
SELECT id FROM oddities ORDER BY x, id LIMIT 9
SELECT id FROM oddities ORDER BY x DESC, id LIMIT 9
SELECT id FROM oddities ORDER BY x NULLS FIRST, id LIMIT 9
SELECT id FROM oddities ORDER BY x DESC NULLS LAST, id LIMIT 9
SELECT a.id, b.id FROM oddities a JOIN oddities b ON a.x = b.y
-- Other types and odd names.
SELECT sum(free), avg(free), max(free), round(avg(free), 2), sum(wide), min(wide) FROM oddities
SELECT raw, count(padded), sum("Mixed Case"), max("select") FROM oddities WHERE numbers IS NULL OR u = '123e4567-e89b-12d3-a456-426614174000' GROUP BY 1
SELECT a.words, a."Mixed Case", b.span, b.free FROM oddities a JOIN oddities b ON a.id = b.id + 1
