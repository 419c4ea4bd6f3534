{#
  SQL: the rows of a dataset that break none of its rules, or none of those named in `rules`. Rows outside its `filter` and
  `where` are not judged, so they are here too. `uses` lists other datasets that the rules read.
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

{# SQL and config of a model of one `part` of a dataset: valid, invalid or flagged. #}
{% macro _split(relation, names, part) %}
    {#- The meta tells `assay export` that, in a view, the scan id stays while the rows change. #}
    {%- do config(meta={'assay_split': true}, post_hook='{' ~ '{ assay._remove_moved_rows() }' ~ '}') if not execute %}
    {%- set d = assay._dialect() if execute %}
    {%- set dataset = assay._given_dataset(d, relation) if execute %}
    {%- if not dataset %} {%- do return('select 1 as not_built_yet') %} {%- endif %}

    {%- set split = assay._judged_split(d, dataset, names, part) %}
    {%- set kept = split.columns | map(attribute='sql') | list %}
    {%- set items = kept | list %}
    {%- for name, sql in split.added.items() %} {%- do items.append(sql ~ ' as ' ~ name) %} {%- endfor %}
    {%- set sql = 'select\n    ' ~ items | join(',\n    ') ~ '\nfrom ' ~ split.rows ~ ('\nwhere ' ~ split.belongs if split.belongs) %}
    {%- if not is_incremental() %} {%- do return(sql) %} {%- endif %}

    {%- set strategy = assay._strategy_kind() %}
    {%- if strategy == 'append' %}
        {%- set sql = assay._not_yet_stored(d, sql, split.columns, kept + split.added | list) %}
    {%- endif %}
    {#- A row may leave one half only if the other is sure to take it, and not by a verdict on a --sample. #}
    {%- set reads_all_rows = dataset['from'] == relation.render() %}
    {%- set moves_rows = part != 'flagged' and strategy in ['append', 'upsert'] and reads_all_rows %}
    {%- do return(assay._marked_for_moves(sql, dataset, names, part) if moves_rows else sql) %}
{% endmacro %}

{#
  Data: a dataset judged for one `part` of a split.
    rows      SQL to select from: all its rows, with their verdicts
    belongs   SQL: whether such a row is in this part; none if all are
    columns   the dataset's own that are kept
    added     name to SQL of the columns that the split adds
#}
{% macro _judged_split(d, dataset, names, part) %}
    {%- set rules = assay._splitting_rules(d, dataset, names) %}

    {%- set blocking, listed = [], [] %}
    {%- for rule in rules %}
        {%- if rule.severity == 'error' %} {%- do blocking.append(loop.index) %} {%- endif %}
        {%- if rule.severity == 'error' or part == 'flagged' %}
            {%- do listed.append('case when assay_broken_' ~ loop.index ~ ' = 1 then ' ~ assay._text(d, ', ' ~ rule.name) ~ " else '' end") %}
        {%- endif %}
    {%- endfor %}
    {%- set is_invalid = (assay._breaks_any(blocking) if blocking else 0) ~ ' = 1' %}
    {%- set broken = 'substr(' ~ assay._joined(listed or ["''"]) ~ ', 3)' %}
    {%- set added = {
        'valid': {},
        'invalid': {'assay_broken_rules': broken},
        'flagged': {'assay_is_suspect': '(' ~ is_invalid ~ ')', 'assay_broken_rules': broken, 'assay_audit_key': dbt.hash(broken)},
    }[part] %}
    {%- do added.update({
        'assay_scan_date': assay._time_literal(d, 'date', assay._now()),
        'assay_scan_id': 'cast(' ~ assay._text(d, local_md5(invocation_id ~ dataset.name)[:20]) ~ ' as ' ~ d.text ~ ')',
    }) %}

    {#- A dataset that was split before gets these columns anew. #}
    {%- set columns = dataset.columns.all | rejectattr('definition') | rejectattr('name', 'in', added) | list %}
    {%- set condition = assay._filter_condition(d, dataset) %}
    {%- set rows = '(select *, ' ~ ('case when ' ~ condition ~ ' then 1 else 0 end' if condition else 1) ~ ' as assay_period from '
        ~ dataset.extended ~ ') as dataset_rows' %}
    {%- do return({
        'rows': '(\n    ' ~ assay._judged_rows(d, rules, columns | map(attribute='sql'), rows) ~ '\n) as judged_rows',
        'belongs': {'valid': 'not ' ~ is_invalid, 'invalid': is_invalid}.get(part), 'columns': columns, 'added': added,
    }) %}
{% endmacro %}

{#
  Data: the rules that part a dataset, over rows whose `assay_period` is 1 inside the dataset's filter and 0 outside. That
  keeps FREQUENCY to the rows inside, and the rest pass unjudged.
#}
{% macro _splitting_rules(d, dataset, names) %}
    {%- set definitions = assay._rule_definitions(dataset.name, dataset.settings) %}
    {%- if names is not none %}
        {%- set names = assay._checked(model.name ~ ': "rules"', names, 'texts') %}
        {%- set known = definitions | map(attribute='name') | list %}
        {%- for name in names if name not in known %}
            {%- do assay._fail_unknown(dataset.name, 'rule', name, known) %}
        {%- endfor %}
        {%- set definitions = definitions | selectattr('name', 'in', names) | list %}
    {%- endif %}
    {%- if not definitions %}
        {%- do assay._fail(dataset.name, model.name ~ ' has no rule to judge its rows by. Rules go in its meta.assay.') %}
    {%- endif %}
    {%- set is_live = model.config.materialized in ['view', 'ephemeral'] and not assay._var('assay_as_of') %}
    {%- set rules = assay._compile_rules(d, dict(dataset, is_live=is_live), definitions, assay._now(), true) %}
    {%- for rule in rules if dataset.settings.filter or dataset.settings.where %}
        {%- do rule.update({'passes': 'case when assay_period = 0 then true else ' ~ rule.passes ~ ' end'}) %}
    {%- endfor %}
    {%- do return(rules) %}
{% endmacro %}
