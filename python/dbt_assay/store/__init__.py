"""All of the runner's SQL: reading history and keeping state, through the project's dbt adapter."""
