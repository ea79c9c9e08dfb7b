-- The provider's column is read through JSON, since its name and its neighbours differ by version.
SELECT datcollate::text, datctype::text, coalesce(to_jsonb(d) ->> 'datlocprovider', 'c')
FROM pg_database d
WHERE datname = current_database()
