{#
  Data: by name, the `stored` columns and then the derived ones: the nested fields that the settings name, and the
  `expressions`. An expression that reads a vanished column is left out.
#}
{% macro _with_derived_columns(d, name, relation, settings, stored, uses, vanished) %}
    {%- set definitions, field_aliases = {}, {} %}
    {%- for _, used in uses if '.' in used and assay._find_name(used, stored) is none %}
        {%- set path = used.split('.') %}
        {%- set parent = stored.get(assay._find_name(path[0], stored)) %}
        {%- if parent and parent.type in ['json', 'struct'] and assay._find_name(used, definitions) is none %}
            {%- do definitions.update({used: assay._field(d, parent, path[1:])}) %}
            {%- do field_aliases.update({used: 'assay_field_' ~ loop.index}) %}
        {%- endif %}
    {%- endfor %}

    {%- set setting = name ~ ': setting "expressions"' %}
    {%- for expression, sql in settings.expressions.items() %}
        {%- set place = setting ~ ', "' ~ expression ~ '"' %}
        {%- if assay._find_name(expression, stored) is not none %}
            {%- do assay._fail(setting, '"' ~ expression ~ '" is already a column. Choose another name.') %}
        {%- elif not assay._mentioned(sql, vanished) and place not in assay._known_bad_places() %}
            {%- set definition = assay._bracketed(sql) %}
            {%- do assay._probe(relation.render() ~ ' as stored_rows', [[place, definition]]) %}
            {%- do definitions.update({expression: definition}) %}
        {%- endif %}
    {%- endfor %}
    {%- if not definitions %} {%- do return(stored) %} {%- endif %}

    {#- The warehouse gives their types. They are the last of the described columns. #}
    {%- set described = d.describe(d, relation, definitions.values() | list) | list %}
    {%- set columns = dict(stored) %}
    {%- for derived, definition in definitions.items() %}
        {%- set folds = d.folds_upper and modules.re.match('[A-Za-z_][A-Za-z0-9_$]*$', derived) %}
        {%- set alias = field_aliases.get(derived)
            or assay._quoted(d.identifier, derived | upper if folds else derived) %}
        {%- set column = assay._column(d, derived, described[-loop.revindex][1], definition, alias) %}
        {%- do columns.update({derived: dict(column, is_field=derived in field_aliases)}) %}
    {%- endfor %}
    {%- do return(columns) %}
{% endmacro %}

{# SQL: a user's SQL in brackets. If it may end in a comment, the closing bracket goes on a new line. #}
{% macro _bracketed(sql) %}
    {%- do return('(' ~ sql | trim ~ ('\n' if '--' in sql or '#' in sql or '//' in sql else '') ~ ')') %}
{% endmacro %}

{# SQL: the field at `path` inside a struct or JSON column. A JSON field is read as text. #}
{% macro _field(d, column, path) %}
    {%- set field = namespace(sql=column.sql) %}
    {%- for key in path %}
        {%- if column.type == 'struct' %}
            {%- set field.sql = d.struct_field.format(field.sql, assay._quoted(d.identifier, key)) %}
        {%- else %}
            {%- set field.sql = (d.json_field if loop.last else d.json_step).format(field.sql, assay._text(d, key)) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(field.sql) %}
{% endmacro %}
