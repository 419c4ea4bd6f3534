{#
  Decides which of an opened dataset's columns are private. `_columns` has already marked those that are private by the
  dataset's own YAML or by their names. This adds those that are private upstream or were in an earlier scan, which
  `known` lists; see `_known_privacy`. Later, the profile's SQL adds those whose values look like PII.

  The result is in `columns.private`, which maps each name to its reason. That includes columns which the table has
  lost, since history may still hold their values.
#}
{% macro _decide_privacy(dataset, known) %}
    {% set columns, known = dataset.columns, known[dataset.name] %}
    {% do assay._mark_private(columns.all, known.upstream) %}
    {% do assay._mark_private(columns.all, known.earlier) %}

    {% set private = {} %}
    {% set present = columns.all | map(attribute='name') | map('lower') | list %}
    {% for reasons in [known.earlier, dataset.settings.declared_private] %}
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

{# Data: those of `names` that a piece of SQL may read. In doubt a name counts, because privacy depends on this. #}
{% macro _mentioned(sql, names) %}
    {% set quotes = '["`\\\\]' %}
    {% set plain = modules.re.sub(quotes, '', sql | lower) %}
    {% set found = [] %}
    {% for name in names %}
        {% set word = modules.re.sub(quotes, '', name | lower) %}
        {% if word in plain and modules.re.search('(^|\\W)' ~ modules.re.escape(word) ~ '(\\W|$)', plain) %}
            {% do found.append(name) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}
