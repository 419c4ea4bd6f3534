{# The runner's jobs. python/dbt_assay/store/jobs.py lists the same columns. #}
{{ assay._stored_table(fromjson('[
    ["format_version", "integer"],
    ["event", "text"],
    ["dataset", "text"],
    ["job_id", "text"],
    ["step", "integer"],
    ["status", "text"],
    ["details", "text"],
    ["started_at", "timestamp"],
    ["recorded_at", "timestamp"],
    ["selection", "text"],
    ["schedules", "text"],
    ["datasets", "text"]
]')) }}
