"""Running dbt, and what it knows of a project."""
