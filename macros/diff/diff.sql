{#
  SQL and config of a model of the differences between two datasets, matched by `id`; its counts join the target's history.
  `tolerance` is the largest difference of numbers that is none: one for all, or one for each column named.
#}
{% macro diff(source, target, id=none, tolerance=none, columns=none, exclude=none) %}
    {%- do ref('assay', 'assay_history') %}
    {%- do config(materialized='table', tags=['assay'], pre_hook=assay._dialect().before_scan, post_hook='{' ~ '{ assay._append_diff() }' ~ '}') %}
    {%- set d = assay._dialect() if execute %}
    {%- set naming = assay._naming(d) if execute %}
    {%- set old = assay._given_dataset(d, source, [], naming) if execute %}
    {%- set new = assay._given_dataset(d, target, [old.node.unique_id], naming) if old %}
    {%- if not new %} {%- do return('select 1 as not_built_yet') %} {%- endif %}

    {%- set privacy = assay._known_privacy(d, naming, [old, new]) %}
    {%- for side in [old, new] %} {%- do assay._decide_privacy(side, privacy) %} {%- endfor %}
    {%- set given = assay._checked_keys(
        model.name, {'id': id, 'columns': columns, 'exclude': exclude}, {'id': ['texts', []], 'columns': ['texts', []], 'exclude': ['texts', []]}
    ) %}
    {%- set pairs = assay._column_pairs(d, old, new, given, tolerance) %}
    {%- if not pairs %} {%- do return('select 1 as not_valid') %} {%- endif %}
    {%- set reason = assay._why_not_scanning() %}
    {%- if reason %}
        {%- do log('Assay: ' ~ model.name ~ ' reads and stores nothing, because ' ~ reason ~ '.', info=true) %}
    {%- endif %}
    {%- do assay._refuse_other_table(naming, new) if not reason and assay._may_read() %}
    {%- for side in [old, new] if not reason and assay._may_read() and assay._is_past_row_limit(side, 'from (' ~ side.source ~ ') as dataset_rows') %}
        {%- do assay._fail(
            side.name, model.name ~ ' would read more than max_scan_rows (' ~ side.settings.max_scan_rows ~ ') rows of it. '
            ~ 'Read less with "filter" or "where", or raise "max_scan_rows".'
        ) %}
    {%- endfor %}

    {#- The post-hook reads this first line. #}
    {%- do return(
        '-- Assay diff: ' ~ tojson({'source': old.name, 'target': new.name, 'project': new.settings.project}) ~ '\n'
        ~ assay._differences(d, old, new, pairs) | trim ~ ('\nwhere 1 = 0' if reason else '')
    ) %}
{% endmacro %}

{# SQL: the post-hook of a diff, which stores its counts in one statement. #}
{% macro _append_diff() %}
    {% set history = assay._history_to_append_to() %}
    {% if not history %} {% do return('') %} {% endif %}
    {%- set d, format = assay._dialect(), assay._history_format() %}
    {%- set names = fromjson(modules.re.search('-- Assay diff: (.*)', model.compiled_code).group(1)) %}
    {%- set now = assay._timestamp(d, assay._now()) %}
    {%- set counted = {
        'diff_new': "diff_status = 'new'",
        'diff_missing': "diff_status = 'missing'",
        'diff_changed': "diff_status = 'changed' and is_first_change",
        'diff_duplicates': "diff_status = 'duplicate'",
        'diff_columns': "diff_status like 'column%'",
    } %}
    {%- set columns = format.scan_columns + format.record_columns %}
    insert into {{ history }} ({{ columns | map('first') | join(', ') }})
    select
    {{ assay._typed_fields(d, columns, {
            'format_version': format.version,
            'scan_id': assay._text(d, local_md5(invocation_id ~ model.unique_id)[:20]),
            'scanned_at': now,
            'recorded_at': assay._timestamp(d, assay._utc_clock()),
            'dataset': assay._text(d, names.target),
            'project': assay._text(d, names.project),
            'record': "'diff'",
            'observed_at': now,
            'is_complete': 'true',
            'is_estimate': 'false',
            'column_name': 'column_name',
            'metric': 'metric',
            'dimension': assay._text(d, names.source),
            'value': 'found',
            'detail': assay._text(d, model.unique_id),
        }) }}
    from
        (
            select 'diff_changed' as metric, diff_column as column_name, count(*) as found
            from {{ this.render() }} as differences
            where diff_status = 'changed'
            group by diff_column
    {%- for metric, condition in counted.items() %}
                union all
                select '{{ metric }}', null, count(*) from {{ this.render() }} as differences where {{ condition }}
    {%- endfor %}
        ) as counts
{% endmacro %}
