-- Both statements run over the mirrored table, and over each block of Postgres
-- rows, which is sent along as the external table _data.

-- name: buckets
SELECT toUInt16(cityHash64({{join .Key ", "}}) % {{.Buckets}}) AS _peerdb_bucket,
       count() AS _peerdb_rows,
       sum(cityHash64({{join .Values ", "}})) AS _peerdb_sum
FROM {{.From}}
WHERE {{.Where}}
GROUP BY _peerdb_bucket

-- name: rows
SELECT [{{range $i, $k := .Key}}{{if $i}}, {{end}}toString({{$k}}){{end}}] AS _peerdb_key,
       cityHash64({{join .Values ", "}}) AS _peerdb_hash
FROM {{.From}}
WHERE {{.Where}} AND cityHash64({{join .Key ", "}}) % {{.Buckets}} IN ({{join .Suspects ", "}})
