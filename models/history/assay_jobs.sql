{#
  The runner's jobs.
  python/dbt_assay/store/jobs.py lists the same columns, and a test compares the two.
#}
{% set columns = {
    'format_version': 'integer',
    'event': 'text',
    'dataset': 'text',
    'job_id': 'text',
    'step': 'integer',
    'status': 'text',
    'details': 'text',
    'started_at': 'timestamp',
    'recorded_at': 'timestamp',
    'selection': 'text',
    'schedules': 'text',
    'datasets': 'text',
} %}
{{ assay._stored_table(columns.items() | list) }}
