{#
  SQL: a model of the differences between two datasets, whose rows are matched by `id`. This also sets the model's
  config, with a post-hook that adds the counts to the target's history. Numbers that differ by at most `tolerance`
  count as equal. It is one number for all columns, or a mapping from columns to numbers.
#}
{% macro diff(source, target, id=none, tolerance=none, columns=none, exclude=none) %}
    {%- do ref('assay', 'assay_history') %}
    {%- set d = assay._dialect() %}
    {%- do config(
        materialized='table', tags=['assay'], pre_hook=d.before_scan, post_hook='{' ~ '{ assay._append_diff() }' ~ '}'
    ) %}
    {%- set naming = assay._naming(d) if execute %}
    {%- set old = assay._given_dataset(d, source, [], naming) if execute %}
    {%- set new = assay._given_dataset(d, target, [old.node.unique_id], naming) if old %}
    {%- if not new %} {%- do return('select 1 as not_built_yet') %} {%- endif %}

    {%- set privacy = assay._known_privacy(d, naming, [old, new]) %}
    {%- for side in [old, new] %} {%- do assay._decide_privacy(side, privacy) %} {%- endfor %}

    {%- set schema = {'id': ['texts', []], 'columns': ['texts', []], 'exclude': ['texts', []]} %}
    {%- set options = assay._checked_keys(model.name, {'id': id, 'columns': columns, 'exclude': exclude}, schema) %}
    {%- set pairs = assay._column_pairs(d, old, new, options, tolerance) %}
    {%- if not pairs %} {%- do return('select 1 as not_valid') %} {%- endif %}

    {%- set skip_reason = assay._why_not_scanning() %}
    {%- if skip_reason %}
        {%- do log('Assay: ' ~ model.name ~ ' reads and stores nothing, because ' ~ skip_reason ~ '.', info=true) %}
    {%- elif assay._may_read() %}
        {%- do assay._refuse_other_table(naming, new) %}
        {%- for side in [old, new] if assay._is_past_row_limit(side, 'from (' ~ side.source ~ ') as dataset_rows') %}
            {%- do assay._fail(
                side.name,
                model.name ~ ' would read more than max_scan_rows (' ~ side.settings.max_scan_rows ~ ') rows of it. '
                ~ 'Read less with "filter" or "where", or raise "max_scan_rows".'
            ) %}
        {%- endfor %}
    {%- endif %}

    {#- The post-hook reads these names from the comment on the first line. #}
    {%- set names = {'source': old.name, 'target': new.name, 'project': new.settings.project} %}
    {%- set sql = assay._differences(d, old, new, pairs) | trim %}
    {%- do return('-- Assay diff: ' ~ tojson(names) ~ '\n' ~ sql ~ ('\nwhere 1 = 0' if skip_reason)) %}
{% endmacro %}

{# SQL: the post-hook of a diff, which adds its counts to history in one statement. #}
{% macro _append_diff() %}
    {%- set history = assay._history_to_append_to() %}
    {%- if not history %} {%- do return('') %} {%- endif %}

    {%- set d, format = assay._dialect(), assay._history_format() %}
    {%- set names = fromjson(modules.re.search('-- Assay diff: (.*)', model.compiled_code).group(1)) %}
    {%- set now = assay._timestamp(d, assay._now()) %}
    {%- set conditions = {
        'diff_new': "diff_status = 'new'",
        'diff_missing': "diff_status = 'missing'",
        'diff_changed': "diff_status = 'changed' and is_first_change",
        'diff_duplicates': "diff_status = 'duplicate'",
        'diff_columns': "diff_status like 'column%'",
    } %}
    {%- set columns = format.scan_columns + format.record_columns %}
    {%- set fields = {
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
    } %}

    insert into {{ history }} ({{ columns | map('first') | join(', ') }})
    select {{ assay._typed_fields(d, columns, fields) }}
    from
        (
            select 'diff_changed' as metric, diff_column as column_name, count(*) as found
            from {{ this.render() }} as differences
            where diff_status = 'changed'
            group by diff_column
    {%- for metric, condition in conditions.items() %}
                union all
                select '{{ metric }}', null, count(*) from {{ this.render() }} as differences where {{ condition }}
    {%- endfor %}
        ) as counts
{% endmacro %}
