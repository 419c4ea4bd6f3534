"""Writing a model as Parquet. Only `commands` is imported before there is something to write."""
