"""`assay init`: from a dbt project to monitored datasets."""
