SELECT md5(t), count(*) FROM samples GROUP BY 1
SELECT stddev(i), string_agg(v, ',' ORDER BY id) FROM samples
SELECT at AT TIME ZONE 'CET', count(*) FROM samples GROUP BY 1
SELECT date_trunc('decade', at), extract(timezone FROM at), count(*) FROM samples GROUP BY 1, 2
SELECT max(at + interval '500 years') FROM samples
SELECT avg(until - at) FROM samples
SELECT n % 0.7, count(*) FROM samples GROUP BY 1
SELECT count(*) FROM samples WHERE at < 'infinity' OR random() < 2
SELECT count(*) FROM samples s LEFT JOIN places p ON s.i < p.size
SELECT max(mood), count(DISTINCT padded), count(DISTINCT doc), max(span) FROM oddities
SELECT id FROM oddities ORDER BY mood, id LIMIT 2
SELECT a.id, b.numbers FROM oddities a LEFT JOIN oddities b ON a.id = b.id + 1
SELECT extract(hour FROM clock), extract(day FROM span), date_trunc('hour', span), span + interval '1 h', count(*) FROM oddities GROUP BY 1, 2, 3, 4
