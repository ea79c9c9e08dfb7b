-- The password of ny_citibike_reader, the login that typed queries run as. It is NULL where that
-- role could not be created. The role itself has no access to this schema.
CREATE TABLE ny_citibike_ctl.reader (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    password text
);
INSERT INTO ny_citibike_ctl.reader DEFAULT VALUES;
