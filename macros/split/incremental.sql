{#
  SQL: the rows of the query `sql` that this incremental model does not hold yet. Rows are compared by their values in
  `columns`, so a row that occurs three times and is held twice comes through once. `names` lists all the query's
  columns. This suits only a strategy that appends. Any other would delete the held rows that are not selected again.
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

{#
  SQL: the query `sql` between two marker comments. A post-hook cannot be given values that are known only at run time,
  so `_remove_moved_rows` reads from these comments that it should act, and on which split.
#}
{% macro _marked_for_moves(sql, dataset, rule_names, part) %}
    {%- set description = tojson([dataset.node.unique_id, rule_names, part]) %}
    {%- do return('-- Assay split: ' ~ description ~ '\n' ~ sql ~ '\n/* End of the Assay split */') %}
{% endmacro %}

{#
  Data: what `_marked_for_moves` wrote into this model: the dataset's id, the rules' names and the part. None if it
  wrote nothing. Also none if the model has SQL of its own, because that could keep a moved row from reaching the other
  half.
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
  SQL: the post-hook of an incremental split. After a change of rules, a held row may belong to the other half. The hook
  deletes such a row, but only if the dataset still has it, so that no row is lost and none is in both halves.
  The SQL is empty if there is nothing to delete.
#}
{% macro _remove_moved_rows() %}
    {% set marked = assay._marked_split() if execute %}
    {% if not marked %} {% do return('') %} {% endif %}

    {% set id, rule_names, part = marked %}
    {% set d = assay._dialect() %}
    {% set relation = assay._relation_of(assay._graph_node(id)) %}
    {% set split = assay._judged_split(d, assay._given_dataset(d, relation), rule_names, part) %}
    {% set fingerprint = assay._held_fingerprint(d, split.columns) %}
    {% set from_moved_rows %}
        from {{ this.render() }}
        where
            {{ fingerprint }} in (
                select {{ fingerprint }}
                from {{ split.rows }}
                group by 1
                having count(case when {{ split.belongs }} then 1 end) = 0
            )
    {% endset %}

    {% set count = assay._first_value('select count(*) as moved_rows ' ~ from_moved_rows) %}
    {% if not count %} {% do return('') %} {% endif %}
    {% do log('Assay: ' ~ model.name ~ ' loses ' ~ count ~ ' rows that are no longer ' ~ part ~ '.', info=true) %}
    {% do return('delete ' ~ from_moved_rows) %}
{% endmacro %}

{# SQL: a hash of a row's values in `columns`, leaving out the columns that this model does not have yet. #}
{% macro _held_fingerprint(d, columns) %}
    {%- set held = adapter.get_columns_in_relation(this) | map(attribute='name') | map('lower') | list %}
    {%- set parts = [] %}
    {%- for column in columns if column.name | lower in held %}
        {%- do parts.append('coalesce(' ~ assay._key_part(d, column) ~ ", '-')") %}
    {%- endfor %}
    {%- do return(dbt.hash(assay._joined(parts))) %}
{% endmacro %}
