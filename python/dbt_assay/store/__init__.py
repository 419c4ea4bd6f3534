"""The edge of the runner: reading history and keeping state, through the dbt adapter of the project."""
