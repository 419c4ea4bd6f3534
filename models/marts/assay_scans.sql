{# History has a row for each fact about a scan. This turns them into columns. #}
with facts as ({{ assay._named_history(['scan']) }})

select
    dataset,
    project,
    scan_id,
    scanned_at,
    recorded_at,
    row_number() over (partition by dataset order by recorded_at desc, scan_id) = 1 as is_latest,
    max(case when metric = 'kind' then detail end) as kind,
    max(case when metric = 'period' then detail end) as period,
    max(case when metric = 'timezone' then detail end) as timezone,
    max(case when metric = 'read_from' then observed_at end) as read_from,
    max(case when metric = 'read_to' then observed_at end) as read_to,
    max(case when metric = 'scan_model' then detail end) as scan_model,
    max(case when metric = 'node_id' then detail end) as node_id,
    max(case when metric = 'relation' then detail end) as relation,
    max(case when metric = 'target_name' then detail end) as target_name,
    max(case when metric = 'invocation_id' then detail end) as invocation_id,
    max(case when metric = 'baseline' then detail end) as baseline,
    max(case when metric = 'settings' then detail end) as settings,
    max(case when metric = 'lineage' then detail end) as lineage,
    format_version
from facts
group by dataset, project, scan_id, scanned_at, recorded_at, format_version
