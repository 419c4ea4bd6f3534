{#
  Data: what history says of each dataset name, the most recently scanned first.
    scans     name to its last scan from this target and its last from any other, the later first. Each has
              `dataset`, `node_id`, `scan_model`, `relation`, `target_name`, and `is_recent`: within 30 days
    renames   previous name to the dataset that took its history, which leaves the name free; see `_renames`
#}
{% macro _name_records(d, history) %}
    {% set records = {'scans': {}, 'renames': {}} %}
    {% if not history %} {% do return(records) %} {% endif %}

    {% set facts = ['node_id', 'scan_model', 'relation', 'target_name'] %}
    {% set month_ago = assay._timestamp(d, assay._utc_clock() - modules.datetime.timedelta(days=30)) %}
    {% set query %}
        with
            renames as ({{ assay._renames(history) }}),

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
            node_id,
            scan_model,
            relation,
            target_name,
            case when recorded_at >= {{ month_ago }} then 1 else 0 end as is_recent,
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

    {% set fields = ['dataset'] + facts + ['is_recent', 'previous_name'] %}
    {% for row in run_query(query).rows %}
        {% set found = dict(zip(fields, row)) %}
        {% if found.previous_name is none %} {% do records.scans.setdefault(found.dataset, []).append(found) %}
        {% else %} {% do records.renames.update({found.previous_name: found.dataset}) %}
        {% endif %}
    {% endfor %}
    {% do return(records) %}
{% endmacro %}

{#
  Stops a scan or diff that would add another table's figures to a history that two targets share. A table may move
  while only one target reads it. If both have read it lately, as under --defer, this target may not move it, whichever
  of them read it last.
#}
{% macro _refuse_other_table(naming, dataset) %}
    {% set name, relation = dataset.name, dataset.relation.render() %}
    {% set last = naming.scans[name][0] if name in naming.scans %}
    {% if not last or assay._is_same_relation(relation, last.relation) %} {% do return(none) %} {% endif %}

    {% set moved = assay._checked('var assay_moved', assay._var('assay_moved') or [], 'texts') or [] %}
    {% for other in naming.scans[name] if other.target_name != target.name and not assay._covers(moved, name) %}
        {% set has_read_lately = other.is_recent and assay._is_same_relation(other.relation, last.relation) %}
        {% if other is sameas last or has_read_lately %}
            {% do assay._fail(
                name,
                'target ' ~ target.name ~ ' reads ' ~ relation ~ ', but the history in ' ~ naming.history
                ~ ' is of ' ~ other.relation ~ ', which target ' ~ other.target_name ~ ' scanned. Give each target a '
                ~ 'schema of its own in profiles.yml, or list only one in the var assay_targets. If it is the same '
                ~ "table and has moved, scan once with --vars '" ~ tojson({'assay_moved': [name]}) ~ "'."
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
