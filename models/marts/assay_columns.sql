{%- set figures = {} %}
{%- for metric in [
    'completeness', 'correctness', 'empty_count', 'distinct_count', 'unique_count', 'duplicate_count', 'uniqueness', 'min', 'max', 'mean',
    'stddev', 'sum', 'zero_count', 'non_finite_count', 'min_length', 'max_length', 'mean_length', 'mean_spaces',
    'mean_special_chars', 'mean_tokens',
] %}
    {%- do figures.update({metric: metric ~ '_value' if metric in ['min', 'max', 'mean', 'stddev', 'sum'] else metric}) %}
{%- endfor %}
with
    figures as (
        select
            dataset,
            project,
            scan_id,
            observed_at,
            column_name,
            max(row_count) as record_count,
            {{ assay._pivot(figures) }}
        from {{ ref('assay_metrics').render() }}
        where is_latest and segment is null and column_name is not null
        group by dataset, project, scan_id, observed_at, column_name
    ),

    accuracies as ({{ assay._column_accuracy() }})

select
    figures.dataset,
    figures.project,
    figures.scan_id,
    figures.observed_at,
    figures.column_name,
    cast(history.value as {{ assay._dialect().integer }}) as column_position,
    history.dimension as data_type,
    history.metric as type_class,
    history.detail like '%sensitive' or private_columns.column_name is not null as is_sensitive,
    figures.record_count,
    case when figures.distinct_count <= 200 then 'low' when figures.distinct_count > 200 then 'high' end as cardinality,
    coalesce(accuracies.accuracy, 100) as accuracy,
    figures.{{ figures.values() | join(',\n    figures.') }}
from figures
inner join
    {{ ref('assay_history').render() }} as history
    on history.scan_id = figures.scan_id
    and history.column_name = figures.column_name
left join
    (
        select distinct scan_id, column_name from {{ ref('assay_history').render() }} where record = 'private'
    ) as private_columns
    on private_columns.scan_id = figures.scan_id
    and private_columns.column_name = figures.column_name
left join accuracies on accuracies.dataset = figures.dataset and accuracies.column_name = figures.column_name
where history.record = 'column'
