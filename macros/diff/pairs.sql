{#
  Data: how the columns of two datasets pair up, or none if they cannot be matched.
    keys, values   [{name, sides: [source column, target column], terms: SQL for each side, equal when the values are, tolerance}]
    schema         [[status, column, source type, target type]]
  Only columns that both datasets monitor are compared.
#}
{% macro _column_pairs(d, source, target, given, tolerance) %}
    {%- set olds, news = assay._diffed_columns(source), assay._diffed_columns(target) %}
    {%- set id = given.id or target.settings.id or source.settings.id %}
    {%- if not id %}
        {%- do return(assay._fail(model.name, "a diff needs an id to match rows by. Give it id='order_id', or set `id` on " ~ target.name ~ '.')) %}
    {%- endif %}

    {%- set keys = [] %}
    {%- for name in id %}
        {%- set sides = [olds.get(assay._find_name(name, olds)), news.get(assay._find_name(name, news))] %}
        {%- for side in sides if not side %}
            {%- do return(assay._fail_unknown(model.name ~ ': the id in ' ~ (target if sides[0] else source).name, 'column', name, news if sides[0] else olds)) %}
        {%- endfor %}
        {%- do keys.append(assay._column_pair(d, sides, true)) %}
    {%- endfor %}

    {%- set has_choices = given.columns or given.exclude or tolerance %}
    {%- if has_choices and not assay._are_sound_choices(given, tolerance, news | list + olds | list) %}
        {%- do return(none) %}
    {%- endif %}
    {%- set chosen, excluded = given.columns | map('lower') | list, given.exclude | map('lower') | list %}

    {%- set values, schema, matched = [], [], {} %}
    {%- set candidates = [] %}
    {%- for new in news.values() %}
        {%- set old = olds.get(assay._find_name(new.name, olds)) %}
        {%- do candidates.append([old, new]) %} {%- do matched.update({old.name: true} if old else {}) %}
    {%- endfor %}
    {%- for old in olds.values() if old.name not in matched %} {%- do candidates.append([old, none]) %} {%- endfor %}
    {%- for old, new in candidates %}
        {%- set name = (new or old).name %}
        {%- set present = [old, new] | select | list %}
        {%- set is_key = name in keys | map(attribute='name') %}
        {%- if is_key or name | lower not in excluded and (name | lower in chosen if chosen
            else not present | rejectattr('is_monitored') | list and not present | selectattr('definition') | list) %}
            {%- if not old or not new or old.type != new.type %}
                {%- do schema.append([
                    'column_new' if not old else 'column_missing' if not new else 'column_retyped', name,
                    assay._public_type(old) if old else none, assay._public_type(new) if new else none,
                ]) %}
            {%- endif %}
            {%- if old and new and not is_key %}
                {%- set own = tolerance.get(assay._find_name(name, tolerance), 0) if tolerance is mapping else tolerance or 0 %}
                {%- do values.append(dict(assay._column_pair(d, [old, new], false), tolerance=own if old.type_class == 'number' else 0)) %}
            {%- endif %}
        {%- endif %}
    {%- endfor %}
    {%- do return({'keys': keys, 'values': values, 'schema': schema}) %}
{% endmacro %}

{# Data: a dataset's columns by name. #}
{% macro _diffed_columns(dataset) %}
    {%- do return(dict(zip(dataset.columns.all | map(attribute='name'), dataset.columns.all))) %}
{% endmacro %}

{# Data: whether `columns`, `exclude` and `tolerance` name only `known` columns, and each tolerance is a number. Stops dbt if not. #}
{% macro _are_sound_choices(given, tolerance, known) %}
    {%- for key, names in dict(columns=given.columns, exclude=given.exclude, tolerance=tolerance if tolerance is mapping else []).items() %}
        {%- for name in names if assay._find_name(name, known) is none %}
            {%- do return(assay._fail_unknown(model.name ~ ': "' ~ key ~ '"', 'column', name, known)) %}
        {%- endfor %}
    {%- endfor %}
    {%- for limit in (tolerance.values() if tolerance is mapping else [tolerance or 0]) if limit is not number or limit is boolean or limit < 0 %}
        {%- do return(assay._fail(model.name ~ ': "tolerance"', 'expected a number, 0 or more, not ' ~ assay._shown(limit) ~ '.')) %}
    {%- endfor %}
    {%- do return(true) %}
{% endmacro %}

{# Data: one pair of columns. `column` tells the type of its terms. Those of one type are compared as they are. #}
{% macro _column_pair(d, sides, is_key) %}
    {%- set old, new = sides %}
    {%- set is_alike = old.data_type == new.data_type and old.type_class != 'other' or old.type == new.type and old.type == 'text' %}
    {%- set pair = {
        'name': new.name, 'sides': sides, 'is_sensitive': old.is_masked or new.is_masked, 'is_cleared': old.is_cleared or new.is_cleared,
    } %}
    {%- do return(
        dict(pair, column=new, terms=[assay._comparable(d, old), assay._comparable(d, new)]) if is_alike and not (is_key and old.type.startswith('float'))
        else dict(pair, **(not is_key and assay._in_common_type(d, old, new) or assay._as_texts(d, old, new)))
    ) %}
{% endmacro %}

{# Data: the `terms` and `column` of two unlike columns in a type that holds both, which spares making text of every row; or none. #}
{% macro _in_common_type(d, old, new) %}
    {%- if old.type == 'integer' and new.type == 'integer' %}
        {%- do return({'column': new, 'terms': [old.sql, new.sql]}) %}
    {%- endif %}
    {%- set terms = [] %}
    {%- for column in [old, new] if old.type_class == new.type_class %}
        {%- if column.type_class == 'time' %}
            {%- set naive = d.zoned_to_naive.format(column.sql, "'UTC'") if column.type == 'zoned' else column.sql %}
            {%- do terms.append('cast(' ~ naive ~ ' as ' ~ d.timestamp ~ ')') %}
        {%- elif column.type_class == 'number' and not assay._text_value(d, column, column.sql) %}
            {%- do terms.append(assay._number_value(d, column, column.sql)) %}
        {%- endif %}
    {%- endfor %}
    {%- do return({'column': dict(new, type='naive' if new.type_class == 'time' else 'float'), 'terms': terms} if terms[1:] else none) %}
{% endmacro %}

{# Data: the `terms` and `column` of two columns as canonical text, and whether it `has_numbers` for a tolerance to apply to. #}
{% macro _as_texts(d, old, new) %}
    {%- set terms = [] %}
    {%- for column in [old, new] %}
        {#- Beside a timestamp, a date is its midnight. #}
        {%- set is_midnight = column.type == 'date' and old.type_class == new.type_class %}
        {%- do terms.append(
            d.any_text.format(column.sql) if column.type_class == 'other'
            else assay._canonical_text(d, column) ~ (" || 'T00:00:00'" if is_midnight else '')
        ) %}
    {%- endfor %}
    {%- do return({
        'terms': terms, 'column': {'type': 'text', 'type_class': 'text'}, 'has_numbers': old.type_class == 'number' and new.type_class == 'number',
    }) %}
{% endmacro %}
