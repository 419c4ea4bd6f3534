{#
  A scan leaves a state for the next scan of its dataset.
    baseline          see `_baseline`. If it changes, all of the state but `columns` starts afresh
    first_period      the number of the first period measured on its own
    running_period    the number of the period that was still running
    high_cardinality  columns known not to be categorical
    sampled           columns known to have more than 100,000 distinct values
    columns           the names that it knew, so that a vanished column can be told from a misspelt one
#}
{# Data: dataset name to the state that its last scan left, under this name or a previous one. #}
{% macro _last_states(d, history, datasets) %}
    {% if not history %} {% do return({}) %} {% endif %}

    {# A row without a column holds a state. The other rows come after those, and each names a column to add to it. #}
    {% set stored = {} %}
    {% for name, version, column, state in run_query(assay._states_query(d, history, datasets)).rows %}
        {% if version > assay._history_format().version %}
            {% do assay._fail(
                name, 'its history has format ' ~ version ~ ', from a newer Assay. Upgrade the assay package.'
            ) %}
        {% elif column is none %} {% do stored.update({name: fromjson(state)}) %}
        {% elif column not in stored[name].high_cardinality %} {% do stored[name].high_cardinality.append(column) %}
        {% endif %}
    {% endfor %}

    {% set states = {} %}
    {% for dataset in datasets %}
        {% for name in dataset.settings.previous_names + [dataset.name] if name in stored %}
            {% do states.update({dataset.name: stored[name]}) %}
        {% endfor %}
    {% endfor %}
    {% do return(states) %}
{% endmacro %}

{#
  SQL: the state of each dataset's last scan, and its columns of high cardinality. Those are the ones that the last scan
  found and, in a delta dataset, those with more than 200 different top values in all the scans of this baseline.
#}
{% macro _states_query(d, history, datasets) %}
    {%- set names, baselines = [], {} %}
    {%- for dataset in datasets %}
        {%- for name in [dataset.name] + dataset.settings.previous_names %}
            {%- do names.append(name) %}
            {%- if dataset.settings.delta %}
                {%- do baselines.update({name: name ~ assay._baseline(dataset.settings)}) %}
            {%- endif %}
        {%- endfor %}
    {%- endfor %}
    select dataset, format_version, column_name, detail
    from
        (
            select
                dataset,
                format_version,
                column_name,
                detail,
                rank() over (partition by dataset order by recorded_at desc, scan_id) as age
            from {{ history }}
            where
                dataset in ({{ assay._texts(d, names) }})
                and record in ('scan', 'high_cardinality')
                and metric in ('state', 'high_cardinality')
        ) as states
    where age = 1
    {%- if baselines %}
        union all
        select dataset, max(format_version), column_name, {{ assay._text(d, none) }}
        from {{ history }}
        where
            dataset in ({{ assay._texts(d, baselines) }})
            and record = 'metric'
            and metric = 'top_value'
            and scan_id in (
                select scan_id
                from {{ history }}
                where
                    dataset in ({{ assay._texts(d, baselines) }})
                    and record = 'scan'
                    and metric = 'baseline'
                    and dataset || detail in ({{ assay._texts(d, baselines.values()) }})
            )
        group by dataset, column_name
        having count(distinct dimension) > 200
    {%- endif %}
    order by column_name nulls first
{% endmacro %}

{# Data: the state that this scan of an opened dataset starts with. Its window and survey then advance it. #}
{% macro _next_state(dataset, last_state) %}
    {% set state = {
        'baseline': assay._baseline(dataset.settings),
        'first_period': none,
        'running_period': none,
        'high_cardinality': [],
        'sampled': [],
    } %}
    {% if last_state.get('baseline') == state.baseline %} {% do state.update(last_state) %} {% endif %}
    {% do return(dict(state, columns=dataset.columns.all | map(attribute='name') | list + dataset.columns.missing)) %}
{% endmacro %}

{# Data: a fingerprint of the settings that decide which rows and periods are measured. History stores it. #}
{% macro _baseline(settings) %}
    {% set parts = [(settings.where or '').split() | join(' ')] %}
    {% if settings.lightweight %} {% do parts.append('lightweight') %} {% endif %}
    {% for name in settings.filter | sort %}
        {% set values = settings.filter[name] | map('string') | sort(case_sensitive=true) %}
        {% do parts.append(name | lower ~ '=' ~ values | join('\t')) %}
    {% endfor %}
    {% if settings.delta %}
        {% do parts.extend([settings.timestamp | lower, settings.period, settings.timezone, settings.since or '']) %}
    {% endif %}
    {% do return(local_md5(parts | join('\n'))[:12]) %}
{% endmacro %}
