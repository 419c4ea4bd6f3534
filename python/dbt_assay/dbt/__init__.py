"""Running dbt, and reading what it knows about a project."""
