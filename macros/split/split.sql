{#
  SQL: the rows of a dataset that break none of its rules, or none of those named in `rules`. Rows outside its `filter`
  and `where` are not judged, so they count as valid. `uses` lists the other datasets that the rules read.
#}
{% macro valid_rows(dataset, rules=none, uses=none) %}
    {%- do return(assay._split(dataset, rules, 'valid')) %}
{% endmacro %}

{# SQL: the rows that `valid_rows` leaves out, with the rules they broke in `assay_broken_rules`. #}
{% macro invalid_rows(dataset, rules=none, uses=none) %}
    {%- do return(assay._split(dataset, rules, 'invalid')) %}
{% endmacro %}

{# SQL: every row, with `assay_is_suspect`, `assay_broken_rules` and `assay_audit_key`, a key to `audit_dimension`. #}
{% macro flag_rows(dataset, rules=none, uses=none) %}
    {%- do return(assay._split(dataset, rules, 'flagged')) %}
{% endmacro %}

{# SQL: a row for each combination of broken rules in a model of `flag_rows`. #}
{% macro audit_dimension(flagged) %}
    select assay_audit_key, assay_is_suspect, assay_broken_rules, count(*) as row_count
    from {{ flagged }} as flagged_rows
    group by assay_audit_key, assay_is_suspect, assay_broken_rules
{% endmacro %}

{# SQL: the model for one `part` of a dataset, which is valid, invalid or flagged. This also sets the model's config. #}
{% macro _split(relation, rule_names, part) %}
    {%- if not execute %}
        {#- `assay export` needs this meta, because a split that is a view keeps its scan id while its rows change. #}
        {%- do config(meta={'assay_split': true}, post_hook='{' ~ '{ assay._remove_moved_rows() }' ~ '}') %}
    {%- endif %}
    {%- set d = assay._dialect() if execute %}
    {%- set dataset = assay._given_dataset(d, relation) if execute %}
    {%- if not dataset %} {%- do return('select 1 as not_built_yet') %} {%- endif %}

    {%- set split = assay._judged_split(d, dataset, rule_names, part) %}
    {%- set own_columns = split.columns | map(attribute='sql') | list %}
    {%- set sql %}
        select
            {{ own_columns | join(', ') }}
            {%- for name, value in split.added.items() %}, {{ value }} as {{ name }} {%- endfor %}
        from {{ split.rows }}
        {%- if split.belongs %} where {{ split.belongs }} {%- endif %}
    {%- endset %}
    {%- if not is_incremental() %} {%- do return(sql) %} {%- endif %}

    {%- set strategy = assay._strategy_kind() %}
    {%- if strategy == 'append' %}
        {%- set sql = assay._not_yet_stored(d, sql, split.columns, own_columns + split.added | list) %}
    {%- endif %}
    {#- A row may be deleted from one half only if the other half is sure to take it, and never after a --sample. #}
    {%- set reads_all_rows = dataset['from'] == relation.render() %}
    {%- set moves_rows = part != 'flagged' and strategy in ['append', 'upsert'] and reads_all_rows %}
    {%- do return(assay._marked_for_moves(sql, dataset, rule_names, part) if moves_rows else sql) %}
{% endmacro %}

{#
  Data: a dataset judged for one `part` of a split.
    rows      SQL to select from: all of the dataset's rows, with a flag for each rule
    belongs   SQL: whether such a row belongs in this part. None if every row does.
    columns   the dataset's own columns that the split keeps
    added     the SQL of each column that the split adds, by name
#}
{% macro _judged_split(d, dataset, rule_names, part) %}
    {%- set rules = assay._splitting_rules(d, dataset, rule_names) %}

    {#- Only a rule of severity `error` makes a row invalid. `flag_rows` lists the broken warnings too. #}
    {%- set error_numbers, name_if_broken = [], [] %}
    {%- for rule in rules %}
        {%- if rule.severity == 'error' %} {%- do error_numbers.append(loop.index) %} {%- endif %}
        {%- if rule.severity == 'error' or part == 'flagged' %}
            {%- set name = assay._text(d, ', ' ~ rule.name) %}
            {%- do name_if_broken.append(
                'case when assay_broken_' ~ loop.index ~ ' = 1 then ' ~ name ~ " else '' end"
            ) %}
        {%- endif %}
    {%- endfor %}
    {%- set is_invalid = (assay._breaks_any(error_numbers) if error_numbers else 0) ~ ' = 1' %}
    {%- set broken_rules = 'substr(' ~ assay._joined(name_if_broken or ["''"]) ~ ', 3)' %}

    {%- set added = {
        'valid': {},
        'invalid': {'assay_broken_rules': broken_rules},
        'flagged': {
            'assay_is_suspect': '(' ~ is_invalid ~ ')',
            'assay_broken_rules': broken_rules,
            'assay_audit_key': dbt.hash(broken_rules),
        },
    }[part] %}
    {%- set scan_id = local_md5(invocation_id ~ dataset.name)[:20] %}
    {%- do added.update({
        'assay_scan_date': assay._time_literal(d, 'date', assay._now()),
        'assay_scan_id': 'cast(' ~ assay._text(d, scan_id) ~ ' as ' ~ d.text ~ ')',
    }) %}
    {#- If the dataset is itself a split, its old copies of the added columns are dropped. #}
    {%- set columns = dataset.columns.all | rejectattr('definition') | rejectattr('name', 'in', added) | list %}

    {%- set in_filter = assay._filter_condition(d, dataset) %}
    {%- set all_rows %}
        (
            select *, case when {{ in_filter or 'true' }} then 1 else 0 end as assay_period
            from {{ dataset.extended }}
        ) as dataset_rows
    {%- endset %}
    {%- set judged_rows = assay._judged_rows(d, rules, columns | map(attribute='sql') | list, all_rows) %}

    {%- do return({
        'rows': '(' ~ judged_rows ~ ') as judged_rows',
        'belongs': {'valid': 'not ' ~ is_invalid, 'invalid': is_invalid}.get(part),
        'columns': columns,
        'added': added,
    }) %}
{% endmacro %}

{#
  Data: the compiled rules of a split. They judge rows whose `assay_period` is 1 inside the dataset's filter and 0
  outside it. That way FREQUENCY counts only the rows inside, and the rows outside pass every rule.
#}
{% macro _splitting_rules(d, dataset, rule_names) %}
    {%- set definitions = assay._rule_definitions(dataset.name, dataset.settings) %}
    {%- if rule_names is not none %}
        {%- set rule_names = assay._checked(model.name ~ ': "rules"', rule_names, 'texts') %}
        {%- set definitions = assay._rules_named(dataset.name, definitions, rule_names or []) %}
    {%- endif %}
    {%- if not definitions %}
        {%- do assay._fail(
            dataset.name, model.name ~ ' has no rule to judge its rows by. Rules go in its meta.assay.'
        ) %}
    {%- endif %}

    {%- set is_live = model.config.materialized in ['view', 'ephemeral'] and not assay._var('assay_as_of') %}
    {%- set rules = assay._compile_rules(
        d, dict(dataset, is_live=is_live), definitions, assay._now(), by_period=true
    ) %}
    {%- for rule in rules if dataset.settings.filter or dataset.settings.where %}
        {%- do rule.update(passes='case when assay_period = 0 then true else ' ~ rule.passes ~ ' end') %}
    {%- endfor %}
    {%- do return(rules) %}
{% endmacro %}
