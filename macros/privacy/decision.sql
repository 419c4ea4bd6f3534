{#
  Decides which of an opened dataset's columns are private. `_columns` has marked those that the dataset's own YAML or
  their names give away; this adds those that are private upstream, or were in an earlier scan. `known` comes from
  `_known_privacy`. The profile's SQL adds the last reason, a column's values.

  It leaves the whole decision in `columns.private`: each name with its reason. That includes columns which the table
  has lost, since history may still hold their values.
#}
{% macro _decide_privacy(dataset, known) %}
    {% set columns = dataset.columns %}
    {% set earlier = known[dataset.name].earlier %}
    {% do assay._mark_private(columns.all, known[dataset.name].upstream) %}
    {% do assay._mark_private(columns.all, earlier) %}

    {% set private = {} %}
    {% set present = columns.all | map(attribute='name') | map('lower') | list %}
    {% for reasons in [earlier, dataset.settings.declared_private] %}
        {% for name, reason in reasons.items() if name not in present %}
            {% do private.update({name: reason}) %}
        {% endfor %}
    {% endfor %}
    {% for column in columns.all if column.is_sensitive %}
        {% do private.update({column.name: column.why_sensitive}) %}
    {% endfor %}
    {% do columns.update(private=private) %}
{% endmacro %}

{#
  Marks each column that `reasons` names, in lower case, and then each field and expression that is made from a private
  column. A column keeps the first reason that it gets, and one with `sensitive: false` gets none.
#}
{% macro _mark_private(columns, reasons) %}
    {% if not reasons %} {% do return(none) %} {% endif %}
    {% for column in columns if not column.is_cleared and not column.is_sensitive and column.name | lower in reasons %}
        {% do column.update(is_sensitive=true, is_masked=true, why_sensitive=reasons[column.name | lower]) %}
    {% endfor %}

    {# The text of a struct or JSON column would show the private fields inside it. #}
    {% for column in columns if column.type_class == 'other' and not column.is_cleared %}
        {% for name in reasons if name.startswith(column.name | lower ~ '.') %}
            {% do column.update(is_masked=true) %}
        {% endfor %}
    {% endfor %}

    {% for column in columns if column.definition and not column.is_cleared and not column.is_sensitive %}
        {% set origins = assay._private_origins(column, columns) %}
        {% if origins %}
            {% do column.update(is_sensitive=true, is_masked=true, why_sensitive='it is made from ' ~ origins[0]) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# Data: the names of the private columns that a field lies in, or that an expression may read. #}
{% macro _private_origins(column, columns) %}
    {% if not column.is_field %} {% do return(assay._reads_sensitive(column.definition, columns)) %} {% endif %}
    {% set origins = [] %}
    {% for other in columns if other.is_sensitive and (column.name | lower).startswith(other.name | lower ~ '.') %}
        {% do origins.append(other.name) %}
    {% endfor %}
    {% do return(origins) %}
{% endmacro %}

{# Data: the names of the columns that a piece of SQL may read, and that are private or hold a private field. #}
{% macro _reads_sensitive(sql, columns) %}
    {% do return(assay._mentioned(sql, columns | selectattr('is_masked') | map(attribute='name'))) %}
{% endmacro %}

{# Data: those of `names` that a piece of SQL may read. It errs towards yes, because privacy rests on it. #}
{% macro _mentioned(sql, names) %}
    {%- set plain = modules.re.sub('["`\\\\]', '', sql | lower) %}
    {%- set found = [] %}
    {%- for name in names %}
        {%- set word = modules.re.sub('["`\\\\]', '', name | lower) %}
        {%- if word in plain and modules.re.search('(^|\\W)' ~ modules.re.escape(word) ~ '(\\W|$)', plain) %}
            {%- do found.append(name) %}
        {%- endif %}
    {%- endfor %}
    {%- do return(found) %}
{% endmacro %}
