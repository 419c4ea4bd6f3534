{#
  Data: a dataset's columns, and which of them its settings name.
    all        every column, nested field and expression: name, sql, data_type, type, type_class, definition (SQL,
               if derived), is_field, is_monitored, placeholders, and these of privacy:
                 is_sensitive, why_sensitive   whether it is private, and the reason
                 is_masked                     whether it is private, or holds a private field
                 is_declared                   whether the dataset's own YAML calls it private
                 is_cleared                    whether it has `sensitive: false`
    named      each name used in the settings, to its column; to none if the column has vanished
    vanished   the names that the last scan knew and that are gone
    missing    those of them that the settings use
  `seen` are the names that the last scan knew. A name that is neither there nor in the table is an error.
#}
{% macro _columns(d, name, relation, settings, seen) %}
    {%- set stored = {} %}
    {%- set described = d.describe(d, relation, []) %}
    {%- set spelled = described | map('first') | list if d.folds_upper else [] %}
    {%- for row in described %}
        {#- Where unquoted names fold to upper case, they are stored in lower case, as on every other warehouse. #}
        {%- set folds = d.folds_upper and modules.re.match('[A-Z_][A-Z0-9_$]*$', row[0]) and row[0] | lower not in spelled %}
        {%- set known_as = row[0] | lower if folds else row[0] %}
        {%- do stored.update({known_as: assay._column(d, known_as, row[1], none, assay._quoted(d.identifier, row[0]))}) %}
    {%- endfor %}
    {%- set vanished = seen | reject('in', stored) | reject('in', settings.expressions) | list %}
    {%- set uses = assay._names_in_settings(settings) %}
    {%- set has_derived = settings.expressions or '.' in uses | map('last') | join %}
    {%- set all = assay._derived_columns(d, name, relation, settings, stored, uses, vanished) if has_derived else stored %}
    {%- set vanished = vanished | reject('in', all) | list %}

    {%- set named = {} %}
    {%- for _, used in uses %} {%- do named.update({used: all.get(assay._find_name(used, all))}) %} {%- endfor %}
    {%- set missing = assay._missing_columns(name, settings, uses, all, named, vanished) if vanished or none in named.values() else [] %}
    {%- do assay._apply_column_settings(settings, all, named) %}
    {%- set columns = all.values() | list %}
    {%- do assay._mark_private(columns, settings.declared_private) %}
    {%- for column in columns if column.is_sensitive %} {%- do column.update(is_declared=true) %} {%- endfor %}
    {%- do assay._mark_private(columns, assay._private_by_name(name, columns)) %}
    {%- do return({'all': columns, 'named': named, 'vanished': vanished, 'missing': missing}) %}
{% endmacro %}

{# Data: the vanished columns that the settings use. Stops dbt on a name that never was a column. #}
{% macro _missing_columns(name, settings, uses, all, named, vanished) %}
    {%- set missing = [] %}
    {%- for key, used in uses if not named[used] %}
        {%- set gone = assay._find_name(used, vanished + settings.expressions | list) %}
        {%- do missing.append(gone) if gone else assay._fail_unknown(name ~ ': setting "' ~ key ~ '"', 'column', used, all) %}
    {%- endfor %}
    {%- set sql = settings.expressions.values() | list + settings.metrics | map(attribute='sql') | list + [settings.where] %}
    {%- do return((missing + assay._mentioned(sql | select | join(' '), vanished)) | unique(case_sensitive=true) | list) %}
{% endmacro %}

{# Data: one column, as `_columns` lists it. #}
{% macro _column(d, name, data_type, definition, sql) %}
    {%- set type = assay._type_of(d, data_type) %}
    {%- set classes = fromjson('{
        "integer": "number", "decimal": "number", "float": "number", "float32": "number",
        "date": "time", "naive": "time", "zoned": "time", "text": "text", "boolean": "boolean"
    }') %}
    {%- do return({
        'name': name, 'sql': sql, 'data_type': data_type, 'type': type,
        'type_class': classes.get(type, 'other'), 'definition': definition, 'placeholders': [],
        'is_sensitive': false, 'is_masked': false, 'is_declared': false, 'is_cleared': false,
    }) %}
{% endmacro %}

{# Data: [setting, column name] for each place where the settings name a column. #}
{% macro _names_in_settings(settings) %}
    {%- set uses = [] %}
    {%- for key in 'id timestamp segment filter columns exclude sensitive column_settings'.split() if settings[key] %}
        {%- for name in ([settings[key]] if settings[key] is string else settings[key]) if name %}
            {%- do uses.append([key.replace('column_settings', 'meta.assay of a column'), name]) %}
        {%- endfor %}
    {%- endfor %}
    {%- for metric in settings.metrics %}
        {%- for name in [metric.column, metric.group_by] if name %}
            {%- do uses.append(['metrics', name]) %}
        {%- endfor %}
    {%- endfor %}
    {%- do return(uses) %}
{% endmacro %}

{# Data: the one of `names` that is `name`: exactly, or else apart from letter case and quotes. None if there is none. #}
{% macro _find_name(name, names) %}
    {%- if name in names %} {%- do return(name) %} {%- endif %}
    {%- set bare = name[1:-1] if name[0] in '"`' and name[-1] == name[0] else name %}
    {%- for spelling in [bare, bare | lower] if spelling in names %} {%- do return(spelling) %} {%- endfor %}
    {%- for candidate in names if candidate | lower == bare | lower %} {%- do return(candidate) %} {%- endfor %}
    {%- do return(none) %}
{% endmacro %}

{# Marks each column as monitored or not, and gives it its own settings. #}
{% macro _apply_column_settings(settings, all, named) %}
    {%- for column in all.values() %}
        {%- do column.update({'is_monitored': not settings.columns or column.name in settings.expressions}) %}
    {%- endfor %}
    {%- for names, is_monitored in [[settings.columns, true], [settings.exclude, false]] %}
        {%- for name in names if named[name] %} {%- do named[name].update(is_monitored=is_monitored) %} {%- endfor %}
    {%- endfor %}
    {%- for name, own in settings.column_settings.items() if named[name] %}
        {%- do named[name].update(is_cleared=own.get('sensitive') is false, placeholders=own.get('empty_values', [])) %}
    {%- endfor %}
{% endmacro %}
