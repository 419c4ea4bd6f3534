{#
  Data: a dataset that is ready to read. The `dataset` given has a `name`, `node`, `relation` and `settings`, and may
  have `from`, SQL to read in place of the relation. Opening it adds:
    columns     see `_columns`, which takes `seen`
    stats       what the catalog knows of the table, or none
    extended    SQL to select from: all its rows, with the derived columns
    source      SQL: a select of the rows that pass `filter` and `where`; none if a column that these need has vanished
  The result is none if the table is not built yet and this call only compiles, so that `dbt docs generate` passes on
  an empty database.
#}
{% macro _opened(d, dataset, seen=[]) %}
    {% set relation, settings = dataset.relation, dataset.settings %}
    {% if not assay._may_read() and not adapter.get_relation(relation.database, relation.schema, relation.identifier) %}
        {% if assay._is_validating() %}
            {% do assay._fail(dataset.name, relation.render() ~ ' does not exist. Build it first.') %}
        {% endif %}
        {% do return(none) %}
    {% endif %}
    {% set columns = assay._columns(d, dataset.name, relation, settings, seen) %}
    {% set stats = d.table_stats(d, relation) %}

    {# The alias is needed on BigQuery, where a table's own name would hide a column of that name. #}
    {% set stored = dataset.get('from', relation.render()) ~ ' as stored_rows' %}
    {% set derived = columns.all | selectattr('definition') | list %}
    {% set required_filter = stats.get('required_filter') if stats %}
    {% set with_derived -%}
        (select *{% for column in derived %}, {{ column.definition }} as {{ column.sql }}{% endfor %}
        from {{ stored }}{% if required_filter %} where {{ required_filter }}{% endif %}) as extended_rows
    {%- endset %}
    {% set extended = with_derived if derived or required_filter else stored %}
    {% set opened = dict(dataset, columns=columns, stats=stats, extended=extended) %}

    {% set condition = assay._filter_condition(d, opened) if settings.filter or settings.where else '' %}
    {% set source -%} select * from {{ extended }}{% if condition %} where {{ condition }}{% endif %}{%- endset %}
    {% do return(dict(opened, source=none if condition is none else source)) %}
{% endmacro %}

{#
  Data: the dataset behind a `ref` or `source` of this model, opened. Its rows are read as dbt gives them, so there are
  none under --empty. `taken` is for `_node_of`. A caller that has a `naming` passes it, which saves a query.
#}
{% macro _given_dataset(d, relation, taken=[], naming=none) %}
    {% set node = assay._node_of(relation, taken) %}
    {% if not node %} {% do return(none) %} {% endif %}
    {% set name = assay._dataset_name(d, node, naming) %}
    {% do return(assay._opened(d, {
        'name': name,
        'node': node,
        'relation': relation,
        'settings': assay._settings(name, node),
        'from': assay._from(relation, relation),
    })) %}
{% endmacro %}

{# SQL: what to select `rows` from: the relation, or the subquery that dbt's `where`, --empty or --sample make of it. #}
{% macro _from(relation, rows) %}
    {% do return(relation.render() if rows | string == relation.render() else '(select * from ' ~ rows ~ ')') %}
{% endmacro %}

{#
  SQL: whether a row passes the dataset's `filter` and `where`. It is empty if all rows do, and none if a column that
  they need has vanished.
#}
{% macro _filter_condition(d, dataset) %}
    {% set settings = dataset.settings %}
    {% if settings.where and assay._mentioned(settings.where, dataset.columns.missing) %}
        {% do return(none) %}
    {% endif %}

    {% set conditions = [] %}
    {% for name, values in settings.filter.items() %}
        {% set column = dataset.columns.named[name] %}
        {% if not column %} {% do return(none) %} {% endif %}
        {% set place = dataset.name ~ ': setting "filter", "' ~ name ~ '"' %}
        {% if not values %} {% do return(assay._fail(place, 'lists no value, so no row would pass.')) %} {% endif %}

        {% set literals = assay._literals_for(d, place, column, values) %}
        {% set is_listed = column.sql ~ ' in (' ~ literals | join(', ') ~ ')' if literals %}
        {% set is_null = column.sql ~ ' is null' if none in values %}
        {% do conditions.append('(' ~ [is_listed, is_null] | select | join(' or ') ~ ')') %}
    {% endfor %}
    {% if settings.where %} {% do conditions.append(assay._bracketed(settings.where)) %} {% endif %}
    {% do return(conditions | join(' and ')) %}
{% endmacro %}
