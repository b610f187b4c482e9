"""The DuckDB schema, its migrations and every query."""
