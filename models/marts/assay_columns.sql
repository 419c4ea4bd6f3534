with
    figures as (
        select
            dataset,
            project,
            scan_id,
            observed_at,
            column_name,
            max(row_count) as record_count,
            max(case when metric = 'completeness' then value end) as completeness,
            max(case when metric = 'correctness' then value end) as correctness,
            max(case when metric = 'empty_count' then value end) as empty_count,
            max(case when metric = 'distinct_count' then value end) as distinct_count,
            max(case when metric = 'unique_count' then value end) as unique_count,
            max(case when metric = 'duplicate_count' then value end) as duplicate_count,
            max(case when metric = 'uniqueness' then value end) as uniqueness,
            max(case when metric = 'min' then value end) as min_value,
            max(case when metric = 'max' then value end) as max_value,
            max(case when metric = 'mean' then value end) as mean_value,
            max(case when metric = 'stddev' then value end) as stddev_value,
            max(case when metric = 'sum' then value end) as sum_value,
            max(case when metric = 'zero_count' then value end) as zero_count,
            max(case when metric = 'non_finite_count' then value end) as non_finite_count,
            max(case when metric = 'min_length' then value end) as min_length,
            max(case when metric = 'max_length' then value end) as max_length,
            max(case when metric = 'mean_length' then value end) as mean_length,
            max(case when metric = 'mean_spaces' then value end) as mean_spaces,
            max(case when metric = 'mean_special_chars' then value end) as mean_special_chars,
            max(case when metric = 'mean_tokens' then value end) as mean_tokens
        from {{ ref('assay_metrics').render() }}
        where is_latest and segment is null and column_name is not null
        group by dataset, project, scan_id, observed_at, column_name
    ),

    accuracies as ({{ assay._column_accuracy() }}),

    private_columns as (
        select distinct scan_id, column_name from {{ ref('assay_history').render() }} where record = 'private'
    )

select
    figures.dataset,
    figures.project,
    figures.scan_id,
    figures.observed_at,
    figures.column_name,
    cast(schema_records.value as {{ assay._dialect().integer }}) as column_position,
    schema_records.dimension as data_type,
    schema_records.metric as type_class,
    schema_records.detail like '%sensitive' or private_columns.column_name is not null as is_sensitive,
    figures.record_count,
    case when figures.distinct_count <= 200 then 'low' when figures.distinct_count > 200 then 'high' end as cardinality,
    coalesce(accuracies.accuracy, 100) as accuracy,
    figures.completeness,
    figures.correctness,
    figures.empty_count,
    figures.distinct_count,
    figures.unique_count,
    figures.duplicate_count,
    figures.uniqueness,
    figures.min_value,
    figures.max_value,
    figures.mean_value,
    figures.stddev_value,
    figures.sum_value,
    figures.zero_count,
    figures.non_finite_count,
    figures.min_length,
    figures.max_length,
    figures.mean_length,
    figures.mean_spaces,
    figures.mean_special_chars,
    figures.mean_tokens
from figures
inner join
    {{ ref('assay_history').render() }} as schema_records
    on schema_records.scan_id = figures.scan_id
    and schema_records.column_name = figures.column_name
left join
    private_columns on private_columns.scan_id = figures.scan_id and private_columns.column_name = figures.column_name
left join accuracies on accuracies.dataset = figures.dataset and accuracies.column_name = figures.column_name
where schema_records.record = 'column'
