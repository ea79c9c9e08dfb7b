-- Postgres chooses the number of decimals of a quotient from its operands' leading digits in base
-- 10000. A statement that needs the same choice starts with these definitions.

-- name: pg_lead
-- The place and the value of the leading digit, as place * 10000 + value.
(digits, decimals) -> if(digits = '', 0, (intDiv(length(digits) - 1, 4) - intDiv(decimals, 4)) * 10000
    + toInt32OrZero(left(digits, (length(digits) + 3) % 4 + 1)))

-- name: pg_decimals
(lead_a, lead_b, fewest) -> toInt32(greatest(fewest, 4016 - 4 * intDiv(lead_a - lead_b + 9999999, 10000)))
