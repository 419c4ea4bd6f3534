{#
  SQL: those rows of the query `sql` that this incremental model does not hold yet, told by their values in
  `columns`. A row that occurs three times and is held twice comes through once. `names` are all of the query's columns.
  Only for a strategy that appends: any other would delete held rows that are not selected again.
#}
{% macro _not_yet_stored(d, sql, columns, names) %}
    {%- set fingerprint = assay._held_fingerprint(d, columns) %}
    select {{ names | join(', ') }}
    from
        (
            select *, row_number() over (partition by assay_fingerprint order by assay_fingerprint) as assay_occurrence
            from (select *, {{ fingerprint }} as assay_fingerprint from ({{ sql }}) as split_rows) as fingerprinted_rows
        ) as current_rows
    left join
        (
            select {{ fingerprint }} as assay_held_fingerprint, count(*) as assay_held_rows
            from {{ this.render() }} as held_rows
            group by 1
        ) as held_counts
        on assay_held_fingerprint = assay_fingerprint
    where assay_occurrence > coalesce(assay_held_rows, 0)
{% endmacro %}

{# SQL: the query `sql` between two comments, which ask `_remove_moved_rows` to act and tell it what the split is. #}
{% macro _marked_for_moves(sql, dataset, names, part) %}
    {%- set description = tojson([dataset.node.unique_id, names, part]) %}
    {%- do return('-- Assay split: ' ~ description ~ '\n' ~ sql ~ '\n/* End of the Assay split */') %}
{% endmacro %}

{#
  Data: what `_marked_for_moves` wrote into this model: the dataset's id, the rules' names and the part. None if it
  wrote nothing, or if the model has SQL of its own, whose filters may keep a moved row from reaching the other half.
#}
{% macro _marked_split() %}
    {%- set pattern = '(?s)(.*)-- Assay split: ([^\n]*)\n.*/[*] End of the Assay split [*]/(.*)' %}
    {%- set marked = modules.re.match(pattern, model.get('compiled_code') or '') %}
    {%- if not marked %} {%- do return(none) %} {%- endif %}
    {%- set before, description, after = marked.groups() %}
    {%- set own_sql = modules.re.sub('(?s)--[^\n]*|/[*].*?[*]/', '', before ~ '\n' ~ after) | trim %}
    {%- do return(none if own_sql else fromjson(description)) %}
{% endmacro %}

{#
  SQL: the post-hook of an incremental split. It deletes the rows that the dataset still has and that now belong to the
  other half, as after a change of rules; it is empty if there are none. So no row is lost, and none is in both.
#}
{% macro _remove_moved_rows() %}
    {% set marked = assay._marked_split() if execute %}
    {% if not marked %} {% do return('') %} {% endif %}
    {% set id, names, part = marked %}
    {% set d = assay._dialect() %}
    {% set relation = assay._relation_of(graph.nodes.get(id) or graph.sources[id]) %}
    {% set split = assay._judged_split(d, assay._given_dataset(d, relation), names, part) %}
    {% set fingerprint = assay._held_fingerprint(d, split.columns) %}
    {% set moved %}
        from {{ this.render() }}
        where
            {{ fingerprint }} in (
                select {{ fingerprint }}
                from {{ split.rows }}
                group by 1
                having count(case when {{ split.belongs }} then 1 end) = 0
            )
    {% endset %}
    {% set count = run_query('select count(*) as moved_rows ' ~ moved).rows[0][0] %}
    {% if not count %} {% do return('') %} {% endif %}
    {% do log('Assay: ' ~ model.name ~ ' loses ' ~ count ~ ' rows that are no longer ' ~ part ~ '.', info=true) %}
    {% do return('delete ' ~ moved) %}
{% endmacro %}

{# SQL: a hash of a row's values in those of `columns` that this model holds. #}
{% macro _held_fingerprint(d, columns) %}
    {%- set held = adapter.get_columns_in_relation(this) | map(attribute='name') | map('lower') | list %}
    {%- set parts = [] %}
    {%- for column in columns if column.name | lower in held %}
        {%- do parts.append('coalesce(' ~ assay._key_part(d, column) ~ ", '-')") %}
    {%- endfor %}
    {%- do return(dbt.hash(assay._joined(parts))) %}
{% endmacro %}
