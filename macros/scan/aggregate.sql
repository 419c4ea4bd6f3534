{#
  Data: a name for each of a pass's measures, such as `rule_violations_known_country`, to make the SQL readable. Only
  the letters and digits of users' text get in, so a name is always a plain identifier. Where two measures would share
  a name, the later one has its position added.
#}
{% macro _measure_names(measures) %}
    {% set names, taken = [], {} %}
    {% for measure in measures %}
        {% set subject = measure.column_name or measure.dimension or measure.observed_at %}
        {% set words = (measure.metric or measure.record) ~ ' ' ~ (subject or '') %}
        {% set name = modules.re.sub('[^a-z0-9]+', '_', words | lower)[:48].strip('_') %}
        {% do names.append(name ~ '__' ~ loop.index if name in taken else name) %}
        {% do taken.update({name: true}) %}
    {% endfor %}
    {% do return(names) %}
{% endmacro %}

{# SQL: one pass over the rows, with a column for each measure and a row for each period, segment and group. #}
{% macro _aggregate(d, pass) %}
    {%- set grouping_sets = [] %}
    {%- for segment in ([[], ['assay_label_1']] if pass.by_segment else [[]]) %}
        {%- do grouping_sets.append(segment) %}
        {%- for group in pass.groups %}
            {%- do grouping_sets.append(segment + ['assay_group_' ~ loop.index]) %}
        {%- endfor %}
    {%- endfor %}

    {#- A metric may group by the segment's column, and grouping sets need the two apart, so each group is a copy. #}
    {%- set grouped_rows -%}
        (select *{% for group in pass.groups %}, {{ group }} || '' as assay_group_{{ loop.index }}{% endfor %}
        from {{ pass.from }}) as grouped_rows
    {%- endset %}
    select
        {%- if pass.by_period %} assay_period as period_start, {% endif %}
        {{ 'assay_label_1' if pass.by_segment else assay._text(d, none) }} as segment,
        {%- for group in pass.groups %} assay_group_{{ loop.index }}, {% endfor %}
        {%- for measure, name in zip(pass.measures, pass.names) %}
            cast({{ measure.sql }} as {{ d.double }}) as assay_{{ name }},
        {%- endfor %}
        count(*) as assay_rows
    from
        {{ grouped_rows if pass.groups else pass.from }}
        {{ assay._group_by(['assay_period'] if pass.by_period else [], grouping_sets) }}
{% endmacro %}

{#
  SQL: a history record for each measure of a pass. A period without rows has counts of 0 and other measures of NULL.
  So has an empty table on Spark, where grouping sets give it no row. Checkpoints are for the whole dataset only.
#}
{% macro _measure_records(d, run, pass) %}
    {%- set names = ['measure_name', 'group_no', 'record', 'metric', 'column_name', 'dimension', 'observed_at'] %}
    {%- set rows = [] %}
    {%- for measure, name in zip(pass.measures, pass.names) %}
        {%- do rows.append([
            "'" ~ name ~ "'",
            pass.groups.index(measure.group) + 1 if measure.group else 0,
            "'" ~ measure.get('record', 'metric') ~ "'",
            assay._text(d, measure.metric),
            assay._text(d, measure.get('column_name')),
            assay._text(d, measure.get('dimension')),
            assay._timestamp(d, measure.get('observed_at', run.now)),
        ]) %}
    {%- endfor %}

    {%- set value -%}
    case measures.measure_name
        {%- for measure, name in zip(pass.measures, pass.names) %}
        when '{{ name }}' then
        {%- if measure.is_count %} coalesce(assay_{{ name }}, 0){% else %} assay_{{ name }}{% endif %}
        {%- endfor %}
    end
    {%- endset %}
    {%- set group_label -%}
        coalesce({% for group in pass.groups %}assay_group_{{ loop.index }}, {% endfor %}measures.dimension)
    {%- endset %}
    select
        {{ assay._record(d, {
            'record': 'measures.record',
            'period': 'periods.period' if pass.by_period else 'null',
            'observed_at': 'periods.observed_at' if pass.by_period else 'measures.observed_at',
            'is_complete': 'periods.is_complete' if pass.by_period else 'true',
            'is_estimate': 'false',
            'segment': 'segment',
            'metric': 'measures.metric',
            'column_name': 'measures.column_name',
            'dimension': group_label if pass.groups else 'measures.dimension',
            'value': value,
            'row_count': 'coalesce(assay_rows, 0)',
        }) }}
    {%- if pass.by_period %}
        from periods left join {{ pass.name }} on {{ pass.name }}.period_start = periods.period_start
    {%- elif pass.by_segment or pass.groups %} from (select 1 as one) as one_row left join {{ pass.name }} on true
    {%- else %} from {{ pass.name }}
    {%- endif %}
    cross join ({{ d.constant_rows(names, rows) }}) as measures
    where
        {%- if pass.groups %}
            measures.group_no = case
                {%- for group in pass.groups %}
                    when assay_group_{{ loop.index }} is not null then {{ loop.index }}
                {%- endfor %}
                else 0
            end
        {%- else %} measures.group_no = 0
        {%- endif %}
        {%- if pass.by_period %} and (periods.period <> 'older' or assay_rows > 0)
        {%- else %} and (measures.record = 'metric' or segment is null)
        {%- endif %}
{% endmacro %}

{# SQL: a `group by` of the keys `always` with each list of further keys in `choices`. It is empty without any key. #}
{% macro _group_by(always, choices) %}
    {% set sets = [] %}
    {% for choice in choices %} {% do sets.append((always + choice) | join(', ')) %} {% endfor %}
    {% if sets | length == 1 %} {% do return('group by ' ~ sets[0] if sets[0] else '') %} {% endif %}
    {% do return('group by grouping sets ((' ~ sets | join('), (') ~ '))') %}
{% endmacro %}
