-- Nearest stations
-- The ten stations closest to the largest one, by PostGIS. It names the local table, so it works on either path.
SELECT near.name, round(ST_Distance(near.geom::geography, hub.geom::geography)) AS meters
FROM (SELECT geom FROM ny_citibike.stations WHERE geom IS NOT NULL
      ORDER BY capacity DESC NULLS LAST, station_key LIMIT 1) AS hub,
     ny_citibike.stations AS near
WHERE ST_Distance(near.geom::geography, hub.geom::geography) > 0
ORDER BY 2, 1
LIMIT 10
