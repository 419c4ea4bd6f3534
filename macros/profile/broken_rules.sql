{#
  SQL: the profile's `records`, where the `detail` of each top value is a JSON list of the rules that it breaks. Each
  value is cast back to its column's type and given that column's name, so the rules' own SQL can judge it and no row of
  the dataset is read again.
#}
{% macro _with_broken_rules(d, plan, records) %}
    {% set rules = assay._rules_of_one_value(plan) %}
    {% if not rules %} {% do return(records) %} {% endif %}

    {# The record's own columns get a prefix, because a user's column may be called `value` or `metric` too. #}
    {% set fields = {} %}
    {% for name, _ in assay._history_format().record_columns %}
        {% do fields.update({name: 'assay_record_' ~ name}) %}
    {% endfor %}

    {% set verdicts = [] %}
    {% for rule in rules %}
        {% set verdict -%}
            case when {{ rule.column.sql }} is null then '' when {{ rule.passes }} then '' else {{
                assay._text(d, ', ' ~ tojson(rule.name))
            }} end
        {%- endset %}
        {% do verdicts.append(verdict) %}
    {% endfor %}
    {% set detail -%}
        coalesce(nullif('[' || substr({{ assay._joined(verdicts) }}, 3) || ']', '[]'), assay_record_detail)
    {%- endset %}

    {% set sql -%}
select
    {{ assay._record(d, dict(fields, detail=detail)) }}
from (
    select
        {%- for name, alias in fields.items() %}
        profiled.{{ name }} as {{ alias }},
        {%- endfor %}
        {%- for column in rules | map(attribute='column') | unique(true, 'name') %}
        {%- set text -%}
        case
            when profiled.metric = 'top_value' and profiled.column_name = {{ assay._text(d, column.name) }}
            then profiled.dimension
        end
        {%- endset %}
        {{ assay._from_canonical_text(d, column, text) }} as {{ column.sql }}{{ ',' if not loop.last }}
        {%- endfor %}
    from ({{ records }}) as profiled {{ d.fence }}
) as top_values
    {%- endset %}
    {% do return(sql) %}
{% endmacro %}

{#
  Data: the rules that one stored value is enough to judge, each with its `name`, its `column` and `passes`, which is
  SQL over `column.sql`. Together they may add 200,000 characters to the scan, since warehouses limit a query's length.
#}
{% macro _rules_of_one_value(plan) %}
    {% set with_top_values = {} %}
    {% for column in plan.columns.all if column.is_monitored and not column.is_sensitive %}
        {% if column.type_class != 'other' and column.name not in plan.state.high_cardinality %}
            {% do with_top_values.update({column.name: column}) %}
        {% endif %}
    {% endfor %}

    {% set rules = [] %}
    {% set budget = namespace(characters=200000) %}
    {% for rule in plan.rules if not rule.lost and not rule.joins and ' over (partition by ' not in rule.passes %}
        {# A rule on a nested field also reads the column that holds the field, which does not count as a second one. #}
        {% set subject = rule.subject.get('column') %}
        {% set is_field = subject and subject.definition and '.' in subject.name %}
        {% set holder = subject.name.split('.')[0] if is_field else none %}
        {% set reads = rule.reads | reject('eq', holder) | list %}
        {% set column = with_top_values.get(reads[0]) if reads | length == 1 %}

        {% set fits = rule.passes | length <= budget.characters %}
        {% if column and fits and (subject or assay._needs_only_the_value(rule, column)) %}
            {% set budget.characters = budget.characters - rule.passes | length %}
            {% set passes = rule.passes.replace(column.definition, column.sql) if column.definition else rule.passes %}
            {% do rules.append({'name': rule.name, 'column': column, 'passes': passes}) %}
        {% endif %}
    {% endfor %}
    {% do return(rules) %}
{% endmacro %}

{#
  Data: whether the SQL that a user wrote in a rule needs nothing but the value of `column`. It may read no other row,
  table or pseudo-column. A stored text comes back as plain text, so a text column must be of that type, not a uuid.
#}
{% macro _needs_only_the_value(rule, column) %}
    {% set reads_more = '(?i)([.]|select|over|columns|rowid|ctid|xmin)$|_|\\w*[$]' %}
    {% for _, token in rule.tokens if token | lower != column.name | lower and modules.re.match(reads_more, token) %}
        {% do return(false) %}
    {% endfor %}

    {% set plain_text = '(?i)(varchar|character varying|text|string)[(0-9)]*$' %}
    {% do return(column.type != 'text' or modules.re.match(plain_text, column.data_type)) %}
{% endmacro %}
