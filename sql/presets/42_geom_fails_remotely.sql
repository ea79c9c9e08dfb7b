-- geom fails remotely
-- The foreign stations has no geom, so this is an error through route 5. It works on the local path.
SELECT name, ST_AsText(geom) AS location
FROM stations
ORDER BY station_key
LIMIT 10
