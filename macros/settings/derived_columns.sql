{# Data: the stored columns, followed by the nested fields and expressions that can be computed from them. #}
{% macro _derived_columns(d, name, relation, settings, stored, uses, vanished) %}
    {%- set definitions = {} %}
    {%- set aliases = {} %}
    {%- for key, used in uses if '.' in used and assay._find_name(used, stored) is none %}
        {%- set path = used.split('.') %}
        {%- set root = stored.get(assay._find_name(path[0], stored)) %}
        {%- if root and root.type in ['json', 'struct'] and assay._find_name(used, definitions) is none %}
            {%- do definitions.update({used: assay._field(d, root, path[1:])}) %}
            {%- do aliases.update({used: 'assay_field_' ~ loop.index}) %}
        {%- endif %}
    {%- endfor %}
    {%- for expression, sql in settings.expressions.items() %}
        {%- set place = name ~ ': setting "expressions", "' ~ expression ~ '"' %}
        {%- if assay._find_name(expression, stored) is not none %}
            {%- do assay._fail(name ~ ': setting "expressions"', '"' ~ expression ~ '" is already a column. Choose another name.') %}
        {%- elif not assay._mentioned(sql, vanished) and place not in assay._known_bad() %}
            {%- do assay._probe(relation.render() ~ ' as stored_rows', [[place, assay._bracketed(sql)]]) %} {%- do definitions.update({expression: assay._bracketed(sql)}) %}
        {%- endif %}
    {%- endfor %}

    {%- set all = dict(stored) %}
    {%- if definitions %}
        {%- set described = d.describe(d, relation, definitions.values() | list) | list %}
        {%- for derived, sql in definitions.items() %}
            {%- set data_type = described[loop.index0 - loop.length][1] %}
            {%- set folds = d.folds_upper and modules.re.match('[A-Za-z_][A-Za-z0-9_$]*$', derived) %}
            {%- set alias = aliases.get(derived) or assay._quoted(d.identifier, derived | upper if folds else derived) %}
            {%- do all.update({derived: dict(assay._column(d, derived, data_type, sql, alias), is_field=derived in aliases)}) %}
        {%- endfor %}
    {%- endif %}
    {%- do return(all) %}
{% endmacro %}

{# SQL: a user's SQL as one term, safe from a comment at its end. #}
{% macro _bracketed(sql) %}
    {%- do return('(' ~ sql | trim ~ ('\n' if '--' in sql or '#' in sql or '//' in sql else '') ~ ')') %}
{% endmacro %}

{# SQL: the field at `path` inside a struct or JSON column. A JSON field is text. #}
{% macro _field(d, column, path) %}
    {%- set steps = [column.sql] %}
    {%- for key in path %}
        {%- do steps.append(
            d.struct_field.format(steps[-1], assay._quoted(d.identifier, key)) if column.type == 'struct'
            else (d.json_field if loop.last else d.json_step).format(steps[-1], assay._text(d, key))
        ) %}
    {%- endfor %}
    {%- do return(steps[-1]) %}
{% endmacro %}
