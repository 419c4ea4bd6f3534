{#
  Data: how the columns of two datasets pair up, or none after a fault. `options` has `id`, `columns` and `exclude`.
    keys             a `_column_pair` for each column of the id
    values           a `_column_pair` for each other column to compare, with its `tolerance`
    schema_changes   [status, column, source type, target type] for each column that is new, missing or retyped
#}
{% macro _column_pairs(d, source, target, options, tolerance) %}
    {%- set old_columns, new_columns = assay._columns_by_name(source), assay._columns_by_name(target) %}
    {%- set id = options.id or target.settings.id or source.settings.id %}
    {%- if not id %}
        {%- set fix = "Give it id='order_id', or set `id` on " ~ target.name ~ '.' %}
        {%- do return(assay._fail(model.name, 'a diff needs an id to match rows by. ' ~ fix)) %}
    {%- endif %}

    {%- set keys = [] %}
    {%- for name in id %}
        {%- set sides = [] %}
        {%- for dataset, columns in [[source, old_columns], [target, new_columns]] %}
            {%- set found = assay._find_name(name, columns) %}
            {%- if found is none %}
                {%- set place = model.name ~ ': the id in ' ~ dataset.name %}
                {%- do return(assay._fail_unknown(place, 'column', name, columns)) %}
            {%- endif %}
            {%- do sides.append(columns[found]) %}
        {%- endfor %}
        {%- do keys.append(assay._column_pair(d, sides, is_key=true)) %}
    {%- endfor %}
    {%- if not assay._check_diff_options(options, tolerance, new_columns | list + old_columns | list) %}
        {%- do return(none) %}
    {%- endif %}

    {%- set values, schema_changes = [], [] %}
    {%- for old, new in assay._match_by_name(old_columns, new_columns) %}
        {%- set name = (new or old).name %}
        {%- set is_key = name in keys | map(attribute='name') %}
        {%- if is_key or assay._is_compared(name, [old, new] | select | list, options) %}
            {%- if not old or not new or old.type != new.type %}
                {%- do schema_changes.append([
                    'column_new' if not old else 'column_missing' if not new else 'column_retyped',
                    name,
                    assay._public_type(old) if old else none,
                    assay._public_type(new) if new else none,
                ]) %}
            {%- endif %}
            {%- if old and new and not is_key %}
                {%- set pair = assay._column_pair(d, [old, new], is_key=false) %}
                {%- set own = tolerance.get(assay._find_name(name, tolerance), 0) if tolerance is mapping
                    else tolerance %}
                {%- do values.append(dict(pair, tolerance=own if own and old.type_class == 'number' else 0)) %}
            {%- endif %}
        {%- endif %}
    {%- endfor %}
    {%- do return({'keys': keys, 'values': values, 'schema_changes': schema_changes}) %}
{% endmacro %}

{# Data: [old, new] for each column of either dataset, in the target's order. A side that lacks the column has none. #}
{% macro _match_by_name(old_columns, new_columns) %}
    {%- set matches, matched_names = [], [] %}
    {%- for new in new_columns.values() %}
        {%- set old_name = assay._find_name(new.name, old_columns) %}
        {%- do matches.append([old_columns.get(old_name), new]) %}
        {%- do matched_names.append(old_name) %}
    {%- endfor %}
    {%- for old in old_columns.values() if old.name not in matched_names %}
        {%- do matches.append([old, none]) %}
    {%- endfor %}
    {%- do return(matches) %}
{% endmacro %}

{#
  Data: whether a diff compares a column. Unless `columns` chooses, it must be stored and monitored on all its `sides`.
#}
{% macro _is_compared(name, sides, options) %}
    {%- if name | lower in options.exclude | map('lower') %} {%- do return(false) %}
    {%- elif options.columns %} {%- do return(name | lower in options.columns | map('lower')) %}
    {%- endif %}
    {%- do return(sides | selectattr('is_monitored') | rejectattr('definition') | list | length == sides | length) %}
{% endmacro %}

{# Data: true if the options name only `known` columns and each tolerance is a number. Anything else is a fault. #}
{% macro _check_diff_options(options, tolerance, known) %}
    {%- set by_column = tolerance if tolerance is mapping else {} %}
    {%- for key, names in [['columns', options.columns], ['exclude', options.exclude], ['tolerance', by_column]] %}
        {%- for name in names if assay._find_name(name, known) is none %}
            {%- do return(assay._fail_unknown(model.name ~ ': "' ~ key ~ '"', 'column', name, known)) %}
        {%- endfor %}
    {%- endfor %}

    {%- set limits = tolerance.values() if tolerance is mapping else [tolerance or 0] %}
    {%- for limit in limits if limit is not number or limit is boolean or limit < 0 %}
        {%- do return(assay._fail(
            model.name ~ ': "tolerance"', 'expected a number, 0 or more, not ' ~ assay._shown(limit) ~ '.'
        )) %}
    {%- endfor %}
    {%- do return(true) %}
{% endmacro %}

{#
  Data: a column of the source and its match in the target, made comparable.
    sides         the two columns
    terms         SQL for each side, which is equal when the two values are
    column        a column that has the type of those terms
    has_numbers   whether the terms are the text of numbers, which a tolerance needs as numbers too
  Columns of one type are compared as they are. A key of floats or of unlike types is compared as text.
#}
{% macro _column_pair(d, sides, is_key) %}
    {%- set old, new = sides %}
    {%- set are_alike = old.data_type == new.data_type and old.type_class != 'other'
        or old.type == 'text' and new.type == 'text' %}
    {%- if are_alike and not (is_key and old.type.startswith('float')) %}
        {%- set comparable = {'column': new, 'terms': [assay._comparable(d, old), assay._comparable(d, new)]} %}
    {%- elif is_key %} {%- set comparable = assay._pair_as_text(d, old, new) %}
    {%- else %} {%- set comparable = assay._pair_in_common_type(d, old, new) or assay._pair_as_text(d, old, new) %}
    {%- endif %}
    {%- do return(dict(
        comparable,
        name=new.name,
        sides=sides,
        is_sensitive=old.is_masked or new.is_masked,
        is_cleared=old.is_cleared or new.is_cleared
    )) %}
{% endmacro %}

{#
  Data: the `terms` and `column` of two unlike columns in a type that holds both, or none. This is cheaper than text.
#}
{% macro _pair_in_common_type(d, old, new) %}
    {%- if old.type == 'integer' and new.type == 'integer' %}
        {%- do return({'column': new, 'terms': [old.sql, new.sql]}) %}
    {%- elif old.type_class != new.type_class %} {%- do return(none) %}
    {%- endif %}

    {%- set terms = [] %}
    {%- for column in [old, new] %}
        {%- if column.type_class == 'time' %}
            {%- set naive = d.zoned_to_naive.format(column.sql, "'UTC'") if column.type == 'zoned' else column.sql %}
            {%- do terms.append('cast(' ~ naive ~ ' as ' ~ d.timestamp ~ ')') %}
        {%- elif column.type_class == 'number' and not assay._text_value(d, column, column.sql) %}
            {#- A scan counts the values of this column as doubles too, without their text. #}
            {%- do terms.append(assay._number_value(d, column, column.sql)) %}
        {%- else %} {%- do return(none) %}
        {%- endif %}
    {%- endfor %}
    {%- do return({'column': dict(new, type='naive' if new.type_class == 'time' else 'float'), 'terms': terms}) %}
{% endmacro %}

{# Data: the `terms`, `column` and `has_numbers` of two columns that are compared as canonical text. #}
{% macro _pair_as_text(d, old, new) %}
    {%- set terms = [] %}
    {%- for column in [old, new] %}
        {#- A date is compared with a timestamp as its midnight. #}
        {%- set needs_midnight = column.type == 'date' and old.type_class == new.type_class %}
        {%- do terms.append(assay._any_text(d, column) ~ (" || 'T00:00:00'" if needs_midnight)) %}
    {%- endfor %}
    {%- do return({
        'terms': terms,
        'column': {'type': 'text', 'type_class': 'text'},
        'has_numbers': old.type_class == 'number' and new.type_class == 'number',
    }) %}
{% endmacro %}
