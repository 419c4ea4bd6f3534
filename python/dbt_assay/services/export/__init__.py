"""Writing a model as Parquet. `stores` and `writing` are slow to import, so they load only when an export starts."""
