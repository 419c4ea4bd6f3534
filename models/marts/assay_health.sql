with
    figures as (
        select
            dataset,
            max(case when metric = 'record_count' then observed_at end) as observed_at,
            count(case when metric = 'completeness' then column_name end) as column_count,
            max(case when metric = 'record_count' and column_name is null then value end) as record_count,
            max(case when metric = 'total_record_count' and column_name is null then value end) as total_record_count,
            max(case when metric = 'completeness' and column_name is null then value end) as completeness,
            max(case when metric = 'correctness' and column_name is null then value end) as correctness,
            max(case when metric = 'valid_records' and column_name is null then value end) as valid_records,
            max(case when metric = 'uniqueness' and column_name is null then value end) as uniqueness,
            max(case when metric = 'record_freshness' and column_name is null then value end) as record_freshness,
            max(case when metric = 'table_freshness' and column_name is null then value end) as table_freshness,
            max(case when metric = 'size_bytes' and column_name is null then value end) as size_bytes,
            max(case when metric = 'undated_count' and column_name is null then value end) as undated_count,
            avg(case when metric = 'empty_count' then value end) as mean_empty_count,
            avg(case when metric = 'distinct_count' then value end) as mean_distinct_count,
            avg(case when metric = 'unique_count' then value end) as mean_unique_count,
            avg(case when metric = 'duplicate_count' then value end) as mean_duplicate_count
        from {{ ref('assay_metrics').render() }}
        where is_latest and segment is null
        group by dataset
    ),

    {# A dataset's accuracy is the mean over its columns. A column that no check has scored counts as 100. #}
    shortfalls as (
        select dataset, sum(100 - accuracy) as shortfall, count(*) as column_count
        from ({{ assay._column_accuracy() }}) as accuracies
        group by dataset
    )

select
    scans.dataset,
    scans.project,
    scans.scan_id,
    scans.scanned_at,
    figures.observed_at,
    case
        when scans.kind <> 'schema' and coalesce(figures.record_count, figures.total_record_count) > 0
        then 'ok'
        else 'no_data'
    end as status,
    figures.record_count,
    figures.total_record_count,
    figures.completeness,
    figures.correctness,
    100 - coalesce(
        shortfalls.shortfall / nullif(greatest(coalesce(figures.column_count, 1), shortfalls.column_count), 0), 0
    ) as accuracy,
    figures.valid_records,
    figures.uniqueness,
    figures.record_freshness,
    figures.table_freshness,
    figures.size_bytes,
    figures.undated_count,
    figures.mean_empty_count,
    figures.mean_distinct_count,
    figures.mean_unique_count,
    figures.mean_duplicate_count
from {{ ref('assay_scans').render() }} as scans
left join figures on figures.dataset = scans.dataset
left join shortfalls on shortfalls.dataset = scans.dataset
where scans.is_latest
