{#
  A label is the text under which history holds a group of rows: a segment, or a group of a custom metric. It is the
  column's value, or one of `(null)`, `(other)` and `(masked)`.
#}
{# Data: the columns whose values become labels. The segment, if there is one, is the first. #}
{% macro _labelled_columns(plan) %}
    {% set columns = [] %}
    {% for name in [plan.settings.segment] + plan.settings.metrics | map(attribute='group_by') | list %}
        {% set column = plan.columns.named.get(name) %}
        {% if column and column.type_class == 'other' %}
            {% do assay._fail(
                plan.name ~ ': setting "' ~ ('segment' if loop.first else 'metrics') ~ '"',
                'rows cannot be grouped by "' ~ column.name ~ '" (' ~ column.data_type
                ~ '). Use a field of it, or an expression.'
            ) %}
        {% elif column and column not in columns %} {% do columns.append(column) %}
        {% endif %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}

{#
  Data: the part of a scan that labels its rows and records the labels. It leads from the step `chosen_rows` to
  `scanned_rows`, which adds `assay_label_<n>` for the nth of the plan's `labelled` columns.
#}
{% macro _labels_part(d, run, plan) %}
    {% set steps, records = [], [] %}
    {% for column in plan.labelled %}
        {% if not column.is_sensitive %}
            {% set step = 'labels_' ~ loop.index %}
            {% set fields = {
                'record': "'label'",
                'column_name': assay._text(d, column.name),
                'dimension': 'assay_label',
                'value': 'assay_rows',
            } %}
            {% set record %}
                select {{ assay._record(d, fields) }}
                from {{ step }} where assay_label = assay_text and assay_rows > 0
            {% endset %}
            {% do steps.append(assay._step(step ~ ' as', assay._labels(d, run, plan, column))) %}
            {% do records.append(record) %}
        {% endif %}
    {% endfor %}

    {% set scanned_rows = assay._labelled_rows(d, plan.labelled, 'chosen_rows', 'inner') %}
    {% do return({'steps': steps + [assay._step('scanned_rows as ' ~ d.inline, scanned_rows)], 'records': records}) %}
{% endmacro %}

{# SQL: the step `rows` with its labels. With a left `join`, a value that this scan has no label for is `(other)`. #}
{% macro _labelled_rows(d, labelled, rows, join) %}
    {% set sql -%}
        select
            {{ rows }}.*
            {%- for column in labelled %},
            {% if column.is_sensitive %}cast('(masked)' as {{ d.text }})
            {%- else %}coalesce(labels_{{ loop.index }}.assay_label, '(other)')
            {%- endif %} as assay_label_{{ loop.index }}
            {%- endfor %}
        from {{ rows }}
        {%- for column in labelled %}{% if not column.is_sensitive %}
        {{ join }} join labels_{{ loop.index }}
            on labels_{{ loop.index }}.assay_text = {{ assay._label_text(d, column) }}
        {%- endif %}{% endfor %}
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}

{# SQL: a value as the text of a label, never NULL. A value that reads like one of Assay's own labels gets quotes. #}
{% macro _label_text(d, column) %}
    {%- set text = assay._canonical_text(d, column) %}
    {%- if column.type_class == 'text' %}
        {%- set text -%}
            case when {{ text }} in ('(all)', '(null)', '(other)', '(masked)')
            then '"' || {{ text }} || '"' else {{ text }} end
        {%- endset %}
    {%- endif -%}
    coalesce({{ text }}, '(null)')
{%- endmacro %}

{#
  SQL: the label of each value of a column. Like a top value, a value needs 5 rows to be named, unless the column has
  `sensitive: false`. One that was named in the last 90 days stays named, with or without rows, so that a segment's
  figures never jump in and out of `(other)`. A stored label without a count of rows may never have had 5, so it does
  not count as named.
#}
{% macro _labels(d, run, plan, column) %}
    {%- set named_since = assay._timestamp(d, run.recorded_at - modules.datetime.timedelta(days=90)) %}
    select
        assay_text,
        assay_rows,
        case
            when is_private
            then '(masked)'
            {%- if not column.is_cleared %}
                when assay_rows < 5 and was_named = 0 and assay_text <> '(null)' then '(other)'
            {%- endif %}
            when
                row_number() over (partition by is_private order by was_named desc, assay_rows desc, assay_text)
                > {{ plan.settings.max_segments }}
            then '(other)'
            else assay_text
        end as assay_label
    from
        (
            select
                assay_text,
                sum(row_count) as assay_rows,
                max(was_named) as was_named,
                {{ assay._is_private(d, 'assay_text', column.is_cleared | lower) }} as is_private
            from
                (
                    select {{ assay._label_text(d, column) }} as assay_text, count(*) as row_count, 0 as was_named
                    from chosen_rows
                    group by 1
                    {%- if run.history %}
                        union all
                        select dimension, 0, 1
                        from {{ run.history }}
                        where
                            record = 'label'
                            and value is not null
                            and dataset in ({{ assay._texts(d, [plan.name] + plan.settings.previous_names) }})
                            and column_name = {{ assay._text(d, column.name) }}
                            and recorded_at > {{ named_since }}
                    {%- endif %}
                ) as sightings
            group by assay_text
        ) as sizes
{% endmacro %}
