{#
  Data: the dataset that the running dbt test is on, opened. `rows` is the test's `model`: its relation or, under dbt's
  `where` and --empty, a subquery of it.
#}
{% macro _tested_dataset(d, rows) %}
    {%- set call = modules.re.search("source[(]'(.*)', '(.*)'[)]", model.test_metadata.kwargs.model) %}
    {%- set sources = [] %}
    {%- for id in model.depends_on.nodes if id in graph.sources %}
        {%- do sources.append(graph.sources[id]) %}
    {%- endfor %}
    {%- set node = graph.nodes[model.attached_node] if model.get('attached_node') else
        sources | selectattr('source_name', 'eq', call.group(1)) | selectattr('name', 'eq', call.group(2)) | first %}
    {%- set relation = assay._relation_of(node) %}
    {%- set name = assay._dataset_name(d, node) %}
    {%- if not assay._is_selected(name) and assay._is_validating() or relation.is_cte and not assay._node_of(relation) %}
        {%- do return(none) %}
    {%- endif %}
    {%- set from = assay._from(relation, rows) %}
    {%- do return(assay._opened(d, {'name': name, 'node': node, 'relation': relation, 'settings': assay._settings(name, node), 'from': from})) %}
{% endmacro %}

{# Data: the definitions that can fail this test. A rule of severity `warn` counts only in a test that only warns. #}
{% macro _failing_severity(definitions) %}
    {%- do return(definitions if model.config.severity | lower == 'warn' else definitions | rejectattr('severity', 'eq', 'warn') | list) %}
{% endmacro %}

{# SQL: the rows of a dataset that break any of the rules, with the table's own columns. #}
{% macro _failing_rows(d, dataset, definitions) %}
    {%- set rules = assay._compile_rules(d, dataset, definitions, assay._now()) %}
    {%- if not rules %} {%- do return(assay._no_rows(d, [['nothing_checked', 'integer']])) %} {%- endif %}
    {%- set columns = dataset.columns.all | rejectattr('definition') | map(attribute='sql') | list %}
    {%- do return(
        'select ' ~ columns | join(', ') ~ '\nfrom (\n    ' ~ assay._judged_rows(d, rules, columns, '(' ~ dataset.source ~ ') as dataset_rows')
        ~ '\n) as judged_rows\nwhere ' ~ assay._breaks_any(range(1, rules | length + 1) | list) ~ ' = 1'
    ) %}
{% endmacro %}
