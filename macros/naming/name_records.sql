{#
  Data: what history says of each dataset name, the most recently scanned first.
    scans     name to its last scan from this target and its last from any other, the later first. Each has
              `dataset`, `node_id`, `scan_model`, `relation`, `target_name`, and `is_recent`: within 30 days
    renames   previous name to the dataset that took its history. As in `_named_history`, the name is then free
#}
{% macro _name_records(d, history) %}
    {% set records = {'scans': {}, 'renames': {}} %}
    {% if not history %} {% do return(records) %} {% endif %}
    {% set facts = ['node_id', 'scan_model', 'relation', 'target_name'] %}
    {% set recently = assay._timestamp(d, assay._utc_clock() - modules.datetime.timedelta(days=30)) %}
    {% set query %}
        with
            renames as (
                select
                    dimension as previous_name,
                    dataset,
                    min(min(recorded_at)) over (partition by dimension) as renamed_at,
                    row_number() over (partition by dimension order by max(recorded_at) desc, dataset) as age
                from {{ history }}
                where record = 'alias'
                group by dimension, dataset
            ),

            scans as (
                select
                    dataset,
                    scan_id,
                    {%- for fact in facts %}
                        max(case when metric = '{{ fact }}' then detail end) as {{ fact }},
                    {%- endfor %}
                    recorded_at
                from {{ history }}
                where record = 'scan' and metric in ({{ assay._texts(d, facts) }})
                group by dataset, scan_id, recorded_at
            ),

            ranked as (
                select
                    scans.*,
                    row_number() over (
                        partition by scans.dataset, scans.target_name = {{ assay._text(d, target.name) }}
                        order by scans.recorded_at desc, scans.scan_id
                    ) as age
                from scans
                left join renames on renames.previous_name = scans.dataset and renames.age = 1
                where scans.node_id is not null and coalesce(scans.recorded_at >= renames.renamed_at, true)
            )

        select
            dataset,
            {{ facts | join(', ') }},
            case when recorded_at >= {{ recently }} then 1 else 0 end as is_recent,
            {{ assay._text(d, none) }} as previous_name,
            recorded_at,
            scan_id
        from ranked
        where age = 1
        union all
        select dataset, null, null, null, null, 0, previous_name, renamed_at, null
        from renames
        where age = 1
        order by recorded_at desc, scan_id
    {% endset %}

    {% for row in run_query(query).rows %}
        {% set scan = dict(zip(['dataset'] + facts, row), is_recent=row[5] == 1) %}
        {% if row[6] is none %} {% do records.scans.setdefault(scan.dataset, []).append(scan) %}
        {% else %} {% do records.renames.update({row[6]: scan.dataset}) %}
        {% endif %}
    {% endfor %}
    {% do return(records) %}
{% endmacro %}

{#
  Stops a scan or diff that would add another table's figures to a history that this target shares with another. A
  table may move while one target alone reads it. One that both have lately read, as under --defer, is not this
  target's to move, whichever read it last.
#}
{% macro _refuse_other_table(naming, dataset) %}
    {%- set name, relation = dataset.name, dataset.relation.render() %}
    {%- set last = naming.scans[name][0] if name in naming.scans %}
    {%- if not last or assay._is_same_relation(relation, last.relation) %} {%- do return(none) %} {%- endif %}
    {%- set moved = assay._checked('var assay_moved', assay._var('assay_moved') or [], 'texts') or [] %}
    {%- for other in naming.scans[name] if other.target_name != target.name and not assay._covers(moved, name) %}
        {%- if other is sameas last or other.is_recent and assay._is_same_relation(other.relation, last.relation) %}
            {%- do assay._fail(
                name,
                'target ' ~ target.name ~ ' reads ' ~ relation ~ ', but the history in ' ~ naming.history
                ~ ' is of ' ~ other.relation ~ ', which target ' ~ other.target_name ~ ' scanned. Give each target a '
                ~ 'schema of its own in profiles.yml, or list only one in the var assay_targets. If it is the same '
                ~ "table and has moved, scan once with --vars '" ~ tojson({'assay_moved': [name]}) ~ "'."
            ) %}
        {%- endif %}
    {%- endfor %}
{% endmacro %}
