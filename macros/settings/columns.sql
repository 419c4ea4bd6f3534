{#
  Data: a dataset's columns, and which of them its settings name.
    all        every stored column, nested field and expression, as `_column` describes them
    named      the column for each name that the settings use, or none if that column has vanished
    vanished   the names that the last scan knew and that are now gone
    missing    the vanished names that the settings use
  `seen` has the names that the last scan knew. A name in the settings that is neither there nor in the table is a
  fault.
#}
{% macro _columns(d, name, relation, settings, seen) %}
    {%- set stored = assay._stored_columns(d, relation) %}
    {%- set vanished = seen | reject('in', stored) | reject('in', settings.expressions) | list %}
    {%- set uses = assay._names_in_settings(settings) %}

    {%- set names_a_field = '.' in uses | map('last') | join %}
    {%- set by_name = stored %}
    {%- if settings.expressions or names_a_field %}
        {%- set by_name = assay._with_derived_columns(d, name, relation, settings, stored, uses, vanished) %}
        {%- set vanished = vanished | reject('in', by_name) | list %}
    {%- endif %}

    {%- set named = {} %}
    {%- for _, used in uses %}
        {%- do named.update({used: by_name.get(assay._find_name(used, by_name))}) %}
    {%- endfor %}
    {%- set has_gaps = vanished or none in named.values() %}
    {%- set missing = assay._missing_columns(name, settings, uses, by_name, named, vanished) if has_gaps else [] %}

    {%- set columns = by_name.values() | list %}
    {%- do assay._apply_column_settings(settings, columns, named) %}
    {%- do assay._mark_private(columns, settings.declared_private) %}
    {%- for column in columns if column.is_sensitive %} {%- do column.update(is_declared=true) %} {%- endfor %}
    {%- do assay._mark_private(columns, assay._private_by_name(name, columns)) %}
    {%- do return({'all': columns, 'named': named, 'vanished': vanished, 'missing': missing}) %}
{% endmacro %}

{#
  Data: one column.
    name, data_type     its name in history, and its type in the warehouse
    sql                 its quoted name
    type, type_class    see `_type_of`; the class is number, time, text, boolean or other
    definition          the SQL that computes a derived column, or none for a stored one
    placeholders        its own `empty_values`
    is_sensitive        whether it is private; `why_sensitive` then gives the reason
    is_masked           whether it is private, or holds a private field
    is_declared         whether the dataset's own YAML calls it private
    is_cleared          whether it has `sensitive: false`
  `_columns` adds `is_monitored`, and `is_field` for a nested field.
#}
{% macro _column(d, name, data_type, definition, sql) %}
    {%- set type = assay._type_of(d, data_type) %}
    {%- set type_class = 'number' if type in ['integer', 'decimal', 'float', 'float32']
        else 'time' if type in ['date', 'naive', 'zoned']
        else type if type in ['text', 'boolean']
        else 'other' %}
    {%- do return({
        'name': name, 'sql': sql, 'data_type': data_type, 'type': type, 'type_class': type_class,
        'definition': definition, 'placeholders': [],
        'is_sensitive': false, 'is_masked': false, 'is_declared': false, 'is_cleared': false,
    }) %}
{% endmacro %}

{#
  Data: the columns of a relation by name. Where a warehouse folds unquoted names to upper case, such a name is given
  in lower case, so that history reads the same on every warehouse.
#}
{% macro _stored_columns(d, relation) %}
    {%- set described = d.describe(d, relation, []) %}
    {%- set stored_names = described | map('first') | list if d.folds_upper %}
    {%- set columns = {} %}
    {%- for row in described %}
        {%- set stored_name = row[0] %}
        {%- set was_folded = d.folds_upper and modules.re.match('[A-Z_][A-Z0-9_$]*$', stored_name) %}
        {%- set name = stored_name | lower if was_folded and stored_name | lower not in stored_names else stored_name %}
        {%- set sql = assay._quoted(d.identifier, stored_name) %}
        {%- do columns.update({name: assay._column(d, name, row[1], none, sql)}) %}
    {%- endfor %}
    {%- do return(columns) %}
{% endmacro %}

{# Data: the columns of an opened dataset by name. #}
{% macro _columns_by_name(dataset) %}
    {%- do return(dict(zip(dataset.columns.all | map(attribute='name'), dataset.columns.all))) %}
{% endmacro %}

{# Data: [setting, column name] for each place where the settings name a column. #}
{% macro _names_in_settings(settings) %}
    {%- set keys = ['id', 'timestamp', 'segment', 'filter', 'columns', 'exclude', 'sensitive', 'column_settings'] %}
    {%- set uses = [] %}
    {%- for key in keys if settings[key] %}
        {%- for name in ([settings[key]] if settings[key] is string else settings[key]) if name %}
            {%- do uses.append(['meta.assay of a column' if key == 'column_settings' else key, name]) %}
        {%- endfor %}
    {%- endfor %}
    {%- for metric in settings.metrics %}
        {%- for name in [metric.column, metric.group_by] if name %}
            {%- do uses.append(['metrics', name]) %}
        {%- endfor %}
    {%- endfor %}
    {%- do return(uses) %}
{% endmacro %}

{# Data: the vanished columns that the settings name or use in SQL. A name that never was a column is a fault. #}
{% macro _missing_columns(name, settings, uses, columns, named, vanished) %}
    {%- set missing = [] %}
    {%- for key, used in uses if not named[used] %}
        {#- An expression goes missing when a column that it reads has vanished. #}
        {%- set gone = assay._find_name(used, vanished + settings.expressions | list) %}
        {%- if gone %} {%- do missing.append(gone) %}
        {%- else %} {%- do assay._fail_unknown(name ~ ': setting "' ~ key ~ '"', 'column', used, columns) %}
        {%- endif %}
    {%- endfor %}

    {%- set sql = settings.expressions.values() | list
        + settings.metrics | map(attribute='sql') | list
        + [settings.where] %}
    {%- do missing.extend(assay._mentioned(sql | select | join(' '), vanished)) %}
    {%- do return(missing | unique(case_sensitive=true) | list) %}
{% endmacro %}

{# Data: the entry of `names` that `name` means. An exact match comes first, then one that ignores quotes and case. #}
{% macro _find_name(name, names) %}
    {%- if name in names %} {%- do return(name) %} {%- endif %}
    {%- set unquoted = name[1:-1] if name[0] in '"`' and name[-1] == name[0] else name %}
    {%- for spelling in [unquoted, unquoted | lower] if spelling in names %} {%- do return(spelling) %} {%- endfor %}
    {%- for candidate in names if candidate | lower == unquoted | lower %} {%- do return(candidate) %} {%- endfor %}
    {%- do return(none) %}
{% endmacro %}

{# Sets `is_monitored` on every column, and gives each column what its own `meta.assay` says. #}
{% macro _apply_column_settings(settings, columns, named) %}
    {%- for column in columns %}
        {%- do column.update(is_monitored=not settings.columns or column.name in settings.expressions) %}
    {%- endfor %}
    {%- for names, is_monitored in [[settings.columns, true], [settings.exclude, false]] %}
        {%- for name in names if named[name] %} {%- do named[name].update(is_monitored=is_monitored) %} {%- endfor %}
    {%- endfor %}
    {%- for name, own in settings.column_settings.items() if named[name] %}
        {%- do named[name].update(is_cleared=own.get('sensitive') is false, placeholders=own.get('empty_values', [])) %}
    {%- endfor %}
{% endmacro %}
