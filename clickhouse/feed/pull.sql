-- The queries of the two refreshable views. Each is "file", then its own section, then "settings".
-- ClickHouse expands a lambda or an alias at every use, so each step of the work is a subquery.

-- name: file
-- Every value is read as text, whatever its JSON type, and only then interpreted.
WITH
    (x -> toFloat64OrNull(trimBoth(x))) AS number,
    (x -> accurateCastOrNull(round(number(x)), 'Int32')) AS whole,
    (x -> CAST(multiIf(lower(x) IN ('true', '1', '1.0'), 1, lower(x) IN ('false', '0', '0.0'), 0, NULL) AS Nullable(Bool))) AS flag,
    (x -> if(trimBoth(x) = '', NULL, replaceAll(x, '\0', '\xEF\xBF\xBD'))) AS words,
    -- throwIf takes only a constant message, so a failed conversion carries the cause out.
    (cause -> toUInt8(if(cause = '', '1', concat('refused: ', cause))) = 1) AS accept,
    -- The aggregate gives an empty answer a row, which can then be refused.
    answer AS (
        SELECT max(toValidUTF8(substring(raw_blob, if(startsWith(raw_blob, '\xEF\xBB\xBF'), 4, 1)))) AS body
        FROM url({{literal .URL}}, 'RawBLOB', 'raw_blob String')
    ),
    parsed AS (
        SELECT body, JSONExtract(body, 'Tuple(last_updated Nullable(String), data Tuple(stations Array(Tuple({{join .Fields " Nullable(String), "}} Nullable(String)))))') AS document
        FROM answer
    ),
    sifted AS (
        SELECT
            body,
            tupleElement(document, 'last_updated') AS last_updated,
            tupleElement(tupleElement(document, 'data'), 'stations') AS listed,
            arrayFilter(s -> ifNull(length(trimBoth(tupleElement(s, 'station_id'))) > 0 AND length(tupleElement(s, 'station_id')) <= 500, 0), listed) AS usable
        FROM parsed
    ),
    fetched AS (
        SELECT
            last_updated,
            usable,
            toUInt32(length(listed) - length(usable)) AS left_out,
            multiIf(
                length(body) > {{.MaxBytes}}, 'the file is longer than {{.MaxBytes}} bytes',
                notEmpty(usable), '',
                empty(body), 'the answer is empty',
                match(body, '^\\s*<'), 'the answer is an HTML or XML page, not JSON',
                JSONLength(body, 'data', 'stations') > 0, 'no station in the file has a station_id',
                isValidJSON(body), 'the file has no stations under data.stations',
                match(body, '^\\s*\\{') AND countSubstrings(body, '{') > countSubstrings(body, '}'), 'the answer is cut off',
                'the answer is not strict JSON in UTF-8: look for NaN, a comment, a trailing comma or text around it') AS fault
        FROM sifted
    )

-- name: gbfs_stations_pull
,
    -- GBFS 3.0 gives a name as [{"text": ..., "language": ...}].
    (x -> words(if(startsWith(x, '[') AND isValidJSON(x), JSONExtractString(x, 1, 'text'), x))) AS label,
    listing AS (
        SELECT s, place, left_out, number(tupleElement(s, 'lat')) AS y, number(tupleElement(s, 'lon')) AS x
        FROM (SELECT left_out, if(accept(fault), usable, []) AS stations FROM fetched)
        ARRAY JOIN stations AS s, arrayEnumerate(stations) AS place
    )
SELECT
    assumeNotNull(words(tupleElement(s, 'station_id'))) AS station_id,
    label(tupleElement(s, 'name')) AS name,
    label(tupleElement(s, 'short_name')) AS short_name,
    if(abs(y) <= 90 AND (y != 0 OR x != 0), y, NULL) AS lat,
    if(abs(x) <= 180 AND (y != 0 OR x != 0), x, NULL) AS lon,
    whole(tupleElement(s, 'capacity')) AS capacity,
    words(tupleElement(s, 'region_id')) AS region_id,
    left_out AS _left_out
FROM listing
ORDER BY place DESC
LIMIT 1 BY station_id

-- name: gbfs_pull
,
    -- The file's own time goes first, so that one expression reads all the times.
    stamped AS (
        SELECT usable, left_out, fault, arrayMap(
            x -> ifNull(coalesce(number(x), toFloat64(parseDateTime64BestEffortOrNull(if(match(x, '^\\d{4}-'), x, NULL), 3, 'UTC'))), 0),
            arrayPushFront(arrayMap(s -> tupleElement(s, 'last_reported'), usable), last_updated)) AS stamps
        FROM fetched
    ),
    -- Seconds, or 0 for unknown. Publishers write 0 and 86400 for "never".
    timed AS (
        SELECT usable, left_out, fault, toUnixTimestamp(now()) + 600 AS credible, arrayMap(
            n -> floor(multiIf(NOT (n > 86400 AND isFinite(n)), 0, n < 1e11, n, n < 1e14, n / 1e3, n < 1e17, n / 1e6, n / 1e9)),
            stamps) AS times
        FROM stamped
    ),
    -- In a file without last_updated, one station with a wrong clock does not date the rest.
    dated AS (
        SELECT usable, left_out, fault, credible, arrayPopFront(times) AS reports, assumeNotNull(coalesce(
            nullIf(times[1], 0), nullIf(arrayMax(t -> if(t <= credible, t, 0), times), 0), arrayMax(times))) AS taken
        FROM timed
    ),
    snapshot AS (
        SELECT left_out, reports, toDateTime(taken, 'UTC') AS polled_at, if(accept(multiIf(
            fault != '', fault,
            taken = 0, 'the file has neither last_updated nor last_reported, so it cannot be dated',
            taken > credible, concat(
                'the file is dated ', toString(toDateTime64(least(taken, 1e10), 0, 'UTC')),
                ' UTC, but the ClickHouse clock says ', toString(toTimeZone(now(), 'UTC')), ' UTC'),
            '')), usable, []) AS stations
        FROM dated
    ),
    (SELECT max(polled_at) FROM ny_citibike.gbfs_status) AS newest
SELECT
    polled_at,
    assumeNotNull(words(tupleElement(s, 'station_id'))) AS station_id,
    toDateTime(nullIf(accurateCastOrNull(reported, 'UInt32'), 0), 'UTC') AS last_reported,
    whole(coalesce(tupleElement(s, 'num_bikes_available'), tupleElement(s, 'num_vehicles_available'))) AS num_bikes_available,
    whole(tupleElement(s, 'num_ebikes_available')) AS num_ebikes_available,
    whole(tupleElement(s, 'num_docks_available')) AS num_docks_available,
    whole(coalesce(tupleElement(s, 'num_bikes_disabled'), tupleElement(s, 'num_vehicles_disabled'))) AS num_bikes_disabled,
    whole(tupleElement(s, 'num_docks_disabled')) AS num_docks_disabled,
    flag(tupleElement(s, 'is_installed')) AS is_installed,
    flag(tupleElement(s, 'is_renting')) AS is_renting,
    flag(tupleElement(s, 'is_returning')) AS is_returning,
    left_out AS _left_out,
    CAST(ifNull(polled_at < newest, 0) AS Bool) AS _out_of_order
FROM snapshot
ARRAY JOIN stations AS s, reports AS reported, arrayEnumerate(stations) AS place
-- A feed that stands still adds nothing. The table's engine collapses the repeats of older files.
WHERE (polled_at, station_id) NOT IN (
    SELECT polled_at, station_id FROM ny_citibike.gbfs_status
    WHERE polled_at = (SELECT max(polled_at) FROM ny_citibike.gbfs_status))
ORDER BY place DESC
LIMIT 1 BY station_id

-- name: settings
-- The second try is for a kept-alive connection that the publisher has closed.
SETTINGS http_make_head_request = 0, max_http_get_redirects = 5, http_max_tries = 2,
    http_connection_timeout = 10, http_receive_timeout = 20, max_execution_time = 40,
    max_memory_usage = 4000000000, max_threads = 1, precise_float_parsing = 1
