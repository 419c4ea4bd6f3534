{#
  Data: the steps and records of the column profile. The data narrows in four steps:
    value counts   rows for each period, segment, column and value
    tallies        the value counts summed up, with a row left for each categorical value and each pattern
    figures        a row for each column, top value and pattern, with every figure of it
    records        a row for each metric
#}
{% macro _profile_part(d, run, plan) %}
    {%- set cells, skip = assay._cells(d, plan), plan.settings.skip %}
    {%- set text_count = cells | selectattr('type_class', 'eq', 'text') | list | length %}
    {%- set observation = ['period_start' if plan.window, 'segment' if plan.segment] | select | list %}
    {%- set profile = {
        'cells': cells,
        'text_count': text_count,
        'sampled': cells | selectattr('is_sampled') | map(attribute='number') | join(', '),
        'sketched': cells | selectattr('is_sketched') | map(attribute='number') | join(', '),
        'by_period': plan.window is not none,
        'by_segment': plan.segment is not none,
        'observation': observation,
        'key': (observation + ['column_no']) | join(', '),
        'is_whole': "segment = '(all)'" if plan.segment else 'true',
        'has_top_values': 'top_values' not in skip,
        'has_patterns': text_count and 'patterns' not in skip,
        'pii': assay._pii_patterns() | list if text_count and 'pii' not in skip else [],
        'has_numbers': 'number' in cells | map(attribute='type_class'),
    } %}
    {%- set records = assay._profile_records(d, run, plan, profile) %}
    {%- do return({
        'steps': [
            assay._step('profiled_columns as', assay._profiled_columns(d, cells)),
            assay._tally_by_column(d, plan, profile) if d.counts_by_column else assay._tally_by_unpivot(d, profile),
            assay._figure_steps(d, profile),
        ],
        'records': [assay._with_broken_rules(d, plan, records) if plan.rules and profile.has_top_values else records],
    }) %}
{% endmacro %}

{#
  Data: the things whose values are counted: each monitored column, text first, and the id where it is not one of them.
  `sql` is the value of a row; `column` has its type.
#}
{% macro _cells(d, plan) %}
    {%- set monitored = plan.columns.all | selectattr('is_monitored') | list %}
    {%- set settings, ruled, cells = plan.settings, {}, [] %}
    {%- set flag = {'type': 'boolean', 'type_class': 'boolean'} %}
    {%- for rule in plan.rules %} {%- do ruled.update(rule.reads) %} {%- endfor %}
    {%- set sole_id = plan.columns.named[settings.id[0]] if settings.id | length == 1 %}
    {%- for column in monitored | selectattr('type_class', 'eq', 'text') | list + monitored | rejectattr('type_class', 'eq', 'text') | list %}
        {%- set name, is_other = column.name, column.type_class == 'other' %}
        {%- set is_id, surveyed = column == sole_id, plan.survey.get(name, 0) %}
        {%- do cells.append({
            'name': name,
            'type_class': column.type_class,
            'column': flag if is_other else column,
            'sql': 'case when {} then true end'.format(assay._is_present(d, column)) if is_other
                else assay._without_placeholders(d, plan, column) if column.placeholders or settings.empty_values
                else assay._comparable(d, column),
            'surveyed': surveyed,
            'is_id': is_id,
            'is_ruled': name in ruled,
            'is_sensitive': column.is_sensitive,
            'is_cleared': column.is_cleared,
            'is_sketched': settings.approximate and surveyed > 10000 and not is_id,
            'is_sampled': name in plan.state.sampled,
            'is_wide': name in plan.state.high_cardinality,
        }) %}
    {%- endfor %}
    {%- set unnamed = {'name': none, 'surveyed': 0, 'is_sketched': false} %}
    {%- do cells.append(dict(unnamed, type_class='row', column=flag, sql='(1 = 1)')) if not monitored %}
    {%- do cells.extend(assay._key_cells(d, plan, unnamed, cells | selectattr('is_id') | list)) if settings.id %}
    {%- for cell in cells %}
        {%- do cell.update(number=loop.index, spelling=assay._spelling(cell.column)) %}
    {%- endfor %}
    {%- do return(cells) %}
{% endmacro %}

{#
  Data: the cells of the id as one value: one unless it `is_counted` as a column, and for a delta dataset a last one that is
  counted across all periods. Parts carry their length, so that (a, bc) is not (ab, c). An id with a NULL part is empty.
#}
{% macro _key_cells(d, plan, unnamed, is_counted) %}
    {%- set id, parts = [], [] %}
    {%- for name in plan.settings.id %}
        {%- set column = plan.columns.named[name] %}
        {%- if column and column.type_class == 'other' %}
            {%- do assay._fail(plan.name ~ ': setting "id"', '"{}" ({}) cannot be compared. Use a field of it, or an expression.'.format(name, column.data_type)) %}
        {%- endif %}
        {%- do id.append(column) %}
    {%- endfor %}
    {%- if none in id %} {%- do return([]) %} {%- endif %}
    {%- for column in id if id[1:] %} {%- do parts.append(assay._key_part(d, column)) %} {%- endfor %}
    {%- set key = dict(
        unnamed, column={'type': 'text', 'type_class': 'text'} if parts else id[0], sql=parts | join(' || ') or assay._filled_value(d, plan, id[0])
    ) %}
    {%- do return([
        dict(key, type_class='key', is_id=true) if not is_counted, dict(key, type_class='window_key') if plan.window and plan.window.is_current,
    ] | select | list) %}
{% endmacro %}

{# SQL: what the later steps need to know of each cell. Table figures ride on the `is_first` one. #}
{% macro _profiled_columns(d, cells) %}
    {%- set flags = ['is_id', 'is_sensitive', 'is_cleared', 'is_sketched', 'is_ruled', 'is_wide'] %}
    {%- set rows = [] %}
    {%- for cell in cells %}
        {%- set row = [cell.number, assay._text(d, cell.name), "'" ~ cell.type_class ~ "'", "'" ~ cell.spelling ~ "'", loop.first | lower] %}
        {%- for flag in flags %} {%- do row.append('true' if cell[flag] else 'false') %} {%- endfor %}
        {%- do rows.append(row) %}
    {%- endfor %}
    {%- do return(d.constant_rows(['column_no', 'column_name', 'type_class', 'spelling', 'is_first'] + flags, rows)) %}
{% endmacro %}
