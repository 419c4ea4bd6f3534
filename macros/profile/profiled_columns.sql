{#
  Data: everything whose values the profile counts: each monitored column, text first, and then the id. Each has:
    number               its `column_no` in the SQL
    name                 none if it is not a column of the dataset
    type_class           that of the column, or `id`, `window_id` (see `_profiled_ids`) or `row`, which only counts rows
    sql, typed_as        the SQL of its value in one row, and a column that has the type of that value
    distinct_estimate    how many values a look at some of the rows found, or 0
    is_high_cardinality  whether an earlier scan found too many values for top values
  A column that cannot be compared, such as an array, is profiled as a boolean that is true or NULL.
#}
{% macro _profiled_columns(d, plan) %}
    {% set settings = plan.settings %}
    {% set boolean = {'type': 'boolean', 'type_class': 'boolean'} %}
    {% set sole_id = plan.columns.named[settings.id[0]] if settings.id | length == 1 %}
    {% set read_by_rules = {} %}
    {% for rule in plan.rules %} {% do read_by_rules.update(rule.reads) %} {% endfor %}

    {% set monitored = plan.columns.all | selectattr('is_monitored') | list %}
    {% set texts = monitored | selectattr('type_class', 'eq', 'text') | list %}
    {% set others = monitored | rejectattr('type_class', 'eq', 'text') | list %}
    {% set profiled = [] %}
    {% for column in texts + others %}
        {% if column.type_class == 'other' %}
            {% set sql %}case when {{ assay._is_present(d, column) }} then true end{% endset %}
        {% elif column.placeholders or settings.empty_values %}
            {% set sql = assay._without_placeholders(d, plan, column) %}
        {% else %} {% set sql = assay._comparable(d, column) %}
        {% endif %}
        {% set is_id = column == sole_id %}
        {% set distinct_estimate = plan.survey.get(column.name, 0) %}
        {% do profiled.append({
            'name': column.name,
            'type_class': column.type_class,
            'sql': sql,
            'typed_as': boolean if column.type_class == 'other' else column,
            'distinct_estimate': distinct_estimate,
            'is_id': is_id,
            'has_rule': column.name in read_by_rules,
            'is_sensitive': column.is_sensitive,
            'is_cleared': column.is_cleared,
            'is_sketched': settings.approximate and distinct_estimate > 10000 and not is_id,
            'is_sampled': column.name in plan.state.sampled,
            'is_high_cardinality': column.name in plan.state.high_cardinality,
        }) %}
    {% endfor %}

    {% set unnamed = {'name': none, 'distinct_estimate': 0, 'is_sketched': false} %}
    {% if not monitored %}
        {% do profiled.append(dict(unnamed, type_class='row', sql='(1 = 1)', typed_as=boolean)) %}
    {% endif %}
    {% if settings.id %}
        {% do profiled.extend(assay._profiled_ids(d, plan, unnamed, profiled | selectattr('is_id') | list)) %}
    {% endif %}

    {% for column in profiled %}
        {% do column.update(number=loop.index, spelling=assay._spelling(column.typed_as)) %}
    {% endfor %}
    {% do return(profiled) %}
{% endmacro %}

{#
  Data: the profiled columns that treat the dataset's id as one value. An id with a NULL part is empty.
    id         is counted in each period, unless the id `is_profiled` already as a column of its own
    window_id  is counted across all the periods that a delta scan reads, and always comes last
#}
{% macro _profiled_ids(d, plan, unnamed, is_profiled) %}
    {% set columns = [] %}
    {% for name in plan.settings.id %}
        {% set column = plan.columns.named[name] %}
        {% if column and column.type_class == 'other' %}
            {% set problem = '"{}" ({}) cannot be compared. Use a field of it, or an expression.' %}
            {% do assay._fail(plan.name ~ ': setting "id"', problem.format(name, column.data_type)) %}
        {% endif %}
        {% do columns.append(column) %}
    {% endfor %}
    {# If a column of the id has vanished, there is no id to count. #}
    {% if none in columns %} {% do return([]) %} {% endif %}

    {% if columns | length == 1 %}
        {% set id = dict(unnamed, sql=assay._filled_value(d, plan, columns[0]), typed_as=columns[0]) %}
    {% else %}
        {% set parts = [] %}
        {% for column in columns %} {% do parts.append(assay._key_part(d, column)) %}
        {% endfor %}
        {% set id = dict(unnamed, sql=parts | join(' || '), typed_as={'type': 'text', 'type_class': 'text'}) %}
    {% endif %}
    {% do return([
        dict(id, type_class='id', is_id=true) if not is_profiled,
        dict(id, type_class='window_id') if plan.window and plan.window.is_current,
    ] | select | list) %}
{% endmacro %}

{#
  SQL: the step `profiled_columns`, which gives each `column_no` its name and whatever else later steps need to know.
  The figures of the whole table are stored from the row of the column that `is_first`.
#}
{% macro _column_list_step(d, columns) %}
    {% set flags = ['is_id', 'is_sensitive', 'is_cleared', 'is_sketched', 'has_rule', 'is_high_cardinality'] %}
    {% set rows = [] %}
    {% for column in columns %}
        {% set row = [
            column.number,
            assay._text(d, column.name),
            "'" ~ column.type_class ~ "'",
            "'" ~ column.spelling ~ "'",
            loop.first | lower,
        ] %}
        {% for flag in flags %} {% do row.append('true' if column[flag] else 'false') %} {% endfor %}
        {% do rows.append(row) %}
    {% endfor %}
    {% set names = ['column_no', 'column_name', 'type_class', 'spelling', 'is_first'] + flags %}
    {% do return(assay._step('profiled_columns as', d.constant_rows(names, rows))) %}
{% endmacro %}
