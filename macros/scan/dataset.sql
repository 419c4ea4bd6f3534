{#
  Data: a dataset (name, node, relation, settings, and optionally `from`, SQL to read in place of the relation) with:
    columns     see `_columns`, which `seen` goes to
    stats       what the catalog knows of the table, or none
    extended    SQL to select from: all its rows, with derived columns
    source      SQL: a select of those rows that pass `filter` and `where`; none if a column that these need has vanished
  None if it is not built yet and this call only compiles, so that `dbt docs generate` passes on an empty database.
#}
{% macro _opened(d, dataset, seen=[]) %}
    {%- set relation, settings = dataset.relation, dataset.settings %}
    {%- if not assay._may_read() and not adapter.get_relation(relation.database, relation.schema, relation.identifier) %}
        {%- if assay._is_validating() %}
            {%- do assay._fail(dataset.name, relation.render() ~ ' does not exist. Build it first.') %}
        {%- endif %}
        {%- do return(none) %}
    {%- endif %}
    {%- set columns = assay._columns(d, dataset.name, relation, settings, seen) %}
    {%- set stats = d.table_stats(d, relation) %}

    {%- set derived = [] %}
    {%- for column in columns.all if column.definition %}
        {%- do derived.append(column.definition ~ ' as ' ~ column.sql) %}
    {%- endfor %}
    {#- On BigQuery a table's own name would hide a column of that name. #}
    {%- set from = dataset.get('from', relation.render()) ~ ' as stored_rows' %}
    {%- set required = stats.get('required_filter') if stats %}
    {%- if derived or required %}
        {%- set from = '(select ' ~ (['*'] + derived) | join(', ') ~ ' from ' ~ from ~ (' where ' ~ required if required else '') ~ ') as extended_rows' %}
    {%- endif %}

    {%- set opened = dict(dataset, columns=columns, stats=stats, extended=from) %}
    {%- set condition = assay._filter_condition(d, opened) if settings.filter or settings.where else '' %}
    {%- do opened.update({'source': none if condition is none else 'select * from ' ~ from ~ (' where ' ~ condition if condition else '')}) %}
    {%- do return(opened) %}
{% endmacro %}

{# Data: the dataset behind a `ref` or `source` of this model, opened. Its rows are read as dbt gives them, so none under --empty. #}
{% macro _given_dataset(d, relation, taken=[], naming=none) %}
    {%- set node = assay._node_of(relation, taken) %}
    {%- if not node %} {%- do return(none) %} {%- endif %}
    {%- set name = assay._dataset_name(d, node, naming) %}
    {%- do return(assay._opened(d, {
        'name': name, 'node': node, 'relation': relation, 'settings': assay._settings(name, node), 'from': assay._from(relation, relation),
    })) %}
{% endmacro %}

{# SQL: what to select a relation's `rows` from: itself, or the subquery that dbt's `where`, --empty or --sample make of it. #}
{% macro _from(relation, rows) %}
    {%- do return(relation.render() if rows | string == relation.render() else '(select * from ' ~ rows ~ ')') %}
{% endmacro %}

{# SQL: whether a row passes the dataset's `filter` and `where`. Empty if all do; none if a column that they need has vanished. #}
{% macro _filter_condition(d, dataset) %}
    {%- set settings = dataset.settings %}
    {%- if settings.where and assay._mentioned(settings.where, dataset.columns.missing) %}
        {%- do return(none) %}
    {%- endif %}
    {%- set conditions = [] %}
    {%- for name, values in settings.filter.items() %}
        {%- set column = dataset.columns.named[name] %}
        {%- if not column %} {%- do return(none) %} {%- endif %}
        {%- set place = dataset.name ~ ': setting "filter", "' ~ name ~ '"' %}
        {%- if not values %} {%- do return(assay._fail(place, 'lists no value, so no row would pass.')) %} {%- endif %}
        {%- set literals = assay._literals_for(d, place, column, values) %}
        {%- set choices = [column.sql ~ ' in (' ~ literals | join(', ') ~ ')' if literals, column.sql ~ ' is null' if none in values] %}
        {%- do conditions.append('(' ~ choices | select | join(' or ') ~ ')') %}
    {%- endfor %}
    {%- do return((conditions + ([assay._bracketed(settings.where)] if settings.where else [])) | join(' and ')) %}
{% endmacro %}

{# Data: whether this dbt call runs the SQL that it compiles. Only then may the macros read a dataset's rows. #}
{% macro _may_read() %} {%- do return(flags.WHICH in ['run', 'build', 'test', 'retry', 'show']) %} {% endmacro %}

{# Data: the UTC time that stands for now: the var `assay_as_of`, or else the clock. #}
{% macro _now() %}
    {%- do return((assay._time_var('assay_as_of') or {'time': assay._utc_clock()}).time) %}
{% endmacro %}

{# Data: the real time in UTC, without a zone. #}
{% macro _utc_clock() %}
    {%- do return(modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none)) %}
{% endmacro %}
