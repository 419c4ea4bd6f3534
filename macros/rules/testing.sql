{#
  Data: the opened dataset that the running dbt test is on, or none if there is nothing to test. `rows` is the test's
  `model` argument: the dataset's relation, or the subquery that dbt makes of it for a `where` config or --empty.
#}
{% macro _tested_dataset(d, rows) %}
    {%- set node = graph.nodes[model.attached_node] if model.get('attached_node') else assay._tested_source() %}
    {%- set relation = assay._relation_of(node) %}
    {%- set name = assay._dataset_name(d, node) %}
    {%- if not assay._is_selected(name) and assay._is_validating() %} {%- do return(none) %} {%- endif %}
    {#- `_node_of` reports that an ephemeral model cannot be tested. #}
    {%- if relation.is_cte and not assay._node_of(relation) %} {%- do return(none) %} {%- endif %}

    {%- do return(assay._opened(d, {
        'name': name,
        'node': node,
        'relation': relation,
        'settings': assay._settings(name, node),
        'from': assay._from(relation, rows),
    })) %}
{% endmacro %}

{# Data: the source table that the running test is on. dbt attaches no node to such a test, so its argument is read. #}
{% macro _tested_source() %}
    {%- set names = modules.re.search("source[(]'(.*)', '(.*)'[)]", model.test_metadata.kwargs.model).groups() %}
    {%- for id in model.depends_on.nodes if id in graph.sources %}
        {%- set node = graph.sources[id] %}
        {%- if node.source_name == names[0] and node.name == names[1] %} {%- do return(node) %} {%- endif %}
    {%- endfor %}
{% endmacro %}

{#
  Data: the definitions that can fail the running test. A rule of severity `warn` counts only if the test only warns.
#}
{% macro _enforced_rules(definitions) %}
    {%- if model.config.severity | lower == 'warn' %} {%- do return(definitions) %} {%- endif %}
    {%- do return(definitions | rejectattr('severity', 'eq', 'warn') | list) %}
{% endmacro %}

{# SQL: the rows of a dataset that break any of the rules, with the table's own columns. #}
{% macro _failing_rows(d, dataset, definitions) %}
    {%- set rules = assay._compile_rules(d, dataset, definitions, assay._now()) %}
    {%- if not rules %} {%- do return(assay._no_rows(d, [['nothing_checked', 'integer']])) %} {%- endif %}
    {%- set columns = dataset.columns.all | rejectattr('definition') | map(attribute='sql') | list %}
    select {{ columns | join(', ') }}
    from ({{ assay._judged_rows(d, rules, columns, '(' ~ dataset.source ~ ') as dataset_rows') }}) as judged_rows
    where {{ assay._breaks_any(range(1, rules | length + 1) | list) }} = 1
{% endmacro %}

{#
  Data: the place of a rule that is written in the running test. `assay validate` reports the faults of all tests
  together, so there the place includes the test's name. A test cannot look that up itself, because its argument hides
  dbt's `model`.
#}
{% macro _test_rule_place(dataset) %}
    {%- do return(dataset.name ~ ': the rule of a test' ~ (' (' ~ model.name ~ ')' if assay._is_validating())) %}
{% endmacro %}
